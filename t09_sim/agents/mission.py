"""The plan that the scripted and the vision agent share. They differ in their senses."""

from typing import Protocol

from t09_sim.agents.skills import Arm, GiveUpError, Grasp, checked, walk_to
from t09_sim.client import Robot
from t09_sim.common.console import say
from t09_sim.common.geometry import Array, norm, vector

UP = vector([0, 0, 1])
FACING_THE_TABLE = 0.0  # its edges run along the world's axes, and the robot starts on its -x side

_HOVER = 0.09  # m above the ball, before the hand comes down on it
_CARRY = 0.13  # m above the table top
_RUN_UP = 0.35  # m short of a stand, from where the last stretch is straight
_REACH_SLACK = 0.11  # m that the ball may be off its ideal spot, without a new stand
_STOOD_UP = 0.01
_STEPS_TO_DELIVER = 800
_STEPS_PER_GRASP = 190


class Senses(Protocol):
    """How an agent finds things, in metres in the world frame."""

    ball_radius: float

    def find_ball(self) -> Array:
        """Its centre, on the floor."""

    def refine_ball(self, arm: Arm, estimate: Array) -> Array:
        """The same, seen with the hand hovering over `estimate`."""

    def find_goal(self) -> Array:
        """The square's centre, on the table top."""

    def find_table(self) -> Array:
        """The middle of its top."""

    def is_holding(self, arm: Arm) -> bool: ...


class Mission:
    """Fetches the ball and puts it in the square, and tries again after a miss."""

    def __init__(self, robot: Robot, senses: Senses) -> None:
        self._robot, self._senses, self._grasp = robot, senses, Grasp(robot.episode.manual)

    def run(self) -> None:
        try:
            # Take the ball with the outer hand, which keeps the body nearer to the table.
            on_the_right = self._senses.find_ball()[1] < self._senses.find_table()[1]
            arm = Arm(self._robot, "right" if on_the_right else "left", self._grasp)
            while not (self._pick_up(arm) and self._deliver(arm)):
                say("The ball got away; going after it")
        except GiveUpError as reason:
            say(f"Giving up: {reason}")
        self._robot.finish()

    def _pick_up(self, arm: Arm) -> bool:
        robot, spot = self._robot, arm.mirrored((*self._grasp.pick_spot, 0))
        checked(robot.squat(0))
        stand = self._senses.find_ball() - spot
        if norm((stand - robot.state.pelvis.position)[:2]) > 2 * _RUN_UP:
            walk_to(robot, stand - [_RUN_UP, 0, 0], FACING_THE_TABLE, tolerance=0.1, tries=1)
            stand = self._senses.find_ball() - spot
        if not walk_to(robot, stand, FACING_THE_TABLE, tolerance=0.04):
            raise GiveUpError("the way to the ball is blocked")
        within_reach = robot.state.pelvis.position + spot
        arm.close(0)
        checked(robot.squat(1))
        misses = 0
        while misses < 2:
            budget = robot.state.budget
            if 0 < budget.steps_max < budget.steps_used + _STEPS_PER_GRASP + _STEPS_TO_DELIVER // 2:
                raise GiveUpError("too few steps are left to deliver the ball")
            ball = self._senses.find_ball()
            if robot.state.crouch_level < _STOOD_UP:  # to look for it
                return False
            if norm((ball - within_reach)[:2]) > _REACH_SLACK:
                misses += 1
            elif self._grasp_at(arm, ball):
                checked(robot.squat(0))
                return self._senses.is_holding(arm)
            else:
                misses = 0
        return False

    def _grasp_at(self, arm: Arm, ball: Array) -> bool:
        arm.move_pocket(ball + _HOVER * UP)
        arm.move_pocket(self._senses.refine_ball(arm, ball), duration=0.8)
        arm.close(1)
        if arm.feels_something:
            arm.raise_by(_HOVER, duration=0.6)
            if self._senses.is_holding(arm):
                return True
        say("Missed the ball")
        arm.close(0)
        arm.raise_by(ball[2] + _HOVER - arm.pocket_position[2])
        return False

    def _deliver(self, arm: Arm) -> bool:
        robot, senses = self._robot, self._senses
        goal, spot = senses.find_goal(), arm.mirrored((*self._grasp.place_spot, 0))
        carry = robot.state.pelvis.position + spot * [0.8, 1, 1]
        arm.move_pocket(vector([*carry[:2], goal[2] + _CARRY]))
        walk_to(robot, goal - spot - [_RUN_UP / 2, 0, 0], FACING_THE_TABLE, tolerance=0.1, tries=1)
        walk_to(robot, senses.find_goal() - spot, FACING_THE_TABLE, tolerance=0.05)
        if not senses.is_holding(arm):
            return False
        goal = senses.find_goal()
        arm.move_pocket(goal + _CARRY * UP)
        # Aim a little low: the arm stops by itself when the ball, or a finger, meets the table.
        arm.move_pocket(goal + (senses.ball_radius - 0.005) * UP, duration=1.2)
        arm.close(0.5)
        arm.close(0)
        arm.raise_by(_CARRY, duration=1.0)
        return True
