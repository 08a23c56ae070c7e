"""The ground-truth messages, to and from the task's own types."""

import json
import math
from array import array
from typing import Any

import numpy as np
from sensor_msgs.msg import JointState
from t09_msgs import msg

from t09_sim.client.messages import get_xyz, set_pose, set_xyz, to_header
from t09_sim.client.truth import STATE_FIELDS, STATE_POSES
from t09_sim.common.geometry import Pose
from t09_sim.recording import format_1
from t09_sim.recording.folder import protocol_to_json, setup_from_json
from t09_sim.scene.state import ObjectState, SceneState
from t09_sim.tasks.judging import Verdict
from t09_sim.tasks.protocol import EpisodeSetup

_SETUP_FIELDS = (
    *("episode_id", "episode_index", "instruction", "agent", "privileged", "backend", "policy"),
    *("mode", "commands_max", "steps_max"),
)
# What the message has no field for travels in its `config_json`.
_SETUP_KEYS = (
    *("task", "variation", "world", "end_on_success", "bias", "renderer"),
    *("task_code", "agent_code", "judges_contacts"),
)
_NO_OBJECT = ObjectState(Pose.from_list([0, 0, 0, 1, 0, 0, 0]), np.zeros(3), np.zeros(3), ())


def _copied(source: object, names: tuple[str, ...]) -> dict[str, Any]:
    return {name: getattr(source, name) for name in names}


def setup_to_message(setup: EpisodeSetup, time_ns: int) -> msg.EpisodeSetup:
    rules = format_1.rules_to_fields(setup.config)
    config, protocol = setup.config.to_dict(), protocol_to_json(setup)
    config["episode"] = {key: protocol[key] for key in _SETUP_KEYS}
    message = msg.EpisodeSetup(
        header=to_header(time_ns),
        **_copied(setup, (*_SETUP_FIELDS, "seed", "layout")),
        rules=msg.JudgeRules(**rules, final_steps=setup.final_steps),
        config_json=json.dumps(config),
    )
    for name, value in format_1.scene_to_fields(setup).items():
        if not isinstance(value, str | float):
            set_xyz(getattr(message, name), value)
        else:
            setattr(message, name, value)
    return message


def setup_from_message(message: msg.EpisodeSetup) -> EpisodeSetup:
    facts = _copied(message, ("seed", "layout", *format_1.SCENE_FIELDS))
    facts |= {name: get_xyz(value) for name, value in facts.items() if hasattr(value, "x")}
    config = json.loads(message.config_json)
    parts = {**config.pop("episode", {}), "scene": facts, "config": config}
    if world := parts.get("world"):
        parts["scene"] = world["facts"] | _copied(message, ("seed", "layout"))
    return setup_from_json(_copied(message, _SETUP_FIELDS) | parts)


def fill_scene_state(message: msg.SceneState, state: SceneState, subject: str) -> None:
    """All but the header and the episode's id. Filling is three times as fast as building."""
    for name in STATE_FIELDS:
        setattr(message, name, getattr(state, name))
    for name in STATE_POSES:
        set_pose(getattr(message, f"{name}_pose"), getattr(state, name))
    ball = state.objects[subject] if subject else _NO_OBJECT
    set_pose(message.ball_pose, ball.pose)
    set_xyz(message.ball_twist.linear, ball.velocity)
    set_xyz(message.ball_twist.angular, ball.spin)
    message.ball_contacts = list(ball.contacts)
    message.joint_positions = array("d", state.joint_positions.tobytes())


def others_to_messages(state: SceneState, subject: str) -> list[msg.ObjectState]:
    others = []
    for name, each in state.objects.items():
        if name != subject:
            message = msg.ObjectState(name=name, contacts=list(each.contacts))
            others.append(message)
            set_pose(message.pose, each.pose)
            set_xyz(message.twist.linear, each.velocity)
            set_xyz(message.twist.angular, each.spin)
    return others


def contacts_to_messages(state: SceneState) -> list[msg.Contact]:
    return [msg.Contact(**contact._asdict()) for contact in state.robot_contacts or ()]


def joints_to_message(state: SceneState, time_ns: int) -> JointState:
    return JointState(
        header=to_header(time_ns),
        name=list(state.joints),
        position=[joint.position for joint in state.joints.values()],
        velocity=[joint.velocity for joint in state.joints.values()],
    )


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
