"""Senses that read the ground truth, with noise. Results with them are marked as privileged."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from t09_msgs import msg

from t09_sim.agents.skills import Arm
from t09_sim.client import Robot, SimulatorUnavailableError
from t09_sim.client.connection import Connection
from t09_sim.client.interface import latched
from t09_sim.client.messages import get_xyz
from t09_sim.common.geometry import Array, norm, vector

_TIMEOUT = 30.0


class TruthSenses:
    """The ground truth, with new horizontal noise of standard deviation `noise` at each look.

    `bias` shifts the pickup target along the world's x axis, and nothing else.
    """

    def __init__(self, truth: Connection, robot: Robot, noise: float, bias: float) -> None:
        self._truth, self._robot, self._noise, self._bias = truth, robot, noise, bias
        self._latest: dict[str, Any] = {}
        for kind, topic in ((msg.EpisodeSetup, "episode"), (msg.SceneState, "scene_state")):
            keep = partial(self._latest.__setitem__, topic)
            truth.node.create_subscription(kind, f"truth/{topic}", keep, latched())
        self._setup = self._current("episode", lambda _setup: True)
        self.ball_radius: float = self._setup.ball_radius
        self._generator = np.random.RandomState([self._setup.seed % 2**32, self._setup.layout])

    def find_ball(self) -> Array:
        return self._blur(self._ball())

    def refine_ball(self, _arm: Arm, estimate: Array) -> Array:
        return estimate + vector([self._bias, 0, 0])

    def find_goal(self) -> Array:
        return self._blur(vector(get_xyz(self._setup.goal_center)))

    def find_table(self) -> Array:
        return vector(get_xyz(self._setup.table_center))

    def is_holding(self, arm: Arm) -> bool:
        ball = self._ball()
        return ball[2] > 1.5 * self.ball_radius and norm(ball - arm.pocket_position) < 0.08

    def _blur(self, position: Array) -> Array:
        return position + vector([*self._generator.normal(0, self._noise, 2), 0])

    def _ball(self) -> Array:
        steps = self._robot.state.budget.steps_used
        state = self._current("scene_state", lambda state: state.steps_used >= steps)
        return vector(get_xyz(state.ball_pose.position))

    def _current(self, topic: str, is_new: Callable[[Any], bool]) -> Any:
        episode_id = self._robot.episode.episode_id

        def has_arrived() -> bool:
            message = self._latest.get(topic)
            return message is not None and message.episode_id == episode_id and is_new(message)

        self._truth.drain()
        if not self._truth.wait(has_arrived, _TIMEOUT):
            raise SimulatorUnavailableError(
                f"no truth/{topic} under {self._truth.address}; is T09_TRUTH_DOMAIN_ID right?"
            )
        return self._latest[topic]
