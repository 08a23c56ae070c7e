"""Where an episode's files go, and how its set-up and states are written down."""

import json
import math
import shutil
import tempfile
import time
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import fields, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from pydantic_core import from_json

from t09_sim.common.errors import InputError
from t09_sim.common.files import read_json, read_json_lines
from t09_sim.common.geometry import Pose, vector
from t09_sim.recording import format_1
from t09_sim.recording.stored_json import naming_damage, read_manifest, read_result
from t09_sim.recording.wording import is_step
from t09_sim.robot.reports import CommandRecord, Feedback, Status
from t09_sim.scene.scene import Scene
from t09_sim.scene.state import Contact, JointState, ObjectState, SceneState
from t09_sim.tasks.config import Config
from t09_sim.tasks.protocol import OWN_RENDERERS, EpisodeSetup

FORMAT = 1
_RUN_NAMES = (
    *("protocol.json", "manifest.json", "result.json", "_result.json", "evaluation.json"),
    *("states.jsonl", "commands.jsonl", "judge_log.jsonl", "trajectory.csv", "events.json"),
    *("setpoints.jsonl", "inputs.jsonl", "map.yaml", "map.pgm", "summary.png", "keyframes", "bag"),
)
_SETPOINTS, _JOINED_STEPS = '{"kind": "step"}', 125
_POSES = ("pelvis", "left_palm", "right_palm")


def default_output(label: str) -> Path:
    """A folder under ./runs that does not exist yet."""
    stem = f"{time.strftime('%Y-%m-%d_%H-%M-%S')}_{label}"
    path, copy = Path("runs", stem), 1
    while path.exists():
        copy += 1
        path = Path("runs", f"{stem}_{copy}")
    return path


def prepare_output(folder: Path) -> None:
    """Make the folder, unless it holds a run, and make sure that it takes files."""
    try:
        taken = [name for name in _RUN_NAMES if (folder / name).exists()]
        if taken:
            raise InputError(f"{folder} already holds a run ({taken[0]}); choose another folder")
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryFile(dir=folder):
            pass
    except OSError as error:
        raise InputError(f"cannot write to {folder}: {error.strerror}") from error


def discard_episode(folder: Path) -> None:
    """Of one that this process has begun, and in which nothing has happened."""
    shutil.rmtree(folder / "keyframes")
    for name in (*_RUN_NAMES, ".reserve"):
        (folder / name).unlink(missing_ok=True)
    with suppress(OSError):  # the first episode's folder is the user's
        folder.rmdir()


def episode_folder(out: Path, setup: EpisodeSetup) -> Path:
    return numbered_folder(out, setup.episode_index)


def numbered_folder(out: Path, episode_index: int) -> Path:
    return out if episode_index == 1 else out / f"episode_{episode_index:04d}"


def keyframe_path(folder: Path, command_index: int) -> Path:
    return folder / "keyframes" / f"{command_index:04d}.jpg"


def usual_renderer(backend: str, mode: str) -> str:
    """That of an episode which does not name its own."""
    return OWN_RENDERERS.get(backend, "opengl") if mode == "lockstep" else "opengl"


def protocol_to_json(setup: EpisodeSetup) -> dict[str, Any]:
    protocol = vars(setup) | {
        "scene": setup.scene.facts | {"seed": setup.seed, "layout": setup.layout},
        "rules": setup.config.task.judge.model_dump(),
        "final_steps": setup.final_steps,
        "config": setup.config.to_dict(),
    }
    del protocol["seed"], protocol["layout"]
    protocol["world"] = setup.scene.to_json()  # so that it opens without the code that made it
    return {"format": FORMAT, **protocol}


def setup_from_json(protocol: dict[str, Any]) -> EpisodeSetup:
    config = Config.from_dict(protocol["config"])
    facts = {name: _as_tuple(value) for name, value in protocol["scene"].items()}
    read = {"seed": facts.pop("seed"), "layout": facts.pop("layout"), "config": config}
    world, read["variation"] = protocol.get("world"), tuple(protocol.get("variation", ()))
    read["scene"] = Scene.from_json(world) if world else format_1.scene_from_fields(config, facts)
    usual: dict[str, Any] = {"task": format_1.TASK, "end_on_success": False, "bias": 0.0}
    usual |= {"task_code": {}, "agent_code": {}, "judges_contacts": False}
    usual["renderer"] = usual_renderer(protocol["backend"], protocol["mode"])
    protocol = usual | protocol | read
    return EpisodeSetup(**{field.name: protocol[field.name] for field in fields(EpisodeSetup)})


def state_to_json(state: SceneState) -> dict[str, Any]:
    def listed(values: list[float]) -> Sequence[float | None]:  # JSON has no NaN
        return values if state.physics_ok else [x if math.isfinite(x) else None for x in values]

    row: dict[str, Any] = vars(state) | {
        name: listed(getattr(state, name).to_list()) for name in _POSES
    }
    del row["objects"], row["joints"]
    row["joint_positions"] = listed(state.joint_positions.tolist())
    for name, each in state.objects.items():
        row[name], row[f"{name}_contacts"] = listed(each.pose.to_list()), each.contacts
        row[f"{name}_velocity"] = listed(each.velocity.tolist())
        row[f"{name}_spin"] = listed(each.spin.tolist())
    for name, joint in state.joints.items():
        row[f"{name}_joint"] = listed([joint.position, joint.velocity])
    return row


