"""What passes between the controller and an engine. Joint arrays follow `JOINT_NAMES`."""

from dataclasses import dataclass

from t09_sim.common.geometry import Array, Pose


@dataclass(frozen=True, eq=False)
class BodyState:
    """The pelvis in the world frame and the joints, in SI units."""

    pelvis: Pose
    linear_velocity: Array  # of the pelvis's origin, along the world's axes
    angular_velocity: Array  # about the pelvis's own axes
    joint_positions: Array
    joint_velocities: Array


@dataclass(frozen=True, eq=False)
class Gains:
    """Torque = stiffness x (target - position) - damping x velocity, within the joint's limit."""

    stiffness: Array
    damping: Array
