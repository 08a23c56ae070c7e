"""The files that the simulator writes."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import asdict
from itertools import batched
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from t09_sim.common.errors import InputError
from t09_sim.common.files import write_bytes, write_json
from t09_sim.common.geometry import Array, Images, Pixels
from t09_sim.recording.caps import IdleCommandCaps
from t09_sim.recording.folder import StoredEpisode, keyframe_path, protocol_to_json, state_to_json
from t09_sim.recording.manifest import Manifest
from t09_sim.recording.row_log import RowLog
from t09_sim.robot.reports import DEPTH, CommandRecord
from t09_sim.scene.state import SceneState
from t09_sim.tasks.judging import Verdict
from t09_sim.tasks.protocol import EpisodeSetup

IncidentSource = Callable[[Sequence[CommandRecord]], Iterable[Any]]  # dataclasses with a step
_POINTS = ("left_palm", "right_palm", "pelvis")
_STREAMS = ("states.jsonl", "commands.jsonl", "trajectory.csv", "setpoints.jsonl", "inputs.jsonl")


def encode_jpeg(image: Pixels, quality: int = 85) -> bytes:
    bgr = cv2.cvtColor(image, cv2.COLOR_RGB2BGR)
    return cv2.imencode(".jpg", bgr, [cv2.IMWRITE_JPEG_QUALITY, quality])[1].tobytes()


class EpisodeLog:
    """Writes an episode's states, commands and key frames as they come, and seals them."""

    def __init__(
        self, folder: Path, setup: EpisodeSetup, assets: Mapping[str, Path], device: str
    ) -> None:
        self.folder, subject = folder, setup.scene.subject
        self._subjects = [subject] if subject else []
        self._step_time = 1 / setup.config.task.timing.action_rate
        folder.mkdir(parents=True, exist_ok=True)
        try:
            write_json(folder / "protocol.json", protocol_to_json(setup), overwrite=False)
        except FileExistsError:
            raise InputError(f"{folder} already holds a run; choose another folder") from None
        (folder / "keyframes").mkdir(exist_ok=True)
        self._map_files: list[Path] = []
        if setup.config.task.gives_map:
            from t09_sim.recording.map_files import write_map  # SciPy is slow to import

            self._map_files = write_map(folder, setup.scene)
        self._manifest = Manifest(folder, assets, device)
        self._ending: SceneState | None = None
        self.last_sound: SceneState | None = None
        self._open = ExitStack()
        self._states, self._commands, self._trajectory, self._setpoints, self._inputs = (
            self._open.enter_context(closing(RowLog(folder / name))) for name in _STREAMS
        )
        self._caps = IdleCommandCaps(setup.commands_max)
        self._step = self._command_rows = 0
        points = [f"{name}_{axis}" for name in (*self._subjects, *_POINTS) for axis in "xyz"]
        contacts = [f"{name}_contacts" for name in self._subjects]
        self._trajectory.add_csv(["step", "time", *points, "crouch_level", *contacts])

    def add_state(self, state: SceneState) -> None:
        if state.error:  # its text may hold a file's name that is not Unicode
            self._states.add_json(state_to_json(state), separators=(",", ":"))
        else:
            self._states.add_numbers(state_to_json(state))
        self._step = state.step
        subjects = [state.objects[name] for name in self._subjects]
        poses = [*(each.pose for each in subjects), *(getattr(state, name) for name in _POINTS)]
        numbers = [value for pose in poses for value in pose.position.tolist()]
        numbers = [state.step * self._step_time, *numbers, state.crouch_level]
        contacts = [" ".join(each.contacts) for each in subjects]
        self._trajectory.add_csv([state.step, *(f"{value:.5f}" for value in numbers), *contacts])
        self._ending = self._ending or (state if state.end_reason else None)
        self.last_sound = state if state.physics_ok else self.last_sound

    def add_setpoint(self, setpoint: Array) -> None:
        """Row n leads from state n to the next. Datasets hold float32, so more digits are noise."""
        self._setpoints.add_numbers(setpoint.round(7).tolist())

    def add_command(self, record: CommandRecord) -> None:
        if self._caps.admit(record):
            self._commands.add_json(asdict(record))
            self._command_rows += 1

    def add_input(self, row: dict[str, Any]) -> None:
        """It acts from the present state on, and comes after the commands that are stored."""
        place = {"step": self._step, "after_commands": self._command_rows}
        self._inputs.add_json(place | row, separators=(",", ":"))

    def wants_keyframe(self, command_index: int) -> bool:
        return self._caps.wants_keyframe(command_index)

    def add_keyframe(self, command_index: int, images: Images) -> None:
        """The head camera, with the others at half size beside it, two to a column."""
        head, *others = (image for name, image in images.items() if not name.endswith(DEPTH))
        height, width, _ = head.shape
        others += [np.zeros_like(head)] * (len(others) % 2)
        columns = [
            cv2.resize(np.vstack(pair), (width // 2, height), interpolation=cv2.INTER_AREA)
            for pair in batched(others, 2)
        ]
        write_bytes(
            keyframe_path(self.folder, command_index), encode_jpeg(np.hstack([head, *columns]))
        )

    def close(self, verdict: Verdict | None, find_incidents: IncidentSource) -> None:
        """`verdict` is None if no judge took part."""
        self._open.close()
        stored = StoredEpisode(self.folder)
        events = _list_events(stored, verdict, self._ending)
        events += map(asdict, find_incidents(stored.commands))
        events = sorted(events, key=lambda event: event["step"]) + self._caps.events(self._step)
        write_json(
            self.folder / "events.json",
            [{"time": round(event["step"] * self._step_time, 6), **event} for event in events],
        )
        names = ("protocol.json", *_STREAMS, "events.json")
        keyframes = sorted(self.folder.glob("keyframes/[0-9]*.jpg"))
        self._manifest.seal([*(self.folder / name for name in names), *self._map_files, *keyframes])


def _list_events(
    stored: StoredEpisode, verdict: Verdict | None, ending: SceneState | None
) -> list[dict[str, Any]]:
    events: list[dict[str, Any]] = [
        {
            "step": record.start_step,
            "event": "command",
            "index": record.index,
            "command_json": record.command_json,
            "status": record.feedback.status,
            "steps": record.feedback.steps,
        }
        for record in stored.outline
    ]
    for name, step in verdict.milestones.items() if verdict else ():
        events.append({"step": step, "event": "milestone", "name": name})
    if ending:
        events.append({"step": ending.steps_used, "event": "end", "reason": ending.end_reason})
    return events
