"""What goes on at one step of a stored episode, for the video's panel and the 3D view's."""

from t09_sim.recording.folder import StoredEpisode
from t09_sim.recording.stored_json import understanding
from t09_sim.recording.wording import describe_command
from t09_sim.scene.state import SceneState
from t09_sim.tasks.judging import Verdict


class Captions:
    """Reads the commands and the judge's log once."""

    def __init__(self, episode: StoredEpisode) -> None:
        self._instruction, self._commands = episode.setup.instruction, episode.outline
        with understanding(episode.path / "judge_log.jsonl"):
            self._verdicts = [Verdict(**row) for row in episode.rows("judge_log.jsonl")]

    def at(self, state: SceneState) -> dict[str, str]:
        begun = [record for record in self._commands if record.start_step < state.step]
        ended = [it for it in begun if it.start_step + it.feedback.steps <= state.step]
        command = feedback = judge = "-"
        if state.end_reason:
            command = f"ended: {state.end_reason}"
        elif begun and state.step <= begun[-1].start_step + begun[-1].feedback.steps:
            command = _numbered(begun[-1].index, describe_command(begun[-1].command_json))
        if ended:
            last = ended[-1].feedback
            feedback = _numbered(ended[-1].index, f"{last.status}, {last.message}")
        known = [verdict for verdict in self._verdicts if verdict.step <= state.step]
        if known and (verdict := known[-1]).score is not None:
            reached = "".join([name.replace("_", " ") for name in verdict.milestones][-1:])
            judge = f"score {verdict.score:g}: {verdict.detail or reached or 'nothing yet'}"
        return {
            "Instruction": self._instruction,
            "Command": command,
            "Feedback": feedback,
            "Judge": judge,
        }


def _numbered(index: int, text: str) -> str:
    return f"{index}: {text}" if index else text
