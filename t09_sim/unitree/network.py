"""One DDS domain on one network interface."""

import socket
from typing import Any
from xml.sax.saxutils import quoteattr

from cyclonedds.builtin import BuiltinDataReader, BuiltinTopicDcpsPublication
from cyclonedds.core import DDSException
from cyclonedds.domain import Domain, DomainParticipant
from cyclonedds.pub import DataWriter
from cyclonedds.qos import Policy, Qos
from cyclonedds.sub import DataReader
from cyclonedds.topic import Topic

from t09_sim.common.errors import InputError, T09Error, describe_unknown
from t09_sim.unitree.cyclone_internals import without_description

LOOPBACK = "lo"
# Loopback often has no multicast, so those on it find each other by trying ports.
_CONFIG = """<CycloneDDS><Domain Id="any">
  <General><Interfaces><NetworkInterface name={interface}/></Interfaces></General>
  <Discovery>
    <ParticipantIndex>auto</ParticipantIndex>
    <MaxAutoParticipantIndex>32</MaxAutoParticipantIndex>
    {peers}
  </Discovery>
</Domain></CycloneDDS>"""
_LOCAL_PEERS = '<Peers><Peer Address="127.0.0.1"/></Peers>'


class Network:
    """It never takes another interface than the one that is named. Topics have ROS's names."""

    def __init__(self, domain: int, interface: str = LOOPBACK) -> None:
        known = [name for _, name in socket.if_nameindex()]
        if interface not in known:
            raise InputError(describe_unknown("network interface", interface, known))
        peers = _LOCAL_PEERS if interface == LOOPBACK else ""
        try:
            self._domain = Domain(
                domain, _CONFIG.format(interface=quoteattr(interface), peers=peers)
            )
            self._participant = DomainParticipant(domain)
        except DDSException as error:
            raise T09Error(f"cannot join DDS domain {domain} on {interface}: {error}") from error
        self._publications: BuiltinDataReader | None = None

    def writer(self, topic: str, kind: Any, depth: int = 1) -> DataWriter[Any]:
        qos = Qos(Policy.Reliability.Reliable(0), Policy.History.KeepLast(depth))
        return self._open(DataWriter, topic, kind, qos)

    def reader(self, topic: str, kind: Any, depth: int = 1) -> DataReader[Any]:
        """It keeps only the latest `depth` samples, however many come."""
        qos = Qos(Policy.Reliability.BestEffort, Policy.History.KeepLast(depth))
        return self._open(DataReader, topic, kind, qos)

    def hears_new_writer(self, topic: str) -> bool:
        """Of another program, and of any type, since the last call."""
        if not self._publications:
            self._publications = BuiltinDataReader(self._participant, BuiltinTopicDcpsPublication)
        return any(
            each.topic_name == f"rt/{topic}" and each.participant_key != self._participant.guid
            for each in take(self._publications, 256)
        )

    def _open(self, role: Any, name: str, kind: Any, qos: Qos) -> Any:
        topic = Topic(self._participant, f"rt/{name}", kind)
        with without_description(topic):
            return role(self._participant, topic, qos)


def take(reader: Any, most: int) -> list[Any]:
    """Without the notices that a writer has gone."""
    return [each for each in reader.take(most) if each.sample_info.valid_data]
