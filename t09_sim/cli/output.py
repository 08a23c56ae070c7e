"""How commands and verdicts look in a terminal."""

from collections.abc import Sequence
from pathlib import Path

from t09_sim.analysis.diagnosis import diagnose
from t09_sim.common.errors import InputError
from t09_sim.recording.folder import StoredEpisode
from t09_sim.recording.stored_json import read_result
from t09_sim.recording.wording import describe_command, describe_result, is_step, printable
from t09_sim.robot.reports import CommandRecord
from t09_sim.tasks.judging import Outcome

_MOST_INCIDENTS = 12


def print_command(record: CommandRecord) -> None:
    feedback, command = record.feedback, describe_command(record.command_json)
    if is_step(record.command_json) and feedback.ok:  # a policy sends thousands
        if record.start_step // 250 == (record.start_step + feedback.steps) // 250:
            return
        command = f"setpoints up to step {record.start_step + feedback.steps}"
    note = "" if feedback.ok and not feedback.clipped else f": {feedback.message}"
    outcome = f"{feedback.status}, {feedback.steps} steps{note}"
    print(f"{record.index or '':4} {command} -> {outcome}", flush=True)


def print_verdict(out: Path) -> int:
    """Returns the exit status: an episode that was judged is a job done, whatever its score."""
    result = read_result(out)
    print(f"\n{describe_result(result)}")
    print(
        f"{result['commands']} commands, {result['steps']} steps, ended by: {result['end_reason']}"
    )
    _print_diagnosis(out)
    for title, pattern in (
        ("Summary", "summary.png"),
        ("Key frames", "keyframes"),
        ("Video", "*.mp4"),
        ("Bag", "bag"),
        ("Result", "result.json"),
    ):
        for path in out.glob(pattern):
            print(f"{title + ':':12}{path}")
    return int(result["outcome"] != Outcome.JUDGED)


def _print_diagnosis(out: Path) -> None:
    try:
        stored = StoredEpisode(out)
        diagnosis = diagnose(stored)
    except InputError:  # a simulator that was killed may have written nothing
        return
    if diagnosis.text:
        print(f"Why: {printable(diagnosis.text)}")
    for incident in diagnosis.incidents[:_MOST_INCIDENTS]:
        seconds = incident.step / stored.config.task.timing.action_rate
        command = f", command {incident.index}" if incident.index else ""
        print(f"At {seconds:.1f} s{command}: {printable(incident.text)}")
    more = len(diagnosis.incidents) - _MOST_INCIDENTS
    if more > 0:
        print(f"{more} more events are in {out / 'events.json'}")


def print_table(rows: Sequence[Sequence[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print(
            "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip()
        )
