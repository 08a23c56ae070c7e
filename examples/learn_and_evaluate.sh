#!/usr/bin/env bash
# The whole loop: demonstrate, export, train, serve, evaluate.
#
#   examples/learn_and_evaluate.sh runs/learning
#
# The defaults show that the loop works on a CPU; they are far too small to learn the task.
set -euo pipefail
out=${1:?name a new folder for the results}
: "${SEEDS:=100-101}" "${LAYOUTS:=0,1}" "${TEST_SEEDS:=0}" "${VARIATION:=appearance,camera}"
: "${STEPS:=300}" "${SIZE:=96}" "${DEVICE:=cpu}"
here=$(dirname "$(readlink -f "$0")")
t09=$here/../t09
episodes=(--policy holosoma --layouts "$LAYOUTS" --variation "$VARIATION" --workers 2)

"$t09" eval --agent scripted --seeds "$SEEDS" "${episodes[@]}" --out "$out/scripted"
"$t09" export "$out/scripted" --image-size "$SIZE" --out "$out/dataset"

python=$("$t09" --prepare lerobot)
lerobot=(env -u PYTHONPATH HF_HUB_OFFLINE=1 "$python")  # a sourced ROS has another NumPy
"${lerobot[@]}" -m lerobot.scripts.lerobot_train --output_dir="$out/training" \
  --dataset.repo_id=local/t09 --dataset.root="$out/dataset" --dataset.video_backend=pyav \
  --policy.type=act --policy.device="$DEVICE" --policy.push_to_hub=false \
  --policy.pretrained_backbone_weights=null --policy.use_vae=false --policy.optimizer_lr=3e-4 \
  --policy.dim_model=128 --policy.dim_feedforward=256 --policy.n_encoder_layers=2 \
  --policy.chunk_size=50 --policy.n_action_steps=50 \
  --steps="$STEPS" --batch_size=8 --num_workers=0 --log_freq=$(((STEPS + 9) / 10))

exec 3< <(exec "${lerobot[@]}" "$here/policy_server.py" --port 0 \
  --checkpoint "$out/training/checkpoints/last/pretrained_model")
trap 'kill $! 2>/dev/null' EXIT
address=$(grep -m 1 '^ws://' <&3)
"$t09" eval --agent "$address" --label act --image-size "$SIZE" --chunk-steps 25 \
  --seeds "$TEST_SEEDS" "${episodes[@]}" --out "$out/learned"
