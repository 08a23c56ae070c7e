"""The environment in the form that Stable-Baselines3, and most other libraries for RL, take."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.wrappers import RescaleAction, TransformObservation


def for_reinforcement_learning(env: gymnasium.Env[Any, Any]) -> gymnasium.Env[Any, Any]:
    """Each camera becomes a key of the observation itself, and actions run from -1 to 1."""
    assert isinstance(env.observation_space, spaces.Dict)
    flat_space = spaces.Dict(_lift_pixels(env.observation_space.spaces))
    flat: gymnasium.Env[Any, Any] = TransformObservation(env, _lift_pixels, flat_space)
    return RescaleAction(flat, np.float32(-1), np.float32(1))


def _lift_pixels(parts: Any) -> dict[str, Any]:
    others = {key: value for key, value in parts.items() if key != "pixels"}
    return others | dict(parts.get("pixels", {}))
