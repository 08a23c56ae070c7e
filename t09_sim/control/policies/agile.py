"""NVIDIA's Agile policy for the G1, fed as Isaac Lab's `AgileBasedLowerBodyAction` feeds it."""

import warnings
import zipfile
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from t09_sim.common.errors import InputError
from t09_sim.common.geometry import Array, vector
from t09_sim.control.gait import Gait
from t09_sim.control.policies.protocol import Weights
from t09_sim.provision.assets import AGILE
from t09_sim.robot.joints import JOINT_NAMES, LEGS, LOWER_BODY, PHYSX_ORDER, lower_body_pose
from t09_sim.robot.signals import BodyState, Gains

_DRIVEN = [joint for joint in PHYSX_ORDER if joint < LEGS.stop]
_INPUTS = 4 + 9 + 2 * len(PHYSX_ORDER) + len(_DRIVEN)
_HIP_HEIGHT = 0.72
_ACTION_SCALE = 0.25
_PELVIS_MASS_CENTER = vector([0, 0, -0.07605])  # Isaac Lab reports the velocity of this point
_DEFAULT_POSE = np.zeros(len(JOINT_NAMES))
_DEFAULT_POSE[LOWER_BODY] = lower_body_pose({"hip_pitch": -0.1, "knee": 0.3, "ankle_pitch": -0.2})


class AgilePolicy:
    """The benchmark's walker. It drives the legs, under a stiff waist, and sees the arms."""

    name = "agile"
    preference = 30
    weights = Weights(
        AGILE, AGILE.sha256, could_be_replaced_by=zipfile.is_zipfile, needs=("torch",)
    )
    gait = Gait(
        # The posture with the hips at _HIP_HEIGHT, so that hand-overs neither rise nor sink.
        standing_pose=lower_body_pose({"hip_pitch": -0.44, "knee": 0.95, "ankle_pitch": -0.51}),
        command_range=vector([0.9, 0.8, 1.0]),
        tracking=vector([0.85, 0.85, 0.85]),
        turns_on_the_spot=False,
        arrival=(0.08, 5.0),
    )
    gains = Gains(
        stiffness=vector([100, 100, 100, 200, 20, 20] * 2 + [5000] * 3),
        damping=vector([2.5, 2.5, 2.5, 5, 0.2, 0.1] * 2 + [5] * 3),
    )
    armature = vector([0.03] * 12 + [0.01] * 3)
    effort = vector([88, 88, 88, 139, 50, 50] * 2 + [88, 50, 50])

    def __init__(self, file: Path) -> None:
        import torch

        self.file, self._torch = file, torch
        torch.set_num_threads(1)
        try:
            with warnings.catch_warnings(action="ignore"):  # torch has deprecated TorchScript
                self._network = torch.jit.load(file, map_location="cpu").eval()
        except (RuntimeError, ValueError, OSError) as error:
            raise InputError(
                f"{file} is truncated, or is not a TorchScript file. `t09 assets fetch agile` "
                "downloads the right one."
            ) from error
        try:
            fits = self._infer(np.zeros(_INPUTS, np.float32)).shape == (len(_DRIVEN),)
        except (RuntimeError, AttributeError, TypeError):
            fits = False
        if not fits:
            raise InputError(
                f"{file} has the wrong shape: Agile takes {_INPUTS} numbers and returns "
                f"{len(_DRIVEN)}"
            )
        self.reset()

    def reset(self) -> None:
        self._last_output = np.zeros(len(_DRIVEN))

    def begin_walk(self, duration: float, velocity: Array) -> None:
        """It has no gait clock."""

    def stopping_shift(self) -> Array | None:
        return np.zeros(2)

    def make_input(self, body: BodyState, velocity: Array | None) -> NDArray[np.float32]:
        rotation = body.pelvis.rotation
        parts = [
            np.zeros(3) if velocity is None else velocity,
            vector([_HIP_HEIGHT]),
            body.linear_velocity @ rotation + np.cross(body.angular_velocity, _PELVIS_MASS_CENTER),
            body.angular_velocity,
            -rotation[2],
            (body.joint_positions - _DEFAULT_POSE)[PHYSX_ORDER],
            0.1 * body.joint_velocities[PHYSX_ORDER],
            self._last_output,
        ]
        return np.concatenate(parts, dtype=np.float32)

    def step(self, body: BodyState, velocity: Array | None) -> Array:
        self._last_output = self._infer(self.make_input(body, velocity))
        targets = _DEFAULT_POSE[LOWER_BODY].copy()
        targets[_DRIVEN] += _ACTION_SCALE * self._last_output
        return targets

    def _infer(self, values: NDArray[np.float32]) -> Array:
        with self._torch.inference_mode():
            return vector(self._network(self._torch.from_numpy(values[None]))[0].numpy())


POLICY = AgilePolicy
