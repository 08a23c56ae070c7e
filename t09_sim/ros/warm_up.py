"""The part of a node's start that is the same for every node."""

import inspect
import sys
from contextlib import suppress

from rclpy.type_support import check_for_type_support

_INTERFACE_MODULES = (".msg", ".srv", ".action")


def warm_up_rclpy() -> None:
    """For a process whose copies will be nodes, once it has imported them. It starts no thread."""
    packages = [it for name, it in sys.modules.items() if name.endswith(_INTERFACE_MODULES)]
    for package in packages:
        for kind in list(vars(package).values()):
            if hasattr(type(kind), "_TYPE_SUPPORT"):
                with suppress(Exception):  # a copy that needs it is the one to report that
                    check_for_type_support(kind)
    # A node's first log line would otherwise look up the file of every module.
    inspect.getmodule(inspect.currentframe())
