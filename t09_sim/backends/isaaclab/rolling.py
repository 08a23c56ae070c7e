"""Rolling and spinning friction, which PhysX lacks."""

import numpy as np

from t09_sim.common.geometry import Array, norm
from t09_sim.task.config import Ball

_SPHERE_INERTIA = 0.4  # times mass and radius squared


def braked_spin(ball: Ball, velocity: Array, spin: Array, support: Array, time: float) -> Array:
    """The spin after `time` s on a fixed surface that pushes with the force `support`, in N.

    As in MuJoCo, each torque is at most a length times that force. It changes the spin alone; the
    surface's grip then slows the ball. Vectors are along the world's axes.
    """
    normal, inertia = support / norm(support), _SPHERE_INERTIA * ball.mass * ball.radius**2
    twist = (spin @ normal) * normal
    # Angular momentum about the point of contact, over the inertia: 0 for a ball about to rest.
    roll = spin - twist + np.cross(normal, velocity) / (_SPHERE_INERTIA * ball.radius)
    for motion, lever in ((roll, ball.rolling_friction), (twist, ball.spin_friction)):
        most = lever * norm(support) * time / inertia
        spin = spin - motion * min(1.0, most / max(norm(motion), 1e-12))
    return spin
