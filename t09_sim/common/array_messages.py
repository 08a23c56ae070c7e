"""msgpack with NumPy arrays in it, encoded as openpi does. It runs with NumPy 1 and 2 alike."""

from typing import Any

import msgpack
import numpy as np


def pack(message: object) -> bytes:
    return bytes(msgpack.packb(message, default=_encode))


def unpack(data: bytes) -> Any:
    """Raises ValueError for anything but one whole message."""
    try:
        return msgpack.unpackb(data, object_hook=_decode)
    except (TypeError, KeyError, msgpack.UnpackException) as error:
        raise ValueError(f"{type(error).__name__}: {error}") from error


def _encode(value: object) -> dict[bytes, object]:
    if isinstance(value, np.generic):
        return {b"__npgeneric__": True, b"data": value.item(), b"dtype": value.dtype.str}
    if isinstance(value, np.ndarray):
        layout = {b"dtype": value.dtype.str, b"shape": value.shape}
        return {b"__ndarray__": True, b"data": value.tobytes(), **layout}
    raise TypeError(f"cannot send a {type(value).__name__}")


def _decode(fields: dict[Any, Any]) -> Any:
    if b"__ndarray__" in fields:  # frombuffer refuses object arrays, whose bytes would be pointers
        return np.frombuffer(fields[b"data"], fields[b"dtype"]).reshape(fields[b"shape"])
    return fields[b"data"] if b"__npgeneric__" in fields else fields
