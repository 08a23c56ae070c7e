"""Rolling and spinning friction, which PhysX lacks."""

import numpy as np

from t09_sim.common.geometry import Array, norm
from t09_sim.scene.entities import Entity

_INERTIA = {"sphere": 0.4, "cylinder": 0.5, "box": 2 / 3}  # times mass and half the width squared


def braked_spin(thing: Entity, velocity: Array, spin: Array, support: Array, time: float) -> Array:
    """The spin after `time` s on a fixed surface that pushes with the force `support`, in N.

    As in MuJoCo, each torque is at most a length times that force. It changes the spin alone; the
    surface's grip then slows the thing. Vectors are along the world's axes.
    """
    share, radius = _INERTIA[thing.shape], thing.size[0] / 2
    normal, inertia = support / norm(support), share * thing.mass * radius**2
    twist = (spin @ normal) * normal
    roll = spin - twist
    if thing.shape == "sphere":  # its angular momentum about the contact: 0 if about to rest
        roll = roll + np.cross(normal, velocity) / (share * radius)
    for motion, lever in ((roll, thing.friction.rolling), (twist, thing.friction.spinning)):
        most = lever * norm(support) * time / inertia
        spin = spin - motion * min(1.0, most / max(norm(motion), 1e-12))
    return spin
