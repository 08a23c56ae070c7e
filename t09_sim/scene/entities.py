"""The things of a scene. Metres, kilograms and radians, in the world frame."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from t09_sim.common.errors import InputError
from t09_sim.common.geometry import (
    Array,
    Pose,
    rotation_from_rpy,
    rotation_from_vector,
    rotation_z,
    rpy_from_rotation,
    vector,
)
from t09_sim.scene.parts import Joint, Part, as_point, bounds_of, upright_extent
from t09_sim.scene.parts import Point as Point
from t09_sim.scene.parts import Shape as Shape
from t09_sim.scene.textures import Texture

if TYPE_CHECKING:
    from t09_sim.scene.solids import Solids

FLOOR, WALL, TRIM = "floor", "wall", "trim"  # the parts of a room
_TOUCHING = 0.001  # m
_GREY = (0.6, 0.6, 0.6)


@dataclass(frozen=True)
class Friction:
    """How a free entity grips whatever it touches."""

    sliding: float = 1.0
    spinning: float = 0.01  # m: the most torque for each newton of contact force
    rolling: float = 0.002  # likewise
    damping_when_held: float = 20.0  # 1/s; on PhysX, stands in for those two in the robot's hand


@dataclass(frozen=True)
class Entity:
    """One rigid thing: fixed without a mass; with one, free or on its joint."""

    name: str
    shape: Shape
    size: Point  # its whole extent along its own axes
    position: Point  # of its centre
    color: Point  # red, green and blue, from 0 to 1
    yaw: float = 0.0
    mass: float = 0.0
    friction: Friction = Friction()
    solid: bool = True  # False for what is only painted on
    part_of: str = ""  # a contact with it is reported under this name, such as "table"
    texture: Texture | None = None  # stretched over a fixed box's `face`
    roll: float = 0.0  # it is turned about the fixed x, then y, then z axis
    pitch: float = 0.0
    joint: Joint | None = None
    parts: tuple[Part, ...] = ()  # if it has any, its own shape is only the box around them
    attached: tuple["Entity", ...] = ()  # such as its drawers, in its frame; a scene takes them off

    @staticmethod
    def from_parts(
        name: str, parts: Sequence[Part], position: Point, color: Point = _GREY, **fields: Any
    ) -> "Entity":
        """`position` is the origin of the frame in which parts, joint and `attached` are given."""
        if not parts:
            raise ValueError(f"{name} needs at least one part")
        low, high = bounds_of(parts)
        middle = (low + high) / 2
        given = Entity(name, "box", as_point(high - low), position, color, **fields)

        def shifted(point: Point) -> Point:
            return as_point(point - middle)

        return replace(
            given,
            position=as_point(given.pose.apply(middle)),
            parts=tuple(replace(part, position=shifted(part.position)) for part in parts),
            joint=given.joint and replace(given.joint, anchor=shifted(given.joint.anchor)),
            attached=tuple(replace(it, position=shifted(it.position)) for it in given.attached),
        )

    @staticmethod
    def from_file(
        name: str, path: str | Path, position: Point, *, scale: float = 1.0, **fields: Any
    ) -> "Entity":
        """From OBJ, STL, GLB, MJCF or URDF, with the file's origin at `position`.

        Each body on a joint becomes an entity of its own, named NAME_BODY. `fields` are an
        entity's, such as `mass` or `yaw`. Raises InputError.
        """
        from t09_sim.scene.model_files.loading import load_model  # slow to import

        first, *others = load_model(Path(path), scale)
        if others and fields.get("mass"):
            raise InputError(f"{path}: a base with joints is fixed; leave out the mass")
        if "color" in fields:
            first = replace(first, parts=[replace(part, color=None) for part in first.parts])
        attached = tuple(
            Entity.from_parts(
                f"{name}_{it.name}", it.parts, (0, 0, 0), mass=it.mass, joint=it.joint
            )
            for it in others
        )
        in_file: dict[str, Any] = {"mass": first.mass, "joint": first.joint, "attached": attached}
        return Entity.from_parts(name, first.parts, position, **in_file | fields)

    @property
    def is_moving(self) -> bool:
        return self.mass > 0

    @property
    def is_free(self) -> bool:
        return self.is_moving and not self.joint

    @property
    def is_tilted(self) -> bool:
        return bool(self.roll or self.pitch)

    @property
    def all_parts(self) -> Sequence[Part]:
        return self.parts or (Part(self.shape, self.size),)

    @cached_property
    def solids(self) -> "Solids":
        from t09_sim.scene.solids import Solids  # SciPy is slow to import

        return Solids([part for part in self.all_parts if part.solid])

    @property
    def extent(self) -> Point:
        """The size of the upright box around it, which has its yaw."""
        if not self.is_tilted:
            return self.size
        tilt = rotation_from_rpy([self.roll, self.pitch, 0])
        return as_point(upright_extent(self.shape, self.size, tilt))

    @property
    def contact_name(self) -> str:
        return self.part_of or self.name

    def name_part(self, index: int) -> str:
        """As a contact with one of `all_parts` does."""
        if not self.parts:
            return self.name
        return self.parts[index].name or str(index)

    @property
    def pose(self) -> Pose:
        if self.is_tilted:
            rotation = rotation_from_rpy([self.roll, self.pitch, self.yaw])
            return Pose.from_rotation(self.position, rotation)
        half = self.yaw / 2
        return Pose(vector(self.position), vector([math.cos(half), 0, 0, math.sin(half)]))

    @property
    def start_pose(self) -> Pose:
        return self.pose_at(self.joint.start) if self.joint else self.pose

    def pose_at(self, joint_position: float) -> Pose:
        assert self.joint
        pose, motion = self.pose, self.joint.direction * joint_position
        if self.joint.kind == "slide":
            return Pose(pose.apply(motion), pose.quat)
        turn, anchor = rotation_from_vector(motion), vector(self.joint.anchor)
        return Pose.from_rotation(pose.apply(anchor - turn @ anchor), pose.rotation @ turn)

    def at(self, pose: Pose) -> "Entity":
        roll, pitch, yaw = as_point(rpy_from_rotation(pose.rotation))
        return replace(self, position=as_point(pose.position), roll=roll, pitch=pitch, yaw=yaw)

    def standing_on(self, point: Point) -> "Entity":
        """Moved so that its centre is over the point, and its lowest point as high as that."""
        lowest, _ = self.solids.heights(self.pose)
        return replace(self, position=as_point([*point[:2], point[2] + self.position[2] - lowest]))

    @property
    def surface(self) -> Point:
        """Where a thing that is put on it rests: on its top, or on what it is painted on."""
        x, y, z = self.position
        return x, y, round(z + (self.extent[2] if self.solid else -self.extent[2]) / 2, 9)

    @property
    def face(self) -> tuple[Pose, float, float]:
        """The middle, with z outwards, and the size of its top; or of a wall's inner side."""
        length, width, height = self.size
        if self.part_of != WALL:
            middle = self.pose.apply((0, 0, height / 2)) if self.is_tilted else self.surface
            return Pose(vector(middle), self.pose.quat), length, width
        inwards = -np.sign(self.position) * [length < width, length > width, 0]
        axes = np.column_stack([np.cross([0, 0, 1], inwards), [0, 0, 1], inwards])
        middle = self.position + inwards * min(length, width) / 2
        return Pose.from_rotation(middle, axes), max(length, width), height

    @property
    def corners(self) -> Array:
        """x and y of the four corners of its box, seen from above."""
        signs = vector([(1, 1), (-1, 1), (-1, -1), (1, -1)])
        return self.position[:2] + signs * self.extent[:2] / 2 @ rotation_z(-self.yaw)[:2, :2]

    def distance_to(self, point: Any) -> float:
        """From its outline, seen from above; 0 inside."""
        x, y = self._from_above(point)
        if self._looks_round:
            return max(math.hypot(x, y) - self.size[0] / 2, 0)
        length, width, _ = self.extent
        return math.hypot(max(x - length / 2, 0), max(y - width / 2, 0))

    def gap_to(self, other: "Entity") -> float:
        """At least so far their outlines are apart, seen from above; negative if they overlap."""
        for one, round_one in ((self, other), (other, self)):
            if round_one._looks_round:
                return one.distance_to(round_one.position) - round_one.size[0] / 2
        axes = np.hstack([rotation_z(each.yaw)[:2, :2] for each in (self, other)])
        ours, theirs = self.corners @ axes, other.corners @ axes
        return float(np.maximum(ours.min(0) - theirs.max(0), theirs.min(0) - ours.max(0)).max())

    def overlaps(self, other: "Entity") -> bool:
        """Whether they are more than a millimetre inside each other."""
        if any(each.parts or each.is_tilted or each.joint for each in (self, other)):
            pose, other_pose = self.start_pose, other.start_pose
            reach = (math.hypot(*self.size) + math.hypot(*other.size)) / 2
            is_near = math.dist(pose.position, other_pose.position) < reach
            return is_near and self.solids.overlaps(pose, other.solids, other_pose)
        rise = abs(self.position[2] - other.position[2])
        for one, sphere in ((self, other), (other, self)):
            if sphere.shape == "sphere":
                apart = math.dist(one.position, sphere.position) - one.size[0] / 2
                if one.shape != "sphere":
                    above = max(rise - one.size[2] / 2, 0)
                    apart = math.hypot(one.distance_to(sphere.position), above)
                return apart < sphere.size[0] / 2 - _TOUCHING
        vertical_gap = rise - (self.size[2] + other.size[2]) / 2
        return vertical_gap < -_TOUCHING and self.gap_to(other) < -_TOUCHING

    @property
    def _looks_round(self) -> bool:
        """From above."""
        return self.shape == "sphere" or (self.shape == "cylinder" and not self.is_tilted)

    def _from_above(self, point: Any) -> tuple[float, float]:
        """A point's distances from its two middle lines."""
        x, y = float(point[0] - self.position[0]), float(point[1] - self.position[1])
        cos, sin = math.cos(self.yaw), math.sin(self.yaw)
        return abs(x * cos + y * sin), abs(y * cos - x * sin)

    def outside_by(self, point: Any) -> float:
        """How far a point is outside its outline, seen from above; negative inside."""
        x, y = self._from_above(point)
        if self._looks_round:
            return math.hypot(x, y) - self.size[0] / 2
        length, width, _ = self.extent
        return max(x - length / 2, y - width / 2)

    def unplaced(self) -> "Entity":
        """Without what an engine can change without building it anew: pose, and one colour."""
        color = self.color if self.parts else (0, 0, 0)
        return replace(self, position=(0, 0, 0), yaw=0, roll=0, pitch=0, color=color)
