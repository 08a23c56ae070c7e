"""The robot's side of all the topics."""

import time
from collections.abc import Callable

from t09_sim.common.errors import InputError
from t09_sim.common.leases import try_lease
from t09_sim.env.motor_inputs import SILENCE, MotorInputs
from t09_sim.sensors.motors import Tick
from t09_sim.unitree import messages
from t09_sim.unitree.command_topics import offer_command_topics
from t09_sim.unitree.complaints import Complaints
from t09_sim.unitree.network import LOOPBACK, Network
from t09_sim.unitree.services import offer_services
from t09_sim.unitree.state_topics import Outlet, StateTopics

_LISTENING = 1.0  # s before anything is served
_SERVICE_PERIOD, _LOOKOUT_PERIOD = 5, 50  # ticks


class UnitreeServer:
    """It serves nothing where there is another robot, whose program would then drive both."""

    def __init__(self, domain: int, interface: str, warn: Callable[[str], object]) -> None:
        self.place = f"DDS domain {domain} on {interface or LOOPBACK}"
        self._network = network = Network(domain, interface or LOOPBACK)
        self._lease = try_lease(f"unitree {self.place}")  # two that start at once hear nothing
        deadline = time.monotonic() + _LISTENING
        while time.monotonic() < deadline:
            time.sleep(0.05)
            self._require_alone()
        self.complaints, self._states = Complaints(warn), StateTopics(network)
        self._commands = offer_command_topics(network, self.complaints)
        self._services = offer_services(network)
        self.lidar = {
            "points": Outlet(network, "utlidar/cloud_livox_mid360", messages.POINT_CLOUD),
            "imu": Outlet(network, "utlidar/imu_livox_mid360", messages.IMU, 20),
        }

    def begin(self, motors: MotorInputs) -> None:
        self._motors = motors
        message = f"none came for {SILENCE:g} s, so the robot has gone to damping"
        motors.on_silence = lambda: self.complaints.add("lowcmd", "silence", message)
        for topic in self._commands:
            topic.forget()
        for service in self._services:
            service.refuse_waiting(self.complaints)

    def exchange(self, tick: Tick) -> None:
        motors = self._motors
        self._states.publish(tick, motors.sensors)
        for topic in self._commands:
            topic.receive(motors, self.complaints)
        if motors.tick % _SERVICE_PERIOD == 0:
            for service in self._services:
                service.serve(motors, self.complaints)
        if motors.tick % _LOOKOUT_PERIOD == 0:
            self._require_alone()
            for outlet in self.lidar.values():
                outlet.look_for_readers()

    def _require_alone(self) -> None:
        if self._lease is None or self._network.hears_new_writer("lowstate"):
            raise InputError(
                f"something else publishes lowstate in {self.place}. It may be a real robot, which "
                "would obey the same commands. Stop it, or choose another unitree_domain_id"
            )
