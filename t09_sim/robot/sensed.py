"""The robot as the physics has it, whichever controller drives it."""

import numpy as np

from t09_sim.common.geometry import Array, Pose
from t09_sim.robot.config import RobotConfig
from t09_sim.robot.description import RobotDescription
from t09_sim.robot.fingers import Fingers
from t09_sim.robot.joints import (
    FOOT_LINK,
    JOINT_NAMES,
    LOWER_BODY,
    PALM_LINK,
    SIDES,
    lower_body_pose,
)
from t09_sim.robot.kinematics import ANKLE_HEIGHT, Kinematics
from t09_sim.robot.signals import BodyState

_LEVELS = np.linspace(0, 1, 11)
_UPRIGHT = 0.06  # m that a pelvis may be below its standing height at crouch level 0
_COLLAPSED = 0.15  # m below the deepest crouch; a reach to the floor sinks up to 0.125
_KNEELING = 0.09  # m: a knee's joint is this low only when the knee is on the floor
_AT_ORIGIN = Pose.from_list([0, 0, 0, 1, 0, 0, 0])


class SensedRobot:
    """Its pose, palms, fingers and contact forces after the last step, and whether it fell."""

    body: BodyState
    contact_forces: Array  # on each of `FORCE_GROUPS`

    def __init__(self, config: RobotConfig, description: RobotDescription, standing: Array) -> None:
        """`standing` is the posture of legs and waist at crouch level 0."""
        self.measured, self._limits = Kinematics(description), config.fall
        self.fingers = {side: Fingers(config, side) for side in SIDES}
        self.level, self.fallen = 0.0, False
        deepest = lower_body_pose(config.squat.deepest)
        postures = [self._pelvis_in(standing + it * (deepest - standing)) for it in _LEVELS]
        self._heights, self._tilts = np.transpose(postures)

    def reset(self) -> None:
        self.level, self.fallen = 0.0, False

    def update(self, body: BodyState, contact_forces: Array, level: float | None) -> None:
        """Without the crouch `level` that a controller has asked for, the height tells it."""
        self.body, self.contact_forces = body, contact_forces
        self.measured.set(body.pelvis, body.joint_positions)
        height = body.pelvis.position[2]
        self.level = self._level_at(height) if level is None else level
        has_collapsed = level is None and height < self._heights[-1] - _COLLAPSED
        self.fallen = self.fallen or bool(has_collapsed) or self._is_down()

    def palm(self, side: str) -> Pose:
        return self.measured.pose(PALM_LINK[side])

    def closure(self, side: str) -> float:
        return self.fingers[side].closure(self.body.joint_positions)

    @property
    def feet(self) -> list[Pose]:
        return [self.measured.pose(FOOT_LINK[side]) for side in SIDES]

    def height_at(self, level: float) -> float:
        """Of the pelvis, at a crouch level."""
        return float(np.interp(level, _LEVELS, self._heights))

    def level_for(self, height: float) -> float:
        return float(np.interp(height, self._heights[::-1], _LEVELS[::-1]))

    def _is_down(self) -> bool:
        pelvis, limits = self.body.pelvis, self._limits
        if pelvis.position[2] < self.height_at(self.level) - limits.drop:
            return True
        if pelvis.tilt > np.interp(self.level, _LEVELS, self._tilts) + limits.tilt:
            return True
        # Out of a crouch it can tip backwards, which brings its pelvis upright. A walker, though,
        # may spring off both feet at once.
        if self.level > 0 and min(foot.tilt for foot in self.feet) > limits.tilt:
            return True
        return any(self.measured.pose(f"{it}_knee_link").position[2] < _KNEELING for it in SIDES)

    def _level_at(self, height: float) -> float:
        return 0.0 if height > self._heights[0] - _UPRIGHT else self.level_for(height)

    def _pelvis_in(self, posture: Array) -> tuple[float, float]:
        """Its height and its tilt, on flat feet."""
        joints = np.zeros(len(JOINT_NAMES))
        joints[LOWER_BODY] = posture
        self.measured.set(_AT_ORIGIN, joints)
        foot = self.feet[0]
        return float(ANKLE_HEIGHT + foot.to_local(_AT_ORIGIN.position)[2]), foot.tilt
