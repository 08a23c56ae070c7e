"""Between a hand's closure, from 0 (open) to 1, and the angles of its joints."""

from t09_sim.common.geometry import Array
from t09_sim.robot.config import RobotConfig
from t09_sim.robot.joints import HAND, hand_for


class Fingers:
    """Of one hand."""

    def __init__(self, config: RobotConfig, side: str) -> None:
        self._joints, self._open = HAND[side], hand_for(side, config.hand.open)
        self._stroke = hand_for(side, config.hand.closed) - self._open
        self._whole_travel = max(float(self._stroke @ self._stroke), 1e-9)

    def angles(self, closure: float) -> Array:
        return self._open + closure * self._stroke

    def closure(self, joint_positions: Array) -> float:
        """From all of the robot's joints."""
        travel = float(self._stroke.dot(joint_positions[self._joints] - self._open))
        return min(max(travel / self._whole_travel, 0.0), 1.0)
