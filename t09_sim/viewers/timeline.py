"""A run's episodes and an episode's states, while their files may still grow."""

import json
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from t09_sim.analysis.diagnosis import Diagnosis, diagnose
from t09_sim.analysis.moments import Moment, list_moments
from t09_sim.common.errors import InputError
from t09_sim.recording.folder import StoredEpisode
from t09_sim.recording.stored_json import naming_damage, read_result
from t09_sim.scene.state import SceneState
from t09_sim.tasks.judging import Outcome
from t09_sim.viewers.captions import Captions

_SEARCH_PERIOD, _RELOAD_PERIOD = 1.0, 0.5  # s
_LONGEST_PAUSE = 60.0  # s
_EPISODES = [f"{'*/' * depth}protocol.json" for depth in range(4)]
_RUNNING = "no result yet"


class EpisodeList:
    """The episodes below a folder, each with its outcome."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.outcomes: dict[str, str] = {}  # by name; the oldest first
        self._searched_at = -_SEARCH_PERIOD
        self._read_at: dict[str, float] = {}  # the time of each result that was read

    @property
    def summary(self) -> str:
        outcomes = list(self.outcomes.values())
        won, running = outcomes.count("success"), outcomes.count(_RUNNING)
        said = f"{won} won, {len(outcomes) - won - running} not won"
        return f"{said}, {running} with {_RUNNING}" if running else said

    def refresh(self) -> None:
        if time.monotonic() < self._searched_at + _SEARCH_PERIOD:
            return
        started = {}
        with suppress(OSError):  # an evaluation moves a failed attempt away
            for file in (file for pattern in _EPISODES for file in self.folder.glob(pattern)):
                name = file.parent.relative_to(self.folder)
                if "attempts" not in name.parts:
                    started[str(name)] = file.stat().st_mtime
            names = sorted(started, key=started.__getitem__)
            self.outcomes = {name: self._read_outcome(name) for name in names}
        self._searched_at = time.monotonic()

    def _read_outcome(self, name: str) -> str:
        file = self.folder / name / "result.json"
        if not file.exists():
            return _RUNNING
        written_at = file.stat().st_mtime
        if self._read_at.get(name) == written_at and name in self.outcomes:
            return self.outcomes[name]
        self._read_at[name] = written_at
        try:
            result = read_result(file.parent)
        except InputError:
            return "damaged"
        if result["outcome"] != Outcome.JUDGED:
            return "error"
        return "success" if result["success"] else f"FAILED, {result['failure']}"


class Timeline:
    """One episode. It keeps where each state is in its file, and not the states."""

    def __init__(self, folder: Path) -> None:
        """Raises InputError if it cannot be shown at all."""
        self.episode, self._file = StoredEpisode(folder), folder / "states.jsonl"
        self.result: dict[str, Any] | None = None
        self.captions: Captions | None = None
        self.diagnosis = Diagnosis([])
        self.moments: list[Moment] = []
        self.damage = ""
        self._starts = [0]
        self._loaded_at = 0.0
        self._versions: list[tuple[str, float]] = []
        self._opened_version = (folder / "protocol.json").stat().st_mtime
        self.catch_up()

    @property
    def last_step(self) -> int:
        """-1 before the first state."""
        return len(self._starts) - 2

    @property
    def is_running(self) -> bool:
        """One that was killed never gets a result, so one that has long been still is not."""
        is_over = (self.episode.path / "result.json").exists()
        written_at = max((at for _, at in self._versions), default=0)
        return not is_over and time.time() < written_at + _LONGEST_PAUSE

    @property
    def is_replaced(self) -> bool:
        """Whether the folder now holds another attempt."""
        return (self.episode.path / "protocol.json").stat().st_mtime != self._opened_version

    def catch_up(self) -> None:
        if self._file.exists():
            with self._file.open("rb") as lines:
                lines.seek(self._starts[-1])
                for line in (line for line in lines if line.endswith(b"\n")):
                    self._starts.append(self._starts[-1] + len(line))
        if time.monotonic() > self._loaded_at + _RELOAD_PERIOD:
            files = self.episode.path.glob("[!.]*.json*")
            versions = sorted((file.name, file.stat().st_mtime) for file in files)
            if versions != self._versions:
                self._versions = versions
                self._reload()
            self._loaded_at = time.monotonic()

    def state(self, step: int) -> SceneState:
        with self._file.open("rb") as lines, naming_damage(self._file):
            lines.seek(self._starts[step])
            return self.episode.read_state(json.loads(lines.readline()))

    def _reload(self) -> None:
        try:
            stored = StoredEpisode(self.episode.path)
            self.result = stored.result
            self.captions = Captions(stored)
            if stored.result:
                self.diagnosis = diagnose(stored)
            self.moments = list_moments(stored, self.diagnosis)
            self.damage = ""
        except InputError as error:  # the states are still worth seeing
            self.damage = str(error)
