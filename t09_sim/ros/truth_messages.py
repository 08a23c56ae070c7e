"""The ground-truth messages, to and from the task's own types."""

import json
import math
from array import array
from typing import Any

from t09_msgs import msg

from t09_sim.client.messages import get_pose, get_xyz, set_pose, set_xyz, to_header
from t09_sim.common.geometry import vector
from t09_sim.recording.folder import protocol_to_json, setup_from_json
from t09_sim.scene.entities import Scene
from t09_sim.scene.state import ObjectState, SceneState
from t09_sim.tasks.judging import Verdict
from t09_sim.tasks.pick_ball.judge import MILESTONES
from t09_sim.tasks.pick_ball.layouts import STANDARD_FACTS
from t09_sim.tasks.protocol import PICK_BALL, EpisodeSetup

_SETUP_FIELDS = (
    *("episode_id", "episode_index", "instruction", "agent", "privileged", "backend", "policy"),
    *("mode", "commands_max", "steps_max"),
)
# What the message has no field for travels in its `config_json`.
_SETUP_KEYS = (
    *("task", "variation", "world", "end_on_success", "bias", "renderer"),
    *("task_code", "agent_code"),
)
_STATE_FIELDS = (
    *("step", "end", "end_reason", "error", "crouch_level", "fallen", "physics_ok"),
    *("commands_used", "steps_used"),
)
_STATE_POSES = ("pelvis", "left_palm", "right_palm")


def _copied(source: object, names: tuple[str, ...]) -> dict[str, Any]:
    return {name: getattr(source, name) for name in names}


def setup_to_message(setup: EpisodeSetup, time_ns: int) -> msg.EpisodeSetup:
    rules = setup.config.task.judge.model_dump()
    rules["milestone_points"] = [rules["milestone_points"][name] for name in MILESTONES]
    config, protocol, scene = setup.config.to_dict(), protocol_to_json(setup), setup.scene
    config["episode"] = {key: protocol[key] for key in _SETUP_KEYS}
    message = msg.EpisodeSetup(
        header=to_header(time_ns),
        **_copied(setup, (*_SETUP_FIELDS, "seed", "layout")),
        rules=msg.JudgeRules(**rules, final_steps=setup.final_steps),
        config_json=json.dumps(config),
    )
    facts: dict[str, Any] = {
        **{name: getattr(scene, name) for name in ("room_size", "robot_start")},
        "robot_start_yaw": float(scene.robot_start_yaw),
        "ball_start": scene[scene.subject].position,
        "goal_center": scene[scene.destination].surface,
    }
    if setup.task == PICK_BALL:
        facts = {name: scene.facts[name] for name in STANDARD_FACTS}
    for name, value in facts.items():
        if not isinstance(value, str | float):
            set_xyz(getattr(message, name), value)
        else:
            setattr(message, name, value)
    return message


def setup_from_message(message: msg.EpisodeSetup) -> EpisodeSetup:
    facts = _copied(message, ("seed", "layout", *STANDARD_FACTS))
    facts |= {name: get_xyz(value) for name, value in facts.items() if hasattr(value, "x")}
    config = json.loads(message.config_json)
    parts = {**config.pop("episode", {}), "scene": facts, "config": config}
    if world := parts.get("world"):
        parts["scene"] = world["facts"] | _copied(message, ("seed", "layout"))
    return setup_from_json(_copied(message, _SETUP_FIELDS) | parts)


def fill_scene_state(message: msg.SceneState, state: SceneState, subject: str) -> None:
    """All but the header and the episode's id. Filling is three times as fast as building."""
    for name in _STATE_FIELDS:
        setattr(message, name, getattr(state, name))
    for name in _STATE_POSES:
        set_pose(getattr(message, f"{name}_pose"), getattr(state, name))
    ball = state.objects[subject]
    set_pose(message.ball_pose, ball.pose)
    set_xyz(message.ball_twist.linear, ball.velocity)
    set_xyz(message.ball_twist.angular, ball.spin)
    message.ball_contacts = list(ball.contacts)
    message.joint_positions = array("d", state.joint_positions.tobytes())


def others_to_messages(state: SceneState, subject: str) -> list[msg.ObjectState]:
    others = []
    for name, each in state.objects.items():
        if name != subject:
            others.append(message := msg.ObjectState(name=name, contacts=list(each.contacts)))
            set_pose(message.pose, each.pose)
            set_xyz(message.twist.linear, each.velocity)
            set_xyz(message.twist.angular, each.spin)
    return others


def scene_state_from_message(whole: msg.SceneObjects, scene: Scene) -> SceneState:
    def read(pose: Any, twist: Any, contacts: Any) -> ObjectState:
        velocity, spin = vector(get_xyz(twist.linear)), vector(get_xyz(twist.angular))
        return ObjectState(get_pose(pose), velocity, spin, tuple(contacts))

    message = whole.state
    objects = {scene.subject: read(message.ball_pose, message.ball_twist, message.ball_contacts)}
    objects |= {each.name: read(each.pose, each.twist, each.contacts) for each in whole.others}
    objects = {each.name: objects[each.name] for each in scene.free}  # in every route's order
    poses = {name: get_pose(getattr(message, f"{name}_pose")) for name in _STATE_POSES}
    plain: dict[str, Any] = _copied(message, _STATE_FIELDS) | poses
    return SceneState(**plain, objects=objects, joint_positions=vector(message.joint_positions))


def score_to_message(verdict: Verdict, episode_id: str, time_ns: int) -> msg.Score:
    return msg.Score(
        header=to_header(time_ns),
        episode_id=episode_id,
        **_copied(verdict, ("step", "final", "outcome", "success", "strict", "detail")),
        score=math.nan if verdict.score is None else verdict.score,
        milestones=list(verdict.milestones),
        milestone_steps=list(verdict.milestones.values()),
        failure=verdict.failure or "",
    )


def verdict_from_message(message: msg.Score) -> Verdict:
    return Verdict(
        **_copied(message, ("step", "outcome", "success", "strict", "detail")),
        score=None if math.isnan(message.score) else message.score,
        milestones=dict(zip(message.milestones, message.milestone_steps, strict=True)),
        failure=message.failure or None,
    )
