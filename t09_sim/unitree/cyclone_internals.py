"""All that leans on cyclonedds's private parts.

Cyclone DDS 0.10, which Unitree's SDKs pin, describes a byte in another way than version 11. Neither
accepts the other's description, and 0.10 crashes on it. An endpoint that announces no description
is matched by its type's name, in every version. The Python package has no option for that.
"""

import ctypes
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from typing import Any

from cyclonedds.topic import Topic

from t09_sim.common.errors import T09Error


class _Sertype(ctypes.Structure):
    """The start of `ddspy_sertype`, in the package's pysertype.c."""

    _fields_ = (
        ("cyclones_own", ctypes.c_void_p * 10),
        ("python_type", ctypes.c_void_p),
        ("key_flags", ctypes.c_bool * 3),
        ("description", ctypes.c_void_p),
        ("description_size", ctypes.c_uint32),
    )


@contextmanager
def without_description(topic: Topic[Any]) -> Iterator[None]:
    """Readers and writers that are made in this block announce only their type's name."""
    found = ctypes.POINTER(_Sertype)()
    topic._dll_handle.dds_get_entity_sertype(topic._ref, ctypes.byref(found))
    sertype, size = found.contents, len(topic.data_type.__idl__._xt_bytedata[0])
    if (sertype.python_type, sertype.description_size) != (id(topic.data_type), size):
        raise T09Error(f"cyclonedds {version('cyclonedds')} is not supported; install 11.0.1")
    sertype.description_size = 0
    try:
        yield
    finally:
        sertype.description_size = size  # the next topic of this type needs it
