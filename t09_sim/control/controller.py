"""Our controller: it hands the legs over between a walking policy and stance."""

from dataclasses import replace

import numpy as np

from t09_sim.common.geometry import Array, Pose, norm, rotation_z, vector
from t09_sim.control.carry import Carry
from t09_sim.control.disturbances import Disturbances
from t09_sim.control.ducking import Ducking
from t09_sim.control.handling import Handling
from t09_sim.control.modes import Event, Mode, ModeMachine
from t09_sim.control.pins import Pins
from t09_sim.control.policies.protocol import WalkingPolicy
from t09_sim.control.pushes import Pushes
from t09_sim.control.servo import Servo
from t09_sim.control.stance import Stance, support_center
from t09_sim.control.stillness import could_stop_here
from t09_sim.robot.config import RobotConfig
from t09_sim.robot.description import RobotDescription
from t09_sim.robot.joints import (
    ARMS,
    BODY,
    FOOT_LINK,
    HAND,
    HANDS,
    LOWER_BODY,
    SIDES,
    WAIST_YAW,
    arm_for,
)
from t09_sim.robot.kinematics import ANKLE_HEIGHT, Kinematics
from t09_sim.robot.sensed import SensedRobot
from t09_sim.robot.signals import BodyState, JointCommand

_REGROUP_AFTER, _REGROUP_TIME = 0.8, 1.08  # s
_LEANING_FORCE, _RETREAT_SPEED = 5.0, 0.2
_SHOVING_FORCE = 18.0  # N against a loose thing, such as a cart, with which it can still stand
_WEDGING_FORCE = 150.0  # N: more than it takes to push a loose object aside
_TIPPING_LEAN = 0.07  # rad off the plan; by 0.12, the weight is over the edge of the feet
_STEPPING_LEVEL = 0.35  # the deepest crouch from which a policy can take over


