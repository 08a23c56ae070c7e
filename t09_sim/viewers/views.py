"""Outside views of a saved state, and text on pictures."""

import math
import textwrap
from functools import cache, lru_cache

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from t09_sim.common.geometry import Array, Pixels, Pose, rotation_from_rpy, rotation_z, vector
from t09_sim.drawing.renderer import SceneRenderer
from t09_sim.robot.cameras import OPTICAL_AXES
from t09_sim.scene.scene import Scene
from t09_sim.scene.state import SceneState

BACKGROUND, TEXT, FAINT = (24, 27, 33), (236, 238, 241), (150, 157, 168)
GOOD, BAD, WARNING = (88, 204, 130), (245, 115, 105), (240, 190, 80)
_FITS, _ROBOT_HEIGHT = 0.4, 1.3  # m: what the nearest close-up shows whole


def looking_at(target: Array, offset: Array) -> Pose:
    x, y, z = -offset
    rotation = rotation_from_rpy([0, math.atan2(-z, math.hypot(x, y)), math.atan2(y, x)])
    return Pose.from_rotation(target + offset, rotation @ OPTICAL_AXES)


def _clear_offset(scene: Scene, target: Array, offset: Array) -> Array:
    """`offset`, or the nearest turn of it from which the view stays in the room, and is free."""
    limit, boxes = (
        vector(scene.room_size) / [2, 2, 1] - 0.1,
        [it for it in scene.entities if it.solid],
    )
    for turn in (0, 0.6, -0.6, 1.2, -1.2, 2, -2, math.pi):
        turned = rotation_z(turn) @ offset
        sight = target + np.linspace(0.3, 1, 6)[:, None] * turned
        if (abs(sight[-1]) < limit).all() and not any(
            abs(point[2] - box.position[2]) < box.extent[2] / 2 and not box.distance_to(point)
            for box in boxes
            for point in sight.tolist()
        ):
            return turned
    return (target + offset).clip(-limit, limit) - target


def third_person(
    renderer: SceneRenderer, scene: Scene, state: SceneState, size: tuple[int, int]
) -> Pixels:
    """The whole robot, from the side on which the subject started."""
    side = math.copysign(1, scene.subject_start[1])
    subject = scene.locate_subject(state)
    towards = 0.25 * (subject - state.pelvis.position)[:2]
    target = vector([*(state.pelvis.position[:2] + towards.clip(-0.55, 0.55)), 0.58])
    offset = _clear_offset(scene, target, vector([-0.25, 2.1 * side, 0.7]))
    return renderer.render_view(looking_at(target, offset), math.radians(43), *size)


def close_up(
    renderer: SceneRenderer, scene: Scene, state: SceneState, size: tuple[int, int]
) -> Pixels:
    """The subject, from the right."""
    target = scene.locate_subject(state) + vector([0, 0, 0.05])
    length = max(scene[scene.subject].size) if scene.subject else _ROBOT_HEIGHT
    offset = _clear_offset(scene, target, vector([0.25, -0.6, 0.22]) * max(1, length / _FITS))
    return renderer.render_view(looking_at(target, offset), math.radians(40), *size)


@cache
def font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size)


def stamp(pixels: Pixels, corner: tuple[int, int], text: str, size: int) -> None:
    """One line on the background, for text that changes often: its words are drawn only once."""
    line = np.hstack([_draw_word(f"{word} ", size) for word in text.split(" ")])
    area = pixels[corner[1] :, corner[0] :][: len(line), : line.shape[1]]
    area[:] = line[:, : area.shape[1]]


@lru_cache(256)
def _draw_word(word: str, size: int) -> Pixels:
    picture = Image.new("RGB", (round(font(size).getlength(word)), size + 4), BACKGROUND)
    ImageDraw.Draw(picture).text((0, 0), word, TEXT, font(size))
    return np.asarray(picture)


def write(
    draw: ImageDraw.ImageDraw,
    corner: tuple[int, int],
    text: str,
    size: int,
    color: tuple[int, int, int] = TEXT,
    *,
    width: int = 2000,
    lines: int = 1,
) -> None:
    """Write text wrapped to `width` pixels, and cut after `lines` lines."""
    rows = textwrap.wrap(text[:1000], int(width / size / 0.5), max_lines=lines, placeholder=" ...")
    for index, row in enumerate(rows):
        draw.text((corner[0], corner[1] + index * (size + 4)), row, color, font(size))
