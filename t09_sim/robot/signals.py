"""What passes between a controller and an engine. Joint arrays follow `JOINT_NAMES`."""

from dataclasses import dataclass

import numpy as np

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
    """Of each joint's drive: N m/rad, and N m s/rad."""

    stiffness: Array
    damping: Array


@dataclass(frozen=True, eq=False)
class JointCommand:
    """What every controller sends to an engine, whose own drives then give each joint

    stiffness x (position - q) + damping x (velocity - dq) + torque, within the joint's limit.
    """

    positions: Array
    gains: Gains  # an engine takes them anew only when this is another object
    velocities: Array | None = None  # None is 0, and costs nothing
    torques: Array | None = None

    @property
    def steady_torques(self) -> Array:
        """The share that depends on neither q nor dq, besides stiffness x position."""
        steady = np.zeros(len(self.positions)) if self.torques is None else self.torques
        return steady if self.velocities is None else steady + self.gains.damping * self.velocities
