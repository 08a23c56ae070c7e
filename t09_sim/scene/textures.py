"""Textures, generated in code. Columns run along +x and rows along -y, as a map's do."""

import math
from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np

from t09_sim.common.geometry import Array, Pixels

_FLOOR_PIXELS = 1024
_WOOD_PIXELS = 512


Pattern = Literal["tiles", "wood", "speckles", "stripes"]
PATTERNS: tuple[Pattern, ...] = get_args(Pattern)


@dataclass(frozen=True)
class Texture:
    """A pattern whose tiles, planks, speckles or stripes are `period` m wide."""

    kind: Pattern
    period: float
    shadow: tuple[float, ...] | None = None  # x, y, length, width, yaw; it costs nothing to render
    tint: tuple[float, float, float] = (1.0, 1.0, 1.0)
    seed: int = 1

    @property
    def mean_color(self) -> tuple[float, float, float]:
        red, green, blue = (min(0.66 * part, 1.0) for part in self.tint)
        return red, green, blue

    def pixels(self, length: float, width: float) -> Pixels:
        """For a face of that size."""
        fraction = (np.arange(_FLOOR_PIXELS) + 0.5) / _FLOOR_PIXELS - 0.5
        x, y = fraction[None, :] * length, -fraction[:, None] * width
        generator = np.random.RandomState(self.seed)
        if self.kind == "tiles":
            shade = _tiles((x + length / 2) / self.period, (y + width / 2) / self.period, generator)
        elif self.kind == "wood":
            shade = _wood(max(1, round(length / self.period)), generator)
        else:
            shade = _waves(x / self.period, y / self.period, generator, self.kind == "stripes")
        shade = shade.astype(np.float32)
        if self.shadow:
            shade = _darken(shade, self.shadow, length, width)
        channels = [(shade * (255 * part)).clip(0, 255).astype(np.uint8) for part in self.tint]
        return np.stack(channels, axis=-1)


def _tiles(x: Array, y: Array, generator: np.random.RandomState) -> Array:
    (column, along_x), (row, along_y) = np.divmod(x, 1), np.divmod(y, 1)
    tones = generator.uniform(-0.02, 0.02, (int(row.max()) + 1, int(column.max()) + 1))
    shade = 0.66 + 0.06 * ((row + column) % 2) + tones[row.astype(int), column.astype(int)]
    shade += generator.uniform(-0.012, 0.012, shade.shape)
    shade[(along_x < 0.015) | (along_y < 0.015)] = 0.46
    return shade


def _wood(planks: int, generator: np.random.RandomState) -> Array:
    """Planks whose grain runs along y."""
    fraction = np.arange(_WOOD_PIXELS) / _WOOD_PIXELS
    x, y = fraction[None, :], fraction[:, None]
    plank, across = np.divmod(x * planks, 1)
    phase = generator.uniform(0, 6, planks)[plank.astype(int)]
    grain = np.sin(170 * x + 3 * np.sin(5 * y + phase) + 1.2 * np.sin(13 * y + 30 * x))
    shade = 0.66 + 0.03 * np.sin(3 * phase) + 0.025 * grain
    shade = shade + generator.uniform(-0.02, 0.02, x.shape)
    return shade * np.where(across < 0.02, 0.8, 1.0)


def _waves(x: Array, y: Array, generator: np.random.RandomState, is_striped: bool) -> Array:
    """One wave gives stripes, and many give speckles."""
    waves = np.zeros((y.size, x.size), np.float32)
    for heading, phase in generator.uniform(0, 2 * np.pi, (1 if is_striped else 7, 2)):
        rate = 2 * np.pi * (1 if is_striped else generator.uniform(1, 4))
        waves += np.sin((rate * (x * np.cos(heading) + y * np.sin(heading)) + phase).astype("f"))
    return 0.66 + 0.1 * np.tanh(waves * (4 if is_striped else 0.7))


def _darken(shade: Array, shadow: tuple[float, ...], length: float, width: float) -> Array:
    """A floor, under a table and along the walls."""
    fraction = (np.arange(len(shade)) + 0.5) / len(shade) - 0.5
    x, y = fraction[None, :] * length, -fraction[:, None] * width
    center_x, center_y, depth, span, yaw = shadow
    ahead, left = (x - center_x).astype(np.float32), (y - center_y).astype(np.float32)
    cos, sin = math.cos(yaw), math.sin(yaw)
    inside = depth / 2 - abs(cos * ahead + sin * left), span / 2 - abs(cos * left - sin * ahead)
    along, across = (0.5 + 0.5 * np.tanh(each / 0.1) for each in inside)
    shade = shade * (1 - 0.38 * along * across)
    for to_wall in (length / 2 - np.abs(x), width / 2 - np.abs(y)):
        shade *= (1 - 0.22 * np.exp(-to_wall / 0.25)).astype(np.float32)
    return shade
