"""Reads a run's JSON files. Each reader raises InputError, naming the file, if it is damaged."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, ValidationError

from t09_sim.common.errors import InputError
from t09_sim.common.files import read_json
from t09_sim.common.own_code import MAIN_FILE_ONLY
from t09_sim.recording import format_1
from t09_sim.tasks.judging import Outcome

# Of an evaluation's protocol, with the values that earlier releases ran with.
_NEWER_KEYS: dict[str, Any] = {
    "task": format_1.TASK,
    "task_sha256": None,
    "variation": "",
    "mode": "lockstep",
    "unitree": False,
    "enable_stamped_cmd_vel": False,
    "privileged": False,
    "all_commands": False,
    "suite": {},
    "renderer": "engine",
    "end_on_success": "auto",
    "image_size": 224,
    "state": "full",
    "chunk_steps": 0,
    "task_code": {},
    "agent_code": {},
}


class _Shape(BaseModel):
    """The keys on which readers rely. A file can have more."""

    model_config = ConfigDict(strict=True, allow_inf_nan=False, defer_build=True)


class _Result(_Shape):
    seed: int
    layout: int
    ranked: bool
    changed: list[str] = []
    judge_rule: int = 1
    variation: list[str] = []
    control: list[str] = []
    scene_sha256: str = ""
    task_code: dict[str, str] = {}
    agent_code: dict[str, str] = {}
    agent: str
    privileged: bool
    backend: str
    policy: str
    outcome: Literal["judged", "error"]
    success: bool
    strict: bool
    score: float | None
    milestones: dict[str, int]
    failure: str | None
    detail: str
    end_reason: str
    commands: int
    steps: int


class _Manifest(_Shape):
    versions: dict[str, str]
    dynamics: int = 0
    commit: str | None = None
    wall_time: float | None = None
    assets: dict[str, str]
    files: dict[str, str] | None


class _PlannedEpisode(_Shape):
    folder: str
    seed: int
    layout: int
    bias: float
    condition: str = ""
    task: str = ""


class _SuiteTask(_Shape):
    variation: str
    config: dict[str, dict[str, Any]]


class _Evaluation(_Shape):
    agent: str
    label: str
    backend: str
    policy: str
    episode_timeout: float
    idle_timeout: float
    task_code: dict[str, str] = {}
    agent_code: dict[str, str] = {}
    flags: dict[str, str | bool | float | None] = {}
    suite: dict[str, _SuiteTask] = {}
    episodes: list[_PlannedEpisode]
    config: dict[str, dict[str, Any]]


@contextmanager
def naming_damage(file: Path) -> Iterator[None]:
    """Whatever goes wrong while `file`'s contents are used is put down to damage."""
    try:
        yield
    except ValidationError as error:
        first = error.errors()[0]
        key = ".".join(map(str, first["loc"]))
        cause = f"{key}: {first['msg'].lower()}" if key else "it holds no JSON object"
        raise InputError(f"{file} is damaged: {cause}") from error
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        cause = f"it has no {error}" if isinstance(error, KeyError) else str(error)
        raise InputError(f"{file} is damaged: {cause}") from error


def read_result(folder: Path) -> dict[str, Any]:
    result = _read(folder / "result.json", _Result)
    if result["outcome"] == Outcome.JUDGED and result["score"] is None:
        raise InputError(f"{folder / 'result.json'} is damaged: it has no score")
    return result


def judge_rule_of(result: dict[str, Any]) -> int:
    """The results of rule 1 do not name it."""
    return int(result.get("judge_rule", 1))


def dynamics_of(manifest: dict[str, Any]) -> int:
    """The version of controller and physics. The first two releases do not name theirs."""
    return int(manifest.get("dynamics", 1 if manifest["versions"].get("t09_sim") == "0.1.0" else 2))


def read_manifest(folder: Path) -> dict[str, Any]:
    return _read(folder / "manifest.json", _Manifest)


def read_evaluation(folder: Path) -> dict[str, Any]:
    """With the wall-time limits in `config`, which the first release kept only beside it."""
    protocol = _read(folder / "evaluation.json", _Evaluation)
    with naming_damage(folder / "evaluation.json"):
        timing = protocol["config"]["task"]["timing"]
        for name in ("episode_timeout", "idle_timeout"):
            timing[name] = protocol[name] or timing[name]
    protocol["episodes"] = [{"condition": "", "task": ""} | each for each in protocol["episodes"]]
    if protocol.get("task_sha256"):
        protocol.setdefault("task_code", {MAIN_FILE_ONLY: protocol["task_sha256"]})
    return _NEWER_KEYS | protocol


def read_left_out(folder: Path) -> dict[str, int]:
    """How many key frames and commands the caps kept out of an episode's folder."""
    file = folder / "events.json"
    with naming_damage(file):
        events = read_json(file) if file.exists() else []
        capped = [event["left_out"] for event in events if event["event"] == "capped"]
        keys = ("keyframes", "commands", "counted_commands")
        return {key: sum(each[key] for each in capped) for key in keys}


def _read(file: Path, shape: type[_Shape]) -> dict[str, Any]:
    content: dict[str, Any] = read_json(file)
    with naming_damage(file):
        shape.model_validate(content)
    return content
