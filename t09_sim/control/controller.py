"""Turns what the motions want into joint targets, and hands over between walking and stance."""

from collections.abc import Container

import numpy as np

from t09_sim.common.geometry import Array, Pose, norm, rotation_z, vector
from t09_sim.control.carry import Carry
from t09_sim.control.ducking import Ducking
from t09_sim.control.modes import TRANSITIONS, Event, Mode
from t09_sim.control.policies.protocol import WalkingPolicy
from t09_sim.control.stance import Stance, support_center
from t09_sim.control.stumbling import stumbling_force
from t09_sim.robot.config import RobotConfig
from t09_sim.robot.description import RobotDescription
from t09_sim.robot.fingers import Fingers
from t09_sim.robot.joints import (
    ARMS,
    BODY,
    FOOT_LINK,
    HAND,
    HANDS,
    JOINT_NAMES,
    LOWER_BODY,
    PALM_LINK,
    SIDES,
    arm_for,
)
from t09_sim.robot.kinematics import ANKLE_HEIGHT, Kinematics
from t09_sim.robot.setpoints import seen_from
from t09_sim.robot.signals import BodyState, Gains, JointCommand

_ARM_ARMATURE, _FINGER_ARMATURE = 0.01, 0.001
# Stance takes over from the policy once the robot could stop where it is, on two flat feet.
_STILL_SPEED, _STILL_SPIN = 0.15, 0.6
_LOADED_FOOT = 50.0  # N
_CAPTURE_TIME = 0.27  # s: sqrt(height of the centre of mass / g)
_CAPTURE_RADIUS = 0.07
_LONGEST_STRIDE = 0.15
_REGROUP_AFTER, _REGROUP_TIME = 0.8, 1.08  # s
_LEANING_FORCE, _RETREAT_SPEED = 5.0, 0.2
_WEDGING_FORCE = 150.0  # N: more than it takes to push a loose object aside
_TIPPING_LEAN = 0.07  # rad off the plan; by 0.12, the weight is over the edge of the feet
_STEPPING_LEVEL = 0.35  # the deepest crouch from which a policy can take over
_NO_PUSH = np.zeros(3)
_TRAIL_LENGTH = 0.3  # m
_SWAY_DAMPING = 150.0  # N s/m on the pelvis: stiff legs alone would ring for seconds


def joint_armature(policy: WalkingPolicy) -> Array:
    armature = np.full(len(JOINT_NAMES), _ARM_ARMATURE)
    armature[LOWER_BODY], armature[HANDS] = policy.armature, _FINGER_ARMATURE
    return armature


