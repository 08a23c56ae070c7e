"""Where an episode's files go, and how its set-up and states are written down."""

import json
import math
import tempfile
import time
from collections.abc import Collection
from dataclasses import asdict, fields
from functools import cached_property
from pathlib import Path
from typing import Any

from t09_sim.common.errors import InputError
from t09_sim.common.files import read_json, read_json_lines
from t09_sim.common.geometry import Pose, vector
from t09_sim.episode.config import Config
from t09_sim.evidence.stored_json import read_manifest, read_result, understanding
from t09_sim.robot.reports import CommandRecord, Feedback
from t09_sim.task.config import JudgeRules
from t09_sim.task.truth import EpisodeSetup, Scene, SceneState

FORMAT = 1
_RUN_NAMES = (
    *("protocol.json", "manifest.json", "result.json", "_result.json", "evaluation.json"),
    *("states.jsonl", "commands.jsonl", "judge_log.jsonl", "trajectory.csv", "events.json"),
    *("summary.png", "keyframes", "bag"),
)
_POSES = ("ball", "pelvis", "left_palm", "right_palm")
_ARRAYS = ("ball_velocity", "ball_spin", "joint_positions")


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
        if taken := [name for name in _RUN_NAMES if (folder / name).exists()]:
            raise InputError(f"{folder} already holds a run ({taken[0]}); choose another folder")
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryFile(dir=folder):
            pass
    except OSError as error:
        raise InputError(f"cannot write to {folder}: {error.strerror}") from error


def episode_folder(out: Path, setup: EpisodeSetup) -> Path:
    return out if setup.episode_index == 1 else out / f"episode_{setup.episode_index:04d}"


def keyframe_path(folder: Path, command_index: int) -> Path:
    return folder / "keyframes" / f"{command_index:04d}.jpg"


def protocol_to_json(setup: EpisodeSetup) -> dict[str, Any]:
    protocol = {field.name: getattr(setup, field.name) for field in fields(setup)}
    protocol.update(scene=asdict(setup.scene), rules=setup.rules.model_dump())
    protocol["config"] = json.loads(protocol.pop("config_json"))
    return {"format": FORMAT, **protocol}


def state_to_json(state: SceneState) -> dict[str, Any]:
    row = dict(vars(state))
    row.update({name: row[name].to_list() for name in _POSES})
    row.update({name: row[name].tolist() for name in _ARRAYS})
    if not state.physics_ok:  # JSON has no NaN
        for name in (*_POSES, *_ARRAYS):
            row[name] = [value if math.isfinite(value) else None for value in row[name]]
    return row


class StoredEpisode:
    """An episode folder, for reading."""

    def __init__(self, path: Path) -> None:
        self.path = path
        if not (path / "protocol.json").is_file():
            raise InputError(f"{path} is not an episode folder: it has no protocol.json")
        protocol = read_json(path / "protocol.json")
        with understanding(path / "protocol.json"):
            if (found := protocol.pop("format")) != FORMAT:
                raise InputError(f"{path} has format {found}; this version reads up to {FORMAT}")
            config = protocol.pop("config")
            scene: dict[str, Any] = {
                name: tuple(value) if isinstance(value, list) else value
                for name, value in protocol["scene"].items()
            }
            protocol.update(scene=Scene(**scene), rules=JudgeRules(**protocol["rules"]))
            self.setup = EpisodeSetup(**protocol, config_json=json.dumps(config))
        self.config = Config.from_dict(config)

    @cached_property
    def states(self) -> list[SceneState]:
        with understanding(self.path / "states.jsonl"):
            return [_read_state(row) for row in self.rows("states.jsonl")]

    def states_at(self, steps: Collection[int]) -> dict[int, SceneState]:
        """Without the time and memory that all states of a long episode take."""
        with (self.path / "states.jsonl").open("rb") as lines:
            return {
                step: _read_state(json.loads(line))
                for step, line in enumerate(lines)
                if step in steps
            }

    @cached_property
    def commands(self) -> list[CommandRecord]:
        with understanding(self.path / "commands.jsonl"):
            return [
                CommandRecord(feedback=_read_feedback(row.pop("feedback")), **row)
                for row in self.rows("commands.jsonl")
            ]

    @cached_property
    def result(self) -> dict[str, Any] | None:
        """None if the episode is still running, or all its processes were killed."""
        return read_result(self.path) if (self.path / "result.json").exists() else None

    @cached_property
    def manifest(self) -> dict[str, Any]:
        return read_manifest(self.path)

    @property
    def device(self) -> str:
        return str(self.manifest.get("device", "cpu"))

    def rows(self, name: str) -> list[dict[str, Any]]:
        return list(read_json_lines(self.path / name)) if (self.path / name).exists() else []


def _read_feedback(row: dict[str, Any]) -> Feedback:
    vectors: dict[str, Any] = {
        name: tuple(value) for name, value in row.items() if isinstance(value, list)
    }
    return Feedback(**row | vectors)


def _read_state(row: dict[str, Any]) -> SceneState:
    row.update({name: Pose.from_list(row[name]) for name in _POSES})
    row.update(
        {name: vector(row[name]) for name in _ARRAYS}, ball_contacts=tuple(row["ball_contacts"])
    )
    return SceneState(**row)
