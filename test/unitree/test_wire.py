"""Against bytes that unitree_sdk2_python (37116c5) produced, from `support.unitree_samples`."""

import json
from base64 import b64decode
from pathlib import Path

import pytest

from support.unitree_samples import numbered
from t09_sim.unitree import messages

SDK = json.loads((Path(__file__).parent / "unitree_bytes.json").read_text())
PACKETS = ["LOW_CMD", "LOW_STATE", "IMU_STATE", "HAND_CMD", "HAND_STATE"]


@pytest.mark.parametrize("name", PACKETS)
def test_a_packet_has_the_sdks_bytes(name):
    packet, theirs = getattr(messages, name), b64decode(SDK[name]["bytes"])
    assert packet.encode(numbered(packet)) == theirs
    assert packet.decode(theirs) == numbered(packet)


@pytest.mark.parametrize("name", ["LOW_CMD", "LOW_STATE"])
def test_the_crc_is_the_sdks(name):
    packet = getattr(messages, name)
    record = numbered(packet)
    record.reshape(1).view("u1")[record.dtype.fields["mode_machine"][1] + 1] = 7  # padding
    assert packet.checksum(record) == SDK[name]["crc"]


@pytest.mark.parametrize("name", [*PACKETS, "Request", "Response", "POINT_CLOUD"])
def test_a_type_has_the_sdks_id(name):
    kind = getattr(messages, name)
    described = getattr(kind, "idl", kind).__idl__
    described.populate()
    described.fill_type_data()
    assert described.get_type_id().serialize().hex() == SDK[name]["type"]


def test_a_request_and_its_response():
    request = messages.Request.deserialize(b64decode(SDK["Request"]["bytes"]))
    assert (request.header.identity.api_id, request.parameter) == (7101, '{"data": 1}')
    header = messages.ResponseHeader(request.header.identity, messages.ResponseStatus(7302))
    assert messages.Response(header, "{}", []).serialize() == b64decode(SDK["Response"]["bytes"])


def test_padding_does_not_count_and_other_lengths_are_refused():
    data = bytearray(b64decode(SDK["LOW_CMD"]["bytes"]))
    data[7] = 0xFF
    assert messages.LOW_CMD.checksum(messages.LOW_CMD.decode(bytes(data))) == SDK["LOW_CMD"]["crc"]
    with pytest.raises(ValueError, match="it has 100 bytes"):
        messages.LOW_CMD.decode(bytes(data[:100]))
