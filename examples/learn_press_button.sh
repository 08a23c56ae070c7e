#!/usr/bin/env bash
# Trains a small policy on press_button, and scores it with its images and with black ones.
#
#   examples/learn_press_button.sh runs/press_button
#
# If it is stopped, the same command goes on.
set -euo pipefail
out=${1:?name a folder for the results}
: "${SEEDS:=10000-10399}" "${STEPS:=6000}" "${TEST_SEEDS:=0-19}" "${POLICY:=holosoma}"
here=$(dirname "$(readlink -f "$0")")
t09=$here/../t09
shared=(--task press_button --layouts 0 --policy "$POLICY" --image-size 128 --state setpoint)

[[ -d $out/dataset ]] ||
  "$t09" demonstrate "${shared[@]}" --seeds "$SEEDS" --cameras cam_head --out "$out/dataset"

lerobot=(env -u PYTHONPATH HF_HUB_OFFLINE=1 "$("$t09" --prepare lerobot)")  # ROS has another NumPy
[[ -f $out/checkpoint/policy_postprocessor.json ]] ||
  "${lerobot[@]}" "$here/train_pointing.py" "$out/dataset" "$out/checkpoint" --steps "$STEPS"

score() (  # a name, and flags for the server
  exec 3< <(OMP_NUM_THREADS=1 exec "${lerobot[@]}" "$here/policy_server.py" --port "${PORT:-8009}" \
    --plugin pointing.policy --checkpoint "$out/checkpoint" "${@:2}")
  trap 'kill $! 2>/dev/null' EXIT
  address=$(grep -m 1 '^ws://' <&3)
  "$t09" eval --agent "$address" --label "$1" "${shared[@]}" --seeds "$TEST_SEEDS" --workers 2 \
    --scale "${SCALE:-1}" --out "$out/$1" --resume
)
score pointing
score blind --blind
