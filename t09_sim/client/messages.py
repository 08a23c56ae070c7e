"""The public messages, to and from plain Python values."""

import struct
from dataclasses import asdict
from typing import Any

from builtin_interfaces.msg import Time
from geometry_msgs import msg as geometry
from numpy.typing import ArrayLike
from std_msgs.msg import Header
from t09_msgs import msg

from t09_sim.client.interface import WORLD_FRAME
from t09_sim.client.observation import EpisodeInfo
from t09_sim.common.geometry import Pose, vector
from t09_sim.robot.joints import JOINT_NAMES
from t09_sim.robot.reports import Budget, Feedback, RobotState, Vector

_FEEDBACK_FIELDS = ("status", "reason", "message", "clipped", "steps")


def nanoseconds(stamp: Time) -> int:
    return stamp.sec * 10**9 + stamp.nanosec


def encoded_stamp(data: bytes, *, in_array: bool = False) -> int:
    """The stamp with which a message's CDR begins; decoding an image or TF for it takes long.

    It is `in_array` for a TFMessage, and 0 if that holds no transform.
    """
    order, offset = "<" if data[1] & 1 else ">", 8 if in_array else 4
    if len(data) < offset + 8:
        return 0
    seconds, rest = struct.unpack_from(f"{order}iI", data, offset)
    return seconds * 10**9 + rest


def to_time(time_ns: int) -> Time:
    seconds, rest = divmod(time_ns, 10**9)
    return Time(sec=seconds, nanosec=rest)


def to_header(time_ns: int, frame: str = WORLD_FRAME) -> Header:
    return Header(stamp=to_time(time_ns), frame_id=frame)


def set_xyz(target: Any, values: ArrayLike) -> None:
    target.x, target.y, target.z = vector(values).tolist()


def get_xyz(source: Any) -> Vector:
    return source.x, source.y, source.z


def set_pose(target: geometry.Pose, pose: Pose) -> None:
    point, quat = target.position, target.orientation
    point.x, point.y, point.z, quat.w, quat.x, quat.y, quat.z = pose.to_list()


def get_pose(source: geometry.Pose) -> Pose:
    return join_pose(source.position, source.orientation)


def join_pose(point: Any, quat: geometry.Quaternion) -> Pose:
    return Pose.from_list([*get_xyz(point), quat.w, *get_xyz(quat)])


def palm_target_to_message(target: dict[str, Any] | None) -> msg.PalmTarget:
    message = msg.PalmTarget(move=target is not None)
    if target:
        message.keep_orientation = "rpy" not in target
        for name, values in target.items():
            set_xyz(getattr(message, name), values)
    return message


def palm_target_from_message(message: msg.PalmTarget) -> dict[str, Any] | None:
    if not message.move:
        return None
    turn = {} if message.keep_orientation else {"rpy": get_xyz(message.rpy)}
    return {"position": get_xyz(message.position), **turn}


def state_to_message(state: RobotState, episode_id: str, header: Header) -> msg.RobotState:
    message = msg.RobotState(
        header=header,
        episode_id=episode_id,
        pelvis_height=float(state.pelvis.position[2]),
        left_hand_closure=state.closures["left"],
        right_hand_closure=state.closures["right"],
        crouch_level=float(state.crouch_level),
        fallen=state.fallen,
        budget=msg.Budget(**asdict(state.budget)),
        last_feedback=_filled(msg.CommandFeedback(), state.feedback),
    )
    set_pose(message.pelvis_pose, state.pelvis)
    set_pose(message.start_pose, state.start)
    set_pose(message.left_palm_pose, state.palms["left"])
    set_pose(message.right_palm_pose, state.palms["right"])
    return message


def body_to_message(state: RobotState, header: Header) -> msg.RobotBody:
    joints = list(state.joint_positions.values())
    message = msg.RobotBody(header=header, joint_positions=joints)
    set_pose(message.footprint_pose, state.footprint or state.pelvis)
    return message


def state_from_message(message: msg.RobotState, body: msg.RobotBody | None = None) -> RobotState:
    budget = message.budget
    return RobotState(
        pelvis=get_pose(message.pelvis_pose),
        start=get_pose(message.start_pose),
        palms={
            "left": get_pose(message.left_palm_pose),
            "right": get_pose(message.right_palm_pose),
        },
        closures={"left": message.left_hand_closure, "right": message.right_hand_closure},
        crouch_level=message.crouch_level,
        fallen=message.fallen,
        budget=Budget(
            budget.commands_used, budget.commands_max, budget.steps_used, budget.steps_max
        ),
        feedback=feedback_from_message(message.last_feedback),
        footprint=body and get_pose(body.footprint_pose),
        joint_positions=dict(zip(JOINT_NAMES, body.joint_positions, strict=True)) if body else {},
    )


def result_to_message(feedback: Feedback, state: msg.RobotState) -> msg.CommandResult:
    return _filled(msg.CommandResult(state=state), feedback)


def _filled(message: Any, feedback: Feedback) -> Any:
    for name in _FEEDBACK_FIELDS:
        setattr(message, name, getattr(feedback, name))
    set_xyz(message.remaining_translation, feedback.remaining_translation)
    set_xyz(message.remaining_rotation, feedback.remaining_rotation)
    return message


def feedback_from_message(message: msg.CommandResult | msg.CommandFeedback) -> Feedback:
    return Feedback(
        **{name: getattr(message, name) for name in _FEEDBACK_FIELDS},
        remaining_translation=get_xyz(message.remaining_translation),
        remaining_rotation=get_xyz(message.remaining_rotation),
    )


def episode_from_message(message: msg.Episode) -> EpisodeInfo:
    return EpisodeInfo(
        episode_id=message.episode_id,
        instruction=message.instruction,
        rules=message.rules,
        manual=message.manual,
        mode=message.mode,
        cameras=tuple(message.cameras),
        ended=message.ended,
        end_reason=message.end_reason,
    )
