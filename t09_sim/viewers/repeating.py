"""The commands that watch, replay and repeat a stored episode."""

import shlex
from contextlib import suppress
from typing import Any

from t09_sim.common.errors import InputError
from t09_sim.common.files import write_json
from t09_sim.recording.entries import Entry
from t09_sim.recording.folder import StoredEpisode, usual_renderer
from t09_sim.recording.ranking import changes_of
from t09_sim.recording.runs import StoredRun
from t09_sim.recording.stored_json import read_evaluation
from t09_sim.tasks.protocol import DEFAULT_TASK, EpisodeSetup
from t09_sim.tasks.registry import is_built_in

_BUILT_IN = ("scripted", "vision", "null")
_CONFIG_FILE = "config.json"  # JSON is YAML too
_USUAL_FLAGS = {
    "backend": "mujoco",
    "device": "",
    "renderer": "engine",
    "interface": "ros",
    "mode": "lockstep",
    "unitree": False,
    "enable_stamped_cmd_vel": False,
    "variation": "",
    "bias": 0,
    "noise": 0.005,
    "image_size": 224,
    "state": "full",
    "chunk_steps": 0,
    "end_on_success": "auto",
    "episode_timeout": 0,
    "idle_timeout": 0,
    "policy_path": "",
    "task": "",
    "all_commands": False,
}


def read_run_flags(run: StoredRun) -> dict[str, Any]:
    """Those of an evaluation's options that an episode's folder does not hold."""
    with suppress(InputError):
        protocol = read_evaluation(run.path)
        flags = {name: protocol[name] for name in ("agent", *_USUAL_FLAGS) if name in protocol}
        del flags["task"]  # there, it is only the name of the class
        return flags | protocol.get("flags", {})
    return {}


def list_repetitions(entry: Entry, stored: StoredEpisode, flags: dict[str, Any]) -> dict[str, str]:
    """By their purposes. `flags` are the evaluation's."""
    setup, folder = stored.setup, str(entry.folder.absolute())
    values = _list_values(setup, flags)
    values["bias"] = entry.bias or setup.bias
    values = {name: value for name, value in values.items() if value != _USUAL_FLAGS.get(name)}
    purpose = "Run the agent again"
    if set(changes_of(setup)) - {"task", "realtime"}:
        try:
            write_json(entry.folder / _CONFIG_FILE, setup.config.to_dict())
            values["config"] = f"{folder}/{_CONFIG_FILE}"
        except OSError:
            purpose += ", with the same --config, --scale or --depth"
    replayed = {name: it for name, it in values.items() if name in ("task", "policy_path")}
    commands = {"Watch it in 3D": shlex.join(["./t09", "view", folder])}
    if stored.has_all_inputs:
        replay = ["./t09", "replay", folder, *_as_flags(replayed)]
        commands["Simulate the same commands again"] = shlex.join(replay)
    if setup.steps_max:
        commands[purpose] = shlex.join(["./t09", "demo", *_as_flags(values)])
    return commands


def _list_values(setup: EpisodeSetup, flags: dict[str, Any]) -> dict[str, Any]:
    values: dict[str, Any] = {"agent": setup.agent if setup.agent in _BUILT_IN else "YOUR_AGENT"}
    if setup.end_on_success:
        values["end_on_success"] = 1
    if setup.task != DEFAULT_TASK:
        values["task"] = setup.task if is_built_in(setup.task) else f"YOUR_FILE.py:{setup.task}"
    if setup.config.robot.cameras.depth and "depth" not in changes_of(setup):
        values["depth"] = 1
    if setup.config.robot.lidar.enabled and "lidar" not in changes_of(setup):
        values["lidar"] = 1
    if setup.config.robot.motors.enabled and setup.mode == "realtime":
        values["unitree"] = True
    if setup.privileged and setup.agent != "scripted":
        values["privileged"] = 1
    values |= flags
    values |= {
        name: getattr(setup, name) for name in ("seed", "layout", "backend", "policy", "mode")
    }
    values["variation"] = ",".join(setup.variation)
    if setup.renderer != usual_renderer(setup.backend, setup.mode):
        values["renderer"] = setup.renderer
    return values


def _as_flags(values: dict[str, Any]) -> list[str]:
    return [f"--{name.replace('_', '-')}={value}" for name, value in values.items()]
