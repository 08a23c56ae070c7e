"""Furniture with parts and joints. At yaw 0, the front of each faces -x."""

import math
from collections.abc import Sequence
from dataclasses import replace

from t09_sim.scene.entities import Entity
from t09_sim.scene.parts import Joint, Part, Point

_WHITE, _OAK, _STEEL = (0.88, 0.87, 0.84), (0.62, 0.47, 0.3), (0.25, 0.26, 0.28)
_BOARD, _PLAY = 0.016, 0.003  # m: a board's thickness, and the gap around what moves
_BAR, _BEHIND_BAR, _BAR_LENGTH = 0.016, 0.05, 0.2
_DRAWER_HEIGHT, _DRAWER_MASS = 0.16, 1.5


def make_bin(
    name: str,
    center: Point,
    size: Point = (0.24, 0.24, 0.05),
    color: Point = _OAK,
    yaw: float = 0.0,
    wall: float = 0.006,
    mass: float = 0.0,
) -> Entity:
    """An open box that stands on `center`. With a mass, it is loose."""
    return Entity.from_parts(name, _tray(size, wall), center, color, yaw=yaw, mass=mass)


def make_cabinet(
    name: str,
    center: tuple[float, ...],
    size: Point = (0.45, 0.5, 0.8),
    yaw: float = 0.0,
    drawers: int = 1,
    friction: float = 3.0,
    opened: float = 0.0,
    color: Point = _WHITE,
) -> list[Entity]:
    """NAME, and NAME_drawer_0, ... from the top down. The first starts `opened` m out.

    A drawer takes `friction` N to move, and comes out by three quarters of its depth.
    """
    (depth, width, height), origin = size, (center[0], center[1], 0.0)
    plinth = height - _BOARD - drawers * _DRAWER_HEIGHT
    if drawers < 1 or plinth < _BOARD:
        raise ValueError(f"a cabinet of {height:g} m has no room for {drawers} drawers")
    body = [
        Part("box", (depth, width, _BOARD), (0, 0, height - _BOARD / 2)),
        Part("box", (depth, width - 2 * _BOARD, plinth), (0, 0, plinth / 2)),
        Part(
            "box",
            (_BOARD, width, height - _BOARD),
            ((depth - _BOARD) / 2, 0, (height - _BOARD) / 2),
        ),
    ]
    for side in (-1, 1):
        middle = (0, side * (width - _BOARD) / 2, (height - _BOARD) / 2)
        body.append(Part("box", (depth, _BOARD, height - _BOARD), middle))
    pieces = [Entity.from_parts(name, body, origin, color, yaw=yaw)]
    for index in range(drawers):
        floor = height - _BOARD - (index + 1) * _DRAWER_HEIGHT + _PLAY
        slide = Joint("slide", (-1, 0, 0), (0, 0.75 * depth), friction=friction, damping=5.0)
        pieces.append(
            Entity.from_parts(
                f"{name}_drawer_{index}",
                _drawer(depth, width),
                (*origin[:2], floor),
                _OAK,
                yaw=yaw,
                mass=_DRAWER_MASS,
                joint=replace(slide, start=opened if index == 0 else 0.0),
            )
        )
    return pieces


def make_cupboard(
    name: str,
    center: tuple[float, ...],
    yaw: float = 0.0,
    shelf: float = 0.75,
    friction: float = 0.3,
    color: Point = _WHITE,
) -> list[Entity]:
    """NAME, with one compartment over the height `shelf`, and NAME_door, hinged on the right.

    The door takes `friction` N m to move, and swings towards the front by up to 2 rad.
    """
    depth, width, inside = 0.35, 0.5, 0.36
    origin, middle = (center[0], center[1], 0.0), shelf + inside / 2
    body = [
        Part("box", (depth, width, shelf), (0, 0, shelf / 2)),
        Part("box", (depth, width, _BOARD), (0, 0, shelf + inside + _BOARD / 2)),
        Part("box", (_BOARD, width, inside), ((depth - _BOARD) / 2, 0, middle)),
    ]
    for side in (-1, 1):
        body.append(Part("box", (depth, _BOARD, inside), (0, side * (width - _BOARD) / 2, middle)))
    front = -depth / 2 - _PLAY - _BOARD
    leaf = Part("box", (_BOARD, width, inside), (front + _BOARD / 2, 0, middle))
    grip = _handle(front, (width - _BAR_LENGTH) / 2, shelf + 0.07)
    hinge = Joint("hinge", (0, 0, 1), (0, 2.0), (front, -width / 2, 0), friction, damping=0.3)
    return [
        Entity.from_parts(name, body, origin, color, yaw=yaw),
        Entity.from_parts(
            f"{name}_door", [leaf, *grip], origin, _OAK, yaw=yaw, mass=1.5, joint=hinge
        ),
    ]


