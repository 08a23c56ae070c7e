import io
import shutil
import socket

import numpy as np
import psutil
import pytest
from PIL import Image

from support.processes import T09, Started, python_agent, read_json, t09, wait_for
from t09_sim.analysis.diagnosis import diagnose
from t09_sim.common.leases import leased_domain
from t09_sim.recording.folder import StoredEpisode


def address_of(started):
    return next(line for line in started.process.stdout if "3D view: " in line).split()[-1]


def open_view(page, address):
    page.set_default_timeout(120_000)  # Chromium draws on the CPU here
    page.set_viewport_size({"width": 760, "height": 560})
    page.goto(address)
    return page


def choose(page, label, option):
    page.locator(f"label:text-is('{label}')").click()
    page.get_by_role("option", name=option).first.click()


@pytest.mark.slow
def test_it_says_which_episodes_failed_and_why_to_each_tab(success, dropped, page, tmp_path):
    left_out = shutil.ignore_patterns("bag", "keyframes")
    for seed, source in enumerate((success, dropped, dropped)):
        shutil.copytree(source, tmp_path / f"s{seed}_l0", ignore=left_out)
    (tmp_path / "s2_l0/protocol.json").write_text("{")
    diagnosis = diagnose(StoredEpisode(dropped))
    with Started([*T09, "view", tmp_path]) as viewer:
        open_view(page, address := address_of(viewer))
        sockets = psutil.Process(viewer.process.pid).net_connections()
        assert {each.laddr.ip for each in sockets if each.status == "LISTEN"} == {"127.0.0.1"}
        page.wait_for_selector("#summary >> text=1 won, 2 not won")
        page.get_by_role("button", name="Show where it went wrong").click()
        assert f"Why: {diagnosis.text}" in page.inner_text("#verdict")
        page.wait_for_selector(f"#panel >> text=Command: {diagnosis.index}: hand")
        page.wait_for_function("document.querySelectorAll(`img[src^='blob:']`).length == 3")

        choose(page, "Look at", "the object")
        wait_for(lambda: shows_blue_in_the_middle(page))
        choose(page, "Go to event", "walked into")
        page.wait_for_selector("#panel >> text=blocked")
        paused_at = page.inner_text("#panel")

        other = open_view(page.context.browser.new_page(), address)
        other.wait_for_selector("#verdict")
        choose(other, "Episode", "s2_l0: FAILED, dropped")
        other.wait_for_selector("#panel >> text=Damaged")
        choose(other, "Episode", "s0_l0: success")
        other.wait_for_selector("#verdict >> text=SUCCESS")
        assert page.inner_text("#panel") == paused_at
        viewer.process.terminate()
        assert viewer.finish().stderr == ""
    assert page.problems == []


def shows_blue_in_the_middle(page):
    shot = page.screenshot(clip={"x": 130, "y": 230, "width": 100, "height": 100})
    _, green, blue = np.array(Image.open(io.BytesIO(shot)).convert("RGB")).astype(int).T
    return (blue > green + 60).any()


@pytest.mark.slow
@pytest.mark.parametrize(
    "words",
    [
        ("eval", "--view", "--seeds=0-1", "--layouts=0", "--policy=holosoma", "--agent=agent.py"),
        ("launch", "sim", "view:=true", "policy:=holosoma", "agent:=agent.py"),
    ],
    ids=["eval", "launch"],
)
def test_a_running_episode_shows_and_stays_until_its_tab_is_closed(words, page, tmp_path):
    go_on = tmp_path / "go on"
    wait = f"while not os.path.exists({str(go_on)!r}): time.sleep(0.1)"
    python_agent(tmp_path, f"robot.base(vx=0.2)\n{wait}\nrobot.finish()")
    with (
        leased_domain() as domain,
        Started([*T09, *words], {"ROS_DOMAIN_ID": str(domain)}, cwd=tmp_path) as started,
    ):
        open_view(page, address_of(started))
        page.wait_for_selector("#panel >> text=1.2 s")
        page.get_by_role("slider").press("Home")
        page.wait_for_selector("#panel >> text=0.0 s")
        go_on.touch()
        page.wait_for_selector("#verdict >> text=No milestone was reached")
        if words[0] == "eval":
            page.wait_for_selector("#summary >> text=/0 won, 2 not won$/")
        output = started.process.stderr if words[0] == "eval" else started.process.stdout
        assert any("stays open until you close its tab" in line for line in output)
        assert "0.0 s" in page.inner_text("#panel")
        page.get_by_role("slider").press("End")
        page.wait_for_selector("#panel >> text=ended: done")
        page.close()
        started.finish()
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