class Controller:
    """Drives the joints. Each step: a motion acts, `prepare`, `command` each tick, and `sense`."""

    def __init__(
        self,
        config: RobotConfig,
        description: RobotDescription,
        policy: WalkingPolicy,
        step_time: float,
    ) -> None:
        self.config, self.policy, self.step_time = config, policy, step_time
        self.measured = Kinematics(description)
        self._description = description
        self._stance_gains, self._walking_gains = _make_gains(config, policy)
        self._fingers = {side: Fingers(config, side) for side in SIDES}

    def reset(self, floor_position: Array, heading: float) -> tuple[Pose, Array]:
        """Start standing there, and return the pose in which the engine has to put the robot."""
        arms = [arm_for(side, self.config.arm_rest) for side in SIDES]
        hands = [fingers.angles(0) for fingers in self._fingers.values()]
        joints = np.concatenate([self.policy.gait.standing_pose, *arms, *hands])
        rotation = rotation_z(heading)
        self.measured.set(Pose.from_rotation(floor_position, rotation), joints)
        lift = ANKLE_HEIGHT - self.measured.pose(FOOT_LINK["left"]).position[2]
        pelvis = Pose.from_rotation(floor_position + vector([0, 0, lift]), rotation)
        self.measured.set(pelvis, joints)
        self._standing_height = float(pelvis.position[2])
        self._goal, self._previous_goal = joints.copy(), joints.copy()
        self._torques = np.zeros(len(joints))
        self._torques_for: Array | None = None
        self.mode, self._steps_in_mode, self._still_steps = Mode.STANDING, 0, 0
        self._regroup_side, self._came_from = 1, pelvis.position[:2]
        self.closure = dict.fromkeys(SIDES, 0.0)
        self.velocity: Array | None = None  # for the policy; None asks it to stand
        self._heading: float | None = heading
        self.stance: Stance | None = self._new_stance()
        while not self.stance.is_centered:
            self.stance.settle({})
        self._last_carry: Carry | None = None
        self._goal = self.stance.plan.joint_positions.copy()
        self._plan_position = self.stance.plan.pelvis.position
        return self.stance.plan.pelvis, self._goal.copy()

    @property
    def fallen(self) -> bool:
        return self.mode is Mode.FALLEN

    @property
    def level(self) -> float:
        return self.stance.level if self.stance else 0.0

    @property
    def gains(self) -> Gains:
        return self._stance_gains if self.stance else self._walking_gains

    @property
    def obstacle_forces(self) -> Array:
        """On the left arm, the right arm and the trunk."""
        return self.contact_forces[2:]

    @property
    def way_back(self) -> Array:
        """Towards where the robot has come from, along the world's x and y: 1 long after a walk."""
        return (self._came_from - self.body.pelvis.position[:2]) / _TRAIL_LENGTH

    @property
    def steered_point(self) -> Pose:
        """What steering brings to the goal: some walkers sway far about where their feet are."""
        pelvis, share = self.body.pelvis, self.policy.gait.feet_share
        if not share:
            return pelvis
        center = support_center([self.measured.pose(FOOT_LINK[side]) for side in SIDES])
        position = pelvis.position.copy()
        position[:2] += share * (center - position[:2])
        position += self.policy.gait.look_ahead * self.body.linear_velocity
        return Pose(position, pelvis.quat)

    @property
    def ground(self) -> Array:
        """Where the robot stands or walks: x and y between the ankles, and its heading."""
        if self.stance:
            return self.stance.ground.copy()
        return vector([*self.measured.footprint.position[:2], self.body.pelvis.yaw])

    def planned_palms(self) -> dict[str, Pose]:
        """Where the palms should be, in `base_footprint`."""
        if not self.stance:
            return self.carry.palms
        plan, footprint = self.stance.plan, self.stance.plan.footprint
        return {side: seen_from(footprint, plan.pose(PALM_LINK[side])) for side in SIDES}

    def palm(self, side: str) -> Pose:
        return self.measured.pose(PALM_LINK[side])

    def measured_closure(self, side: str) -> float:
        return self._fingers[side].closure(self.body.joint_positions)

    def begin_walk(self, duration: float, velocity: Array) -> None:
        """From now until `stop`, the motion sets `self.velocity` before each step."""
        if self._change_mode(Event.WALK):
            self._hand_to_policy(duration, velocity)

    def stop(self, heading: float | None = None) -> None:
        """End a walk. Stance turns the hips to `heading`, if the feet stop a little off."""
        if self._change_mode(Event.STOP):
            self._heading = heading

    def prepare(self) -> None:
        """Fix this action step's joint goals."""
        self._previous_goal, self._goal = self._goal, self._goal.copy()
        for side in SIDES:
            self._goal[HAND[side]] = self._fingers[side].angles(self.closure[side])
        if self.mode is Mode.STOPPING and self._time_in_mode >= _REGROUP_AFTER:
            self.regroup(Event.STUCK)
        elif self.stance and not self.stance.is_centered and norm(self.push) > _WEDGING_FORCE:
            self.regroup(Event.PRESSED)
        elif self.stance and self._steps_in_mode and self.lean > _TIPPING_LEAN:
            self.regroup(Event.TIPPED)
        if self.stance is None:
            self._goal[ARMS], self._torques[BODY] = self.carry.advance(self.body, self._goal)
            self._trim = self._ducking.bend(self.carry.waist_trim, self.obstacle_forces[2])
            return
        self.stance.set_fingers(self._goal[HANDS])
        plan = self.stance.plan
        if not self.stance.is_centered and plan.joint_positions is self._torques_for:
            self.stance.settle(self.carry.goals(plan.pelvis))  # no motion has acted in this step
        self._plan_velocity = (plan.pelvis.position - self._plan_position) / self.step_time
        self._plan_position = plan.pelvis.position
        if plan.joint_positions is not self._torques_for:
            self._torques_for = plan.joint_positions
            self._torques[BODY], self._push_torques = self.stance.holding_torques()
            self._goal[BODY] = plan.joint_positions[BODY]

    def command(self, body: BodyState, fraction: float) -> JointCommand:
        """For the control tick that ends at this fraction of the action step."""
        gains, change = self.gains, self._goal - self._previous_goal
        # Gravity and the drives' own damping are paid for by offsetting the targets.
        feed_forward = self._torques + gains.damping * change / self.step_time
        if self.stance:
            push = _SWAY_DAMPING * (self._plan_velocity - body.linear_velocity)[:2]
            feed_forward[BODY] += self._push_torques @ push
        targets = self._previous_goal + fraction * change + feed_forward / gains.stiffness
        if self.stance is None:
            trim = self._trim  # added to the policy's targets, and hidden from it
            shown = BodyState(
                body.pelvis,
                body.linear_velocity,
                body.angular_velocity,
                body.joint_positions - trim,
                body.joint_velocities,
            )
            walking = self.policy.step(shown, self.velocity) + trim[LOWER_BODY]
            targets[LOWER_BODY] = body.joint_positions[LOWER_BODY] if self.fallen else walking
        return JointCommand(targets, gains)

    def sense(self, body: BodyState, contact_forces: Array, on_loose: Container[str]) -> None:
        """`on_loose` are the links that touch a loose thing."""
        self.body, self.contact_forces = body, contact_forces
        self.is_pushed = bool(np.count_nonzero(self.obstacle_forces))
        # In their sum, an object that is held against the body cancels out.
        self.push = self.obstacle_forces.sum(axis=0) if self.is_pushed else _NO_PUSH
        self.measured.set(body.pelvis, body.joint_positions)
        self.stumbles = False
        if self.stance is None:
            on_foot = stumbling_force(self.measured, contact_forces[:2], on_loose)
            self.stumbles, self.push = bool(on_foot.any()), self.push + on_foot
        if (behind := norm(self.way_back)) > 1:
            self._came_from = body.pelvis.position[:2] + _TRAIL_LENGTH * self.way_back / behind
        limits = self.config.fall
        height = self.stance.plan.pelvis.position[2] if self.stance else self._standing_height
        self._steps_in_mode += 1
        if body.pelvis.position[2] < height - limits.drop or self.lean > limits.tilt:
            self._change_mode(Event.FALL)
        if self.mode is Mode.REGROUPING and self._time_in_mode >= _REGROUP_TIME:
            self._change_mode(Event.REGROUPED)
        if self.mode is Mode.STOPPING:
            self._still_steps = self._still_steps + 1 if self._could_stop_here() else 0
            if self._still_steps >= 2:
                self._stand()

    @property
    def lean(self) -> float:
        """By how much the pelvis is tipped from where it should be, rad."""
        if self.stance is None:
            return self.body.pelvis.tilt
        up, planned_up = self.body.pelvis.rotation[2], self.stance.plan.pelvis.rotation[2]
        return float(np.arccos(min(up @ planned_up, 1.0)))

    @property
    def _time_in_mode(self) -> float:
        return self._steps_in_mode * self.step_time

    def _change_mode(self, event: Event) -> bool:
        """False if the event means nothing in the present mode."""
        if mode := TRANSITIONS[self.mode].get(event):
            self.mode, self.velocity = mode, None
            self._steps_in_mode = self._still_steps = 0
        return mode is not None

    def _hand_to_policy(self, duration: float, velocity: Array) -> None:
        if self.stance:
            box, gait = vector(self.config.base.carry_box), self.policy.gait
            self.carry = Carry(self._description, self.stance, gait, box, self._last_carry)
            self._last_carry = self.carry
            self._ducking = Ducking()
            self.stance = None
            self.policy.reset()
        self.policy.begin_walk(duration, velocity)

    def regroup(self, cause: Event) -> None:
        """Take two steps, on the spot or away from what presses, unless the crouch is too deep."""
        if self.level > _STEPPING_LEVEL or not self._change_mode(cause):
            return
        push = self.push
        if abs(push[2]) > max(norm(push[:2]), _LEANING_FORCE):  # the rest is then only friction
            push = abs(push[2]) * vector([*self.way_back, 0])
        push = push @ rotation_z(self.body.pelvis.yaw) * [1, 1, 0]
        self.velocity = _RETREAT_SPEED * push / max(norm(push), _LEANING_FORCE)
        if norm(self.velocity) < (least := self.policy.gait.dead_zone.max()):
            self.velocity[2] = 2 * least * self._regroup_side
            self._regroup_side *= -1  # so that these turns do not add up
        self._hand_to_policy(_REGROUP_TIME, self.velocity)

    def _stand(self) -> None:
        self._change_mode(Event.STILL)
        body = self.body
        self._goal[LOWER_BODY] = body.joint_positions[LOWER_BODY]
        self.measured.set(body.pelvis, self._goal.copy())
        self.stance = self._new_stance()
        self._plan_position = body.pelvis.position
        self._torques_for = None
        self.measured.set(body.pelvis, body.joint_positions)

    def _new_stance(self) -> Stance:
        standing = self.policy.gait.standing_pose
        return Stance(self.config, self._description, standing, self.measured, self._heading)

    def _could_stop_here(self) -> bool:
        body = self.body
        if np.abs(self.push).max() > _LEANING_FORCE:
            return False
        if norm(body.linear_velocity) > _STILL_SPEED or norm(body.angular_velocity) > _STILL_SPIN:
            return False
        feet = [self.measured.pose(FOOT_LINK[side]) for side in SIDES]
        stride, width, _ = np.abs(
            (feet[0].position - feet[1].position) @ rotation_z(body.pelvis.yaw)
        )
        capture = (self.measured.center_of_mass + _CAPTURE_TIME * body.linear_velocity)[:2]
        return bool(
            self.contact_forces[:2, 2].min() > _LOADED_FOOT
            and max(foot.tilt for foot in feet) < self.policy.gait.flat_foot
            and stride < _LONGEST_STRIDE
            and width < self.policy.gait.widest_stance
            and norm(capture - support_center(feet)) < _CAPTURE_RADIUS
        )


def _make_gains(config: RobotConfig, policy: WalkingPolicy) -> tuple[Gains, Gains]:
    stance = vector(
        [next(pair for part, pair in config.gains.items() if part in name) for name in JOINT_NAMES]
    )
    walking = stance.copy()
    walking[LOWER_BODY, 0], walking[LOWER_BODY, 1] = policy.gains.stiffness, policy.gains.damping
    return Gains(*stance.T.copy()), Gains(*walking.T.copy())
