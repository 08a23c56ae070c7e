"""Gymnasium's `control="joints"`: what `lowcmd` and `lowstate` give, in lockstep."""

from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import ArrayLike

from t09_sim.common.geometry import quat_from_rotation
from t09_sim.env.episode import Episode
from t09_sim.env.simulation import Simulation
from t09_sim.robot.joints import JOINT_NAMES
from t09_sim.robot.motors import COLUMNS, PARTS, Q, check_targets, to_targets
from t09_sim.robot.requests import RejectedError
from t09_sim.robot.signals import JointCommand
from t09_sim.tasks.config import Config

_LARGEST_READING = 1000.0
_SIZES = {"joint_pos": len(JOINT_NAMES), "joint_vel": len(JOINT_NAMES), "imu": 10}


def configure_for_joints(config: Config) -> Config:
    """A walking policy acts at the control rate, so steps come at that. The budget's time stays."""
    timing, budget = config.task.timing, config.task.budget
    steps = budget.steps * timing.control_rate // timing.action_rate
    config = config.with_value("task.timing.action_rate", timing.control_rate)
    return config.with_value("task.budget.steps", steps).with_motors()


class JointControl:
    """An action is an angle for each joint, or a row of `COLUMNS` for each."""

    def __init__(self, simulation: Simulation) -> None:
        robot = simulation.description
        self._usual = to_targets(JointCommand(robot.lower, simulation.controller.walking_gains))
        self.action_space = spaces.Box(
            robot.lower.astype(np.float32), robot.upper.astype(np.float32)
        )
        self.spaces = {
            name: spaces.Box(-_LARGEST_READING, _LARGEST_READING, (size,))
            for name, size in _SIZES.items()
        }

    def step(self, episode: Episode, action: ArrayLike) -> None:
        """Raises RejectedError, before anything has moved."""
        targets, motors = self._usual.copy(), episode.motors
        try:
            given = np.asarray(action, float)
        except (TypeError, ValueError):
            raise RejectedError("invalid", "an action has to be an array of numbers") from None
        if given.shape == targets.shape:
            targets[:] = given
        elif given.shape == targets[:, Q].shape:
            targets[:, Q] = given
        else:
            raise RejectedError(
                "invalid",
                f"an action has the shape {targets[:, Q].shape}, or with {', '.join(COLUMNS)} "
                f"{targets.shape}, and not {given.shape}",
            )
        check_targets(targets, slice(None))
        assert motors
        if not motors.modes.is_released:
            motors.call("release")
        for part in ("body", "left_hand", "right_hand"):
            motors.send(part, targets[PARTS[part]])
        episode.drive(None)

    def observe(self, episode: Episode) -> dict[str, Any]:
        assert episode.motors
        sensors, tick = episode.motors.sensors, episode.simulation.last_tick
        imu = sensors.read_pelvis_imu(tick)
        felt = np.concatenate(
            [quat_from_rotation(imu.rotation), imu.angular_velocity, imu.acceleration]
        )
        return {
            name: np.nan_to_num(values).clip(-_LARGEST_READING, _LARGEST_READING).astype(np.float32)
            for name, values in zip(_SIZES, (*sensors.read_encoders(tick), felt), strict=True)
        }
