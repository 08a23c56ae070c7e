"""The ground truth, for an agent that is allowed to read it."""

import json
import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from t09_msgs import msg

from t09_sim.client.connection import Connection
from t09_sim.client.interface import latched
from t09_sim.client.messages import get_pose, get_xyz
from t09_sim.common.errors import T09Error
from t09_sim.common.geometry import vector
from t09_sim.scene.joints import read_joints
from t09_sim.scene.scene import Scene
from t09_sim.scene.state import Contact, ObjectState, SceneState

TRUTH_DOMAIN_VARIABLE = "T09_TRUTH_DOMAIN_ID"
STATE_FIELDS = (
    *("step", "end", "end_reason", "error", "crouch_level", "fallen", "physics_ok"),
    *("commands_used", "steps_used"),
)
STATE_POSES = ("pelvis", "left_palm", "right_palm")
_PATIENCE, _PATIENCE_IF_UNTOLD = 60.0, 10.0  # s
NOT_ALLOWED = (
    "this agent may not read the ground truth; run it with --privileged or privileged:=true"
)


@dataclass(frozen=True)
class Truth:
    """The scene as it started, and its state now: what the judge sees."""

    seed: int
    layout: int
    variation: tuple[str, ...]
    scene: Scene
    state: SceneState


class TruthListener:
    """Listens on the ground truth's domain, which only a privileged agent is told."""

    def __init__(self, namespace: str | None, own_domain: int | None) -> None:
        told = os.environ.get(TRUTH_DOMAIN_VARIABLE)
        self._patience = _PATIENCE if told else _PATIENCE_IF_UNTOLD
        self._connection = Connection("t09_truth", namespace, int(told) if told else own_domain)
        self._latest: dict[str, Any] = {}
        self._starts: dict[str, tuple[Scene, tuple[str, ...]]] = {}  # of the present episode
        topics = {"episode": msg.EpisodeSetup, "scene": msg.SceneTruth}
        for topic, kind in topics.items():
            keep = partial(self._latest.__setitem__, topic)
            self._connection.node.create_subscription(kind, f"truth/{topic}", keep, latched())

    def setup(self, episode_id: str) -> msg.EpisodeSetup:
        setup = self._await("episode", lambda message: message.episode_id == episode_id)
        if setup is None:
            raise T09Error(f"{NOT_ALLOWED} (nothing under {self._connection.address})")
        return setup

    def read(self, episode_id: str, steps_used: int) -> Truth:
        """With a state that is no older than those steps."""
        setup = self.setup(episode_id)
        if episode_id not in self._starts:
            told = json.loads(setup.config_json)["episode"]
            self._starts = {episode_id: (Scene.from_json(told["world"]), tuple(told["variation"]))}
        scene, variation = self._starts[episode_id]

        def is_new(whole: msg.SceneTruth) -> bool:
            state = whole.state
            return bool(state.episode_id == episode_id and state.steps_used >= steps_used)

        whole = self._await("scene", is_new)
        if whole is None:
            raise T09Error(f"the scene's state did not come within {self._patience:g} s")
        now = read_scene_state(whole, scene)
        return Truth(setup.seed, setup.layout, variation, scene, now)

    def require_privilege(self, episode_id: str) -> None:
        """On one domain anyone can hear the truth, but the result has to say so."""
        if not self.setup(episode_id).privileged:
            raise T09Error(NOT_ALLOWED)

    def close(self) -> None:
        self._connection.close()

    def _await(self, topic: str, is_wanted: Callable[[Any], bool]) -> Any:
        def has_arrived() -> bool:
            return topic in self._latest and is_wanted(self._latest[topic])

        self._connection.drain()
        return self._latest[topic] if self._connection.wait(has_arrived, self._patience) else None


def read_scene_state(whole: Any, scene: Scene) -> SceneState:
    """From a `SceneTruth`, or the like of one whose `robot_contacts` are None."""
    message = whole.state

    def read(pose: Any, twist: Any, contacts: Any) -> ObjectState:
        velocity, spin = vector(get_xyz(twist.linear)), vector(get_xyz(twist.angular))
        return ObjectState(get_pose(pose), velocity, spin, tuple(contacts))

    found = {scene.subject: read(message.ball_pose, message.ball_twist, message.ball_contacts)}
    found |= {each.name: read(each.pose, each.twist, each.contacts) for each in whole.others}
    fields: dict[str, Any] = {name: getattr(message, name) for name in STATE_FIELDS}
    fields |= {name: get_pose(getattr(message, f"{name}_pose")) for name in STATE_POSES}
    if whole.robot_contacts is not None:
        contacts = (Contact(it.link, it.entity, it.part) for it in whole.robot_contacts)
        fields["robot_contacts"] = tuple(contacts)
    objects = {each.name: found[each.name] for each in scene.moving}  # in every route's order
    return SceneState(
        objects=objects,
        joints=read_joints(scene, objects),
        joint_positions=vector(message.joint_positions),
        **fields,
    )
