"""What an agent is told and shown."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from t09_sim.common.errors import T09Error
from t09_sim.common.geometry import Array, Pixels, Pose, vector
from t09_sim.robot.reports import RobotState


@dataclass(frozen=True)
class EpisodeInfo:
    """See `t09_msgs/Episode`."""

    episode_id: str
    instruction: str
    rules: str
    manual: str
    mode: str
    cameras: tuple[str, ...]
    ended: bool
    end_reason: str


@dataclass(frozen=True, eq=False)
class CameraView:
    """One camera's image, with its intrinsics `K` in pixels and its pose at that moment."""

    image: Pixels  # height x width x 3, RGB
    K: Array
    pose: Pose  # of the optical frame (x right, y down, z forwards) in the world
    depth: NDArray[np.float32] | None = None  # height x width, m along z, if the run has depth

    def project(self, point: ArrayLike) -> Array | None:
        """The pixel (column, row) of a world point, or None if it is behind the camera."""
        local = self.pose.to_local(point)
        return (self.K @ local)[:2] / local[2] if local[2] > 0 else None

    def rays(self, pixels: ArrayLike) -> Array:
        """The unit directions in the world through one pixel (column, row), or through N x 2."""
        flat = (vector(pixels) - self.K[:2, 2]) / self.K.diagonal()[:2]
        local = np.concatenate([flat, np.ones_like(flat[..., :1])], axis=-1)
        return vector(local @ self.pose.rotation.T / np.linalg.norm(local, axis=-1, keepdims=True))

    def on_plane(self, pixels: ArrayLike, height: float) -> Array:
        """Where those rays meet the level plane z = `height`; NaN for a ray that does not."""
        rays = self.rays(pixels)
        with np.errstate(divide="ignore", invalid="ignore"):
            lengths = (height - self.pose.position[2]) / rays[..., 2:]
            return vector(self.pose.position + rays * np.where(lengths > 0, lengths, np.nan))

    def points(self, pixels: ArrayLike) -> Array:
        """The world points that those pixels show, by the depth image."""
        if self.depth is None:
            raise T09Error("this run has no depth images; start it with --depth")
        columns, rows = np.rint(vector(pixels)).astype(int).T
        rays = self.rays(pixels)
        lengths = self.depth[rows, columns] / (rays @ self.pose.rotation[:, 2])
        return vector(self.pose.position + rays * lengths[..., None])


@dataclass(frozen=True)
class Observation:
    """The robot's state, and the cameras' views of the same moment."""

    state: RobotState
    cameras: dict[str, CameraView]
