"""Runs in LeRobot's environment: small policies with random weights, and Stable-Baselines3."""

import sys
import warnings
from pathlib import Path

import gymnasium
import numpy as np
import torch
from lerobot.configs import FeatureType, PolicyFeature
from lerobot.envs import preprocess_observation
from lerobot.policies import get_policy_class, make_policy_config, make_pre_post_processors
from policy_server import Checkpoint
from stable_baselines3 import PPO
from stable_baselines3.common.env_checker import check_env

from t09_sim.common.errors import InputError
from t09_sim.env.wrappers import for_reinforcement_learning

CAMERA, STATE = "observation.images.cam_head", "observation.state"
SMALL = {
    "act": {"dim_model": 32, "dim_feedforward": 32, "chunk_size": 6},
    "diffusion": {"down_dims": (16, 32), "horizon": 8, "n_obs_steps": 3, "num_inference_steps": 2},
    "smolvla": {"chunk_size": 6, "num_steps": 2, "num_vlm_layers": 2},
}


def save_small_vlm(folder):
    import transformers as hf
    from tokenizers import Tokenizer, models, pre_tokenizers

    marks = {"fake_image_token": "<fake>", "image_token": "<image>", "global_image_token": "<all>"}
    words = ["?", "<pad>", "Go", *marks.values()]
    vocabulary = Tokenizer(models.WordLevel({it: index for index, it in enumerate(words)}, "?"))
    vocabulary.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer = hf.PreTrainedTokenizerFast(
        tokenizer_object=vocabulary, pad_token="<pad>", extra_special_tokens=marks
    )
    parts = hf.SmolVLMImageProcessor(), tokenizer, hf.SmolVLMVideoProcessor()
    hf.SmolVLMProcessor(*parts).save_pretrained(folder)
    size = {"hidden_size": 64, "intermediate_size": 64, "num_hidden_layers": 2}
    size["num_attention_heads"] = 2
    text, vision = size | {"vocab_size": 16, "model_type": "llama"}, size | {"image_size": 64}
    hf.SmolVLMConfig(text_config=text, vision_config=vision, pad_token_id=1).save_pretrained(folder)
    return {"vlm_model_name": str(folder), "resize_imgs_with_padding": (64, 64)}


def save_checkpoint(kind, folder):
    """As if it had been trained on a GPU, on a dataset whose camera was renamed."""
    settings = {"pretrained_backbone_weights": None}
    if kind == "smolvla":
        settings = save_small_vlm(folder / "vlm")
    shapes = {"observation.images.front": (3, 64, 64), STATE: (20,), "action": (20,)}
    types = FeatureType.VISUAL, FeatureType.STATE, FeatureType.ACTION
    inputs = {key: PolicyFeature(it, shapes[key]) for key, it in zip(shapes, types, strict=True)}
    settings |= {"output_features": {"action": inputs.pop("action")}, "input_features": inputs}
    config = make_policy_config(kind, device="cpu", n_action_steps=4, **SMALL[kind], **settings)
    values = {"mean": 0.1, "std": 0.5, "min": -1.0, "max": 1.0}
    statistics = {
        key: {
            name: torch.full((3, 1, 1) if shape[1:] else shape, it) for name, it in values.items()
        }
        for key, shape in shapes.items()
    }
    policy = get_policy_class(kind)(config).eval()
    prepare, restore = make_pre_post_processors(config, dataset_stats=statistics)
    prepare.steps[0].rename_map = {CAMERA: "observation.images.front"}
    for part in (policy, prepare, restore):
        part.save_pretrained(folder)
    for file in folder.glob("*.json"):
        file.write_text(file.read_text().replace('"cpu"', '"cuda"', "postp" not in file.name))
    return policy, prepare, restore


def check_serving(kind, folder):
    """The server's chunks are the actions that `lerobot-eval` would ask for, step by step."""
    policy, prepare, restore = save_checkpoint(kind, folder)
    draws = np.random.default_rng(0)
    moments = [
        {
            CAMERA: draws.integers(256, size=(64, 64, 3), dtype=np.uint8),
            STATE: draws.random(20, "f"),
        }
        for _ in range(8)
    ]
    served, expected, given = Checkpoint(folder, None, is_blind=False), [], []
    torch.manual_seed(0)
    for moment in moments:
        seen = preprocess_observation(
            {"pixels": {"cam_head": moment[CAMERA]}, "agent_pos": moment[STATE]}
        )
        expected.append(restore(policy.select_action(prepare(seen | {"task": ["Go"]}))))
    torch.manual_seed(0)
    infer = served.begin_episode()
    for step in (0, 4):
        past = [moments[max(it, 0)] for it in range(step - served.past_steps, step)]
        given.append(infer(moments[step] | {"prompt": "Go", "past": past}))
    np.testing.assert_allclose(np.vstack(given), torch.cat(expected), atol=1e-5)
    try:
        infer(moments[0] | {"prompt": "Go", STATE: np.zeros(63, "f")})
    except InputError as error:
        print(f"{kind} with {served.past_steps} past steps: {error}")


def check_reinforcement_learning():
    settings = {"task": "press_button", "policy": "holosoma", "image_size": 64, "privileged": True}
    with for_reinforcement_learning(gymnasium.make("t09_sim.env:T09-v0", **settings)) as env:
        with warnings.catch_warnings(action="error", category=UserWarning):
            check_env(env)
        model = PPO("MultiInputPolicy", env, n_steps=8, batch_size=8, n_epochs=1).learn(8)
        print(f"PPO took {model.num_timesteps} steps on {', '.join(env.observation_space)}")


if __name__ == "__main__":
    for name in SMALL:
        check_serving(name, Path(sys.argv[1], name))
    check_reinforcement_learning()
