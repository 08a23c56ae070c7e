"""Whether a LeRobot checkpoint fits what a run gives it."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from t09_sim.common.errors import InputError
from t09_sim.robot.policy_inputs import IMAGE_PREFIX, STATE_KEY, STATES
from t09_sim.robot.setpoints import SETPOINT_NAMES

Shapes = Mapping[str, tuple[int, ...]]  # by key; an image's is its height, width and channels


def require_fit(config: Any, preprocessor: Any, given: Shapes) -> None:
    """`config` and `preprocessor` are the checkpoint's. Raises InputError with both shapes."""
    renames, sizes = dict[str, str](), dict[str, tuple[int, ...]]()
    for step in preprocessor.steps:
        renames |= getattr(step, "rename_map", {})
        # A fine-tuned model's configuration can still have the sizes of the one it started from.
        statistics = getattr(step, "stats", None) or {}
        sizes |= {key: np.shape(it["mean"]) for key, it in statistics.items() if "mean" in it}
    offered = {renames.get(key, key): shape for key, shape in given.items()}
    offered["action"] = (len(SETPOINT_NAMES),)
    features = config.input_features | config.output_features
    wanted = {key: sizes.get(key, tuple(it.shape)) for key, it in features.items()}
    wanted |= {key: (*it.shape[1:], it.shape[0]) for key, it in config.image_features.items()}
    if _resizes_images(config) and offered.keys() & config.image_features.keys():
        # Such models also mask the cameras that they do not get.
        wanted = {key: shape for key, shape in wanted.items() if key not in config.image_features}
    misfits = [
        f"{key} as {shape}, and gets {offered.get(key, 'none')}{_suggest(key, shape, offered)}"
        for key, shape in wanted.items()
        if offered.get(key) != shape
    ]
    if misfits:
        raise InputError(f"the checkpoint wants {'; '.join(misfits)}")


def _resizes_images(config: Any) -> bool:
    return any(getattr(config, it, None) for it in ("resize_imgs_with_padding", "image_resolution"))


def _suggest(key: str, shape: tuple[int, ...], offered: Shapes) -> str:
    if key == STATE_KEY:
        names = (name for name, numbers in STATES.items() if (len(numbers),) == shape)
        return "".join(f" (choose the state {name})" for name in names)
    if key.startswith(IMAGE_PREFIX) and key not in offered:
        return f" (there are {', '.join(it for it in offered if it.startswith(IMAGE_PREFIX))})"
    return (
        f" (choose the image size {shape[0]})" if len(shape) == 3 and shape[0] == shape[1] else ""
    )
