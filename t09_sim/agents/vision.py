"""Senses that use only what any agent is given.

That is more than images: K and the exact pose of each camera, the robot's own exact state, the
manual's grasp, and the sizes that the rules name. It measures what the rules leave open.
"""

import math
from collections.abc import Callable, Iterator

import numpy as np

from t09_sim.agents.blobs import find_blobs
from t09_sim.agents.mission import Mission
from t09_sim.agents.reading import read_brief
from t09_sim.agents.sightings import SquareSighting, ThingSighting, cone_of
from t09_sim.agents.skills import Arm, GiveUpError, checked
from t09_sim.agents.survey import Survey
from t09_sim.agents.walking import bearing, direction, take_leg, turn_to
from t09_sim.agents.world import Outline, Thing
from t09_sim.client import Robot
from t09_sim.common.geometry import Array, norm, vector
from t09_sim.scene.floor_map import FloorMap

_GLANCE = math.tau / 5  # rad between two looks; the head camera takes in a quarter turn
_VIEWING_DISTANCE = 1.0  # m from the table's edge
_BUMP_RADIUS = 0.12


class CameraSenses:
    """Finds the object, the square and the table in the images, and searches if it has to."""

    longest_leg = 1.5

    def __init__(self, robot: Robot) -> None:
        self._robot, self._brief = robot, read_brief(robot.episode)
        self._survey, self._looked_at = Survey(self._brief), -1
        self._target: ThingSighting | None = None
        self._bumps: list[Array] = []
        self._viewed: set[int] = set()  # the table's sides, in the present search
        self._is_carrying = self._may_be_underfoot = False

    def find_object(self) -> Thing:
        self._is_carrying = False
        self._look()
        if self._may_be_underfoot and not self._choose_thing():
            checked(self._robot.squat(0))
            checked(self._robot.base(vx=-0.25, duration=2))
        self._may_be_underfoot = False
        self._target = self._search(self._choose_thing, self._brief.thing.noun)
        return self._target.thing

    def refine_object(self, arm: Arm, estimate: Thing) -> Array:
        """Under the hand, it is large in the wrist camera: a ball is good to a millimetre."""
        assert self._target
        view = self._robot.observe().cameras[f"cam_{arm.side}_wrist"]
        blobs = find_blobs(view.image, self._target.color)
        if not blobs:
            self._forget_target()
            self._may_be_underfoot = True
        for blob in blobs[:1]:
            axis, spread = cone_of(view, blob)
            distance = (estimate.position[2] - view.pose.position[2]) / min(axis[2], -1e-3)
            center = view.pose.position + distance * axis
            if 0.85 < 2 * spread * distance / estimate.height < 1.6 and not blob.touches_border:
                return center if norm(center - estimate.position) < 0.06 else estimate.position
        return estimate.position

    def find_goal(self) -> Array:
        return self._search(self._choose_square, "square").center(self._survey.table_height)

    def recall_goal(self) -> Array | None:
        square = self._choose_square()
        return square.center(self._survey.table_height) if square else None

    def find_table(self) -> Outline:
        """Its edges run along the square's. If no wood shows, only the square's surroundings."""
        goal, yaw = self.find_goal(), self._search(self._choose_square, "square").yaw
        table = self._survey.table(yaw)
        is_under_it = table and (np.abs(table.to_local(goal)) < table.size / 2 + 0.1).all()
        return table if table and is_under_it else Outline(goal, vector([0.4, 0.4]), yaw)

    def map_floor(self) -> FloorMap:
        self._look()
        survey, cells = self._survey, self._survey.cells
        blocked = survey.boxes.copy()
        table = self.find_table() if self._choose_square() else survey.table()
        if table:
            blocked |= table.covers(cells)
        for bump in self._bumps:
            blocked |= np.linalg.norm(cells - bump[:2], axis=-1) < _BUMP_RADIUS
        target = None if self._is_carrying else self._choose_thing()
        loose = (each.thing.position for each in survey.things if each is not target)
        return FloorMap(cells, blocked, loose)

    def note_bump(self, point: Array) -> None:
        self._bumps.append(point)

    def is_holding(self, arm: Arm) -> bool:
        """The fingers stopped short, and the wrist camera shows the object close up."""
        assert self._target
        view = self._robot.observe().cameras[f"cam_{arm.side}_wrist"]
        spread = self._target.thing.height / 2 / norm(arm.pocket_position - view.pose.position)
        blobs = find_blobs(view.image, self._target.color)
        self._is_carrying = bool(blobs) and cone_of(view, blobs[0])[1] > 0.6 * spread
        self._is_carrying &= arm.feels_something
        if self._is_carrying:
            self._forget_target()  # wherever it turns up next, it is not where it lay
        return self._is_carrying

    def _forget_target(self) -> None:
        assert self._target
        place = self._target.thing.position
        self._survey.things = [
            it for it in self._survey.things if norm(it.thing.position - place) > 0.2
        ]

    def _look(self) -> None:
        steps = self._robot.state.budget.steps_used
        if steps != self._looked_at:
            self._looked_at, view = steps, self._robot.observe().cameras["cam_head"]
            self._survey.add(view, with_things=not self._is_carrying)

    def _choose_thing(self) -> ThingSighting | None:
        wanted = self._brief.thing
        colored = [each for each in self._survey.things if wanted.color in (None, each.color)]
        # A shape that is far away cannot be told, so it is worth a closer look.
        found = [each for each in colored if each.noun == wanted.noun]
        found = found or [each for each in colored if each.could_be(wanted.noun)]
        if wanted.relation in ("near", "far") and (table := self._survey.table()):

            def measure(each: ThingSighting) -> float:
                outside = np.abs(table.to_local(each.thing.position)) - table.size / 2
                return norm(outside.clip(min=0))
        else:

            def measure(each: ThingSighting) -> float:
                return each.thing.height if wanted.relation else each.area

        choose = min if wanted.relation in ("near", "small") else max
        return choose(found, key=measure) if found else None

    def _choose_square(self) -> SquareSighting | None:
        wanted, height = self._brief.square, self._survey.table_height
        found = [each for each in self._survey.squares() if wanted.color in (None, each.color)]
        sign = -1 if wanted.relation == "small" else 1
        return max(found, key=lambda it: (it.is_whole, sign * it.edge(height)), default=None)

    def _search[T](self, recall: Callable[[], T | None], name: str) -> T:
        for _ in self._explore():
            self._look()
            if found := recall():
                return found
        raise GiveUpError(f"cannot see the {name}")

    def _explore(self) -> Iterator[None]:
        """Yields wherever it is worth a look: here, all around, and then from other places."""
        robot = self._robot
        yield
        checked(robot.squat(0))
        self._viewed.clear()
        for moves in range(6):
            if moves:
                goal, heading = self._choose_viewpoint()
                for _ in range(5):
                    arrived = take_leg(
                        robot, self.map_floor(), goal, heading, self.longest_leg, self.note_bump
                    )
                    yield
                    if arrived:
                        break
            for _ in range(4):
                turn_to(robot, robot.state.pelvis.yaw + _GLANCE)
                yield

    def _choose_viewpoint(self) -> tuple[Array, float]:
        """Before one side of the table after another, or if that has not shown, about the room."""
        floor, here = self.map_floor(), self._robot.state.pelvis.position
        table = self._survey.table() or Outline(np.zeros(3), np.zeros(2), 0.0)
        places = {
            side: table.center * [1, 1, 0]
            + (table.size[side % 2] / 2 + _VIEWING_DISTANCE)
            * direction(table.yaw + side * math.pi / 2)
            for side in range(4)
        }
        side = min(
            places,
            key=lambda side: (
                side in self._viewed,
                floor.room_at(places[side]) < 0.4,
                norm(places[side] - here),
            ),
        )
        self._viewed.add(side)
        return places[side], bearing(table.center - places[side])


def run_vision(robot: Robot) -> None:
    Mission(robot, CameraSenses(robot)).run()
