"""Messages of a fixed size, as NumPy records.

cyclonedds encodes field by field in Python, which for `lowstate` would take half a core. So each
message is described once, as a C struct, and its IDL type and its bytes both follow from that.
"""

import zlib
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from cyclonedds.idl import make_idl_struct, types
from numpy.typing import NDArray

Record = NDArray[np.void]  # with no dimensions
_HEADER = b"\x00\x01\x00\x00"  # plain little-endian CDR
_IDL_TYPES = {"u1": types.uint8, "i2": types.int16, "u4": types.uint32, "f4": types.float32}
_MIRRORED = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))


@dataclass
class Undecoded:
    """What a reader gives."""

    data: bytes
    sample_info: Any = None


def make_raw_type(typename: str, fields: dict[str, Any]) -> Any:
    """An IDL type whose samples are written with `wrap`, and read as `Undecoded`."""
    kind: Any = make_idl_struct(typename.rpartition(".")[2], typename, fields)
    kind.deserialize = staticmethod(Undecoded)
    kind.serialize = lambda sample, **_settings: sample.data
    return kind


def wrap(kind: Any, data: bytes) -> Any:
    sample = kind.__new__(kind)
    sample.data = data
    return sample


class Packet:
    """A type of `unitree_hg`. A field is a NumPy code or a Packet, perhaps with a length."""

    def __init__(self, name: str, sequences: Collection[str] = (), **fields: Any) -> None:
        """`sequences` are the fields whose length travels with them."""
        self.name, self._sequences = name, sequences
        self._fields = {key: it if isinstance(it, tuple) else (it, 0) for key, it in fields.items()}
        self.dtype = np.dtype(
            [
                (key, getattr(kind, "dtype", kind), (count,) if count else ())
                for key, (kind, count) in self._fields.items()
            ],
            align=True,
        )
        idl_fields = {key: self._idl_type(key) for key in fields}
        self.idl = make_raw_type(f"unitree_hg.msg.dds_.{name}_", idl_fields)
        self._map_bytes()

    def new(self) -> Record:
        return np.zeros((), self.dtype)

    def encode(self, record: Record) -> bytes:
        wire = self._blank.copy()
        wire[self._on_wire] = np.frombuffer(record.tobytes(), np.uint8)[self._in_record]
        return wire.tobytes()

    def decode(self, data: bytes) -> Record:
        """Raises ValueError for another length or encoding."""
        if data[:2] != _HEADER[:2] or not 0 <= len(data) - len(self._blank) < 4:
            raise ValueError(
                f"it has {len(data)} bytes, where a {self.name} in plain CDR has {len(self._blank)}"
            )
        memory = np.zeros(self.dtype.itemsize, np.uint8)
        memory[self._in_record] = np.frombuffer(data, np.uint8)[self._on_wire]
        return memory.view(self.dtype).reshape(())

    def checksum(self, record: Record) -> int:
        """Unitree's CRC-32, over all words but the last. zlib's is that with the bits mirrored."""
        words = np.frombuffer(record.tobytes(), "<u4") & self._without_padding
        mirrored = zlib.crc32(words[:-1].byteswap().tobytes().translate(_MIRRORED)) ^ 0xFFFFFFFF
        return int.from_bytes(mirrored.to_bytes(4, "little").translate(_MIRRORED))

    def _idl_type(self, key: str) -> Any:
        kind, count = self._fields[key]
        single = kind.idl if isinstance(kind, Packet) else _IDL_TYPES[kind]
        if key in self._sequences:
            return types.sequence[single]
        return types.array[single, count] if count else single

    def _map_bytes(self) -> None:
        """CDR aligns each number, but unlike C no struct."""
        blank, in_record, on_wire = bytearray(_HEADER), list[int](), list[int]()
        for offset, size, fixed in self._list_numbers(0):
            blank += bytes(-len(blank) % size)
            if not fixed:
                in_record += range(offset, offset + size)
                on_wire += range(len(blank), len(blank) + size)
            blank += fixed.to_bytes(size, "little")
        self._blank = np.frombuffer(blank, np.uint8)
        self._in_record, self._on_wire = np.array(in_record), np.array(on_wire)
        is_used = np.isin(np.arange(self.dtype.itemsize), in_record)
        self._without_padding = (is_used * np.uint8(0xFF)).view("<u4")

    def _list_numbers(self, start: int) -> Iterator[tuple[int, int, int]]:
        """The offset in the record and the size of each; and its value, if it is a length."""
        for key, (kind, count) in self._fields.items():
            assert self.dtype.fields
            field, offset, *_ = self.dtype.fields[key]
            if key in self._sequences:
                yield 0, 4, count
            for index in range(count or 1):
                place = start + offset + index * field.base.itemsize
                if isinstance(kind, Packet):
                    yield from kind._list_numbers(place)
                else:
                    yield place, field.base.itemsize, 0
