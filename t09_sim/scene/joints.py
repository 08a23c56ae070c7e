"""Between a joint's position and its entity's pose.

States, files and messages hold only the pose, so every route reads the same position from it.
"""

import math
from collections.abc import Mapping

import numpy as np

from t09_sim.common.geometry import Array, quat_from_rotation, wrap_angle
from t09_sim.scene.entities import Entity
from t09_sim.scene.scene import Scene
from t09_sim.scene.state import JointState, ObjectState


def state_on_joint(entity: Entity, joint: JointState, contacts: tuple[str, ...]) -> ObjectState:
    assert entity.joint
    pose, motion = entity.pose_at(joint.position), _world_axis(entity) * joint.velocity
    if entity.joint.kind == "slide":
        return ObjectState(pose, motion, np.zeros(3), contacts)
    lever = pose.position - entity.pose.apply(entity.joint.anchor)
    return ObjectState(pose, np.cross(motion, lever), motion, contacts)


def read_joints(scene: Scene, objects: Mapping[str, ObjectState]) -> dict[str, JointState]:
    return {each.name: _read_joint(each, objects[each.name]) for each in scene.jointed}


def speed_on_joint(entity: Entity, velocity: Array, spin: Array) -> float:
    assert entity.joint
    return float(_world_axis(entity) @ (velocity if entity.joint.kind == "slide" else spin))


def _read_joint(entity: Entity, state: ObjectState) -> JointState:
    assert entity.joint
    joint, speed = entity.joint, speed_on_joint(entity, state.velocity, state.spin)
    if joint.kind == "slide":
        return JointState(float(joint.direction @ entity.pose.to_local(state.pose.position)), speed)
    turn = quat_from_rotation(entity.pose.rotation.T @ state.pose.rotation)
    angle = 2 * math.atan2(turn[1:] @ joint.direction, turn[0])
    middle = sum(joint.limits or ()) / 2
    return JointState(middle + wrap_angle(angle - middle), speed)


def _world_axis(entity: Entity) -> Array:
    assert entity.joint
    return entity.pose.rotation @ entity.joint.direction
