"""The commands, and the checks that turn a JSON object into one of them."""

import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from t09_sim.common.errors import describe_unknown, shorten
from t09_sim.common.geometry import Array, vector
from t09_sim.robot.config import RobotConfig
from t09_sim.robot.joints import SIDES
from t09_sim.robot.limits import (
    LOOK_PITCH,
    LOOK_YAW,
    MOST_REACH_FORCE,
    MOST_WALK_FORCE,
    NEWER_COMMANDS,
)
from t09_sim.robot.reports import ZERO, Vector
from t09_sim.robot.requests import JsonObject, RejectedError, read_number, read_setpoints
from t09_sim.robot.setpoints import PALM, SETPOINT_NAMES, setpoint_bounds

_ROUNDING = 1e-6  # of a limit that has been a float32


@dataclass(frozen=True)
class Base:
    """Walk for `duration` s, at m/s and rad/s in the base frame."""

    vx: float
    vy: float
    wz: float
    duration: float


@dataclass(frozen=True)
class Squat:
    """Go to a crouch level from 0 (standing) to 1."""

    level: float
    duration: float


@dataclass(frozen=True)
class Eef:
    """Shift a palm by `dpos` m and turn it by `drpy` rad, along the axes of `frame`."""

    arm: str
    dpos: Vector
    drpy: Vector
    frame: str
    duration: float
    orient: str


@dataclass(frozen=True)
class Hand:
    """Set a hand between 0 (open) and 1 (closed)."""

    side: str
    close: float


@dataclass(frozen=True, eq=False)
class Step:
    """Follow setpoints, one row for each action step."""

    setpoints: Array


@dataclass(frozen=True)
class GoTo:
    """Walk straight to a pose of `base_footprint`, given in `frame`."""

    x: float
    y: float
    yaw: float
    frame: str
    force: float  # N; 0 leaves the task's limit


@dataclass(frozen=True)
class PalmTarget:
    """Without `rpy`, the palm keeps its orientation."""

    position: Vector
    rpy: Vector | None


@dataclass(frozen=True)
class Reach:
    """Move one palm or both to poses in `frame`."""

    left: PalmTarget | None
    right: PalmTarget | None
    frame: str
    point: str
    torso: str
    force: float
    duration: float


@dataclass(frozen=True)
class Look:
    """Turn the head camera from its usual view, in rad downwards and to the left."""

    pitch: float
    yaw: float


Command = Base | Squat | Eef | Hand | Step | GoTo | Reach | Look
KINDS: dict[str, type[Command]] = {
    "base": Base,
    "squat": Squat,
    "eef": Eef,
    "hand": Hand,
    "step": Step,
    "go_to": GoTo,
    "reach": Reach,
    "look": Look,
}


def check_command(
    request: Mapping[str, Any], config: RobotConfig, *, offers_all: bool = True
) -> tuple[Command, list[str]]:
    """The command, and a note for each value that was clipped. Raises RejectedError.

    Unless it `offers_all`, no error suggests a kind that would unrank the run.
    """
    read = _Reader(request)
    is_hidden = not offers_all and request.get("kind") not in NEWER_COMMANDS
    kinds = tuple(it for it in KINDS if not (is_hidden and it in NEWER_COMMANDS))
    kind = read.choice("kind", kinds, "base")
    keys = ["kind", *(field.name for field in fields(KINDS[kind]))]
    for key in request:
        if key not in keys:
            hint = '. To finish, send exactly {"done": true}' if key == "done" else ""
            raise RejectedError("unknown_key", describe_unknown(f"{kind} key", key, keys) + hint)
    command: Command
    if kind == "base":
        limits = zip(("vx", "vy", "wz"), config.base.max_speed, strict=True)
        vx, vy, wz = (read.clipped(key, -limit, limit) for key, limit in limits)
        command = Base(vx, vy, wz, read.duration(config.base.default_duration))
    elif kind == "squat":
        command = Squat(read.clipped("level", 0, 1), read.duration())
    elif kind == "eef":
        command = Eef(
            arm=read.choice("arm", SIDES),
            dpos=read.vector("dpos"),
            drpy=read.vector("drpy"),
            frame=read.choice("frame", ("base", "world"), "base"),
            duration=read.duration(),
            orient=read.choice("orient", ("hold", "free"), "hold"),
        )
    elif kind == "step":
        command = Step(read.setpoints(vector(config.base.max_speed)))
    elif kind == "go_to":
        x, y, yaw = (read.clipped(key, -math.inf, math.inf) for key in ("x", "y", "yaw"))
        frame = read.choice("frame", ("world", "base"), "world")
        command = GoTo(x, y, yaw, frame, read.clipped("force", 0, MOST_WALK_FORCE))
    elif kind == "reach":
        command = _read_reach(read)
    elif kind == "look":
        command = Look(read.clipped("pitch", *LOOK_PITCH), read.clipped("yaw", *LOOK_YAW))
    else:
        command = Hand(read.choice("side", SIDES), read.clipped("close", 0, 1))
    return command, read.notes


