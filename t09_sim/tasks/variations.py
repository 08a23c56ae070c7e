"""The variations' names and ranges, and the two that apply to any task's scene."""

import colorsys
import math
import random
import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from typing import Annotated

from pydantic import AfterValidator, Field

from t09_sim.common.errors import InputError, describe_unknown
from t09_sim.common.settings import NonNegative, Number, Positive, Settings
from t09_sim.scene.entities import FLOOR, WALL, Entity, Point
from t09_sim.scene.scene import CameraFlaws, Light, Scene
from t09_sim.scene.textures import PATTERNS, Texture

VARIATIONS = ("appearance", "camera", "distractors", "language", "objects", "search", "table")
FOR_ANY_TASK = ("appearance", "camera")


def _span(low: float, high: float) -> AfterValidator:
    def check(pair: tuple[float, float]) -> tuple[float, float]:
        if not low <= pair[0] <= pair[1] <= high:
            raise ValueError(f"should be a range within {low:g} to {high:g}, the smaller first")
        return pair

    return AfterValidator(check)


Span = tuple[Number, Number]
Counts = tuple[int, int]
# Hue in degrees, saturation and value.
_COLORS: dict[str, tuple[Span, Span, Span]] = {
    "red": ((-6, 4), (0.8, 1), (0.65, 0.95)),
    "orange": ((24, 32), (0.85, 1), (0.92, 1)),
    "yellow": ((52, 60), (0.75, 1), (0.88, 1)),
    "green": ((100, 140), (0.6, 1), (0.45, 0.85)),
    "turquoise": ((170, 184), (0.6, 0.9), (0.75, 0.9)),
    "blue": ((212, 232), (0.7, 1), (0.6, 1)),
    "purple": ((272, 288), (0.65, 0.95), (0.5, 0.8)),
    "pink": ((320, 335), (0.35, 0.55), (0.95, 1)),
    "black": ((0, 360), (0, 0.2), (0.05, 0.13)),
    "white": ((0, 360), (0, 0.03), (0.94, 1)),
}


class DistractorRanges(Settings):
    """How many more objects and squares there are, and where, m."""

    objects: Annotated[Counts, _span(0, 12)]
    squares: Annotated[Counts, _span(0, 4)]
    distance: Annotated[Span, _span(0.2, 10)]
    square_edge: Annotated[Span, _span(0.05, 1)]


class ObjectRanges(Settings):
    """The size, m, and mass, kg, of a ball, cube or can."""

    size: Annotated[Span, _span(0.01, 0.2)]
    mass: Annotated[Span, _span(0.001, 5)]
    can_width: Annotated[Span, _span(0.2, 1)]


class TableRanges(Settings):
    """The table's size and its distance from the object, m."""

    depth: Annotated[Span, _span(0.4, 3)]
    width: Annotated[Span, _span(0.4, 3)]
    height: Annotated[Span, _span(0.2, 1.2)]
    distance: Annotated[Span, _span(0.3, 100)]


class SearchRanges(Settings):
    """The boxes in the way, and the robot's start, m."""

    boxes: Annotated[Counts, _span(0, 10)]
    box_edge: Annotated[Span, _span(0.05, 2)]
    box_height: Annotated[Span, _span(0.05, 2)]
    nearest_start: Annotated[Positive, Field(ge=0.5)]


class AppearanceRanges(Settings):
    """The light, and the shades of the named colours; angles in degrees."""

    light_level: Annotated[Span, _span(0.05, 2)]
    light_tint: Annotated[Span, _span(0, 1)]
    light_elevation: Annotated[Span, _span(0, 90)]
    hue_shift: Annotated[Span, _span(-25, 25)]
    shade: Annotated[Span, _span(0.1, 1)]


class CameraRanges(Settings):
    """How far a camera is off its mount, m and degrees, and the flaws of its images."""

    shift: Annotated[NonNegative, Field(le=0.2)]
    turn: Annotated[NonNegative, Field(le=45)]
    zoom: Annotated[Span, _span(0.25, 2)]
    exposure: Annotated[Span, _span(0.05, 10)]
    blur: Annotated[Span, _span(0, 20)]
    noise: Annotated[Span, _span(0, 100)]


class VariationRanges(Settings):
    """The contents of `config/variations.yaml`."""

    distractors: DistractorRanges
    objects: ObjectRanges
    table: TableRanges
    search: SearchRanges
    appearance: AppearanceRanges
    camera: CameraRanges


def parse_variation(text: str) -> tuple[str, ...]:
    """Sorted names, from a list such as "table, search", or from "all" or "none"."""
    names = {word.strip("'\"") for word in re.split(r"[,+\s]", text.lower().strip(" []"))}
    unknown = names - {*VARIATIONS, "all", "none", ""}
    if unknown:
        raise InputError(describe_unknown("variation", min(unknown), (*VARIATIONS, "all")))
    return tuple(name for name in VARIATIONS if names & {name, "all"})