class StoredEpisode:
    """An episode folder, for reading."""

    def __init__(self, path: Path) -> None:
        self.path = path
        if not (path / "protocol.json").is_file():
            raise InputError(f"{path} is not an episode folder: it has no protocol.json")
        protocol = read_json(path / "protocol.json")
        with naming_damage(path / "protocol.json"):
            found = protocol["format"]
            if found != FORMAT:
                raise InputError(f"{path} has format {found}; this version reads up to {FORMAT}")
            self.setup = setup_from_json(protocol)
        self.config = self.setup.config
        self._moving = [entity.name for entity in self.setup.scene.moving]
        self._jointed = [entity.name for entity in self.setup.scene.jointed]

    @cached_property
    def states(self) -> list[SceneState]:
        with naming_damage(self.path / "states.jsonl"):
            file = self.path / "states.jsonl"
            rows = read_json_lines(file, _parse_state) if file.exists() else ()
            return [self.read_state(row) for row in rows]

    def states_at(self, steps: Collection[int]) -> dict[int, SceneState]:
        """Without the time and memory that all states of a long episode take."""
        with (self.path / "states.jsonl").open("rb") as lines:
            return {
                step: self.read_state(json.loads(line))
                for step, line in enumerate(lines)
                if step in steps
            }

    @cached_property
    def commands(self) -> list[CommandRecord]:
        with naming_damage(self.path / "commands.jsonl"):
            return [record_from_json(row) for row in self.rows("commands.jsonl")]

    @cached_property
    def outline(self) -> list[CommandRecord]:
        """The commands for people to read: chunks of setpoints that went through are joined."""
        joined: list[CommandRecord] = []
        with naming_damage(self.path / "commands.jsonl"):
            for record in map(record_from_json, read_json_lines(self.path / "commands.jsonl")):
                if is_step(record.command_json):
                    record = replace(record, command_json=_SETPOINTS)
                last = joined[-1] if joined else None
                if last and _goes_on(last, record):
                    steps = last.feedback.steps + record.feedback.steps
                    feedback = Feedback(
                        Status.OK, message="setpoints, in several chunks", steps=steps
                    )
                    joined[-1] = replace(last, feedback=feedback)
                else:
                    joined.append(record)
        return joined

    @cached_property
    def result(self) -> dict[str, Any] | None:
        """None if the episode is still running, or all its processes were killed."""
        return read_result(self.path) if (self.path / "result.json").exists() else None

    @cached_property
    def manifest(self) -> dict[str, Any]:
        return read_manifest(self.path)

    @property
    def has_all_inputs(self) -> bool:
        """Releases up to 0.2.0 did not store `cmd_vel`."""
        return self.setup.mode == "lockstep" or (self.path / "inputs.jsonl").exists()

    @property
    def device(self) -> str:
        return str(self.manifest.get("device", "cpu"))

    def rows(self, name: str) -> list[dict[str, Any]]:
        return list(read_json_lines(self.path / name)) if (self.path / name).exists() else []

    def read_state(self, row: dict[str, Any]) -> SceneState:
        objects = {
            name: ObjectState(
                Pose.from_list(row.pop(name)),
                vector(row.pop(f"{name}_velocity")),
                vector(row.pop(f"{name}_spin")),
                tuple(row.pop(f"{name}_contacts")),
            )
            for name in self._moving
        }
        joints = {
            name: JointState(*vector(row.pop(f"{name}_joint")).tolist()) for name in self._jointed
        }
        for name in _POSES:
            row[name] = Pose.from_list(row[name])
        row["joint_positions"] = vector(row["joint_positions"])
        if row.get("robot_contacts") is not None:
            row["robot_contacts"] = tuple(Contact(*each) for each in row["robot_contacts"])
        return SceneState(objects=objects, joints=joints, **row)


def _parse_state(line: bytes) -> Any:
    # It is several times as fast, but refuses text that is not Unicode, which only an error holds.
    return from_json(line) if b"\\u" not in line else json.loads(line)


def _goes_on(last: CommandRecord, record: CommandRecord) -> bool:
    are_chunks = all(it.command_json == _SETPOINTS and it.feedback.ok for it in (last, record))
    return are_chunks and last.feedback.steps < _JOINED_STEPS


def record_from_json(row: dict[str, Any]) -> CommandRecord:
    feedback = Feedback(**{name: _as_tuple(value) for name, value in row["feedback"].items()})
    return replace(CommandRecord(**row), feedback=feedback)


def _as_tuple(value: Any) -> Any:
    return tuple(value) if isinstance(value, list) else value
