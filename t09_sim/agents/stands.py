"""Where to stand, to pick a thing up and to put it down."""

import math
from dataclasses import dataclass

import numpy as np

from t09_sim.agents.skills import Grasp, mirrored
from t09_sim.agents.walking import bearing, direction
from t09_sim.agents.world import Outline, Thing
from t09_sim.client import Pose
from t09_sim.common.geometry import Array, norm, rotation_z, vector, wrap_angle
from t09_sim.scene.floor_map import FloorMap

RUN_UP = 0.35  # m short of a stand, from where the last stretch is straight
# Points of the base frame, and the room that each needs for a squat: run-up, hips, feet, hands.
_BODY = vector([(-RUN_UP, 0, 0), (-0.2, 0, 0), (0, 0, 0), (0.35, 0.2, 0), (0.35, -0.2, 0)])
_BODY_ROOM = vector([0.4, 0.33, 0.4, 0.2, 0.2])
_FROM_EDGE, _LONGEST_REACH = 0.3, 0.53  # m from the pelvis to the table's edge, and to the square


@dataclass(frozen=True, eq=False)
class Stand:
    """A heading, the hand to use, and where the target then has to be in the base frame."""

    heading: float
    side: str
    spot: Array

    def place_for(self, target: Array) -> Array:
        return vector((target - rotation_z(self.heading) @ self.spot) * [1, 1, 0])

    def run_up_for(self, target: Array) -> Array:
        return self.place_for(target) - RUN_UP * direction(self.heading)

    def miss(self, target: Array, pelvis: Pose) -> float:
        """How far the target is from its spot, m."""
        return norm((target - pelvis.position - rotation_z(pelvis.yaw) @ self.spot)[:2])


def stand_to_pick(
    thing: Thing, floor: FloorMap, pelvis: Pose, goal: Array | None, grasp: Grasp
) -> Stand:
    """The one with room for a squat that is least out of the way, there and on to `goal`."""

    def cost(stand: Stand) -> float:
        place, run_up = stand.place_for(thing.position), stand.run_up_for(thing.position)
        room = floor.room_at(place + _BODY @ rotation_z(-stand.heading))
        there = (run_up - pelvis.position)[:2]
        came = bearing(there) if norm(there) > RUN_UP else pelvis.yaw
        total = norm(there) + 0.6 * abs(wrap_angle(stand.heading - came))
        if goal is not None:
            total += 0.8 * norm((goal - place)[:2])
        return total + 40 * float((_BODY_ROOM - room).clip(min=0).sum())

    stands = []
    for side in ("right", "left"):
        headings = np.linspace(-math.pi, math.pi, 24, endpoint=False)
        if thing.yaw is not None:  # the fingers have to close on two faces
            square_on = thing.yaw - mirrored(side, (0, grasp.palm_rpy[2], 0))[1]
            headings = (
                square_on + np.add.outer(np.arange(4) * math.pi / 2, [-0.15, 0, 0.15]).ravel()
            )
        spot = mirrored(side, (*grasp.pick_spot, 0))
        stands += [Stand(wrap_angle(heading), side, spot) for heading in headings]
    return min(stands, key=cost)


def stand_to_place(goal: Array, table: Outline, pelvis: Pose, side: str, grasp: Grasp) -> Stand:
    """Facing the table across an edge from which the hand reaches `goal`."""
    x, y = table.to_local(goal)
    insets = table.size[[0, 1, 0, 1]] / 2 + [x, y, -x, -y]

    def stand(edge: int) -> Stand:
        ahead = min(max(insets[edge] + _FROM_EDGE, grasp.place_spot[0]), _LONGEST_REACH)
        heading = wrap_angle(table.yaw + edge * math.pi / 2)
        return Stand(heading, side, mirrored(side, (ahead, grasp.place_spot[1], 0)))

    def cost(edge: int) -> float:
        beyond_reach = max(insets[edge] + _FROM_EDGE - _LONGEST_REACH, 0)
        return norm((stand(edge).place_for(goal) - pelvis.position)[:2]) + 100 * beyond_reach

    return stand(min(range(4), key=cost))
