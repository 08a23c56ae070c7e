import shlex
import shutil

import imageio_ffmpeg
import numpy as np
import pytest

from support.browser import lowest_contrast
from support.pixels import color_mask
from support.processes import ROOT, python_agent, read_json, t09
from support.stored_runs import assemble_evaluation
from t09_sim.recording.folder import StoredEpisode
from t09_sim.viewers.captions import Captions


@pytest.fixture(scope="module")
def video(failure):
    t09("video", failure)
    return failure / "episode=s0_l0-success=0-score=5.0.mp4"


@pytest.mark.slow
def test_the_video_has_a_frame_for_each_step_and_the_ball_in_its_views(failure, video):
    reader = imageio_ffmpeg.read_frames(str(video))
    facts, frames = next(reader), list(reader)
    assert (facts["fps"], facts["size"]) == (25, (1280, 960))
    assert len(frames) == read_json(failure / "result.json")["steps"] + 26
    frame = np.frombuffer(frames[50], np.uint8).reshape(960, 1280, 3)
    assert all(
        color_mask(tile, "blue").sum() > 30
        for tile in (frame[:480, :640], frame[:480, 640:], frame[480:, :640])
    )


@pytest.mark.slow
def test_a_video_is_the_same_from_one_core_and_leaves_nothing_else(failure, video, tmp_path):
    copy = shutil.copytree(
        failure, tmp_path / "it's 100%d?", ignore=shutil.ignore_patterns("*.mp4")
    )
    before = set(copy.iterdir())
    t09("video", copy, "--cores=1")
    assert set(copy.iterdir()) - before == {copy / video.name}
    assert (copy / video.name).read_bytes() == video.read_bytes()


@pytest.mark.slow
def test_a_click_seeks_the_video_and_text_stays_text(failure, video, page):
    t09("report", failure)
    page.goto((failure / "report.html").as_uri())
    assert page.inner_text("#agent") == "<script>alert(1)</script>"
    assert "<img src=x" in page.inner_text(".commands") and "never_reached 1" in page.inner_text(
        ".totals"
    )
    page.wait_for_function("[...document.images].every(image => image.naturalWidth > 0)")
    assert page.locator("polyline").count() == 2
    page.locator(".commands code").last.click()
    page.wait_for_function("(v = document.querySelector('video')).readyState >= 2 && !v.seeking")
    # The video's own caption names the command that the page has chosen.
    stored = StoredEpisode(failure)
    step = int(page.evaluate("document.querySelector('video').currentTime") * 25)
    assert step == stored.commands[-1].end_step
    assert Captions(stored).at(stored.states[step])["Command"].startswith("3: squat")
    assert page.inner_text("output") == f"{step / 25:.1f} s, command 3"
    page.locator(".moments li", has_text="was rejected").get_by_role("button").click()
    page.wait_for_function("!document.querySelector('video').seeking")
    assert page.get_attribute("tr.current", "data-index") == "2"
    page.locator("svg").first.click(position={"x": 1, "y": 20})
    assert page.evaluate("document.querySelector('video').currentTime") < 0.2
    assert float(page.get_attribute(".playhead", "d").split()[0][1:]) < 4
    assert page.problems == []


@pytest.fixture(scope="module")
def sweep(failure, tmp_path_factory):
    """60 episodes, of which `table` loses 8 of 20, `camera` 2, and one is unfinished."""
    out, losses = tmp_path_factory.mktemp("sweep") / "a #1", {"none": 0, "table": 8, "camera": 2}
    outcomes = {
        (condition, seed): seed >= lost for condition, lost in losses.items() for seed in range(20)
    }
    assemble_evaluation(out, outcomes, failure)
    shutil.rmtree(out / "camera/s19_l1")
    (out / "table/s0_l0/agent.log").write_text("</pre><script>alert(2)</script>")
    (out / "table/s1_l1/states.jsonl").write_text("{oops\n")
    (out / "table/s2_l0/states.jsonl").unlink()
    assert "Damaged: the files of 2 of 60" in t09("report", out).stderr
    return out / "report.html"