class Controller:
    """A `JointSource`. In each step a motion acts on it first, and `sense` comes last."""

    def __init__(
        self,
        config: RobotConfig,
        description: RobotDescription,
        policy: WalkingPolicy,
        sensed: SensedRobot,
        rates: tuple[int, int],
    ) -> None:
        """`rates` are those of the action steps and of the policy, Hz."""
        self.config, self.policy, self.sensed = config, policy, sensed
        self.step_time, self.rate = 1 / rates[0], rates[1]
        self.description = description
        self._servo = Servo(config, policy, self.step_time)
        self.walking_gains = self._servo.walking_gains

    def reset(self, floor_position: Array, heading: float) -> tuple[Pose, Array]:
        """Start standing there, and return the pose in which the engine has to put the robot."""
        arms = [arm_for(side, self.config.arm_rest) for side in SIDES]
        hands = [self.sensed.fingers[side].angles(0) for side in SIDES]
        joints = np.concatenate([self.policy.gait.standing_pose, *arms, *hands])
        rotation, start = rotation_z(heading), Kinematics(self.description)
        start.set(Pose.from_rotation(floor_position, rotation), joints)
        lift = ANKLE_HEIGHT - start.pose(FOOT_LINK["left"]).position[2]
        pelvis = Pose.from_rotation(floor_position + vector([0, 0, lift]), rotation)

        self._modes, self.pushes = ModeMachine(self.step_time), Pushes(pelvis.position)
        self._still_steps, self._regroup_side = 0, 1
        self._closure = dict.fromkeys(SIDES, 0.0)
        self._velocity: Array | None = None  # for the policy; None asks it to stand
        self._heading: float | None = heading
        self._last_carry: Carry | None = None
        self.pins, self.disturbances = Pins(), Disturbances(self.step_time)
        stance = self._new_stance(pelvis, joints)
        while not stance.is_centered:
            stance.settle({})
        self.stance: Stance | None = stance
        self._servo.reset(stance)
        return stance.plan.pelvis, self._servo.goal.copy()

    @property
    def mode(self) -> Mode:
        return self._modes.mode

    @property
    def level(self) -> float:
        return self.stance.level if self.stance else 0.0

    @property
    def pelvis(self) -> Pose:
        return self.sensed.body.pelvis

    @property
    def lean(self) -> float:
        """By how much the pelvis is tipped from where it should be, rad."""
        if self.stance is None:
            return self.pelvis.tilt
        up, planned_up = self.pelvis.rotation[2], self.stance.plan.pelvis.rotation[2]
        return float(np.arccos(min(up @ planned_up, 1.0)))

    @property
    def steered_point(self) -> Pose:
        """What steering brings to the goal: some walkers sway far about where their feet are."""
        gait = self.policy.gait
        if not gait.feet_share:
            return self.pelvis
        position = self.pelvis.position.copy()
        position[:2] += gait.feet_share * (support_center(self.sensed.feet) - position[:2])
        position += gait.look_ahead * self.sensed.body.linear_velocity
        return Pose(position, self.pelvis.quat)

    @property
    def ground(self) -> Array:
        """Where the robot stands or walks: x and y between the ankles, and its heading."""
        if self.stance:
            return self.stance.ground.copy()
        return vector([*self.sensed.measured.footprint.position[:2], self.pelvis.yaw])

    def planned_palms(self) -> dict[str, Pose]:
        """Where the palms should be, in `base_footprint`."""
        if not self.stance:
            return self.carry.palms
        return self.stance.plan.palms_from_footprint()

    def planned_closure(self, side: str) -> float:
        return self._closure[side]

    def set_closure(self, side: str, closure: float) -> None:
        self._closure[side] = closure

    def pin(self, joints: list[int]) -> None:
        """From now on, those joints of arms and waist follow `pins.angles`."""
        goal = self._servo.goal
        if self.stance is None and not self.pins.holds_waist:
            goal[LOWER_BODY] = self.sensed.body.joint_positions[LOWER_BODY]
        self.pins.pin(joints, goal)

    def begin_walk(self, duration: float, velocity: Array) -> None:
        """From now until `stop`, call `walk_at` before each step."""
        if self._take(Event.WALK):
            self._hand_to_policy(duration, velocity)

    def walk_at(self, velocity: Array) -> None:
        self._velocity = velocity

    def stop(self, heading: float | None = None) -> None:
        """End a walk. Stance turns the hips to `heading`, if the feet stop a little off."""
        if self._take(Event.STOP):
            self._heading = heading

    def regroup(self, cause: Event) -> None:
        """Take two steps, on the spot or away from what presses, unless the crouch is too deep."""
        if self.level > _STEPPING_LEVEL or not self._take(cause):
            return
        push = self.pushes.total
        if abs(push[2]) > max(norm(push[:2]), _LEANING_FORCE):  # the rest is then only friction
            push = abs(push[2]) * vector([*self.pushes.way_back, 0])
        push = push @ rotation_z(self.pelvis.yaw) * [1, 1, 0]
        self._velocity = velocity = _RETREAT_SPEED * push / max(norm(push), _LEANING_FORCE)
        least = self.policy.gait.dead_zone.max()
        if norm(velocity) < least:
            velocity[2] = 2 * least * self._regroup_side
            self._regroup_side *= -1  # so that these turns do not add up
        self._hand_to_policy(_REGROUP_TIME, velocity)

    def take_back(self) -> None:
        """From another controller, with two steps on the spot."""
        body, limits = self.sensed.body, self.description
        self._modes, self._heading, self._last_carry = ModeMachine(self.step_time), None, None
        self.pins.release()
        self.stance = self._new_stance(
            body.pelvis, body.joint_positions.clip(limits.lower, limits.upper)
        )
        self._servo.reset(self.stance)
        self.regroup(Event.TIPPED)

    def prepare(self) -> None:
        """Fix this action step's joint goals."""
        servo = self._servo
        servo.begin_step()
        for side in SIDES:
            servo.goal[HAND[side]] = self.sensed.fingers[side].angles(self._closure[side])
        self._regroup_if_needed()
        if self.stance is None:
            self._prepare_walk()
            return
        self.stance.set_fingers(servo.goal[HANDS])
        is_idle = servo.has_followed(self.stance)  # no motion has acted
        if self.pins.holds_any:
            self.stance.follow_pins()
        if is_idle and not self.stance.is_centered:
            self.stance.settle(self.carry.goals(self.stance.plan.pelvis))
        servo.follow(self.stance)

    def command(self, body: BodyState, fraction: float) -> JointCommand:
        command = self._command(body, fraction)
        if self.disturbances.knock is not None:
            command.positions[:] += self.disturbances.knock
        return command

    def _command(self, body: BodyState, fraction: float) -> JointCommand:
        if self.stance:
            return self._servo.command_in_stance(body, fraction)
        if self.mode is Mode.FALLEN:
            return self._servo.command_in_walk(body.joint_positions[LOWER_BODY], fraction)
        # The trim is added to the policy's targets, and hidden from it.
        shown = replace(body, joint_positions=body.joint_positions - self._trim)
        if self.pins.holds_waist:
            shown.joint_positions[WAIST_YAW] = 0
        targets = self.policy.step(shown, self._velocity) + self._trim[LOWER_BODY]
        return self._servo.command_in_walk(targets, fraction, turns_waist=self.pins.holds_waist)

    def sense(self, handling: Handling) -> None:
        """Once `sensed` is new."""
        self.pushes.update(self.sensed, handling, walks=self.stance is None)
        self.disturbances.advance(is_touching=self.pushes.touches or bool(handling.on_loose))
        self._modes.steps += 1
        if self.sensed.fallen:
            self._take(Event.FALL)
        if self.mode is Mode.REGROUPING and self._modes.time >= _REGROUP_TIME:
            self._take(Event.REGROUPED)
        if self.mode is Mode.STOPPING:
            most = _SHOVING_FORCE if self.pushes.handling.on_loose else _LEANING_FORCE
            leans = np.abs(self.pushes.total).max() > most
            is_still = not leans and could_stop_here(self.sensed, self.policy.gait)
            self._still_steps = self._still_steps + 1 if is_still else 0
            if self._still_steps >= 2:
                self._stand()

    def _prepare_walk(self) -> None:
        servo, pins = self._servo, self.pins
        on_arms = zip(SIDES, self.pushes.on_parts, strict=False)
        wedged = [side for side, push in on_arms if norm(push) > _WEDGING_FORCE]
        servo.goal[ARMS], servo.torques[BODY] = self.carry.advance(
            self.sensed.body, servo.goal, pins, wedged
        )
        self._trim = self._ducking.bend(self.carry.waist_trim, self.pushes.on_parts[2])
        if pins.holds_waist:
            servo.goal[WAIST_YAW] = pins.next_walking_yaw(servo.goal[WAIST_YAW])

    def _take(self, event: Event) -> bool:
        has_changed = self._modes.take(event)
        if has_changed:
            self._velocity, self._still_steps = None, 0
        return has_changed

    def _regroup_if_needed(self) -> None:
        stance = self.stance
        if self.mode is Mode.STOPPING and self._modes.time >= _REGROUP_AFTER:
            self.regroup(Event.STUCK)
        elif stance and not stance.is_centered and norm(self.pushes.total) > _WEDGING_FORCE:
            self.regroup(Event.PRESSED)
        elif stance and self._modes.steps and self.lean > _TIPPING_LEAN:
            self.regroup(Event.TIPPED)

    def _hand_to_policy(self, duration: float, velocity: Array) -> None:
        if self.stance:
            box, gait = vector(self.config.base.carry_box), self.policy.gait
            self.carry = Carry(self.description, self.stance, gait, box, self._last_carry)
            self._last_carry = self.carry
            self._ducking = Ducking()
            self.stance = None
            self.policy.reset()
        self.policy.begin_walk(duration, velocity)

    def _stand(self) -> None:
        self._take(Event.STILL)
        goal = self._servo.goal
        goal[LOWER_BODY] = self.sensed.body.joint_positions[LOWER_BODY]
        self.stance = self._new_stance(self.pelvis, goal)
        self._servo.begin_stance(self.stance)

    def _new_stance(self, pelvis: Pose, joints: Array) -> Stance:
        plan = Kinematics(self.description)
        plan.set(pelvis, joints.copy())
        standing = self.policy.gait.standing_pose
        return Stance(self.config, self.description, standing, plan, self._heading, self.pins)
