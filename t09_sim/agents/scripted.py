"""Senses that read the ground truth, with noise. Results with them are marked as privileged."""

import json
from collections.abc import Callable

import numpy as np
from t09_msgs import msg

from t09_sim.agents.mission import Mission
from t09_sim.agents.skills import Arm
from t09_sim.agents.world import Outline, Thing
from t09_sim.client import Pose, Robot, Truth
from t09_sim.client.messages import get_xyz
from t09_sim.common.geometry import Array, norm, vector
from t09_sim.scene.floor_map import FloorMap, floor_cells


class TruthSenses:
    """The ground truth, with new horizontal noise of standard deviation `noise` at each look.

    `bias` shifts the pickup target along the world's x axis, and nothing else.
    """

    longest_leg = 4.0

    def __init__(
        self, setup: msg.EpisodeSetup, object_pose: Callable[[], Pose], noise: float, bias: float
    ) -> None:
        self._object_pose, self._noise, self._bias = object_pose, noise, bias
        self._generator = np.random.RandomState([setup.seed % 2**32, setup.layout])
        self._goal, self._radius = vector(get_xyz(setup.goal_center)), setup.ball_radius
        world = json.loads(setup.config_json).get("episode", {}).get("world", {})
        self._facts, entities = world.get("facts", {}), world.get("entities", [])
        center, size = (vector(get_xyz(each)) for each in (setup.table_center, setup.table_size))
        self._table = Outline(center, size, self._facts.get("table_yaw", 0.0))
        self._cells = floor_cells(vector(get_xyz(setup.room_size)))
        self._blocked = self._table.covers(self._cells)
        self._loose = [
            vector(it["position"]) for it in entities if it["name"].startswith("object_")
        ]
        for box in (each for each in entities if each["name"].startswith("box_")):
            outline = Outline(vector(box["position"]), vector(box["size"]), box["yaw"])
            self._blocked |= outline.covers(self._cells)

    def find_object(self) -> Thing:
        pose, height = self._object_pose(), 2 * self._radius
        width, yaw = self._facts.get("ball_width") or height, None
        level = pose.rotation[:, np.abs(pose.rotation[2]).argmin()]
        noun = self._facts.get("ball_noun")
        if noun == "cube":
            yaw = float(np.arctan2(level[1], level[0]))
        elif noun == "can" and abs(pose.rotation[2, 2]) < 0.7:  # it lies
            yaw, height = float(np.arctan2(*pose.rotation[1::-1, 2])), width
        return Thing(self._blur(pose.position), width, height, yaw)

    def refine_object(self, _arm: Arm, estimate: Thing) -> Array:
        return estimate.position + vector([self._bias, 0, 0])

    def find_goal(self) -> Array:
        return self._blur(self._goal)

    def recall_goal(self) -> Array:
        return self._goal

    def find_table(self) -> Outline:
        return self._table

    def map_floor(self) -> FloorMap:
        return FloorMap(self._cells, self._blocked, self._loose)

    def note_bump(self, point: Array) -> None:
        """The map has it already."""

    def is_holding(self, arm: Arm) -> bool:
        center = self._object_pose().position
        return center[2] > self._radius + 0.03 and norm(center - arm.pocket_position) < 0.08

    def _blur(self, position: Array) -> Array:
        return position + vector([*self._generator.normal(0, self._noise, 2), 0])


def run_scripted(
    robot: Robot,
    setup: msg.EpisodeSetup,
    read_truth: Callable[[], Truth],
    noise: float,
    bias: float,
) -> None:
    def object_pose() -> Pose:
        truth = read_truth()
        return truth.state.objects[truth.scene.subject].pose

    Mission(robot, TruthSenses(setup, object_pose, noise, bias)).run()
