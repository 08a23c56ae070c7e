"""Textures, generated in code. Columns run along +x and rows along -y, as a map's do."""

from collections.abc import Callable

import numpy as np

from t09_sim.common.geometry import Array, Pixels
from t09_sim.task.config import TaskConfig

_FLOOR_PIXELS = 1024
_WOOD_PIXELS = 512


def floor_tiles(config: TaskConfig) -> Pixels:
    """Grey tiles with the table's soft shadow painted in, which costs nothing to render."""
    generator = np.random.RandomState(1)
    length, width, _ = config.room.size
    fraction = (np.arange(_FLOOR_PIXELS) + 0.5) / _FLOOR_PIXELS - 0.5
    x, y = fraction[None, :] * length, -fraction[:, None] * width
    column, along_x = np.divmod((x + length / 2) / config.room.tile, 1)
    row, along_y = np.divmod((y + width / 2) / config.room.tile, 1)
    tones = generator.uniform(-0.02, 0.02, (int(row.max()) + 1, int(column.max()) + 1))
    shade = 0.66 + 0.06 * ((row + column) % 2) + tones[row.astype(int), column.astype(int)]
    shade += generator.uniform(-0.012, 0.012, shade.shape)
    shade[(along_x < 0.015) | (along_y < 0.015)] = 0.46

    def covered(position: Array, axis: int) -> Array:
        inside = config.table.size[axis] / 2 - np.abs(position - config.table.center[axis])
        return 0.5 + 0.5 * np.tanh(inside / 0.1)

    shade *= 1 - 0.38 * covered(x, 0) * covered(y, 1)
    for to_wall in (length / 2 - np.abs(x), width / 2 - np.abs(y)):
        shade *= 1 - 0.22 * np.exp(-to_wall / 0.25)
    return _tint(shade, (1.0, 0.99, 0.97))


def table_wood(config: TaskConfig) -> Pixels:
    """Planks whose grain runs along y."""
    generator = np.random.RandomState(2)
    fraction = np.arange(_WOOD_PIXELS) / _WOOD_PIXELS
    x, y = fraction[None, :], fraction[:, None]
    planks = max(1, round(config.table.size[0] / 0.14))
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


TEXTURES: dict[str, Callable[[TaskConfig], Pixels]] = {"tiles": floor_tiles, "wood": table_wood}
