"""What goes on at one step of a stored episode, for the video's panel and the 3D view's."""

from t09_sim.analysis.command_times import CommandTimes
from t09_sim.analysis.moments import name_milestone
from t09_sim.recording.folder import StoredEpisode
from t09_sim.recording.stored_json import naming_damage
from t09_sim.recording.wording import describe_command
from t09_sim.scene.state import SceneState
from t09_sim.tasks.judging import Verdict


class Captions:
    """Reads the commands and the judge's log once."""

    def __init__(self, episode: StoredEpisode) -> None:
        self._setup, self._commands = episode.setup, episode.outline
        self._times = CommandTimes(self._commands)
        with naming_damage(episode.path / "judge_log.jsonl"):
            self._verdicts = [Verdict(**row) for row in episode.rows("judge_log.jsonl")]

    def at(self, state: SceneState) -> dict[str, str]:
        running = self._times.at(state.step)
        ended = [record for record in self._commands if record.end_step <= state.step]
        command = feedback = judge = "-"
        if running:
            command = _numbered(running.index, describe_command(running.command_json))
        elif state.end_reason:
            command = f"ended: {state.end_reason}"
        if ended:
            last = ended[-1].feedback
            feedback = _numbered(ended[-1].index, f"{last.status}, {last.message}")
        known = [verdict for verdict in self._verdicts if verdict.step <= state.step]
        if known and known[-1].score is not None:
            verdict = known[-1]
            reached = [name_milestone(self._setup, name) for name in verdict.milestones]
            news = verdict.detail or (reached[-1] if reached else "nothing yet")
            judge = f"score {verdict.score:g}: {news}"
        return {
            "Instruction": self._setup.instruction,
            "Command": command,
            "Feedback": feedback,
            "Judge": judge,
        }


def _numbered(index: int, text: str) -> str:
    return f"{index}: {text}" if index else text
