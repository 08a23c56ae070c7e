"""What the robot touches, from PhysX's own report: Isaac Lab's sensors name only bodies."""

import re
from collections.abc import Iterator
from typing import Any

from t09_sim.scene.scene import Scene
from t09_sim.scene.state import Contact

_PART = re.compile(r"/part_(\d+)")


class ContactReader:
    """For one stage on ovphysx."""

    def __init__(self, scene: Scene) -> None:
        from isaaclab_ov.physics.ovphysx_manager import OvPhysxManager

        self._physx = OvPhysxManager.get_physx_instance()
        self._entities = {entity.name: entity for entity in scene.entities}
        self._names: dict[tuple[int, int], tuple[str, str]] = {}

    def read(self) -> Iterator[Contact]:
        """Of the last physics step."""
        report = self._physx.get_contact_report()
        for index in range(report["num_headers"]):
            pair = report["headers"][index]
            one, its_part = self._name(pair.actor0, pair.collider0)
            other, other_part = self._name(pair.actor1, pair.collider1)
            if bool(its_part) != bool(other_part) and _is_pressed(pair, report["points"]):
                yield Contact(other, one, its_part) if its_part else Contact(one, other, other_part)

    def _name(self, actor: int, collider: int) -> tuple[str, str]:
        """An entity's contact name and its part; or a link, and no part."""
        if (actor, collider) not in self._names:
            paths = self._physx.get_scene_query_paths_from_ids([actor, collider])
            self._names[actor, collider] = self._read_paths(*paths)
        return self._names[actor, collider]

    def _read_paths(self, actor: str, collider: str) -> tuple[str, str]:
        _, _, below_root = collider.partition("/env_0/")
        holder, *rest = below_root.split("/")
        if holder == "Robot":
            return actor.rpartition("/")[2], ""  # the names of its colliders repeat
        entity = self._entities[rest[1] if holder == "Room" else holder.removeprefix("entity_")]
        index = int(_PART.findall(collider)[-1]) if entity.parts else 0
        return entity.contact_name, entity.name_part(index)


def _is_pressed(pair: Any, points: Any) -> bool:
    """PhysX also reports shapes that are only near each other."""
    start = pair.contactDataOffset
    return any(any(points[start + each].impulse) for each in range(pair.numContactData))
