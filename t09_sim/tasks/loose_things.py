"""Things that the robot can move. Each stands on the point that it is given."""

import math

from t09_sim.scene.entities import Entity, Friction
from t09_sim.scene.parts import Part, Point

_TIN, _TAPE, _RUBBER = (0.78, 0.79, 0.82), (0.85, 0.78, 0.6), (0.1, 0.1, 0.1)
_ACROSS = (math.pi / 2, 0.0, 0.0)  # lays a cylinder along y


def make_block(name: str, on: Point, color: Point, yaw: float = 0.0, edge: float = 0.06) -> Entity:
    return Entity(name, "box", (edge,) * 3, _above(on, edge), color, yaw, mass=0.08)


def make_ball(name: str, on: Point, color: Point, yaw: float = 0.0, size: float = 0.08) -> Entity:
    return Entity(name, "sphere", (size,) * 3, _above(on, size), color, yaw, mass=0.06)


def make_can(name: str, on: Point, color: Point, yaw: float = 0.0, mass: float = 0.25) -> Entity:
    """A drink's, of 66 by 115 mm."""
    width, height, rim = 0.066, 0.115, 0.008
    parts = [
        Part("cylinder", (width, width, height), (0, 0, height / 2), visible=False),
        Part("cylinder", (width, width, height - 2 * rim), (0, 0, height / 2), solid=False),
        Part("cylinder", (width - rim, width - rim, height), (0, 0, height / 2), _TIN, solid=False),
    ]
    return Entity.from_parts(name, parts, on, color, yaw=yaw, mass=mass)


def make_cup(name: str, on: Point, color: Point, yaw: float = 0.0) -> Entity:
    """With a lid, and no handle."""
    width, height = 0.07, 0.09
    parts = [
        Part("cylinder", (width, width, height), (0, 0, height / 2)),
        Part("cylinder", (0.074, 0.074, 0.008), (0, 0, height - 0.003), _TAPE, solid=False),
        Part("cylinder", (0.007, 0.007, 0.03), (0.012, 0, height + 0.012), _TIN, solid=False),
    ]
    return Entity.from_parts(name, parts, on, color, yaw=yaw, mass=0.12)


def make_carton(
    name: str, on: Point, color: Point, yaw: float = 0.0, edge: float = 0.25, mass: float = 1.0
) -> Entity:
    """A closed box, with tape across its top."""
    parts = [
        Part("box", (edge,) * 3, (0, 0, edge / 2)),
        Part("box", (edge + 0.001, edge / 5, 0.06), (0, 0, edge - 0.0295), _TAPE, solid=False),
    ]
    return Entity.from_parts(name, parts, on, color, yaw=yaw, mass=mass)


def make_cart(name: str, on: Point, color: Point, yaw: float = 0.0, mass: float = 8.0) -> Entity:
    """A trolley whose grip faces -x.

    Its castors glide any way, against an eighth of its weight.
    """
    length, width, wheel = 0.65, 0.6, 0.1
    back = -length / 2
    parts = [
        Part("box", (length, width, 0.12), (0, 0, 0.17)),
        Part("box", (length, width, 0.02), (0, 0, 0.55)),
        Part("box", (0.02, width + 0.1, 0.22), (back - 0.12, 0, 0.87), name="grip"),
    ]
    for side in (-1, 1):
        y = side * (width / 2 - 0.02)
        parts.append(Part("box", (0.12, 0.02, 0.02), (back - 0.06, y, 0.87), _TIN))
        for x, height in ((back + 0.02, 0.7), (-back - 0.02, 0.34)):
            parts.append(Part("box", (0.025, 0.025, height), (x, y, 0.22 + height / 2), _TIN))
            hub = (0.9 * x, y, wheel / 2)
            parts.append(Part("sphere", (wheel,) * 3, hub, visible=False))
            parts.append(
                Part("cylinder", (wheel, wheel, 0.035), hub, _RUBBER, _ACROSS, solid=False)
            )
    castors = Friction(sliding=0.125, spinning=0.0, rolling=0.0, damping_when_held=0.0)
    return Entity.from_parts(name, parts, on, color, yaw=yaw, mass=mass, friction=castors)


def _above(point: Point, height: float) -> Point:
    return point[0], point[1], point[2] + height / 2
