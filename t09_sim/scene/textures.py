"""Textures, generated in code. Columns run along +x and rows along -y, as a map's do."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from t09_sim.common.geometry import Array, Pixels

_FLOOR_PIXELS = 1024
_WOOD_PIXELS = 512


@dataclass(frozen=True)
class Texture:
    """A pattern of tiles or planks, each `period` m wide."""

    kind: Literal["tiles", "wood"]
    period: float
    shadow: tuple[float, ...] | None = None  # x, y, length and width, m; it costs nothing to render

    def pixels(self, size: tuple[float, ...]) -> Pixels:
        """For a box of that size."""
        return (_tiles if self.kind == "tiles" else _wood)(self, *size[:2])


def _tiles(texture: Texture, length: float, width: float) -> Pixels:
    generator = np.random.RandomState(1)
    fraction = (np.arange(_FLOOR_PIXELS) + 0.5) / _FLOOR_PIXELS - 0.5
    x, y = fraction[None, :] * length, -fraction[:, None] * width
    column, along_x = np.divmod((x + length / 2) / texture.period, 1)
    row, along_y = np.divmod((y + width / 2) / texture.period, 1)
    tones = generator.uniform(-0.02, 0.02, (int(row.max()) + 1, int(column.max()) + 1))
    shade = 0.66 + 0.06 * ((row + column) % 2) + tones[row.astype(int), column.astype(int)]
    shade += generator.uniform(-0.012, 0.012, shade.shape)
    shade[(along_x < 0.015) | (along_y < 0.015)] = 0.46
    if texture.shadow:
        center_x, center_y, depth, span = texture.shadow
        inside = depth / 2 - np.abs(x - center_x), span / 2 - np.abs(y - center_y)
        along, across = (0.5 + 0.5 * np.tanh(each / 0.1) for each in inside)
        shade *= 1 - 0.38 * along * across
    for to_wall in (length / 2 - np.abs(x), width / 2 - np.abs(y)):
        shade *= 1 - 0.22 * np.exp(-to_wall / 0.25)
    return _tint(shade, (1.0, 0.99, 0.97))


def _wood(texture: Texture, length: float, _width: float) -> Pixels:
    """Planks whose grain runs along y."""
    generator = np.random.RandomState(2)
    fraction = np.arange(_WOOD_PIXELS) / _WOOD_PIXELS
    x, y = fraction[None, :], fraction[:, None]
    planks = max(1, round(length / texture.period))
    plank, across = np.divmod(x * planks, 1)
    phase = generator.uniform(0, 6, planks)[plank.astype(int)]
    grain = np.sin(170 * x + 3 * np.sin(5 * y + phase) + 1.2 * np.sin(13 * y + 30 * x))
    shade = (
        0.66 + 0.03 * np.sin(3 * phase) + 0.025 * grain + generator.uniform(-0.02, 0.02, x.shape)
    )
    shade *= np.where(across < 0.02, 0.8, 1.0)
    return _tint(shade, (1.0, 0.76, 0.55))


def _tint(shade: Array, color: tuple[float, float, float]) -> Pixels:
    return np.stack([(shade * (255 * part)).astype(np.uint8) for part in color], axis=-1)
