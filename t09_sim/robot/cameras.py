"""Camera geometry and sensor noise, the same for every engine."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np
from numpy.typing import NDArray

from t09_sim.common.errors import InputError, describe_unknown
from t09_sim.common.geometry import (
    Array,
    Images,
    Pixels,
    Pose,
    rotation_from_rpy,
    rotation_from_vector,
    vector,
)
from t09_sim.robot.config import Cameras
from t09_sim.scene.scene import CameraFlaws, Scene

# The optical axes (x right, y down, z forwards) in a frame with x forwards and z up.
OPTICAL_AXES = vector([[0, 0, 1], [-1, 0, 0], [0, -1, 0]])
_ROUNDING_NOISE = 0.2  # grey levels; a mean of pixels lies between two, and flickers more easily


@dataclass(frozen=True)
class Camera:
    """A pinhole camera on a link. `fovy` is its view from top to bottom, rad."""

    name: str
    link: str
    mount: Pose  # of the optical frame, in the link's
    fovy: float
    width: int
    height: int
    has_depth: bool = False

    @property
    def frame(self) -> str:
        return f"{self.name}_optical_frame"

    @property
    def intrinsics(self) -> Array:
        """K. As in ROS and OpenCV, the first pixel's centre is at (0, 0)."""
        focal = self.height / 2 / math.tan(self.fovy / 2)
        center_x, center_y = (self.width - 1) / 2, (self.height - 1) / 2
        return vector([[focal, 0, center_x], [0, focal, center_y], [0, 0, 1]])

    def pose_on(self, link: Pose) -> Pose:
        return Pose.from_rotation(
            link.apply(self.mount.position), link.rotation @ self.mount.rotation
        )


def make_cameras(
    config: Cameras, links: list[str], flaws: Mapping[str, CameraFlaws]
) -> list[Camera]:
    for name, mount in config.mounts.items():
        if mount.link not in links:
            raise InputError(f"{name}: {describe_unknown('link', mount.link, links)}")
    cameras = []
    for name, mount in config.mounts.items():
        position, axes = vector(mount.position), rotation_from_rpy(mount.rpy) @ OPTICAL_AXES
        fovy = mount.fovy_deg
        if flaw := flaws.get(name):
            position, axes = position + flaw.shift, axes @ rotation_from_vector(vector(flaw.turn))
            fovy = min(fovy * flaw.zoom, 170)
        lens = math.radians(fovy), config.width, config.height, config.depth
        cameras.append(Camera(name, mount.link, Pose.from_rotation(position, axes), *lens))
    return cameras


def with_noise(images: Images, config: Cameras, scene: Scene, key: tuple[int, ...]) -> Images:
    """As the cameras give them; `key` is seed, layout and step. Depth is left exact.

    An image that was drawn smaller gets the blur and noise that shrinking would have left.
    """
    noisy = dict(images)
    for index, name in enumerate(config.mounts):
        if name in noisy:
            height, width, _ = noisy[name].shape
            share = _noise_left(config.width, width) * _noise_left(config.height, height)
            if flaws := scene.cameras.get(name):
                noisy[name] = _degrade(noisy[name], flaws, width / config.width)
                # Whole, so that few banks are needed.
                noisy[name] = add_noise(noisy[name], share * round(flaws.noise), (*key, index, 1))
            sigma = share * config.noise
            if sigma and share < 1:
                sigma = math.hypot(sigma, _ROUNDING_NOISE)
            noisy[name] = add_noise(noisy[name], sigma, (*key, index))
    return noisy


def _degrade(image: Pixels, flaws: CameraFlaws, scale: float) -> Pixels:
    """Blur and exposure."""
    blur = scale * flaws.blur
    blurred = cv2.GaussianBlur(image, (0, 0), blur) if blur > 0.1 else image
    return np.asarray(cv2.convertScaleAbs(blurred, alpha=flaws.exposure), np.uint8)


@lru_cache(8)
def _noise_left(pixels: int, fewer: int) -> float:
    """The share of the noise that averaging a row down to `fewer` pixels leaves."""
    if fewer == pixels:
        return 1.0
    edges, starts = np.linspace(0, pixels, fewer + 1), np.arange(pixels)
    overlaps = np.minimum(edges[1:, None], starts + 1) - np.maximum(edges[:-1, None], starts)
    return math.sqrt(np.square(overlaps.clip(min=0)).sum() * fewer) / pixels


def add_noise(image: Pixels, sigma: float, key: tuple[int, ...]) -> Pixels:
    """Add Gaussian noise that depends on `key` alone, and not on which frames came before."""
    if sigma == 0:
        return image
    # A random window of one long draw is 20 times as fast as a new draw for each frame.
    bank = _noise_bank(2 * image.size, sigma)
    start = int(np.random.SeedSequence(key).generate_state(1)[0]) % image.size
    noise = bank[start : start + image.size].reshape(image.shape)
    return np.asarray(cv2.add(image, noise, dtype=cv2.CV_8U), dtype=np.uint8)


@lru_cache(8)
def _noise_bank(size: int, sigma: float) -> NDArray[np.int8]:
    draws = np.random.RandomState(0).standard_normal(size)
    return np.asarray(np.rint(sigma * draws).clip(-127, 127), dtype=np.int8)
