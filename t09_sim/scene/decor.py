"""Fixed things that make a room a living room or a kitchen. At yaw 0, the front faces -x."""

from itertools import product

from t09_sim.scene.entities import Entity
from t09_sim.scene.parts import Part, Point

Place = tuple[float, ...]  # x and y
_STEEL, _SCREEN, _LINEN = (0.3, 0.31, 0.33), (0.03, 0.04, 0.06), (0.94, 0.93, 0.9)
_LEAVES, _BARK = (0.16, 0.45, 0.18), (0.33, 0.22, 0.12)


def make_sofa(name: str, center: Place, color: Point, yaw: float = 0.0) -> Entity:
    parts = [
        Part("box", (0.8, 1.5, 0.3), (0, 0, 0.15)),
        Part("box", (0.2, 1.5, 0.55), (0.3, 0, 0.575)),
    ]
    for side in (-1, 1):
        parts.append(Part("box", (0.8, 0.16, 0.6), (0, side * 0.83, 0.3)))
        parts.append(Part("box", (0.6, 0.72, 0.14), (-0.11, side * 0.375, 0.37)))
    return _stand(name, parts, center, color, yaw)


def make_bed(name: str, center: Place, color: Point, yaw: float = 0.0) -> Entity:
    """With a long side to the front."""
    parts = [
        Part("box", (0.9, 1.9, 0.28), (0, 0, 0.14), _BARK),
        Part("box", (0.9, 0.05, 0.85), (0, 0.975, 0.425), _BARK),
        Part("box", (0.86, 1.86, 0.16), (0, 0, 0.36), _LINEN),
        Part("box", (0.9, 1.35, 0.16), (0, -0.27, 0.39)),
        Part("box", (0.55, 0.32, 0.1), (0, 0.7, 0.49), _LINEN),
    ]
    return _stand(name, parts, center, color, yaw)


def make_fridge(name: str, center: Place, color: Point, yaw: float = 0.0) -> Entity:
    parts = [Part("box", (0.58, 0.6, 1.6), (0, 0, 0.8))]
    for bottom, top, grip in ((0.06, 0.6, 0.45), (0.62, 1.6, 0.85)):
        parts.append(Part("box", (0.05, 0.6, top - bottom), (-0.32, 0, (top + bottom) / 2)))
        parts.append(Part("box", (0.03, 0.025, 0.24), (-0.36, 0.24, grip), _STEEL))
    parts.append(Part("box", (0.04, 0.59, 0.03), (-0.31, 0, 0.61), _SCREEN))
    return _stand(name, parts, center, color, yaw)


def make_chair(name: str, center: Place, color: Point, yaw: float = 0.0) -> Entity:
    parts = [
        Part("box", (0.44, 0.44, 0.04), (0, 0, 0.45)),
        Part("box", (0.04, 0.44, 0.22), (0.2, 0, 0.8)),
    ]
    for x, y in product((-0.2, 0.2), repeat=2):
        height = 0.9 if x > 0 else 0.44
        parts.append(Part("box", (0.038, 0.038, height), (x, y, height / 2)))
    return _stand(name, parts, center, color, yaw)


def make_plant(name: str, center: Place, color: Point, yaw: float = 0.0) -> Entity:
    """The colour is its pot's."""
    parts = [
        Part("cylinder", (0.36, 0.36, 0.4), (0, 0, 0.2)),
        Part("cylinder", (0.04, 0.04, 0.4), (0, 0, 0.6), _BARK),
    ]
    for crown in ((0, 0, 1.05), (0.08, 0.09, 0.85), (-0.1, 0.03, 0.82), (0.02, -0.1, 0.88)):
        parts.append(Part("sphere", (0.3,) * 3, crown, _LEAVES))
    return _stand(name, parts, center, color, yaw)


def make_television(name: str, center: Place, color: Point, yaw: float = 0.0) -> Entity:
    """The colour is that of the bench on which it stands."""
    parts = [
        Part("box", (0.4, 1.1, 0.45), (0, 0, 0.225)),
        Part("box", (0.16, 0.3, 0.02), (0, 0, 0.46), _STEEL),
        Part("box", (0.04, 0.06, 0.08), (0, 0, 0.5), _STEEL),
        Part("box", (0.04, 0.92, 0.54), (0, 0, 0.8), _STEEL),
        Part("box", (0.01, 0.88, 0.5), (-0.02, 0, 0.8), _SCREEN),
    ]
    return _stand(name, parts, center, color, yaw)


def _stand(name: str, parts: list[Part], center: Place, color: Point, yaw: float) -> Entity:
    return Entity.from_parts(name, parts, (center[0], center[1], 0.0), color, yaw=yaw)
