"""Senses that use only what any agent gets: the instruction, three RGB images, K and TF.

There is no depth image. But the rules give the heights of all that matters, so a pixel's ray, met
with the right level plane, is a position. The plan that uses these senses is in `mission.py`.
"""

from collections.abc import Callable, Mapping

import numpy as np

from t09_sim.agents.blobs import WOOD, Blob, find_blobs
from t09_sim.agents.skills import Arm, GiveUpError, checked, read_text
from t09_sim.client import CameraView, Robot
from t09_sim.common.geometry import Array, norm, vector

Sight = Callable[[Mapping[str, CameraView]], Array | None]

_LOOK_AROUND = (0.5, -1.0, 1.5, 0.8, 0.8, 0.8, 0.8, 0.8)  # rad, one turn after another
_SMALLEST_SQUARE = 0.08  # m


class CameraSenses:
    """Finds ball, square and table in the images, in metres in the world frame."""

    def __init__(self, robot: Robot) -> None:
        self._robot, episode = robot, robot.episode
        self._ball_color = read_text(r"(\w+) ball", episode.instruction)
        self._goal_color = read_text(r"(\w+) square", episode.instruction)
        self.ball_radius = float(read_text(r"ball of radius ([\d.]+) m", episode.rules))
        self._table_height = float(read_text(r"table, ([\d.]+) m high", episode.rules))
        # What was seen last. The robot's own arm often hides what it is reaching for.
        self._ball: Array | None = None
        self._goal: Array | None = None
        self._may_be_underfoot = False

    def find_ball(self) -> Array:
        if self._may_be_underfoot and self._see_ball(self._robot.observe().cameras) is None:
            checked(self._robot.squat(0))
            checked(self._robot.base(vx=-0.25, duration=2))
        self._may_be_underfoot = False
        self._ball = self._search(self._see_ball, self._ball, "ball")
        return self._ball

    def refine_ball(self, arm: Arm, estimate: Array) -> Array:
        """With the hand above it, the ball is large in the wrist camera: good to a millimetre."""
        view = self._robot.observe().cameras[f"cam_{arm.side}_wrist"]
        seen = self._see_ball({"wrist": view})
        if seen is None and not find_blobs(view.image, self._ball_color):
            self._ball, self._may_be_underfoot = None, True
            return estimate
        self._ball = estimate if seen is None else seen
        return self._ball

    def find_goal(self) -> Array:
        self._goal = self._search(self._see_goal, self._goal, "square")
        return self._goal

    def find_table(self) -> Array:
        return self._search(self._see_table, None, "table")

    def is_holding(self, arm: Arm) -> bool:
        """The fingers stopped short, and the wrist camera shows the ball where the grasp has it."""
        view = self._robot.observe().cameras[f"cam_{arm.side}_wrist"]
        pocket = arm.pocket_position
        expected = self._apparent_area(view, pocket)
        in_view = any(
            blob.area > 0.25 * expected for blob in find_blobs(view.image, self._ball_color)
        )
        if holding := arm.feels_something and in_view:
            self._ball = None  # wherever it turns up next, it is not where it lay
        return holding

    def _search(self, see: Sight, remembered: Array | None, name: str) -> Array:
        """Look; failing that, go by memory; failing that, turn and look again."""
        for turn in (*_LOOK_AROUND, None):
            if (seen := see(self._robot.observe().cameras)) is not None:
                return seen
            if remembered is not None:
                return remembered
            if turn is not None:
                checked(self._robot.squat(0))
                checked(self._robot.base(wz=0.7 * np.sign(turn), duration=abs(turn) / 0.7))
        raise GiveUpError(f"cannot see the {name}")

    def _see_ball(self, cameras: Mapping[str, CameraView]) -> Array | None:
        sightings = []
        for view in cameras.values():
            for blob in find_blobs(view.image, self._ball_color):
                center = self._locate_ball(view, blob)
                # A blob of another size is partly hidden, and its middle is not the ball's.
                if (
                    center is not None
                    and 0.8 < blob.area / self._apparent_area(view, center) < 1.25
                ):
                    sightings.append((blob.area, center))
        return max(sightings, key=lambda sighting: sighting[0])[1] if sightings else None

    def _locate_ball(self, view: CameraView, blob: Blob) -> Array | None:
        # Off the image's centre a sphere shows as an ellipse, whose middle is not the sphere's.
        # The rays form a round cone, though: average them, each weighted by its solid angle.
        rays = view.rays(blob.pixels)
        direction = (rays @ view.pose.rotation[:, 2]) ** 3 @ rays
        if direction[2] >= 0:
            return None
        return (
            view.pose.position
            + direction * (self.ball_radius - view.pose.position[2]) / direction[2]
        )

    def _apparent_area(self, view: CameraView, center: Array) -> float:
        """In pixels, of a whole ball at `center`."""
        local = view.pose.to_local(center)
        distance = max(norm(local), 1.01 * self.ball_radius)
        radius = view.K[0, 0] * self.ball_radius / np.sqrt(distance**2 - self.ball_radius**2)
        return float(np.pi * radius**2 / max(local[2] / distance, 0.1) ** 3)

    def _see_goal(self, cameras: Mapping[str, CameraView]) -> Array | None:
        view = cameras["cam_head"]
        for blob in find_blobs(view.image, self._goal_color)[:1]:
            points = view.on_plane(blob.pixels, self._table_height)
            low, high = points.min(axis=0), points.max(axis=0)
            depth, width, _ = high - low
            # Its edges run along the world's axes, so a hidden corner leaves these bounds as they
            # are. If more is hidden, they are not square, and an earlier look was better.
            is_square = abs(depth - width) < 0.12 * width and not blob.touches_border
            if width > _SMALLEST_SQUARE and (is_square or self._goal is None):
                return (low + high) / 2
        return None

    def _see_table(self, cameras: Mapping[str, CameraView]) -> Array | None:
        view = cameras["cam_head"]
        self._goal = self._see_goal(cameras)  # from here on, it may be out of sight for a while
        for blob in find_blobs(view.image, WOOD)[:1]:
            # The legs are wood too, but thin: they move the median little.
            return vector(np.nanmedian(view.on_plane(blob.pixels, self._table_height), axis=0))
        return None
