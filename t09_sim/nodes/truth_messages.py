"""The ground-truth messages, to and from the task's own types."""

import math
from array import array
from typing import Any

from t09_msgs import msg

from t09_sim.client.messages import get_pose, get_xyz, set_pose, set_xyz, to_header
from t09_sim.common.geometry import vector
from t09_sim.task.config import JudgeRules
from t09_sim.task.judge import MILESTONES, Verdict
from t09_sim.task.truth import EpisodeSetup, Scene, SceneState

_SETUP_FIELDS = (
    *("episode_id", "episode_index", "instruction", "agent", "privileged", "backend", "policy"),
    *("mode", "commands_max", "steps_max", "config_json"),
)
_SCENE_FIELDS = (
    *("seed", "layout", "goal_edge", "goal_color", "ball_radius", "ball_color", "robot_start_yaw"),
)
_SCENE_POINTS = (
    "room_size",
    "table_center",
    "table_size",
    "goal_center",
    "ball_start",
    "robot_start",
)
_THRESHOLDS = tuple(name for name in JudgeRules.model_fields if name != "milestone_points")
_STATE_FIELDS = (
    *("step", "end", "end_reason", "error", "crouch_level", "fallen", "physics_ok"),
    *("commands_used", "steps_used"),
)
_STATE_POSES = ("ball", "pelvis", "left_palm", "right_palm")


def _copied(source: object, names: tuple[str, ...]) -> dict[str, Any]:
    return {name: getattr(source, name) for name in names}


def setup_to_message(setup: EpisodeSetup, time_ns: int) -> msg.EpisodeSetup:
    message = msg.EpisodeSetup(
        header=to_header(time_ns),
        **_copied(setup, _SETUP_FIELDS),
        **_copied(setup.scene, _SCENE_FIELDS),
        rules=msg.JudgeRules(
            **_copied(setup.rules, _THRESHOLDS),
            final_steps=setup.final_steps,
            milestone_points=[setup.rules.milestone_points[name] for name in MILESTONES],
        ),
    )
    for name in _SCENE_POINTS:
        set_xyz(getattr(message, name), getattr(setup.scene, name))
    return message


def setup_from_message(message: msg.EpisodeSetup) -> EpisodeSetup:
    points = dict(zip(MILESTONES, message.rules.milestone_points, strict=True))
    places: dict[str, Any] = {name: get_xyz(getattr(message, name)) for name in _SCENE_POINTS}
    return EpisodeSetup(
        **_copied(message, _SETUP_FIELDS),
        scene=Scene(**_copied(message, _SCENE_FIELDS), **places),
        rules=JudgeRules(**_copied(message.rules, _THRESHOLDS), milestone_points=points),
        final_steps=message.rules.final_steps,
    )


def fill_scene_state(message: msg.SceneState, state: SceneState) -> None:
    """All but the header and the episode's id. Filling is three times as fast as building."""
    for name in _STATE_FIELDS:
        setattr(message, name, getattr(state, name))
    for name in _STATE_POSES:
        set_pose(getattr(message, f"{name}_pose"), getattr(state, name))
    set_xyz(message.ball_twist.linear, state.ball_velocity)
    set_xyz(message.ball_twist.angular, state.ball_spin)
    message.ball_contacts = list(state.ball_contacts)
    message.joint_positions = array("d", state.joint_positions.tobytes())


def scene_state_from_message(message: msg.SceneState) -> SceneState:
    poses: dict[str, Any] = {
        name: get_pose(getattr(message, f"{name}_pose")) for name in _STATE_POSES
    }
    return SceneState(
        **_copied(message, _STATE_FIELDS),
        **poses,
        ball_velocity=vector(get_xyz(message.ball_twist.linear)),
        ball_spin=vector(get_xyz(message.ball_twist.angular)),
        ball_contacts=tuple(message.ball_contacts),
        joint_positions=vector(message.joint_positions),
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
