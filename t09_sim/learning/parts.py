"""One episode of a dataset, in a folder of its own, from which either format is put together."""

import shutil
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import imageio_ffmpeg
import numpy as np
from numpy.typing import NDArray

from t09_sim.common.errors import InputError, T09Error
from t09_sim.common.files import read_json, sha256_of, write_json
from t09_sim.env.observations import Observer
from t09_sim.learning.demonstrations import read_demonstration
from t09_sim.learning.statistics import Statistics, describe_pixels, describe_rows
from t09_sim.recording.folder import StoredEpisode
from t09_sim.robot.policy_inputs import IMAGE_PREFIX, STATE_KEY
from t09_sim.viewers.video import count_frames

# Every other frame is a key frame, as LeRobot has them, since training reads single ones.
_ENCODING = ["-preset", "veryfast", "-crf", "20", "-g", "2", "-threads", "1"]
_COUNTED_FRAMES = 20  # of each video, for its statistics
_SEALED = ("protocol.json", "states.jsonl", "setpoints.jsonl")


@dataclass(frozen=True)
class Look:
    """What a dataset's frames hold."""

    image_size: int
    state: str
    cameras: tuple[str, ...]
    skips_pauses: bool


@dataclass(frozen=True)
class Part:
    """A finished one."""

    folder: Path

    def read_facts(self) -> tuple[str, dict[str, Statistics]]:
        """The instruction, and each feature's statistics."""
        facts = read_json(self.folder / "facts.json")
        return facts["instruction"], facts["statistics"]

    def read_rows(self) -> dict[str, NDArray[np.float32]]:
        with np.load(self.folder / "rows.npz") as rows:
            return dict(rows)

    def video(self, key: str) -> Path:
        return self.folder / f"{key}.mp4"


def require_unchanged(stored: StoredEpisode) -> None:
    sealed = stored.manifest["files"]
    for name in sealed.keys() & set(_SEALED):
        file = stored.path / name
        if not file.exists() or sha256_of(file) != sealed[name]:
            raise InputError(f"{name} is not as the simulator wrote it")


def write_part(episode: Path, folder: Path, look: Look) -> None:
    """It appears whole or not at all. Raises InputError if the episode gives none."""
    stored = StoredEpisode(episode)
    setup, demonstration = stored.setup, read_demonstration(stored)
    steps = demonstration.list_steps(skips_pauses=look.skips_pauses, last_steps=setup.final_steps)
    observer, staging = _open_observer(look), Part(folder.with_suffix(".writing"))
    observer.begin(stored.config, setup.scene)
    shutil.rmtree(staging.folder, ignore_errors=True)
    staging.folder.mkdir()
    keys, states = [IMAGE_PREFIX + name for name in look.cameras], []
    counts = {key: np.zeros((3, 256), int) for key in keys}
    rate, spacing = stored.config.task.timing.action_rate, len(steps) // _COUNTED_FRAMES + 1
    with ExitStack() as stack:
        videos = {}
        for index, step in enumerate(steps):
            state = demonstration.states[step]
            inputs = observer.policy_inputs(state, (setup.seed, setup.layout, state.step))
            states.append(inputs[STATE_KEY])
            for key in keys:
                image = inputs[key]
                if key not in videos:
                    file = staging.video(key)
                    videos[key] = stack.enter_context(
                        _encoding(file, image.shape, rate, len(steps))
                    )
                videos[key].send(image)
                if index % spacing == 0:
                    counts[key] += [np.bincount(it, minlength=256) for it in image.reshape(-1, 3).T]
    rows: dict[str, Any] = {STATE_KEY: np.array(states), "action": demonstration.actions[steps]}
    statistics = {key: describe_rows(values) for key, values in rows.items()}
    statistics |= {key: describe_pixels(it, len(steps)) for key, it in counts.items()}
    np.savez(staging.folder / "rows.npz", **rows)
    facts = {"instruction": setup.instruction, "statistics": statistics}
    write_json(staging.folder / "facts.json", facts)
    staging.folder.rename(folder)


@cache
def _open_observer(look: Look) -> Observer:
    """One for each process, since starting OpenGL takes as long as dozens of frames."""
    return Observer(look.image_size, look.state, look.cameras)


@contextmanager
def _encoding(file: Path, shape: tuple[int, ...], rate: int, frames: int) -> Iterator[Any]:
    encoder = imageio_ffmpeg.write_frames(
        str(file),
        (shape[1], shape[0]),
        fps=rate,
        quality=None,
        macro_block_size=1,
        output_params=_ENCODING,
        ffmpeg_log_level="error",
    )
    with closing(encoder):
        encoder.send(None)
        yield encoder
    if count_frames(file) != frames:
        raise T09Error(f"ffmpeg did not write all of {file}; is the disk full?")
