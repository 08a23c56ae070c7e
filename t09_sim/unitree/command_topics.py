"""`lowcmd`, `arm_sdk` and the hands' commands."""

from collections.abc import Callable
from functools import partial

import numpy as np

from t09_sim.common.geometry import Array, vector
from t09_sim.env.motor_inputs import SILENCE, MotorInputs
from t09_sim.robot.joints import BODY, JOINT_NAMES, LEGS, SIDES
from t09_sim.robot.limits import MOTOR_RATE
from t09_sim.robot.motors import COLUMNS, GAINS
from t09_sim.robot.requests import RejectedError
from t09_sim.unitree.complaints import Complaints
from t09_sim.unitree.messages import HAND_CMD, HAND_ORDER, LOW_CMD, MODE_MACHINE, WEIGHT_SLOT
from t09_sim.unitree.network import Network, take
from t09_sim.unitree.packets import Packet, Record

_DEPTH = 16  # samples that wait on a topic; a flood overwrites them
# In mode AB, the slots of pitch and roll name two motors that move both: B and A.
_LINKED = [
    (JOINT_NAMES.index(f"{name}_pitch_joint"), JOINT_NAMES.index(f"{name}_roll_joint"))
    for name in ("left_ankle", "right_ankle", "waist")
]


class CommandTopic:
    """The first program to command it keeps it, until that has been silent for a while."""

    def __init__(
        self,
        network: Network,
        name: str,
        packet: Packet,
        obey: Callable[[MotorInputs, Record], None],
    ) -> None:
        self.name, self._packet, self._obey = name, packet, obey
        self._reader = network.reader(name, packet.idl, _DEPTH)
        self.forget()

    def forget(self) -> None:
        """At an episode's start."""
        take(self._reader, _DEPTH)
        self._writer, self._kept_until = None, -1.0

    def receive(self, motors: MotorInputs, complaints: Complaints) -> None:
        """Only each writer's latest sample counts, as on a bus that is read once a tick."""
        latest = {it.sample_info.publication_handle: it.data for it in take(self._reader, _DEPTH)}
        for writer, data in latest.items():
            try:
                if writer != self._writer and motors.tick <= self._kept_until:
                    raise RejectedError("second_source", "another program commands these joints")
                self._obey(motors, self._decode(data))
                self._writer, self._kept_until = writer, motors.tick + SILENCE * MOTOR_RATE
            except RejectedError as rejection:
                complaints.add(self.name, rejection.reason, f"dropped a command: {rejection}")

    def _decode(self, data: bytes) -> Record:
        try:
            return self._packet.decode(data)
        except ValueError as error:
            raise RejectedError("malformed", str(error)) from None


def offer_command_topics(network: Network, complaints: Complaints) -> list[CommandTopic]:
    hands = [
        CommandTopic(network, f"dex3/{side}/cmd", HAND_CMD, partial(_obey_hand, side))
        for side in SIDES
    ]
    return [
        CommandTopic(network, "lowcmd", LOW_CMD, partial(_obey_lowcmd, complaints)),
        CommandTopic(network, "arm_sdk", LOW_CMD, _obey_arm_sdk),
        *hands,
    ]


def _obey_lowcmd(complaints: Complaints, motors: MotorInputs, command: Record) -> None:
    _check_crc(command)
    if command["mode_machine"] != MODE_MACHINE:
        message = f"its mode_machine is {command['mode_machine']}, and lowstate's is {MODE_MACHINE}"
        raise RejectedError("wrong_mode_machine", message)
    slots = command["motor_cmd"][BODY]
    targets = _read_targets(slots)
    targets[slots["mode"] == 0] = 0
    if command["mode_pr"]:
        complaints.add(
            "lowcmd", "mode_ab", "mode AB is only approximated, by an ideal differential"
        )
        _unlink(targets)
    motors.send("body", targets)


def _obey_arm_sdk(motors: MotorInputs, command: Record) -> None:
    """Unitree's own examples leave mode and mode_machine at 0 here, and some the CRC too."""
    if command["crc"]:
        _check_crc(command)
    weight = float(command["motor_cmd"]["q"][WEIGHT_SLOT])
    if not np.isfinite(weight):
        raise RejectedError("not_finite", f"the weight is {weight}")
    targets = _read_targets(command["motor_cmd"][BODY])
    targets[LEGS] = 0
    motors.send("arms", targets, min(max(weight, 0.0), 1.0))


def _obey_hand(side: str, motors: MotorInputs, command: Record) -> None:
    targets = _read_targets(command["motor_cmd"])
    motors.send(f"{side}_hand", targets[np.argsort(HAND_ORDER[side])])


def _check_crc(command: Record) -> None:
    if command["crc"] != (right := LOW_CMD.checksum(command)):
        raise RejectedError("wrong_crc", f"its CRC is {int(command['crc']):#x}, and not {right:#x}")


def _read_targets(slots: Record) -> Array:
    with np.errstate(invalid="ignore"):  # a signalling NaN
        return vector([slots[name] for name in COLUMNS]).T


def _unlink(targets: Array) -> None:
    for pitch, roll in _LINKED:
        first, second = targets[roll].copy(), targets[pitch].copy()
        targets[pitch], targets[roll] = (first + second) / 2, (first - second) / 2
        targets[roll, GAINS] = targets[pitch, GAINS]
