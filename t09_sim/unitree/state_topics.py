"""`lowstate`, the torso's IMU and the hands' states."""

from collections.abc import Callable
from typing import Any

from t09_sim.common.geometry import Array, quat_from_rotation, rpy_from_rotation
from t09_sim.robot.joints import BODY, HAND, SIDES
from t09_sim.robot.limits import MOTOR_RATE
from t09_sim.sensors.motors import Attitude, MotorSensors, Tick
from t09_sim.unitree.messages import HAND_ORDER, HAND_STATE, IMU_STATE, LOW_STATE, MODE_MACHINE
from t09_sim.unitree.network import Network
from t09_sim.unitree.packets import Packet, Record, wrap

_HAND_PERIOD, _SLOW_PERIOD = 5, 25  # ticks: 100 and 20 Hz
_HAND_JOINTS = {side: [HAND[side].start + it for it in HAND_ORDER[side]] for side in SIDES}


class Outlet:
    """A topic that is written only while someone reads it."""

    def __init__(self, network: Network, topic: str, kind: Any, depth: int = 1) -> None:
        self._writer, self._kind, self.is_read = network.writer(topic, kind, depth), kind, False

    def look_for_readers(self) -> None:
        self.is_read = self._writer.get_publication_matched_status().current_count > 0

    def write(self, encode: Callable[[], bytes]) -> None:
        if self.is_read:
            self._writer.write(wrap(self._kind, encode()))


class StateTopics:
    """Their `tick` counts simulated milliseconds, across episodes."""

    def __init__(self, network: Network) -> None:
        def offer(topic: str, packet: Packet) -> list[Outlet]:
            return [Outlet(network, name, packet.idl) for name in (topic, f"lf/{topic}")]

        self._body, self._torso = offer("lowstate", LOW_STATE), offer("secondary_imu", IMU_STATE)
        self._hands = {side: offer(f"dex3/{side}/state", HAND_STATE) for side in SIDES}
        self._state, self._imu, self._hand = LOW_STATE.new(), IMU_STATE.new(), HAND_STATE.new()
        self._state["mode_machine"] = MODE_MACHINE
        self._motors = self._state["motor_state"][BODY]
        self._motors["mode"] = self._hand["motor_state"]["mode"] = 1
        self._ticks = 0

    def publish(self, tick: Tick, sensors: MotorSensors) -> None:
        self._ticks += 1
        is_slow_due = self._ticks % _SLOW_PERIOD == 0
        if is_slow_due:
            for pair in (self._body, self._torso, *self._hands.values()):
                for outlet in pair:
                    outlet.look_for_readers()
        due = slice(0, 2 if is_slow_due else 1)  # of a topic and its slow copy
        angles, speeds = sensors.read_encoders(tick)
        readings = {"q": angles, "dq": speeds, "tau_est": tick.efforts}
        state = self._state
        _fill_motors(self._motors, readings, BODY)
        _fill_imu(state["imu_state"], sensors.read_pelvis_imu(tick))
        state["tick"] = self._ticks * 1000 // MOTOR_RATE % 2**32
        state["crc"] = LOW_STATE.checksum(state)
        _send(self._body[due], LOW_STATE, state)
        if any(outlet.is_read for outlet in self._torso[due]):
            _fill_imu(self._imu, sensors.read_torso_imu(tick))
            _send(self._torso[due], IMU_STATE, self._imu)
        if self._ticks % _HAND_PERIOD == 0:
            for side, outlets in self._hands.items():
                _fill_motors(self._hand["motor_state"], readings, _HAND_JOINTS[side])
                _send(outlets[due], HAND_STATE, self._hand)


def _send(outlets: list[Outlet], packet: Packet, record: Record) -> None:
    for outlet in outlets:
        outlet.write(lambda: packet.encode(record))


def _fill_motors(motors: Record, readings: dict[str, Array], joints: slice | list[int]) -> None:
    for name, values in readings.items():
        motors[name] = values[joints]


def _fill_imu(imu: Record, attitude: Attitude) -> None:
    imu["quaternion"] = quat_from_rotation(attitude.rotation)
    imu["rpy"] = rpy_from_rotation(attitude.rotation)
    imu["gyroscope"], imu["accelerometer"] = attitude.angular_velocity, attitude.acceleration
