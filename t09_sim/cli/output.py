"""How commands and verdicts look in a terminal."""

import json
from pathlib import Path
from typing import Any

from t09_sim.common.files import read_json
from t09_sim.evidence.results import describe_result

_LINE_LENGTH = 200


def describe_command(command_json: str) -> str:
    """Such as `base vx=0.3 duration=2`."""
    try:
        fields = json.loads(command_json, parse_float=lambda text: round(float(text), 2) + 0.0)
        words = [str(fields.pop("kind", "base"))]
        words += [
            f"{name}={value}".replace(" ", "")
            for name, value in fields.items()
            if value not in (0, [0, 0, 0], "hold", "base") or name in ("level", "close")
        ]
    except (ValueError, TypeError, AttributeError, RecursionError):
        words = [command_json]
    return "".join(filter(str.isprintable, " ".join(words)))[:_LINE_LENGTH]


def print_command(row: dict[str, Any]) -> None:
    """`row` is a line of commands.jsonl."""
    feedback = row["feedback"]
    note = (
        "" if feedback["status"] == "ok" and not feedback["clipped"] else f": {feedback['message']}"
    )
    command = describe_command(row["command_json"])
    print(
        f"{row['index']:4} {command} -> {feedback['status']}, {feedback['steps']} steps{note}",
        flush=True,
    )


def print_verdict(out: Path) -> int:
    """Returns the exit status: an episode that was judged is a job done, whatever its score."""
    result = read_json(out / "result.json")
    print(f"\n{describe_result(result)}")
    print(
        f"{result['commands']} commands, {result['steps']} steps, ended by: {result['end_reason']}"
    )
    for title, pattern in (
        ("Summary", "summary.png"),
        ("Key frames", "keyframes"),
        ("Video", "*.mp4"),
        ("Bag", "bag"),
        ("Result", "result.json"),
    ):
        for path in out.glob(pattern):
            print(f"{title + ':':12}{path}")
    return int(result["outcome"] != "judged")