def _read_reach(read: "_Reader") -> Reach:
    left, right = (read.palm_target(side) for side in SIDES)
    if not left and not right:
        example = '"right": {"position": [0.3, -0.2, 0.9]}'
        raise RejectedError("no_target", f"give left, right or both, such as {example}")
    return Reach(
        left=left,
        right=right,
        frame=read.choice("frame", ("base", "world"), "base"),
        point=read.choice("point", ("palm", "grasp"), "palm"),
        torso=read.choice("torso", ("free", "still"), "free"),
        force=read.clipped("force", 0, MOST_REACH_FORCE),
        duration=read.duration(),
    )


class _Reader:
    def __init__(self, request: Mapping[str, Any]) -> None:
        if isinstance(request, JsonObject) and len(request.pairs) > len(request):
            [(key, _)] = Counter(key for key, _ in request.pairs).most_common(1)
            raise RejectedError("repeated_key", f"the key {shorten(key)} is given twice")
        self._request = request
        self.notes: list[str] = []

    def choice(self, key: str, choices: tuple[str, ...], default: str | None = None) -> str:
        if key not in self._request and default is None:
            raise RejectedError(f"unknown_{key}", f"{key} is missing; give {' or '.join(choices)}")
        value = self._request.get(key, default)
        if not isinstance(value, str) or value not in choices:
            raise RejectedError(f"unknown_{key}", describe_unknown(key, value, choices))
        return value

    def clipped(self, key: str, low: float, high: float) -> float:
        value = read_number(key, self._request.get(key, 0.0))
        kept = float(min(max(value, low), high))
        if kept != value:
            self.notes.append(f"{key} clipped from {value:g} to {kept:g}")
        return kept

    def duration(self, default: float = 0.0) -> float:
        value = read_number("duration", self._request.get("duration", default))
        if value < 0:
            raise RejectedError("negative_duration", f"duration must be 0 or more, not {value:g}")
        return value

    def vector(self, key: str) -> Vector:
        value = self._request.get(key, ZERO)
        if not isinstance(value, list | tuple) or len(value) != 3:
            raise RejectedError("not_a_vector", f"{key} must be 3 numbers, not {shorten(value)}")
        x, y, z = (read_number(f"{key}[{index}]", part) for index, part in enumerate(value))
        return x, y, z

    def palm_target(self, side: str) -> PalmTarget | None:
        value, keys = self._request.get(side), ("position", "rpy")
        if value is None:
            return None
        if not isinstance(value, Mapping):
            wanted = "an object with position and, if it should turn, rpy"
            raise RejectedError("not_a_target", f"{side} must be {wanted}, not {shorten(value)}")
        for key in value:
            if key not in keys:
                raise RejectedError("unknown_key", describe_unknown(f"{side} key", key, keys))
        if "position" not in value:
            raise RejectedError("not_a_target", f"{side} needs a position")
        read = _Reader(value)
        rpy = None if value.get("rpy") is None else read.vector("rpy")
        return PalmTarget(read.vector("position"), rpy)

    def setpoints(self, max_speed: Array) -> Array:
        rows = read_setpoints(self._request.get("setpoints"))
        for side in SIDES:
            quats = rows[:, PALM[side]][:, 3:]
            quats /= np.abs(quats).max(axis=1, keepdims=True)  # so that the squares stay finite
            quats /= np.linalg.norm(quats, axis=1, keepdims=True)
        kept = rows.clip(*setpoint_bounds(max_speed))
        beyond = np.argwhere(np.abs(kept - rows) > _ROUNDING)
        if len(beyond):
            row, column = beyond[0]
            more = f", and {len(beyond) - 1} more" if len(beyond) > 1 else ""
            self.notes.append(
                f"setpoints[{row}][{column}] ({SETPOINT_NAMES[column]}) clipped from "
                f"{rows[row, column]:g} to {kept[row, column]:g}{more}"
            )
        return kept
