"""From one goal for each action step to a joint command for each control tick."""

import numpy as np

from t09_sim.common.geometry import Array, vector
from t09_sim.control.policies.protocol import WalkingPolicy
from t09_sim.control.stance import Stance
from t09_sim.robot.config import RobotConfig
from t09_sim.robot.joints import BODY, HANDS, JOINT_NAMES, LOWER_BODY, WAIST_YAW
from t09_sim.robot.signals import BodyState, Gains, JointCommand

_ARM_ARMATURE, _FINGER_ARMATURE = 0.01, 0.001
_SWAY_DAMPING = 150.0  # N s/m on the pelvis: stiff legs alone would ring for seconds


def joint_armature(policy: WalkingPolicy) -> Array:
    armature = np.full(len(JOINT_NAMES), _ARM_ARMATURE)
    armature[LOWER_BODY], armature[HANDS] = policy.armature, _FINGER_ARMATURE
    return armature


class Servo:
    """`goal` is where the joints should be at the step's end, and `torques` what holds them."""

    def __init__(self, config: RobotConfig, policy: WalkingPolicy, step_time: float) -> None:
        stance = vector([_gains_of(joint, config) for joint in JOINT_NAMES])
        walking = stance.copy()
        walking[LOWER_BODY, 0] = policy.gains.stiffness
        walking[LOWER_BODY, 1] = policy.gains.damping
        self._stance_gains, self.walking_gains = Gains(*stance.T.copy()), Gains(*walking.T.copy())
        walking[WAIST_YAW] = stance[WAIST_YAW]
        self._turning_gains = Gains(*walking.T.copy())
        self._step_time = step_time

    def reset(self, stance: Stance) -> None:
        self.goal, self.torques = stance.plan.joint_positions.copy(), np.zeros(len(JOINT_NAMES))
        self.begin_stance(stance)

    def begin_stance(self, stance: Stance) -> None:
        self._plan_position = stance.plan.pelvis.position
        self._followed: Array | None = None

    def begin_step(self) -> None:
        self._previous_goal, self.goal = self.goal, self.goal.copy()

    def has_followed(self, stance: Stance) -> bool:
        """Whether the plan is as it was in the last step."""
        return stance.plan.joint_positions is self._followed

    def follow(self, stance: Stance) -> None:
        plan = stance.plan
        self._plan_velocity = (plan.pelvis.position - self._plan_position) / self._step_time
        self._plan_position = plan.pelvis.position
        if not self.has_followed(stance):
            self._followed = plan.joint_positions
            self.torques[BODY], self._push_torques = stance.holding_torques()
            self.goal[BODY] = plan.joint_positions[BODY]

    def command_in_stance(self, body: BodyState, fraction: float) -> JointCommand:
        push = _SWAY_DAMPING * (self._plan_velocity - body.linear_velocity)[:2]
        return self._command(self._stance_gains, fraction, self._push_torques @ push)

    def command_in_walk(
        self, lower_body: Array, fraction: float, *, turns_waist: bool = False
    ) -> JointCommand:
        """With `turns_waist`, the waist's yaw follows its goal, and not `lower_body`."""
        gains = self._turning_gains if turns_waist else self.walking_gains
        command = self._command(gains, fraction, 0.0)
        own_yaw = command.positions[WAIST_YAW]
        command.positions[LOWER_BODY] = lower_body
        if turns_waist:
            command.positions[WAIST_YAW] = own_yaw
        return command

    def _command(self, gains: Gains, fraction: float, body_torques: Array | float) -> JointCommand:
        change = self.goal - self._previous_goal
        # Gravity and the drives' own damping are paid for by offsetting the targets.
        feed_forward = self.torques + gains.damping * change / self._step_time
        feed_forward[BODY] += body_torques
        targets = self._previous_goal + fraction * change + feed_forward / gains.stiffness
        return JointCommand(targets, gains)


def _gains_of(joint: str, config: RobotConfig) -> tuple[float, float]:
    return next(pair for part, pair in config.gains.items() if part in joint)
