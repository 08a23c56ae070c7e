import json
import os
import re
import shlex
import shutil
import signal
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from support.command_cases import BEYOND_ANY_REACH, CLIPPED, NOT_COUNTED, REJECTED
from support.live_graph import live_graph
from support.pixels import pixel_error, rotate
from support.processes import ROOT, T09, Started, read_json, run, t09, wait_for
from t09_sim.common.errors import InputError
from t09_sim.gateways import file_agent, files
from t09_sim.gateways.live_folder import LiveFolder

LISTED = re.compile(
    r"instruction\.txt|manual\.txt|ready\.json|result\.json|cmd_\d{4}\.json|obs_\d{4}"
)
OBSERVATION = [
    "cam_head.png",
    "cam_left_wrist.png",
    "cam_right_wrist.png",
    "obs.json",
    "state.json",
]


class Live:
    def __init__(self, folder):
        self.path, self.out = folder / "live", folder / "out"

    def start(self, *flags):
        folders = ("--live", self.path, "--out", self.out)
        return Started([*T09, "live", *folders, "--video=0", "--policy=holosoma", *flags])

    def next_file(self):
        return self.path / f"cmd_{len(list(self.path.glob('obs_*'))):04d}.json"

    def watch(self, file):
        """Wait for a command's answer, and check all that the folder holds meanwhile."""
        answer = self.path / file.stem.replace("cmd", "obs")
        while True:
            names = [each.name for each in self.path.iterdir()]
            assert all(map(LISTED.fullmatch, names)), names
            if answer.name in names:
                assert sorted(each.name for each in answer.iterdir()) == OBSERVATION
                return read_json(answer / "state.json")
            time.sleep(0.001)

    def send(self, text, encoding="utf-8"):
        (file := self.next_file()).write_bytes(text.encode(encoding))
        return self.watch(file)


@contextmanager
def serving(folder, *flags):
    live = Live(folder)
    with live.start(*flags) as server:
        wait_for((live.path / "ready.json").exists)
        yield live
        if not (live.path / "result.json").exists():
            live.send('{"done": true}')
        server.finish()
        assert server.family() == []


@pytest.mark.slow
@pytest.mark.parametrize("half", [0, 1])
def test_rejected_commands_count_and_what_is_no_command_does_not(tmp_path, half):
    with serving(tmp_path, "--scale=0.2") as live:
        cases = list(REJECTED.items())[half::2]
        for used, (text, reason) in enumerate(cases, 1):
            state = live.send(text)
            assert (
                state["feedback"]["reason"],
                state["budget"]["commands_used"],
                state["budget"]["steps_used"],
            ) == (reason, used, 0)
        for text, reason in list(NOT_COUNTED.items())[half::2]:
            state = live.send(text)
            assert (
                state["feedback"]["status"],
                state["feedback"]["reason"],
                state["budget"]["commands_used"],
            ) == ("rejected", reason, len(cases))
        for text in list(CLIPPED) * half + list(BEYOND_ANY_REACH) * (1 - half):
            feedback = live.send(text)["feedback"]
            assert feedback["clipped"] if half else feedback["status"] == "unreachable"
        live.send('{"kind": "squat", "level": 0.1}')
        assert live.send("{}")["feedback"]["reason"] == "crouched"
        while (state := live.send('{"vz": 1}'))["feedback"]["reason"] != "budget":
            pass
        assert state["budget"]["commands_used"] == 41


def test_the_reference_case_and_the_files_around_it(tmp_path):
    with serving(tmp_path, "--scale=0.1") as live:
        camera = read_json(live.path / "obs_0000/obs.json")["cameras"]["cam_head"]
        w, x, y, z = camera["quat_w_ros"]
        ball = rotate([-x, -y, -z, w], np.array([1.12334, -0.22261, 0.04]) - camera["pos_w"])
        assert (
            pixel_error(
                np.array(Image.open(live.path / "obs_0000/cam_head.png")), "blue", camera["K"], ball
            )
            < 2
        )
        assert (
            (live.path / "instruction.txt")
            .read_text()
            .splitlines()[-1]
            .startswith("Instruction for this episode: ")
        )
        live.send('{"kind": "hand", "side": "left", "close": 1}')
        state = live.send('{"duration": 1e9}')
        assert state["budget"] == {
            "commands_used": 2,
            "commands_max": 20,
            "steps_used": 305,
            "steps_max": 300,
        }
        assert (state["feedback"]["steps"], live.send("{}")["feedback"]["reason"]) == (
            290,
            "budget",
        )
    assert read_json(live.path / "result.json") == {"ended": True, "reason": "done"}
    assert sorted(os.listdir(live.out / "live")) == sorted(os.listdir(live.path))  # noqa: PTH208
    assert sorted(each.name for each in tmp_path.iterdir()) == ["live", "out"]


