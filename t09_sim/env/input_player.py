"""Gives an episode the stored inputs of another, each at its own step."""

from collections import deque
from collections.abc import Iterable
from contextlib import suppress

from t09_sim.common.files import read_json_lines
from t09_sim.common.geometry import Array, vector
from t09_sim.env.episode import Episode
from t09_sim.env.steering_inputs import CANCEL, Row
from t09_sim.recording.folder import StoredEpisode
from t09_sim.recording.stored_json import naming_damage
from t09_sim.robot.limits import CMD_VEL
from t09_sim.robot.requests import RejectedError


class InputPlayer:
    """For the time between the commands."""

    def __init__(self, stored: StoredEpisode, episode: Episode) -> None:
        self._file, self._episode = stored.path / "inputs.jsonl", episode
        self._rows = deque(row for row in self._read_rows() if "tick" not in row)
        if episode.motors:  # these can be too many to hold
            episode.motors.play(row for row in self._read_rows() if "tick" in row)
        self._has_gaps = bool(self._rows or episode.motors) or stored.setup.mode == "realtime"
        self._velocity: Array | None = None

    def play_until(self, step: int, commands: int) -> None:
        """All that came before the command with that number, from 0, and that step."""
        with naming_damage(self._file):
            while self._rows and self._rows[0]["after_commands"] <= commands:
                row = self._rows.popleft()
                self._pass_time(min(row["step"], step))
                self._apply(row)
        self._pass_time(step)

    def _read_rows(self) -> Iterable[Row]:
        return read_json_lines(self._file) if self._file.exists() else ()

    def _pass_time(self, step: int) -> None:
        episode = self._episode
        while self._has_gaps and episode.step < step and not episode.is_over:
            episode.drive(self._velocity)

    def _apply(self, row: Row) -> None:
        if row["kind"] == CMD_VEL:
            self._velocity = None if row["velocity"] is None else vector(row["velocity"])
        elif row["kind"] == CANCEL:
            self._episode.inputs.cancel(row["controller"])
        else:
            with suppress(RejectedError):  # the states then differ, and say so
                self._episode.inputs.order(row["controller"], row["goal"])
