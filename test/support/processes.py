"""Running the product as its users do."""

import json
import os
import subprocess
import sys
import time
import uuid
from pathlib import Path

import psutil

from t09_sim.common.lifetime import end_processes, is_alive

ROOT = Path(__file__).resolve().parents[2]
T09 = [sys.executable, "-m", "t09_sim"]
MARK = "TEST_RUN_MARK"


def wait_for(condition, timeout=90):
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still waiting after {timeout} s"
        time.sleep(0.02)
    return value


def read_json(path):
    return json.loads(Path(path).read_text())


class Started:
    """A command, and every process that descends from it: they all inherit a mark."""

    def __init__(self, command, env=None, **settings):
        self._mark = uuid.uuid4().hex
        self.process = subprocess.Popen(
            list(map(str, command)),
            env={**os.environ, **(env or {}), MARK: self._mark},
            text=True,
            **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **settings},
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        end_processes(self.family())
        self.process.communicate()

    def family(self):
        """Ask their `info` for name and command line, since any of them may exit meanwhile."""
        return [
            process
            for process in psutil.process_iter(["environ", "name", "cmdline"], ad_value=())
            if (process.info["environ"] or {}).get(MARK) == self._mark and is_alive(process)
        ]

    def member(self, *words):
        """The youngest with these words in its command line, so not a wrapper around it."""
        matches = (it for it in reversed(self.family()) if set(words) <= set(it.info["cmdline"]))
        return next(matches, None)

    def finish(self, status=0):
        self.stdout, self.stderr = self.process.communicate(timeout=560)
        assert self.process.returncode == status, f"{self.stdout}\n{self.stderr}"
        return self


def run(command, status=0, **settings):
    """Run to the end, which must leave no process behind and show no traceback."""
    with Started(command, **settings) as started:
        started.finish(status)
        assert [each.info["cmdline"] for each in started.family()] == []
    assert "Traceback" not in started.stderr
    return started


def t09(*words, status=0, **settings):
    return run([*T09, *words], status, **settings)


def holding_its_second_run(folder):
    """Source for an agent: in its second episode it waits until the file `released` is there."""
    return f"""
is_first = not os.path.exists("{folder}/has_run")
open("{folder}/has_run", "w").close()
while not (is_first or os.path.exists("{folder}/released")):
    time.sleep(0.05)
"""


def python_agent(folder, source):
    """An agent whose program is `source`, with `robot` connected."""
    file = folder / "agent.py"
    file.write_text(
        f"import os, sys, time\nfrom t09_sim.client import Robot\nrobot = Robot()\n{source}\n"
    )
    return file
