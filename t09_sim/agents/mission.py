"""The plan that the scripted and the vision agent share. They differ in their senses."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from t09_sim.agents.skills import Arm, GiveUpError, Grasp, checked
from t09_sim.agents.stands import Stand, stand_to_pick, stand_to_place
from t09_sim.agents.walking import take_leg, walk_to
from t09_sim.agents.world import Outline, Thing
from t09_sim.client import Robot
from t09_sim.common.console import say
from t09_sim.common.geometry import Array, norm, rotation_z, vector
from t09_sim.scene.floor_map import FloorMap

UP = vector([0, 0, 1])

_HOVER = 0.09  # m above the object, before the hand comes down on it
_CARRY, _LOWEST_CARRY = 0.13, 0.8  # m above the table top, and above the floor
_REACH_SLACK = 0.13  # m that the object may be off its ideal spot, without a new stand
_GOOD_STAND = 0.07  # m off that spot, for which another walk is not worth the risk
_USUAL_TABLE = 0.7  # m high, until it has been seen
_STEPS_TO_GRASP_AND_DELIVER = 590
_MOST_LEGS = 14


class Senses(Protocol):
    """How an agent finds things, in metres in the world frame. Finding may move the robot."""

    longest_leg: float  # that it walks without looking again

    def find_object(self) -> Thing: ...

    def refine_object(self, arm: Arm, estimate: Thing) -> Array:
        """Its centre, seen with the hand hovering over `estimate`."""

    def find_goal(self) -> Array:
        """The square's centre, on the table top."""

    def recall_goal(self) -> Array | None:
        """The same, if it is known without a search."""

    def find_table(self) -> Outline: ...

    def map_floor(self) -> FloorMap:
        """All that is in the way, but for the object to pick."""

    def note_bump(self, point: Array) -> None: ...

    def is_holding(self, arm: Arm) -> bool: ...


@dataclass(frozen=True, eq=False)
class Plan:
    """Where to stand, for which target, and the map on which to get there."""

    stand: Stand
    target: Array
    floor: FloorMap


