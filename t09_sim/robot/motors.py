"""What a program asks of motors that it commands itself."""

from collections.abc import Sequence

import numpy as np

from t09_sim.common.geometry import Array, vector
from t09_sim.robot.joints import BODY, HAND, JOINT_NAMES
from t09_sim.robot.requests import RejectedError
from t09_sim.robot.signals import JointCommand

# Targets have a row for each joint, and these columns. The torque is
# kp x (q - angle) + kd x (dq - speed) + tau.
COLUMNS = ("q", "dq", "tau", "kp", "kd")
Q, DQ, TAU, KP, KD = range(len(COLUMNS))
GAINS = slice(KP, KD + 1)

MOST = np.tile(vector([10, 100, 500, 1000, 50]), (len(JOINT_NAMES), 1))
MOST[BODY.stop :, GAINS] = 50, 5  # a finger is so light that it would chatter
LEAST = -MOST
LEAST[:, GAINS] = 0

# The joints that each kind of targets is for. For `arms`, those of the legs are ignored.
PARTS = {"body": BODY, "arms": BODY, **{f"{side}_hand": it for side, it in HAND.items()}}


def check_targets(targets: Array, joints: slice) -> None:
    """Raises RejectedError."""
    is_sound = (targets >= LEAST[joints]) & (targets <= MOST[joints])
    if is_sound.all():
        return
    row, column = np.argwhere(~is_sound)[0]
    what, value = f"{COLUMNS[column]} of {JOINT_NAMES[joints][row]}", targets[row, column]
    if not np.isfinite(value):
        raise RejectedError("not_finite", f"{what} is {value}")
    span = f"{LEAST[joints][row, column]:g} to {MOST[joints][row, column]:g}"
    raise RejectedError("past_limit", f"{what} is {value:g}, outside {span}")


def to_targets(command: JointCommand) -> Array:
    columns: Sequence[Array] = (
        command.positions,
        np.zeros(len(command.positions)),
        command.steady_torques,
        command.gains.stiffness,
        command.gains.damping,
    )
    return np.column_stack(columns)