def make_shelf(
    name: str,
    center: tuple[float, ...],
    boards: Sequence[float] = (0.2, 0.6, 1.0),
    yaw: float = 0.0,
    size: tuple[float, float] = (0.3, 1.1),
    color: Point = _OAK,
) -> Entity:
    """Open at the front. `boards` are the heights of their tops, and `size` is depth and width."""
    (depth, width), height = size, max(boards) + 0.35
    parts = [
        Part("box", (depth, width, _BOARD), (0, 0, it - _BOARD / 2)) for it in (*boards, height)
    ]
    parts.append(Part("box", (_BOARD, width, height), ((depth + _BOARD) / 2, 0, height / 2)))
    for side in (-1, 1):
        middle = (0, side * (width + _BOARD) / 2, height / 2)
        parts.append(Part("box", (depth, _BOARD, height), middle))
    return Entity.from_parts(name, parts, (center[0], center[1], 0.0), color, yaw=yaw)


def make_button(
    name: str, center: Point, color: Point, yaw: float = 0.0, size: float = 0.07
) -> Entity:
    """On an upright face, in which `center` lies. It goes in by 2 cm, at 6 N, and springs back."""
    cap = Part("cylinder", (size, size, 0.035), (-0.0175, 0, 0), rpy=(0, math.pi / 2, 0))
    spring = Joint("slide", (1, 0, 0), (0, 0.02), damping=8.0, stiffness=200.0, rest=-0.01)
    return Entity.from_parts(name, [cap], center, color, yaw=yaw, mass=0.1, joint=spring)


def make_door(
    name: str,
    hinge: tuple[float, ...],
    yaw: float = 0.0,
    size: tuple[float, float] = (0.9, 2.0),
    mass: float = 15.0,
    spring: float = 0.0,
    color: Point = _OAK,
    preload: float = 0.0,
) -> Entity:
    """A leaf to the right of its hinge, which opens away from its front by up to 2 rad.

    `size` is its width and height. A `spring`, in N m for each rad, closes it, as if it were
    `preload` rad further open.
    """
    (width, height), thickness, gap = size, 0.04, 0.01
    leaf = Part("box", (thickness, width, height - gap), (0, -width / 2, (height + gap) / 2))
    grip = _handle(-thickness / 2, 0.2 - width, min(1.0, height / 2))
    swing = Joint("hinge", (0, 0, 1), (0, 2.0), friction=0.2, damping=1.0, stiffness=spring)
    swing = replace(swing, rest=-preload) if preload else swing
    origin = (hinge[0], hinge[1], 0.0)
    return Entity.from_parts(name, [leaf, *grip], origin, color, yaw=yaw, mass=mass, joint=swing)


def _tray(size: Point, wall: float) -> list[Part]:
    """With the middle of its underside at the origin."""
    depth, width, height = size
    parts = [Part("box", (depth, width, wall), (0, 0, wall / 2))]
    for side in (-1, 1):
        up = (height + wall) / 2
        parts += [
            Part("box", (wall, width, height - wall), (side * (depth - wall) / 2, 0, up)),
            Part(
                "box", (depth - 2 * wall, wall, height - wall), (0, side * (width - wall) / 2, up)
            ),
        ]
    return parts


def _drawer(depth: float, width: float) -> list[Part]:
    """For a cabinet of that size, with the middle of the cabinet's depth at the origin."""
    height, front = _DRAWER_HEIGHT - 2 * _PLAY, -depth / 2 - _BOARD
    tray = _tray((depth - _BOARD - _PLAY, width - 2 * (_BOARD + _PLAY), height - _BOARD), _BOARD)
    setback = (_BOARD + _PLAY) / 2
    return [
        *(replace(it, position=(it.position[0] - setback, *it.position[1:])) for it in tray),
        Part("box", (_BOARD, width, height), (front + _BOARD / 2, 0, height / 2)),
        *_handle(front, 0, height / 2),
    ]


def _handle(face: float, across: float, up: float) -> list[Part]:
    """A level bar on two posts, before a face that looks along -x."""
    bar_at, length = face - _BEHIND_BAR - _BAR / 2, (_BAR, _BAR, _BAR_LENGTH)
    parts = [Part("cylinder", length, (bar_at, across, up), _STEEL, (math.pi / 2, 0, 0))]
    for side in (-1, 1):
        post_at = ((face + bar_at) / 2, across + side * (_BAR_LENGTH / 2 - _BAR), up)
        parts.append(Part("box", (face - bar_at, _BAR / 2, _BAR / 2), post_at, _STEEL))
    return [replace(part, name="handle") for part in parts]
