"""Whether a scene from a user's task can be built, stored and started."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import fields
from itertools import chain, combinations, product

import numpy as np
from pydantic import ValidationError

from t09_sim.common.errors import shorten
from t09_sim.common.geometry import rotation_z, vector
from t09_sim.scene.entities import FLOOR, Entity
from t09_sim.scene.parts import Joint, Part, bounds_of
from t09_sim.scene.scene import Scene
from t09_sim.scene.state import SceneState

MOST_ENTITIES, MOST_FREE, MOST_PARTS = 500, 50, 5000
MOST_MESH_BYTES = 32 * 2**20
_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_]{0,63}")
_TAKEN = {"robot", "score", "Looks", *(field.name for field in fields(SceneState))} - {"joints"}
_TAKEN_ENDINGS = ("_link", "_velocity", "_spin", "_contacts")
# Boxes around the robot as it starts, with any walker: size, and middle ahead, left and up, in m.
ROBOT_PARTS = {
    "the robot": ((0.3, 0.44, 1.3), (0.0, 0.0, 0.65)),
    "the robot's knees": ((0.17, 0.32, 0.3), (0.135, 0.0, 0.4)),
    "the robot's left arm": ((0.43, 0.17, 0.16), (0.13, 0.27, 0.84)),
    "the robot's right arm": ((0.43, 0.17, 0.16), (0.13, -0.27, 0.84)),
}


def find_scene_problems(scene: object) -> Iterator[str]:
    """Later checks rely on earlier ones, so only the first is to be taken."""
    if not isinstance(scene, Scene):
        yield f"scene has to return a Scene, not {shorten(scene)}"
        return
    if len(scene.entities) > MOST_ENTITIES:
        yield f"the scene has {len(scene.entities)} entities, and the limit is {MOST_ENTITIES}"
    parts = [part for entity in scene.entities for part in getattr(entity, "parts", ())]
    if len(parts) > MOST_PARTS:
        yield f"the scene has {len(parts)} parts, and the limit is {MOST_PARTS}"
    size = sum(len(part.mesh.encoded) for part in parts if getattr(part, "mesh", None))
    if size > MOST_MESH_BYTES:
        yield (
            f"the scene's meshes take {size / 2**20:.0f} MB, and the limit is "
            f"{MOST_MESH_BYTES // 2**20}; simplify them"
        )
    try:
        scene.as_stored()
    except ValidationError as error:
        first = error.errors()[0]
        yield f"{'.'.join(map(str, first['loc']))} of the scene: {first['msg'].lower()}"
    except (TypeError, ValueError) as error:
        yield f"the scene holds something that is no finite number or text: {error}"
    names = Counter(entity.name for entity in scene.entities)
    for entity in scene.entities:
        if names[entity.name] > 1:
            yield f"two entities are named {entity.name!r}"
        yield from (f"the entity {shorten(entity.name)} {it}" for it in _check_entity(entity))
    if not {FLOOR, "ceiling"} <= names.keys():
        yield "the scene has no room; begin its entities with make_room()"
    free = [entity.name for entity in scene.moving]
    if len(free) > MOST_FREE:
        yield f"the scene has {len(free)} free or jointed entities, and the limit is {MOST_FREE}"
    if scene.subject not in ("", *free):
        choices = ", ".join([*free, '"" for the robot'])
        yield f"the subject {scene.subject!r} is none of the free entities or joints: {choices}"
    taken = {f"{entity.name}_joint" for entity in scene.jointed} & set(free)
    if taken:
        yield f"the stored states use the name {min(taken)!r} for a joint; choose another"
    if scene.destination not in ("", *names):
        yield f"the destination {scene.destination!r} is no entity of the scene"
    clash = set(free) & {entity.part_of for entity in scene.entities}
    if clash:
        yield f"{min(clash)!r} names both a free entity and a whole of fixed parts"


def _check_entity(entity: Entity) -> Iterator[str]:
    for name in {entity.name, entity.contact_name}:
        if not _NAME.fullmatch(name):
            yield "needs a name of letters, digits and _, with a letter first"
        if name in _TAKEN or name.endswith(_TAKEN_ENDINGS) or "_hand_" in name:
            yield "has a name that the robot or the stored states use; choose another"
    yield from _check_shape(entity)
    for part in entity.parts:
        yield from (f"has a part that {problem}" for problem in _check_shape(part))
    if entity.parts:
        yield from _check_parts(entity)
    if entity.joint:
        yield from _check_joint(entity.joint, entity.mass)
    if entity.mass and not 0.001 <= entity.mass <= 1000:
        yield f"has the mass {entity.mass}; give kilograms from 0.001 to 1000, or 0 if it is fixed"
    if entity.is_moving and (entity.part_of or entity.texture or not entity.solid):
        yield "has a mass, so it has to be solid, without a texture, and part of nothing"
    if entity.texture and (entity.shape != "box" or entity.parts):
        yield "has a texture, which only a box can have"


def _check_shape(thing: Entity | Part) -> Iterator[str]:
    if not all(1e-4 <= edge <= 1000 for edge in thing.size):
        yield f"has the size {thing.size}; give metres, from 0.0001 to 1000"
    if len(set(thing.size[: {"box": 1, "cylinder": 2, "sphere": 3}[thing.shape]])) > 1:
        yield f"is a {thing.shape}, and so cannot have the size {thing.size}"
    if thing.color is not None and not all(0 <= part <= 1 for part in thing.color):
        yield f"has the colour {thing.color}; give red, green and blue from 0 to 1"


def _check_parts(entity: Entity) -> Iterator[str]:
    half = vector(entity.size) / 2
    if entity.shape != "box" or not np.allclose(bounds_of(entity.parts), [-half, half], atol=1e-6):
        yield "is not the box around its parts; make it with Entity.from_parts"
    if not any(part.solid for part in entity.parts):
        yield "has no solid part; for what is only painted on, give the entity solid=False"


def _check_joint(joint: Joint, mass: float) -> Iterator[str]:
    if not mass:
        yield "is on a joint, so it needs a mass"
    if not any(joint.axis):
        yield "has a joint whose axis has no direction"
    if min(joint.friction, joint.damping, joint.stiffness) < 0:
        yield "has a joint with a negative friction, damping or stiffness"
    low, high = joint.limits or (-math.inf, math.inf)
    if not (low < high and low <= joint.start <= high):
        yield f"has the joint limits {joint.limits}; give the lower first, around the start"
    if joint.kind == "hinge" and joint.limits and high - low > math.tau:
        yield "has a hinge that turns more than once; give radians, or no limits"


def place_robot(scene: Scene) -> Iterator[Entity]:
    start, yaw = vector([*scene.robot_start[:2], 0]), scene.robot_start_yaw
    for name, (size, middle) in ROBOT_PARTS.items():
        x, y, z = (start + rotation_z(yaw) @ middle).tolist()
        yield Entity(name, "box", size, (x, y, z), (0, 0, 0), yaw)


def find_start_problems(scene: Scene) -> Iterator[str]:
    """Of a scene that has none of the others."""
    robot = list(place_robot(scene))
    length, width, height = scene.room_size
    for entity in (robot[0], *scene.free):
        x, y, z = entity.position
        if abs(x) > length / 2 or abs(y) > width / 2 or not 0 < z < height:
            yield f"{entity.name} starts outside the room, at {entity.position}"
    solids = [entity for entity in scene.entities if entity.solid]
    for part, entity in product(robot, solids):
        if part.overlaps(entity):
            yield f"{part.name} and {entity.name} start inside each other"
    fixed = [entity for entity in solids if not entity.is_free]
    for first, second in chain(product(fixed, scene.free), combinations(scene.free, 2)):
        if first.overlaps(second):
            yield f"{first.name} and {second.name} start inside each other"
