import io
import socket

import numpy as np
import psutil
import pytest
from PIL import Image

from support.processes import T09, Started, python_agent, read_json, t09


def address_of(started):
    return next(line for line in started.process.stdout if "3D view: " in line).split()[-1]


@pytest.mark.slow
def test_a_stored_episode_shows_without_a_network(failure, page):
    with Started([*T09, "view", failure]) as viewer:
        page.set_viewport_size({"width": 800, "height": 400})
        page.goto(address_of(viewer))
        sockets = psutil.Process(viewer.process.pid).net_connections()
        assert {each.laddr.ip for each in sockets if each.status == "LISTEN"} == {"127.0.0.1"}
        page.wait_for_selector("#panel >> text=score 5: the ball is on the floor", timeout=120_000)
        assert page.locator("img[src^='blob:']").count() == 2
        shot = page.screenshot(clip={"x": 0, "y": 0, "width": 470, "height": 400}, timeout=120_000)
        scene = np.array(Image.open(io.BytesIO(shot)).convert("RGB"))
        red, green, blue = scene.astype(int).transpose(2, 0, 1)
        assert (blue > green + 80).any() and (green > np.maximum(red, blue) + 50).any()
        page.get_by_role("slider").press("Home")
        page.wait_for_selector("#panel >> text=0.0 s")
    assert page.problems == []


@pytest.mark.slow
def test_watching_changes_nothing_and_the_agent_is_not_told_where(tmp_path):
    source = "print(os.environ, sys.argv, robot.episode)\nrobot.base(vx=0.3)\nrobot.finish()"
    flags = ("demo", "--policy=holosoma", "--agent", python_agent(tmp_path, source), "--out")
    said = t09(*flags, tmp_path / "watched", "--view").stdout
    t09(*flags, tmp_path / "unwatched")
    port = said.partition("3D view: http://127.0.0.1:")[2].split()[0]
    assert port not in (tmp_path / "watched/agent.log").read_text()
    one, other = (read_json(tmp_path / it / "manifest.json") for it in ("watched", "unwatched"))
    assert one["files"]["states.jsonl"] == other["files"]["states.jsonl"]


def test_a_port_in_use_is_one_line(failure):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        for words in (("view", failure, "--port"), ("demo", "--view", "--view-port")):
            said = t09(*words, port, status=2).stderr
            assert (
                said == f"t09: error: cannot listen on 127.0.0.1:{port}: Address already in use\n"
            )