@pytest.mark.slow
def test_files_as_agents_write_them(tmp_path):
    (secret := tmp_path / "secret.json").write_text('{"my-secret": 1}')
    with serving(tmp_path) as live:
        for encoding in ("utf-8-sig", "utf-16", "utf-16-be"):
            assert live.send('{\r\n"duration": 0\r\n}\r\n', encoding)["feedback"]["status"] == "ok"
        with (file := live.next_file()).open("wb", buffering=0) as slow:
            for part in (b"", b'{"dura', b'tion": 0.', b"2}"):
                slow.write(part)
                time.sleep(0.5)
        assert live.watch(file)["feedback"]["steps"] == 10
        for make in (lambda file: file.symlink_to(secret), os.mkfifo, os.mkdir):
            make(file := live.next_file())
            assert live.watch(file)["feedback"]["reason"] == "not_a_file"
        (elsewhere := tmp_path / "elsewhere").mkdir()
        file = live.next_file()
        (trap := live.path / file.stem.replace("cmd", "obs")).symlink_to(elsewhere)
        file.write_text('{"duration": 0}')
        wait_for(lambda: (trap / "state.json").exists())
    assert list(elsewhere.iterdir()) == []
    assert not any(
        b"my-secret" in each.read_bytes() for each in live.out.rglob("*.json*") if each.is_file()
    )


@pytest.mark.slow
def test_a_detached_episode_through_the_step_script_scores_as_over_ros(
    tmp_path, demo, scripted_commands
):
    live = Live(tmp_path)
    with live.start("--detach") as starter:
        starter.finish()
        assert (
            json.loads(t09("send", "--live", live.path, scripted_commands[0]).stdout)["status"]
            == "ok"
        )
        for command in [*scripted_commands[1:], '{"done": true}']:
            file_agent.send(live.path, command)
        wait_for(lambda: not starter.family())
    assert read_json(live.out / "result.json")["score"] == 100
    assert (live.out / "states.jsonl").read_bytes() == (demo[0] / "states.jsonl").read_bytes()
    assert "the episode is over" in t09("send", "--live", live.path, "{}", status=1).stderr


@pytest.mark.slow
def test_an_idle_agent_is_told_of_the_end(tmp_path):
    with serving(tmp_path, "--idle-timeout=3") as live:
        wait_for((live.path / "result.json").exists)
    assert read_json(live.path / "result.json")["reason"] == "idle_timeout"


@pytest.mark.slow
def test_the_step_script_says_that_a_killed_simulator_is_gone(tmp_path):
    live = Live(tmp_path)
    with live.start() as server, ThreadPoolExecutor() as pool:
        wait_for((live.path / "ready.json").exists)
        assert file_agent.send(live.path, '{"duration": 0}')["status"] == "ok"
        server.process.send_signal(signal.SIGSTOP)
        waiting = pool.submit(file_agent.send, live.path, "{}", 60)
        wait_for((live.path / "cmd_0002.json").exists)
        server.process.kill()
        with pytest.raises(file_agent.StepError, match="the simulator is gone"):
            waiting.result()
        wait_for(lambda: not server.family())
    assert "the simulator is gone" in t09("send", "--live", live.path, "{}", status=1).stderr
    assert all(LISTED.fullmatch(each.name) for each in live.path.iterdir())


@pytest.mark.skipif(os.geteuid() != 0, reason="changing the user needs root")
def test_another_user_in_other_namespaces_can_tell_whether_the_simulator_lives():
    with tempfile.TemporaryDirectory() as name:
        Path(name).chmod(0o755)
        shutil.copy(file_agent.__file__, name)
        code = (
            "from file_agent import *\n"
            "try: send(Path('live'), '{}', 0.1)\n"
            "except StepError as error: sys.exit(str(error))"
        )
        isolated = ["unshare", "--net", "--pid", "--kill-child", "--mount-proc", "setpriv"]
        step = [*isolated, "--reuid=nobody", "/usr/bin/python3", "-E", "-c", code]
        with closing(LiveFolder(live := Path(name, "live"))) as folder:
            live.chmod(0o777)
            folder.put("ready.json", json.dumps({"locked_on": file_agent.kernel_id()}).encode())
            assert "did not appear" in run(step, status=1, cwd=name).stderr
        assert "the simulator is gone" in run(step, status=1, cwd=name).stderr


