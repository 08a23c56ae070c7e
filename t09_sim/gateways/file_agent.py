"""The agent's side of the file interface: its step script, and a check of what it can read.

It needs only the standard library, so that a user who cannot read the package can run a copy:

    python3 file_agent.py send [--brief] LIVE '{"kind": "squat", "level": 1}'
    python3 file_agent.py access LIVE PRIVATE [PRIVATE ...]
"""

import fcntl
import json
import os
import sys
import time
from pathlib import Path
from typing import Any


class StepError(Exception):
    """A command cannot be sent, or gets no answer."""


def kernel_id() -> str:
    """The same for all containers and users of one machine, until it is restarted."""
    try:
        return Path("/proc/sys/kernel/random/boot_id").read_text().strip()
    except OSError:
        return ""


def _sees_locks(live: Path) -> bool:
    """Whether the server has locked the folder on this machine; others may not see its lock."""
    try:
        return bool(json.loads((live / "ready.json").read_text())["locked_on"] == kernel_id())
    except (OSError, ValueError, KeyError):
        return False


def _is_locked(live: Path) -> bool:
    """The server locks the folder, and the kernel frees that lock however the server dies."""
    folder = os.open(live, os.O_RDONLY)
    try:
        fcntl.flock(folder, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    except OSError:  # a file system without locks, where the server has announced none
        return False
    finally:
        os.close(folder)
    return False


def send(live: Path, command: str, timeout: float = 600.0) -> dict[str, Any]:
    """Write the next command, wait for its answer, and return the state with the images' paths."""
    deadline = time.monotonic() + timeout

    def wait_for(path: Path | None) -> None:
        """Or, with None, only make sure that the episode goes on."""
        expects_lock = _sees_locks(live)
        while True:
            # The order matters: an answer is written before the result, and that before the end.
            locked = _is_locked(live)
            gone, expects_lock = expects_lock and not locked, expects_lock or locked
            ended = (live / "result.json").exists()
            if path and path.exists():
                return
            if ended:
                reason = json.loads((live / "result.json").read_text())["reason"]
                raise StepError(f"the episode is over: {reason}")
            if gone:
                raise StepError(f"the simulator is gone: `t09 live` no longer serves {live}")
            if path is None:
                return
            if time.monotonic() > deadline:
                raise StepError(
                    f"{path} did not appear within {timeout:g} s; is `t09 live` running?"
                )
            time.sleep(0.02)

    if not live.is_dir():
        raise StepError(f"{live} is not a folder; give the one that `t09 live --live` was given")
    wait_for(live / "ready.json")
    number = 1
    while os.path.lexists(live / f"cmd_{number:04d}.json"):
        wait_for(live / f"obs_{number:04d}")
        number += 1
    wait_for(None)
    with (live / f"cmd_{number:04d}.json").open("xb") as file:
        file.write(os.fsencode(command))
    answer = live / f"obs_{number:04d}"
    wait_for(answer)
    state = json.loads((answer / "state.json").read_text())
    return {**state.pop("feedback"), "observation": str(answer), "state": state}


def in_brief(answer: dict[str, Any]) -> str:
    """How the command ended, where the robot is, and what is left, in a few lines."""

    def place(pose: dict[str, Any]) -> str:
        return "({:.3f}, {:.3f}, {:.3f})".format(*pose["pos_w"])

    state, budget = answer["state"], answer["state"]["budget"]
    reason = f" ({answer['reason']})" if answer["reason"] else ""
    lines = [
        f"{answer['status']}{reason}, {answer['steps']} steps: {answer['message']}".rstrip(": "),
        f"pelvis {place(state['pelvis'])}, yaw {state['pelvis']['yaw']:.3f}, "
        f"crouch level {state['crouch_level']:.2f}{', fallen' if state['fallen'] else ''}",
    ]
    for side, palm in state["palms"].items():
        lines.append(f"{side} palm {place(palm)}, closure {state['closures'][side]:.2f}")
    if budget["steps_max"]:
        used = "used {commands_used} of {commands_max} commands, {steps_used} of {steps_max} steps"
        lines.append(used.format_map(budget))
    if "observation" in answer:
        lines.append(f"images in {answer['observation']}")
    return "\n".join(lines)


def check_access(live: Path, private: list[Path]) -> list[str]:
    """What is wrong with this user's rights; nothing, for a run that counts."""
    problems = []
    if not live.is_dir():
        problems.append(f"the live folder {live} does not exist, or is out of reach")
    elif not os.access(live, os.R_OK | os.W_OK | os.X_OK):
        problems.append(f"the live folder {live} is not writable")
    for path in private:
        try:
            path.stat()
        except PermissionError:
            problems.append(f"cannot tell whether {path} exists; name the closed folder above it")
        except OSError:
            problems.append(f"{path} does not exist, so its being unreadable proves nothing")
        else:
            # A folder that can be entered but not listed still gives up files with known names.
            rights = (os.R_OK, os.W_OK, os.X_OK) if path.is_dir() else (os.R_OK, os.W_OK)
            if any(os.access(path, right) for right in rights):
                problems.append(f"{path} is open to this user")
    return problems


def main(words: list[str]) -> int:
    try:
        if words[:1] == ["send"] and len(words) == 3 and words[1] != "--brief":
            print(json.dumps(send(Path(words[1]), words[2]), indent=2))
            return 0
        if words[:2] == ["send", "--brief"] and len(words) == 4:
            print(in_brief(send(Path(words[2]), words[3])))
            return 0
        if words[:1] == ["access"] and len(words) >= 3:
            problems = check_access(Path(words[1]), [Path(word) for word in words[2:]])
            print("\n".join(f"FAIL: {problem}" for problem in problems) or "PASS")
            return int(bool(problems))
    except (StepError, OSError) as error:
        print(error, file=sys.stderr)
        return 1
    print(__doc__, file=sys.stderr)
    return 2


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
