"""The band of a test stand, which holds the robot by its torso."""

import numpy as np

from t09_sim.common.geometry import Array, vector
from t09_sim.robot.signals import BodyState
from t09_sim.robot.torso import locate_on_torso

_HOOK = vector([0, 0, 0.4])  # in `torso_link`
_LEVER = vector([0, 0, 0.22])  # from the torso's centre of mass to the hook
_STIFFNESS, _DAMPING, _SPIN_DAMPING = 1500.0, 200.0, 3.0  # N/m, N s/m and N m s/rad
_RISE, _RISING_SPEED = 0.4, 0.4  # m and m/s. The robot's weight stretches the band by 0.23 m


class Gantry:
    """It lifts the robot from where that stands, until the feet are clear of the floor."""

    def __init__(self, body: BodyState) -> None:
        self._start = locate_on_torso(body, _HOOK).position

    def pull(self, body: BodyState, time: float) -> tuple[Array, Array]:
        """The force and the torque on the torso."""
        hook = locate_on_torso(body, _HOOK)
        anchor = self._start + vector([0, 0, min(_RISE / 2 + _RISING_SPEED * time, _RISE)])
        force = _STIFFNESS * (anchor - hook.position) - _DAMPING * hook.velocity
        return force, np.cross(hook.rotation @ _LEVER, force) - _SPIN_DAMPING * hook.spin
