"""An episode's video. Several processes draw and encode its parts, which are then joined."""

import subprocess
from collections.abc import Sequence
from concurrent.futures.process import BrokenProcessPool
from contextlib import closing
from functools import lru_cache
from itertools import batched
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import imageio_ffmpeg

from t09_sim.common.capacity import usable_cores
from t09_sim.common.console import track
from t09_sim.common.errors import InputError, T09Error
from t09_sim.common.files import staged
from t09_sim.common.pools import drawing_on, usual_workers, worker_pool
from t09_sim.recording.folder import StoredEpisode
from t09_sim.scene.state import SceneState
from t09_sim.viewers.video_frames import FRAME_SIZE, Frames

_MOST_WORKERS = 6
_PART = 50  # frames
_ENCODING = ["-preset", "ultrafast", "-crf", "27", "-threads", "1"]


def video_name(episode: StoredEpisode) -> str:
    setup, result = episode.setup, episode.result or {}
    score = "none" if result.get("score") is None else f"{result['score']:.1f}"
    success = int(result.get("success", False))
    return f"episode=s{setup.seed}_l{setup.layout}-success={success}-score={score}.mp4"


def write_video(episode: StoredEpisode, changed: list[str], cores: int = 0) -> Path:
    """`changed` is what makes the episode unranked. By default it uses all cores."""
    states = [state for state in episode.states if state.physics_ok]
    if not states:
        raise InputError(f"{episode.path} has no saved states to draw")
    path, folder = episode.path / video_name(episode), episode.path.absolute()
    with TemporaryDirectory(prefix=".video-", dir=folder) as scratch, staged(path) as file:
        runs = enumerate(batched(states, _PART))
        parts = {Path(scratch, f"{index}.mp4"): run for index, run in runs}
        _write_parts(folder, tuple(changed), parts, min(cores or usable_cores(), usable_cores()))
        listing = Path(scratch, "parts.txt")
        listing.write_text("".join(f"file {part.name}\n" for part in parts))
        # By its bare name, since ffmpeg would cut the list's folder at a # or a ?.
        joining = ("-f", "concat", "-i", listing.name, "-c", "copy", "-movflags", "+faststart")
        joined = _run_ffmpeg(*joining, file.absolute(), cwd=scratch)
        if count_frames(file) != len(states):
            complaint = joined.stderr.decode(errors="replace").strip()
            cause = complaint.rpartition("\n")[2] or "is the disk full?"
            raise T09Error(f"ffmpeg did not write all of {path}: {cause}")
    return path


def count_frames(file: Path) -> int:
    """Without decoding them, as imageio_ffmpeg would."""
    listed = _run_ffmpeg("-i", file.absolute(), "-c", "copy", "-f", "framecrc", "-").stdout
    return listed.count(b"\n0,")


def _run_ffmpeg(*words: str | Path, cwd: str | None = None) -> subprocess.CompletedProcess[bytes]:
    command = [imageio_ffmpeg.get_ffmpeg_exe(), "-nostdin", "-loglevel", "error", *words]
    return subprocess.run(command, capture_output=True, cwd=cwd)


def _write_parts(
    folder: Path, changed: tuple[str, ...], parts: dict[Path, tuple[SceneState, ...]], cores: int
) -> None:
    workers = min(cores, usual_workers(), _MOST_WORKERS, len(parts))
    try:
        with worker_pool(workers, drawing_on(cores // workers)) as pool:
            orders = [pool.submit(_write_part, folder, changed, *part) for part in parts.items()]
            for order in track(orders, f"Rendering {folder.name}"):
                order.result()
    except BrokenProcessPool:
        raise T09Error(f"a process that drew the video of {folder} was killed") from None


def _write_part(
    folder: Path, changed: tuple[str, ...], file: Path, states: Sequence[SceneState]
) -> None:
    frames, rate = _open_frames(folder, changed)
    encoder = imageio_ffmpeg.write_frames(
        str(file),
        FRAME_SIZE,
        fps=rate,
        pix_fmt_in="yuv420p",
        quality=None,
        output_params=[*_ENCODING, "-g", str(rate)],
        ffmpeg_log_level="error",
    )
    with closing(encoder):
        encoder.send(None)
        for frame in frames.draw_all(states):
            # OpenCV converts five times as fast as ffmpeg.
            encoder.send(cv2.cvtColor(frame, cv2.COLOR_RGB2YUV_I420))


@lru_cache(1)
def _open_frames(folder: Path, changed: tuple[str, ...]) -> tuple[Frames, int]:
    """And their rate. A worker does this once."""
    episode = StoredEpisode(folder)
    return Frames(episode, list(changed)), episode.config.task.timing.action_rate
