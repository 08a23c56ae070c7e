"""The file interface: `python -m t09_sim.gateways.files LIVE OUT` serves a running simulator."""

import json
import sys
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from itertools import count
from pathlib import Path

from t09_sim.client import Feedback, Robot
from t09_sim.common.console import say
from t09_sim.common.errors import report_errors
from t09_sim.common.lifetime import StopRequest
from t09_sim.gateways.documents import encode_depth, encode_png, observation_to_json
from t09_sim.gateways.file_agent import kernel_id
from t09_sim.gateways.live_folder import LiveFolder
from t09_sim.robot.reports import Status
from t09_sim.robot.requests import RejectedError

_POLL_TIME = 0.03
SPARE_REJECTIONS = 1000  # on top of the budget's commands; each answer takes room on the disk


def _json(value: object) -> bytes:
    return json.dumps(value, indent=2).encode() + b"\n"


def serve_files(
    robot: Robot, live: LiveFolder, out: Path, should_stop: Callable[[], object]
) -> None:
    """Until the episode ends. Then the live folder is copied into `out`."""
    reason = "interrupted"
    try:
        episode = robot.episode
        live.put("instruction.txt", f"{episode.rules}\n".encode())
        live.put("manual.txt", episode.manual.encode())
        _put_observation(robot, live, 0)
        lock = {"locked_on": kernel_id()} if live.is_locked else {}
        live.put("ready.json", _json({"ready": True, "cameras": episode.cameras, **lock}))
        rejections, most = 0, robot.state.budget.commands_max + SPARE_REJECTIONS
        for number in count(1):
            feedback = _answer(robot, live, number, should_stop)
            if feedback is None:
                reason = robot.episode.end_reason or reason
                break
            if feedback.status == Status.REJECTED:
                rejections += 1
            if rejections == most:
                say(f"{most} commands were rejected, which is the limit; the episode ends here.")
                robot.finish()
                reason = "too_many_rejections"
                break
    finally:
        live.put("result.json", _json({"ended": True, "reason": reason}))
        live.copy_to(out / "live")


def _answer(
    robot: Robot, live: LiveFolder, number: int, should_stop: Callable[[], object]
) -> Feedback | None:
    """None if the episode ends before the command comes."""
    while not robot.episode.ended and not should_stop():
        try:
            text = live.take_command(f"cmd_{number:04d}.json")
            if text is None:
                time.sleep(_POLL_TIME)
                continue
            feedback = robot.send(text)
        except RejectedError as rejection:  # not a command at all, so it does not count as one
            feedback = Feedback(Status.REJECTED, rejection.reason, str(rejection))
        _put_observation(robot, live, number, feedback)
        return feedback
    return None


def _put_observation(
    robot: Robot, live: LiveFolder, number: int, feedback: Feedback | None = None
) -> None:
    seen = robot.observe()
    files = {f"{name}.png": encode_png(view.image) for name, view in seen.cameras.items()}
    for name, view in seen.cameras.items():
        if view.depth is not None:
            files[f"{name}_depth.png"] = encode_depth(view.depth)
    files["obs.json"] = _json(observation_to_json(seen, robot.episode.instruction))
    state = replace(seen.state, feedback=feedback or seen.state.feedback)
    body = {"setpoint": state.as_setpoint().tolist(), "joint_positions": state.joint_positions}
    files["state.json"] = _json(state.to_json() | body)
    live.put(f"obs_{number:04d}", files)


def main() -> None:
    stop, (live, out) = StopRequest(), map(Path, sys.argv[1:])
    with closing(LiveFolder(live)) as folder, Robot() as robot:
        serve_files(robot, folder, out, lambda: stop)


if __name__ == "__main__":
    sys.exit(report_errors(main))
