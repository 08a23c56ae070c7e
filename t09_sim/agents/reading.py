"""What the vision agent takes from the instruction and the rules."""

import re
from dataclasses import dataclass

from t09_sim.agents.blobs import NAMED_COLORS
from t09_sim.agents.skills import GiveUpError
from t09_sim.client import EpisodeInfo
from t09_sim.common.geometry import Array, vector

_NOUNS = {"sphere": "ball", "block": "cube", "cylinder": "can"}
_ROOM = (8.0, 8.0)  # m, unless the rules say otherwise


@dataclass(frozen=True)
class Wanted:
    """A thing as the instruction names it: by its colour, or else by comparing it with others."""

    noun: str
    color: str | None
    relation: str | None  # "larg", "small", "near" or "far"


@dataclass(frozen=True, eq=False)
class Brief:
    """What to put where, and the sizes, m, that the rules give."""

    thing: Wanted
    square: Wanted
    has_others: bool
    radius: float | None
    table_height: float | None
    room: Array


def read_brief(episode: EpisodeInfo) -> Brief:
    def numbers(pattern: str) -> list[float]:
        found = re.search(pattern, episode.rules)
        return [float(group) for group in found.groups()] if found else []

    return Brief(
        thing=_read_wanted("ball|sphere|cube|block|can|cylinder", episode.instruction),
        square=_read_wanted("square|patch", episode.instruction),
        has_others="Other balls" in episode.rules,
        radius=next(iter(numbers(r"ball of radius ([\d.]+) m")), None),
        table_height=next(iter(numbers(r"table, ([\d.]+) m high")), None),
        room=vector(numbers(r"room is ([\d.]+) x ([\d.]+) m") or _ROOM),
    )


def _read_wanted(nouns: str, instruction: str) -> Wanted:
    colors = "|".join(NAMED_COLORS)
    found = re.search(
        rf"he (?:({colors}) |(larg|small)\w+ )?({nouns})\b(?: (near|far))?", instruction
    )
    if not found:
        raise GiveUpError(f"the instruction names no {nouns.partition('|')[0]}")
    color, size, noun, distance = found.groups()
    return Wanted(_NOUNS.get(noun, noun), color, size or distance)