class Mission:
    """Fetches the object and puts it in the square, and tries again after a miss."""

    def __init__(self, robot: Robot, senses: Senses) -> None:
        self._robot, self._senses, self._grasp = robot, senses, Grasp(robot.episode.manual)
        self._height = 0.0  # of the held object's centre, when it stood on the floor

    def run(self) -> None:
        try:
            while not ((arm := self._pick_up()) and self._deliver(arm)):
                say("The object got away; going after it")
        except GiveUpError as reason:
            say(f"Giving up: {reason}")
        self._robot.finish()

    def _travel(self, make_plan: Callable[[], Plan]) -> Plan:
        """To the run-up of a stand, with a new plan for each leg."""
        looks = self._senses.longest_leg, self._senses.note_bump
        for _ in range(_MOST_LEGS):
            plan = make_plan()
            run_up = plan.stand.run_up_for(plan.target)
            if take_leg(self._robot, plan.floor, run_up, plan.stand.heading, *looks):
                return plan
        raise GiveUpError("the way is blocked")

    def _plan_to_pick(self) -> Plan:
        senses = self._senses
        floor, thing, goal = senses.map_floor(), senses.find_object(), senses.recall_goal()
        stand = stand_to_pick(thing, floor, self._robot.state.pelvis, goal, self._grasp)
        return Plan(stand, thing.position, floor.adding(thing.position))

    def _plan_to_place(self, side: str) -> Plan:
        senses = self._senses
        floor, goal, table = senses.map_floor(), senses.find_goal(), senses.find_table()
        stand = stand_to_place(goal, table, self._robot.state.pelvis, side, self._grasp)
        return Plan(stand, goal, floor)

    def _step_up(self, plan: Plan) -> bool:
        """From the run-up to the stand. False if the object is out of reach: a foot can kick it."""
        robot, stand = self._robot, plan.stand
        for attempt in range(3):
            position = self._senses.find_object().position
            if norm((position - plan.target)[:2]) > 2 * _REACH_SLACK:
                return False
            if attempt and stand.miss(position, robot.state.pelvis) < _GOOD_STAND:
                break
            walk_to(robot, stand.place_for(position), stand.heading, tolerance=0.04)
        return stand.miss(self._senses.find_object().position, robot.state.pelvis) <= _REACH_SLACK

    def _pick_up(self) -> Arm | None:
        robot, senses = self._robot, self._senses
        checked(robot.squat(0))
        senses.find_object()
        plan = self._travel(self._plan_to_pick)
        if not self._step_up(plan):
            return None
        arm, standing = Arm(robot, plan.stand.side, self._grasp), robot.state.pelvis
        arm.close(0)
        if checked(robot.squat(1)).status == "blocked":
            senses.note_bump(arm.pocket_position)
        for _ in range(3):
            budget = robot.state.budget
            if 0 < budget.steps_max < budget.steps_used + _STEPS_TO_GRASP_AND_DELIVER:
                raise GiveUpError("too few steps are left to deliver the object")
            thing = senses.find_object()
            is_near = plan.stand.miss(thing.position, standing) < 1.5 * _REACH_SLACK
            if robot.state.crouch_level < 0.5 or not is_near:
                break
            if self._grasp_at(arm, thing):
                checked(robot.squat(0))
                return arm if senses.is_holding(arm) else None
        return None

    def _grasp_at(self, arm: Arm, thing: Thing) -> bool:
        arm.aim_at(thing)
        arm.move_pocket(thing.position + _HOVER * UP)
        self._height = thing.position[2]
        arm.move_pocket(self._senses.refine_object(arm, thing), duration=0.8)
        arm.close(1)
        arm.raise_by(_HOVER, duration=0.6)
        if self._senses.is_holding(arm):
            return True
        say("Missed the object")
        arm.close(0)
        return False

    def _deliver(self, arm: Arm) -> bool:
        robot, senses = self._robot, self._senses
        arm.turn = 0.0
        self._raise_hands(arm, senses.recall_goal())
        senses.find_goal()
        stand = self._travel(lambda: self._plan_to_place(arm.side)).stand
        self._raise_hands(arm, senses.find_goal())
        for _ in range(3):
            if not senses.is_holding(arm):
                return False
            walk_to(robot, stand.place_for(senses.find_goal()), stand.heading, tolerance=0.05)
            goal = senses.find_goal()
            above = goal + _CARRY * UP
            if arm.move_pocket(above).status == "blocked":
                arm.raise_by(_HOVER)  # on a high table, the forearm can meet the edge
                arm.move_pocket(above + _HOVER * UP)
            if math.dist(arm.pocket_position[:2], above[:2]) < 0.015:
                break
            stand = self._plan_to_place(arm.side).stand
        if not senses.is_holding(arm):
            return False
        # Aim a little low: the arm stops by itself when the object, or a finger, meets the table.
        arm.move_pocket(goal + (self._height - 0.012) * UP, duration=1.2)
        arm.close(0.5)
        arm.close(0)
        arm.raise_by(_CARRY, duration=1.0)
        return True

    def _raise_hands(self, arm: Arm, goal: Array | None) -> None:
        """Clear of the table top."""
        pelvis = self._robot.state.pelvis
        height = max(_LOWEST_CARRY, _CARRY + (_USUAL_TABLE if goal is None else goal[2]))
        if arm.pocket_position[2] < height - 0.03:
            ahead, aside = self._grasp.place_spot
            carry = pelvis.position + rotation_z(pelvis.yaw) @ arm.mirrored((0.8 * ahead, aside, 0))
            arm.move_pocket(vector([*carry[:2], height]))
        idle = Arm(self._robot, "left" if arm.side == "right" else "right", self._grasp)
        lack = height - idle.palm.position[2]
        if lack > 0.03:
            idle.raise_by(lack)
