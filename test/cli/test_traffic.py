"""After its set-up, the product opens no connection that its user has not asked for."""

import json
import os
import sys

import pytest

from support.processes import ROOT, T09, python_agent, read_json, run

# onnxruntime would call out some seconds after its import.
SLOW_AGENT = "robot.base(vx=0.2)\ntime.sleep(12)\nrobot.finish()"


def requests_of(*command, status=0):
    unshare = ["unshare", "--net", *(["--map-root-user"] if os.geteuid() else [])]
    watcher = [sys.executable, ROOT / "test/support/watch_traffic.py"]
    return json.loads(run([*unshare, *watcher, *command], status).stdout.splitlines()[-1])


@pytest.mark.slow
def test_the_listener_hears_a_request():
    program = (
        "import sys, urllib.request as r; sys.tracebacklimit = 0; r.urlopen('http://a.invalid')"
    )
    assert requests_of(sys.executable, "-c", program, status=1) == ["GET http://a.invalid HTTP/1.1"]


@pytest.mark.parametrize(
    "backend",
    [
        pytest.param("mujoco", marks=pytest.mark.slow),
        pytest.param("isaaclab", marks=pytest.mark.isaaclab),
    ],
)
def test_an_episode_with_its_view_and_bag_asks_for_nothing(tmp_path, backend):
    flags = ("--backend", backend, "--renderer=opengl", "--policy=holosoma", "--view", "--record")
    agent = python_agent(tmp_path, SLOW_AGENT)
    assert requests_of(*T09, "demo", *flags, "--agent", agent, "--out", tmp_path / "run") == []
    assert read_json(tmp_path / "run/result.json")["end_reason"] == "done"
