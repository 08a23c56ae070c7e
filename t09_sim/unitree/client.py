"""A program's side of the topics, for those who do not have Unitree's SDK."""

import json
import time
from functools import cache
from typing import Any

from cyclonedds.core import InstanceState, ReadCondition, SampleState, ViewState, WaitSet

from t09_sim.common.errors import T09Error
from t09_sim.unitree import messages
from t09_sim.unitree.network import Network, take
from t09_sim.unitree.packets import Packet, Record, wrap

_ANY_SAMPLE = SampleState.Any | ViewState.Any | InstanceState.Any


class UnitreeClient:
    """Messages are NumPy records with Unitree's fields, such as `messages.LOW_CMD.new()`."""

    def __init__(self, domain: int, interface: str, timeout: float = 10.0) -> None:
        self.network, self._timeout = Network(domain, interface), timeout
        self._place = f"DDS domain {domain} on {interface}"
        self._reader, self._writer = cache(self._open_reader), cache(self._open_writer)

    def read(self, topic: str = "lowstate", packet: Packet = messages.LOW_STATE) -> Record:
        """The latest message that has not been read. It waits for one."""
        return packet.decode(self._wait_for(topic, packet.idl, 1)[-1].data)

    def connect(self, topic: str, packet: Packet) -> None:
        """Wait for the robot to read a topic. Otherwise the first `write` does."""
        self._writer(topic, packet.idl)

    def write(self, topic: str, packet: Packet, record: Record) -> None:
        """A `LowCmd` gets its CRC here."""
        if packet is messages.LOW_CMD:
            record["crc"] = packet.checksum(record)
        self._writer(topic, packet.idl).write(wrap(packet.idl, packet.encode(record)))

    def call(self, service: str, api_id: int, **parameter: Any) -> tuple[int, Any]:
        """Such as ("sport", 7105, velocity=[0.3, 0, 0]). Returns the code and the data."""
        answers = f"api/{service}/response", messages.Response, 16
        self._reader(*answers)
        identity = messages.Identity(time.monotonic_ns(), api_id)
        header = messages.RequestHeader(identity, messages.Lease(0), messages.Policy(0, False))
        request = messages.Request(header, json.dumps(parameter), [])
        self._writer(f"api/{service}/request", messages.Request).write(request)
        while True:
            for answer in self._wait_for(*answers):
                if answer.header.identity.id == identity.id:
                    return answer.header.status.code, json.loads(answer.data or "null")

    def _wait_for(self, topic: str, kind: Any, depth: int) -> list[Any]:
        reader, waiting = self._reader(topic, kind, depth)
        while not (samples := take(reader, depth)):
            if not waiting.wait(round(self._timeout * 1e9)):
                raise T09Error(f"nothing came on {topic} for {self._timeout:g} s in {self._place}")
        return samples

    def _open_reader(self, topic: str, kind: Any, depth: int) -> tuple[Any, WaitSet]:
        reader = self.network.reader(topic, kind, depth)
        waiting = WaitSet(reader.participant)
        waiting.attach(ReadCondition(reader, _ANY_SAMPLE))
        return reader, waiting

    def _open_writer(self, topic: str, kind: Any) -> Any:
        writer, deadline = self.network.writer(topic, kind), time.monotonic() + self._timeout
        while not writer.get_publication_matched_status().current_count:
            if time.monotonic() > deadline:
                raise T09Error(f"no robot reads {topic} in {self._place}")
            time.sleep(0.01)
        time.sleep(0.1)  # the robot finds us a little later than we find it
        return writer
