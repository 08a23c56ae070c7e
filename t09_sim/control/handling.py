"""Tells a load, which the robot carries, from an obstacle, which should stop it."""

from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass, field

from t09_sim.robot.joints import FORCE_GROUPS, force_group

_ARMS = {FORCE_GROUPS.index("left_arm"), FORCE_GROUPS.index("right_arm")}


@dataclass(frozen=True)
class Handling:
    """Groups are places in `FORCE_GROUPS`."""

    on_movable: set[str] = field(default_factory=set)  # links
    on_loose: set[int] = field(default_factory=set)  # the groups that touch a loose thing
    carrying: set[int] = field(default_factory=set)  # those that touch only what is carried
    squeezes: bool = False  # both arms are on one loose thing

    @classmethod
    def of(
        cls,
        touches: Iterable[tuple[str, str]],
        borne: Mapping[str, bool],
        jointed: Container[str],
    ) -> "Handling":
        """From each link and what it touches, and for each loose thing whether it is held up."""
        on_movable, groups = set[str](), dict[str, set[int]]()
        for link, thing in touches:
            groups.setdefault(thing, set()).add(force_group(link))
            if thing in borne or thing in jointed:
                on_movable.add(link)
        on_loose, carrying, obstructed = set[int](), set[int](), set[int]()
        for thing, touching in groups.items():
            if thing in borne:
                on_loose |= touching
            if borne.get(thing) and touching & _ARMS:
                carrying |= touching
            else:
                obstructed |= touching
        squeezes = any(groups[thing] >= _ARMS for thing in groups if thing in borne)
        return cls(on_movable, on_loose, carrying - obstructed, squeezes)