def name_condition(variation: Collection[str]) -> str:
    return "all" if len(variation) == len(VARIATIONS) else "+".join(variation) or "none"


class Draws:
    """A random stream of its own for each name, such as a variation's, and seed and layout."""

    def __init__(self, variation: str, seed: int, layout: int) -> None:
        # Of all generators' methods, only Random.random() is promised to repeat in later versions.
        self._next = random.Random(f"{variation} {seed} {layout}").random

    def between(self, low: float, high: float) -> float:
        return low + (high - low) * self._next()

    def whole(self, low: int, high: int) -> int:
        """Both ends are included."""
        return int(self.between(low, high + 1))

    def one_of[T](self, choices: Sequence[T]) -> T:
        return choices[self.whole(0, len(choices) - 1)]

    def some_of[T](self, choices: Sequence[T], count: int) -> list[T]:
        """Different ones, in any order."""
        left = list(choices)
        return [left.pop(self.whole(0, len(left) - 1)) for _ in range(count)]

    def around(self, middle: float, spread: float) -> float:
        return self.between(middle - spread, middle + spread)

    def colors(self, count: int) -> list[tuple[str, Point]]:
        """Different names, each with a shade that people would call so."""
        return [(name, self._shade(*_COLORS[name])) for name in self.some_of(list(_COLORS), count)]

    def _shade(self, hues: Span, saturations: Span, values: Span) -> Point:
        hue, saturation, value = (self.between(*it) for it in (hues, saturations, values))
        return colorsys.hsv_to_rgb(hue / 360 % 1, saturation, value)

    def angle(self) -> float:
        return self.between(-math.pi, math.pi)

    def vector(self, longest: float) -> Point:
        """In any direction."""
        z, around, length = self.between(-1, 1), self.angle(), self.between(0, longest)
        level = length * math.sqrt(1 - z * z)
        return level * math.cos(around), level * math.sin(around), length * z


def vary_cameras(scene: Scene, names: Iterable[str], ranges: CameraRanges, draw: Draws) -> Scene:
    def flaws() -> CameraFlaws:
        shift, turn = draw.vector(ranges.shift), draw.vector(math.radians(ranges.turn))
        spans = (ranges.zoom, ranges.exposure, ranges.blur, ranges.noise)
        return CameraFlaws(shift, turn, *(draw.between(*span) for span in spans))

    return replace(scene, cameras={name: flaws() for name in names})


def vary_appearance(scene: Scene, ranges: AppearanceRanges, draw: Draws) -> Scene:
    """Surfaces stay pale or brown, so that nothing but a coloured thing has a named colour."""
    around, up = draw.angle(), math.radians(draw.between(*ranges.light_elevation))
    level = draw.between(*ranges.light_level)
    red, green, blue = (level * draw.between(*ranges.light_tint) for _ in range(3))
    direction = (math.cos(up) * math.cos(around), math.cos(up) * math.sin(around), -math.sin(up))

    def surface(hues: Span, saturations: Span, values: Span, periods: Span) -> Texture:
        tint = colorsys.hsv_to_rgb(*(draw.between(*span) for span in (hues, saturations, values)))
        return Texture(
            draw.one_of(PATTERNS), draw.between(*periods), None, tint, draw.whole(3, 999)
        )

    looks = {
        FLOOR: surface((0, 1), (0, 0.2), (0.6, 1.2), (0.2, 1.0)),
        WALL: surface((0, 1), (0, 0.2), (0.8, 1.3), (0.2, 1.0)),
        "table": surface((0.05, 0.1), (0.1, 0.55), (0.5, 1.2), (0.08, 0.3)),
    }
    shades: dict[Point, Point] = {}

    def restyle(entity: Entity) -> Entity:
        if look := looks.get(entity.part_of):
            if entity.texture or entity.name.endswith("_wall"):
                shadow = entity.texture.shadow if entity.texture else None
                entity = replace(entity, texture=replace(look, shadow=shadow))
            return entity if entity.name == "ceiling" else replace(entity, color=look.mean_color)
        if entity.part_of:
            return entity
        if entity.color not in shades:
            hue, saturation, value = colorsys.rgb_to_hsv(*entity.color)
            hue += draw.between(*ranges.hue_shift) / 360
            value *= draw.between(*ranges.shade)
            shades[entity.color] = colorsys.hsv_to_rgb(hue % 1, saturation, value)
        return replace(entity, color=shades[entity.color])

    entities = tuple(map(restyle, scene.entities))
    return replace(scene, entities=entities, light=Light(direction, (red, green, blue)))
