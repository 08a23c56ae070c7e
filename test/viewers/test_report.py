import shutil

import imageio_ffmpeg
import numpy as np
import pytest

from support.pixels import color_mask
from support.processes import read_json, t09


@pytest.fixture(scope="module")
def video(failure):
    t09("video", failure)
    return failure / "episode=s0_l0-success=0-score=5.0.mp4"


@pytest.fixture
def page():
    if not (chromium := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("needs Chromium: sudo apt-get install chromium")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-quic"])
        opened = browser.new_page(offline=True)
        opened.problems = []
        for event in ("pageerror", "dialog"):
            opened.on(event, lambda problem: opened.problems.append(problem))
        opened.on(
            "request",
            lambda request: (
                request.url.startswith(("file:", "data:")) or opened.problems.append(request)
            ),
        )
        yield opened
        browser.close()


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


def test_a_click_seeks_the_video_and_text_stays_text(failure, video, page):
    t09("report", failure)
    page.goto((failure / "report.html").as_uri())
    assert page.inner_text("#agent") == "<script>alert(1)</script>"
    assert "<img src=x" in page.inner_text(".commands") and "never_reached 1" in page.inner_text(
        ".totals"
    )
    page.wait_for_function("[...document.images].every(image => image.naturalWidth > 0)")
    assert page.locator("polyline").count() == 2
    page.locator("tr[data-time] code").last.click()
    page.wait_for_function("(v = document.querySelector('video')).readyState >= 2 && !v.seeking")
    assert page.evaluate("document.querySelector('video').currentTime") == pytest.approx(3.8)
    page.locator("svg").first.click(position={"x": 1, "y": 20})
    assert page.evaluate("document.querySelector('video').currentTime") < 0.2
    assert page.problems == []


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
