"""Poses and rotations. Quaternions are w, x, y, z; angles are radians."""

# Not SciPy's Rotation: these run dozens of times a step, and it takes ten times as long.

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[np.float64]
Pixels = NDArray[np.uint8]
Images = dict[str, NDArray[Any]]  # by camera: RGB, and under "<camera>/depth" metres as float32


def vector(values: object) -> Array:
    return np.array(values, np.float64)


def norm(values: Array) -> float:
    return math.sqrt(values.dot(values))  # half the time of @, for so few numbers


def wrap_angle(angle: float) -> float:
    return math.remainder(angle, math.tau)


def smoothstep(fraction: float) -> float:
    """Rise from 0 to 1, starting and ending at rest."""
    fraction = min(max(fraction, 0.0), 1.0)
    return fraction * fraction * (3 - 2 * fraction)


def rotation_z(yaw: float) -> Array:
    cos, sin = math.cos(yaw), math.sin(yaw)
    return vector([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])


def rotation_from_rpy(rpy: ArrayLike) -> Array:
    """Turn about the fixed x, then y, then z axis."""
    roll, pitch, yaw = vector(rpy)
    about_x, about_y = vector([roll, 0, 0]), vector([0, pitch, 0])
    return rotation_z(yaw) @ rotation_from_vector(about_y) @ rotation_from_vector(about_x)


def rpy_from_rotation(rotation: Array) -> Array:
    """At a pitch of a quarter turn, where roll and yaw are one, the roll is 0."""
    level = math.hypot(rotation[0, 0], rotation[1, 0])
    pitch = math.atan2(-rotation[2, 0], level)
    if level < 1e-7:
        return vector([0, pitch, math.atan2(-rotation[0, 1], rotation[1, 1])])
    roll = math.atan2(rotation[2, 1], rotation[2, 2])
    return vector([roll, pitch, math.atan2(rotation[1, 0], rotation[0, 0])])


def rotation_from_quat(quat: Array) -> Array:
    w, x, y, z = quat.tolist()
    return vector(
        [
            [1 - 2 * (y * y + z * z), 2 * (x * y - w * z), 2 * (x * z + w * y)],
            [2 * (x * y + w * z), 1 - 2 * (x * x + z * z), 2 * (y * z - w * x)],
            [2 * (x * z - w * y), 2 * (y * z + w * x), 1 - 2 * (x * x + y * y)],
        ]
    )


def quat_from_rotation(rotation: Array) -> Array:
    (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = rotation.tolist()
    # Each row is the quaternion times one of its components; the largest loses the least precision.
    rows = (
        (1 + xx + yy + zz, zy - yz, xz - zx, yx - xy),
        (zy - yz, 1 + xx - yy - zz, xy + yx, xz + zx),
        (xz - zx, xy + yx, 1 - xx + yy - zz, yz + zy),
        (yx - xy, xz + zx, yz + zy, 1 - xx - yy + zz),
    )
    quat = vector(rows[max(range(4), key=lambda index: rows[index][index])])
    return quat / math.copysign(norm(quat), quat[0])


def rotation_from_vector(turn: Array) -> Array:
    angle = norm(turn)
    scale = math.sin(angle / 2) / angle if angle > 1e-12 else 0.5
    return rotation_from_quat(vector([math.cos(angle / 2), *(turn * scale)]))


@dataclass(frozen=True, eq=False)
class Pose:
    """A position in metres and an orientation."""

    position: Array
    quat: Array

    @classmethod
    def from_rotation(cls, position: ArrayLike, rotation: Array) -> "Pose":
        return cls(vector(position), quat_from_rotation(rotation))

    @classmethod
    def from_list(cls, values: ArrayLike) -> "Pose":
        numbers = vector(values)
        return cls(numbers[:3], numbers[3:])

    def to_list(self) -> list[float]:
        """x, y, z, then the quaternion."""
        return [*self.position.tolist(), *self.quat.tolist()]

    @property
    def rotation(self) -> Array:
        """The 3 x 3 matrix whose columns are this frame's axes."""
        return rotation_from_quat(self.quat)

    @property
    def matrix(self) -> Array:
        """3 x 4: the rotation, and then the position."""
        return np.column_stack([self.rotation, self.position])

    @property
    def yaw(self) -> float:
        """The heading, taken from the y axis, which stays level when a body leans forwards."""
        w, x, y, z = self.quat.tolist()
        return math.atan2(2 * (w * z - x * y), 1 - 2 * (x * x + z * z))

    @property
    def tilt(self) -> float:
        """The angle between this frame's z axis and the vertical."""
        _, x, y, _ = self.quat.tolist()
        return math.acos(min(max(1 - 2 * (x * x + y * y), -1.0), 1.0))

    def apply(self, point: ArrayLike) -> Array:
        """Express a point of this frame in the parent frame."""
        return self.position + self.rotation @ vector(point)

    def apply_to_all(self, points: NDArray[Any]) -> Array:
        """The same for each row."""
        return vector(points @ self.rotation.T + self.position)

    def to_local(self, point: ArrayLike) -> Array:
        """Express a point of the parent frame in this one."""
        return self.rotation.T @ (vector(point) - self.position)
