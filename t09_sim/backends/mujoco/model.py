"""The robot and a scene's solid entities, as a model for MuJoCo's physics."""

from typing import Any

import mujoco

from t09_sim.backends.mujoco.shapes import add_geom, add_solid_part
from t09_sim.backends.protocol import EngineSetup
from t09_sim.robot.joints import JOINT_NAMES, TORSO_LINK
from t09_sim.robot.self_collision import may_touch
from t09_sim.scene.entities import FLOOR, Entity
from t09_sim.scene.parts import Joint
from t09_sim.scene.solids import list_volumes

_ROBOT, _FIXED, _FIRST_LINK_BIT = 1, 2, 4  # collision bits
_STIFF_CONTACT = (0.01, 1.0)  # solref: the stiffest that a 5 ms step allows
# What stands on the floor goes on below it. A toe that is kicked into a wall would otherwise be
# nearest to the wall's underside, and be held there.
_FOUNDATION = 0.25
PREFIX = "entity/"  # keeps their names apart from the robot's


def build_model(setup: EngineSetup, entities: list[Entity]) -> mujoco.MjModel:
    spec = setup.robot.mujoco_spec("collision")
    spec.option.timestep = 1 / setup.physics_rate
    spec.option.integrator = mujoco.mjtIntegrator.mjINT_IMPLICITFAST
    spec.option.cone = mujoco.mjtCone.mjCONE_ELLIPTIC
    spec.option.impratio = 10
    # A state that has blown up must reach the judge, not be reset in silence.
    spec.option.disableflags |= mujoco.mjtDisableBit.mjDSBL_AUTORESET
    if sum(entity.is_moving for entity in entities) > 1:  # for one, it costs more than it saves
        spec.option.enableflags |= mujoco.mjtEnableBit.mjENBL_SLEEP
    spec.body(TORSO_LINK).mass += setup.payload
    _let_links_touch(spec)
    for name, armature, effort in zip(JOINT_NAMES, setup.armature, setup.effort, strict=True):
        joint = spec.joint(name)
        joint.armature = armature
        joint.solref_limit = _STIFF_CONTACT
        joint.solimp_limit[:2] = 0.99, 0.999
        actuator = spec.add_actuator(target=name, trntype=mujoco.mjtTrn.mjTRN_JOINT)
        actuator.biastype = mujoco.mjtBias.mjBIAS_AFFINE
        actuator.forcerange = (-effort, effort)
    for entity in entities:
        if entity.is_moving:
            _add_moving(spec, entity)
        else:
            _add_fixed(spec, entity)
    return spec.compile()


def _let_links_touch(spec: mujoco.MjSpec) -> None:
    """Links that may touch the same others share a bit: MuJoCo tests bits before all else."""
    links = list(dict.fromkeys(geom.parent.name for geom in spec.geoms))
    touched = {link: frozenset(it for it in links if may_touch(link, it)) for link in links}
    kinds = list(dict.fromkeys(touched.values()))
    bits = {link: _FIRST_LINK_BIT << kinds.index(touched[link]) for link in links}
    for geom in spec.geoms:
        link = geom.parent.name
        geom.contype = _ROBOT | bits[link]
        geom.conaffinity = _FIXED | sum({bits[other] for other in touched[link]})


def _add_fixed(spec: mujoco.MjSpec, entity: Entity) -> None:
    name = PREFIX + entity.name
    if entity.parts:
        body = spec.worldbody.add_body(name=name, pos=entity.position, quat=entity.pose.quat)
        _add_parts(spec, body, entity, contype=_FIXED, conaffinity=_ROBOT)
        return
    geom = add_geom(spec.worldbody, entity, name=name, contype=_FIXED, conaffinity=_ROBOT)
    if entity.name == FLOOR:  # a plane is the cheapest shape to stand on
        geom.type, geom.size = mujoco.mjtGeom.mjGEOM_PLANE, (0, 0, 1)
        return
    geom.pos, geom.quat = entity.position, entity.pose.quat
    is_upright_box = entity.shape == "box" and not entity.is_tilted
    if is_upright_box and entity.position[2] <= entity.size[2] / 2:
        geom.pos[2] -= _FOUNDATION
        geom.size[2] += _FOUNDATION


def _add_moving(spec: mujoco.MjSpec, entity: Entity) -> None:
    name, friction = PREFIX + entity.name, entity.friction
    body = spec.worldbody.add_body(name=name)
    settings = {
        "condim": 6,
        "friction": (friction.sliding, friction.spinning, friction.rolling),
        "priority": 1,
        "solref": _STIFF_CONTACT,
        "solimp": (0.98, 0.999, 0.001, 0.5, 2),
        "contype": _ROBOT | _FIXED,
        "conaffinity": _ROBOT | _FIXED,
    }
    if entity.joint:
        body.pos, body.quat = entity.position, entity.pose.quat
        _add_joint(body, entity.joint, name)
        # Like furniture, it meets the robot and loose things, whose own friction then holds.
        settings |= {"contype": _FIXED, "conaffinity": _ROBOT, "priority": 0, "condim": 3}
    else:
        body.add_freejoint(name=name)
    if entity.parts:
        _add_parts(spec, body, entity, **settings)
    else:
        add_geom(body, entity, name=name, mass=entity.mass, **settings)


def _add_joint(body: Any, joint: Joint, name: str) -> None:
    added = body.add_joint(
        name=name,
        type=getattr(mujoco.mjtJoint, f"mjJNT_{joint.kind.upper()}"),
        axis=joint.direction,
        pos=joint.anchor,
        range=joint.limits or (0, 0),
        frictionloss=joint.friction,
        damping=joint.damping,
        stiffness=joint.stiffness,
        springref=joint.rest,
    )
    # With MuJoCo's own softness, a drawer creeps below its friction, and passes its limits.
    added.solref_limit = added.solref_friction = _STIFF_CONTACT
    added.solimp_limit[:2] = added.solimp_friction[:2] = 0.999, 0.9999


def _add_parts(spec: mujoco.MjSpec, body: Any, entity: Entity, **settings: Any) -> None:
    """The mass is spread evenly over them."""
    geoms, volumes = [], []
    for index, part in enumerate(entity.parts):
        if part.solid:
            for number, geom in enumerate(add_solid_part(spec, body, part, **settings)):
                geom.name = f"{PREFIX}{entity.name}/{index}/{number}"
                geoms.append(geom)
            volumes += list_volumes(part)
    density = entity.mass / sum(volumes)
    for geom, volume in zip(geoms, volumes, strict=True):
        geom.mass = density * volume


def name_geoms(model: mujoco.MjModel, entities: list[Entity]) -> list[tuple[str, str]]:
    """For each geom, its entity's contact name and its part; or its link, and no part."""
    by_name, names = {entity.name: entity for entity in entities}, []
    for geom in map(model.geom, range(model.ngeom)):
        if geom.name.startswith(PREFIX):
            name, *place = geom.name.removeprefix(PREFIX).split("/")
            entity, index = by_name[name], int(place[0]) if place else 0
            names.append((entity.contact_name, entity.name_part(index)))
        else:
            names.append((model.body(geom.bodyid[0]).name, ""))
    return names