def test_a_server_whose_lock_cannot_be_seen_is_not_taken_for_dead(tmp_path):
    (tmp_path / "ready.json").write_text('{"ready": true, "locked_on": "another machine"}')
    with pytest.raises(file_agent.StepError, match="did not appear"):
        file_agent.send(tmp_path, "{}", timeout=0)


def test_two_servers_cannot_share_a_folder(tmp_path):
    with closing(LiveFolder(tmp_path / "live")), pytest.raises(InputError, match="another"):
        LiveFolder(tmp_path / "live")


@pytest.mark.slow
def test_endless_rejected_commands_take_little_room_and_end_the_episode(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "SPARE_REJECTIONS", 10)
    live, out = tmp_path / "live", tmp_path / "out"
    with live_graph(out, scale=0.01) as graph, closing(LiveFolder(live)) as folder:
        for number in range(1, 21):
            (live / f"cmd_{number:04d}.json").write_text(["[]", '{"vz": 1}'][number % 2])
        (live / "obs_0500").mkdir()
        files.serve_files(graph.robot, folder, out, lambda: False)
        assert graph.robot.episode.ended
    assert read_json(live / "result.json")["reason"] == "too_many_rejections"
    assert len(list((out / "live").glob("obs_*"))) == 1 + 2 + 10
    for each in (live, out / "live"):
        images = list(each.glob("obs_*/*.png"))
        assert (len(images), len({image.stat().st_ino for image in images})) == (39, 3)


def test_an_image_that_the_agent_drew_on_is_not_handed_out_again(tmp_path):
    with closing(LiveFolder(live := tmp_path / "live")) as folder:
        folder.put("obs_0000", {"cam_head.png": b"clean"})
        (live / "obs_0000/cam_head.png").write_bytes(b"clean, with notes")
        folder.put("obs_0001", {"cam_head.png": b"clean"})
    assert (live / "obs_0001/cam_head.png").read_bytes() == b"clean"


def test_the_output_may_not_lie_in_the_live_folder(tmp_path):
    assert (
        "must be apart"
        in t09("live", "--live", tmp_path, "--out", tmp_path / "out", status=2).stderr
    )


SCRIPT = """id -un; pwd; cat /proc/*/cmdline
python3 file_agent.py send live '{"vx": 0.2}'
python3 file_agent.py send live '{"done": true}'
"""
STEP = shlex.join(["sh", "-c", SCRIPT])


@pytest.mark.slow
def test_a_file_agent_under_eval_gets_a_fresh_folder_that_is_removed(tmp_path):
    agent = STEP.replace("; cat /proc/*/cmdline", "")
    t09(
        "eval",
        "--interface=files",
        "--agent",
        agent,
        "--policy=holosoma",
        "--seeds=0",
        "--layouts=0",
        "--out",
        tmp_path,
    )
    folder = Path((tmp_path / "s0_l0/agent.log").read_text().splitlines()[1])
    assert folder.name.startswith("t09-agent-") and not folder.exists()
    assert read_json(tmp_path / "s0_l0/result.json")["steps"] == 30
    assert read_json(tmp_path / "s0_l0/live/result.json")["reason"] == "done"


@pytest.mark.slow
@pytest.mark.skipif(os.geteuid() != 0, reason="changing the user needs root")
def test_the_unprivileged_recipe_and_its_access_check():
    with tempfile.TemporaryDirectory() as name:
        private = Path(name)
        agent = f"{ROOT}/examples/run_unprivileged.sh nobody {private} {STEP}"
        t09(
            "eval",
            "--interface=files",
            "--agent",
            agent,
            "--policy=holosoma",
            "--seeds=4242",
            "--layouts=0",
            "--out",
            private / "run",
        )
        seen = (private / "run/s4242_l0/agent.log").read_text()
        assert seen.startswith("PASS\nnobody\n") and "seed:=" not in seen
        assert read_json(private / "run/s4242_l0/result.json")["end_reason"] == "done"

        private.chmod(0o755)
        (private / "closed").mkdir(0o700)
        (private / "passable").mkdir(0o711)
        script = shutil.copy(file_agent.__file__, private)
        paths = [
            private / each for each in ("closed", "run", "passable", "missing", "closed/unknown")
        ]
        check = [
            "setpriv",
            "--reuid=nobody",
            "/usr/bin/python3",
            "-I",
            script,
            "access",
            private,
            *paths,
        ]
        lines = run(check, status=1).stdout.splitlines()
    for line, words in zip(
        lines,
        ("not writable", "run is open", "passable is open", "does not exist", "cannot tell"),
        strict=True,
    ):
        assert words in line