@pytest.mark.slow
@pytest.mark.parametrize(("width", "scheme"), [(400, "dark"), (1400, "light")])
def test_a_sweeps_report_leads_from_the_finding_to_the_fault(sweep, page, width, scheme):
    page.set_viewport_size({"width": width, "height": 900})
    page.emulate_media(color_scheme=scheme)
    page.goto(sweep.as_uri())
    findings = page.inner_text("#findings")
    assert "With table it really does worse, by 40 points (8 never_reached)" in findings
    assert "With camera, any difference could be chance" in findings
    assert "1 of the 60 episodes did not finish" in findings
    page.select_option("[name=outcome]", "no success")
    assert page.inner_text("#shown") == "11 of 60 shown"
    page.select_option("[name=condition]", "table")
    page.select_option("[name=layout]", "0")
    assert page.locator("details:visible").count() == 4

    page.focus("[name=outcome]")
    for key in ("Tab", "Enter"):
        page.keyboard.press(key)
    page.wait_for_selector(".commands")
    assert page.inner_text("details[open] .diagnosis").startswith("No progress after command 1;")
    assert page.locator(".marked").count() == 0
    assert "never_reached: it came near the object, but no hand did" in page.inner_text(".terms")
    assert "Reached: walked to ball" in page.inner_text(".moments")
    assert page.inner_text(".log") == "</pre><script>alert(2)</script>"
    assert "demo --agent=scripted --seed=0 --layout=0" in page.locator(".repeat").last.inner_text()
    for key in ("Tab", "Tab", "End"):
        page.keyboard.press(key)
    assert float(page.get_attribute(".playhead", "d").split()[0][1:]) > 98
    page.locator(".commands code").last.click()
    moment = page.inner_text("output")
    assert page.inner_text(".pictured") == f"Picture: {moment.replace(', ', ', after ')}"
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert lowest_contrast(page) >= 4.5

    page.locator(".files a").first.scroll_into_view_if_needed()
    top = page.evaluate("scrollY")
    page.click(".files >> text=result.json")
    assert "never_reached" in page.content()
    page.go_back()
    assert page.locator("details[open]").get_attribute("data-name") == "table/s0_l0"
    assert page.input_value("[name=condition]") == "table"
    assert page.evaluate("scrollY") == pytest.approx(top, abs=5)
    assert page.inner_text("output") == moment
    assert page.evaluate("document.activeElement.textContent") == "result.json"
    assert "[damaged]" in page.text_content("[data-name='table/s1_l1'] summary")
    assert page.problems == []


@pytest.mark.slow
@pytest.mark.parametrize("width", [400, 1400])
def test_the_headline_leads_to_the_cause_with_the_player_in_view(dropped, page, width):
    t09("report", dropped)
    page.set_viewport_size({"width": width, "height": 800})
    page.goto((dropped / "report.html").as_uri())
    page.click("text=Show where it went wrong")
    assert "hand let go of the ball" in page.inner_text(".marked.current")
    player, row = (page.locator(name).bounding_box() for name in (".player", ".marked"))
    for box in (player, row):
        assert -1 <= box["y"] <= box["y"] + box["height"] <= 801
    assert player["x"] + player["width"] < row["x"] or player["y"] + player["height"] < row["y"]
    page.locator(".moments li", has_text="walked into").get_by_role("button").click()
    assert "blocked" in page.inner_text("tr.current")
    assert page.problems == []


@pytest.mark.slow
def test_the_printed_commands_give_the_same_result_from_any_folder(tmp_path, page):
    (work := tmp_path / "my work").mkdir()
    shutil.copy(ROOT / "examples/cube_into_bin.py", work)
    python_agent(work, "robot.base(vx=0.2, duration=9)\nrobot.finish()")
    (work / "mine.yaml").write_text("robot: {base: {max_speed: [0.1, 0.1, 0.1]}}")
    flags = ("--task=cube_into_bin.py:CubeIntoBin", "--config=mine.yaml", "--scale=0.02")
    flags += ("--agent=agent.py", "--policy=holosoma", "--variation=camera", "--seeds=3")
    t09("eval", *flags, "--out=run", cwd=work)
    page.goto((work / "run/report.html").as_uri())
    _, replay, again = (shlex.split(it)[1:] for it in page.locator(".repeat").all_inner_texts())
    assert t09(*replay, cwd=tmp_path).stdout.startswith("reproduced")
    t09(*again, "--out=again", cwd=tmp_path)
    for name in ("result.json", "states.jsonl"):
        assert (tmp_path / "again" / name).read_text() == (work / "run/s3_l0" / name).read_text()


@pytest.mark.slow
def test_the_deliberate_miss_stands_side_by_side(tmp_path, page):
    flags = (
        "--seeds=0",
        "--layouts=0",
        "--bias=0,0.12",
        "--scale=0.5",
        "--workers=2",
        "--policy=holosoma",
    )
    assert "Bias 120 mm" in t09("eval", "--agent=scripted", *flags, "--out", tmp_path).stdout
    assert [
        read_json(tmp_path / f"bias_{bias}/_result.json")["success_rate"] for bias in (0.0, 0.12)
    ] == [1, 0]
    walks = [
        (tmp_path / f"bias_{bias}/s0_l0/commands.jsonl").read_text().splitlines()[:6]
        for bias in (0.0, 0.12)
    ]
    assert walks[0] == walks[1]
    page.goto((tmp_path / "report.html").as_uri())
    left, right = (table.bounding_box() for table in page.locator(".totals").all())
    assert left["y"] == right["y"] and left["x"] < right["x"]
    t09("audit", tmp_path)
