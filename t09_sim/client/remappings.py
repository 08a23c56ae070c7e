"""The remappings of the simulator's topics, which an agent has to follow."""

import os
from collections.abc import Iterable

REMAPS_VARIABLE = "T09_REMAPS"


def inherited_remappings() -> list[str]:
    """Rules such as `/tf:=/t09/tf`."""
    return os.environ.get(REMAPS_VARIABLE, "").split()


def remapping_arguments(rules: Iterable[str]) -> list[str]:
    words = [word for rule in rules for word in ("-r", rule)]
    return ["--ros-args", *words] if words else []
