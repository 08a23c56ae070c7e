"""When stance can take over from a walking policy."""

import numpy as np

from t09_sim.common.geometry import norm, rotation_z
from t09_sim.control.gait import Gait
from t09_sim.control.stance import support_center
from t09_sim.robot.sensed import SensedRobot

_STILL_SPEED, _STILL_SPIN = 0.15, 0.6
_LOADED_FOOT = 50.0  # N
_CAPTURE_TIME = 0.27  # s: sqrt(height of the centre of mass / g)
_CAPTURE_RADIUS = 0.07
_LONGEST_STRIDE = 0.15


def could_stop_here(robot: SensedRobot, gait: Gait) -> bool:
    """Whether it could stay where it is, on two flat feet."""
    body = robot.body
    if norm(body.linear_velocity) > _STILL_SPEED or norm(body.angular_velocity) > _STILL_SPIN:
        return False
    feet = robot.feet
    stride, width, _ = np.abs((feet[0].position - feet[1].position) @ rotation_z(body.pelvis.yaw))
    capture = (robot.measured.center_of_mass + _CAPTURE_TIME * body.linear_velocity)[:2]
    return bool(
        robot.contact_forces[:2, 2].min() > _LOADED_FOOT
        and max(foot.tilt for foot in feet) < gait.flat_foot
        and stride < _LONGEST_STRIDE
        and width < gait.widest_stance
        and norm(capture - support_center(feet)) < _CAPTURE_RADIUS
    )
