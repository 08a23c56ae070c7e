"""What openpi needs to train on `t09 export --format v2.1 --state setpoint`, and to serve that.

Importing this module adds the configurations `pi0_t09` and `pi05_t09`; `run.py` does so.
"""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from openpi import transforms
from openpi.models.model import BaseModelConfig
from openpi.models.pi0_config import Pi0Config
from openpi.training import config
from openpi.training.weight_loaders import CheckpointWeightLoader

DATASET = "local/t09"  # below $HF_LEROBOT_HOME
SETPOINT_NUMBERS = 20
CAMERAS = {  # by the names that openpi's models have for them
    "base_0_rgb": "observation.images.cam_head",
    "left_wrist_0_rgb": "observation.images.cam_left_wrist",
    "right_wrist_0_rgb": "observation.images.cam_right_wrist",
}


@dataclass(frozen=True)
class T09Inputs(transforms.DataTransformFn):
    """A dataset's frame and a request to the server have the same keys."""

    def __call__(self, data: dict) -> dict:
        state = np.asarray(data["observation.state"])
        if state.shape != (SETPOINT_NUMBERS,):
            raise ValueError(
                f"the model wants a state of the shape ({SETPOINT_NUMBERS},), and gets "
                f"{state.shape}; give t09 --state setpoint"
            )
        inputs = {
            "state": state,
            "image": {name: as_bytes(data[key]) for name, key in CAMERAS.items()},
            "image_mask": dict.fromkeys(CAMERAS, np.True_),
            "prompt": data["prompt"],
        }
        if "action" in data:  # in training
            inputs["actions"] = np.asarray(data["action"])
        return inputs


@dataclass(frozen=True)
class T09Outputs(transforms.DataTransformFn):
    """The model's actions are padded to 32 numbers."""

    def __call__(self, data: dict) -> dict:
        return {"actions": np.asarray(data["actions"])[:, :SETPOINT_NUMBERS]}


def as_bytes(image: object) -> np.ndarray:
    """A dataset gives shares of full brightness, with the channels first."""
    pixels = np.asarray(image)
    if pixels.dtype == np.uint8:
        return pixels
    return np.rint(255 * pixels).astype(np.uint8).transpose(1, 2, 0)


@dataclass(frozen=True)
class T09Data(config.DataConfigFactory):
    """Setpoints stay absolute: their velocities and quaternions have no useful differences."""

    def create(self, assets_dirs: Path, model_config: BaseModelConfig) -> config.DataConfig:
        return replace(
            self.create_base_config(assets_dirs, model_config),
            data_transforms=transforms.Group(inputs=[T09Inputs()], outputs=[T09Outputs()]),
            model_transforms=config.ModelTransformFactory()(model_config),
            action_sequence_keys=("action",),
            prompt_from_task=True,
        )


for base in ("pi0", "pi05"):
    config._CONFIGS_DICT[f"{base}_t09"] = config.TrainConfig(
        name=f"{base}_t09",
        model=Pi0Config(pi05=base == "pi05", action_horizon=25),
        data=T09Data(repo_id=DATASET),
        weight_loader=CheckpointWeightLoader(f"gs://openpi-assets/checkpoints/{base}_base/params"),
    )
