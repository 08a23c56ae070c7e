"""What touched what, for the feedback of a command that a contact has stopped.

Loose things go unnamed, or a touch would tell an agent which of them is the right one.
"""

from collections.abc import Iterator

from t09_sim.robot.joints import FORCE_GROUPS, force_group
from t09_sim.scene.scene import Scene
from t09_sim.scene.state import SceneState, is_robot

CONTACT_REASONS = ("hand_contact", "body_contact", "obstacle", "contact")
_MOST_NAMED = 3


def describe_touches(state: SceneState, scene: Scene) -> str:
    """Nothing if only the feet touch the floor."""
    if not state.robot_contacts:
        return ""
    touches = sorted(set(_list_touches(state, scene)))
    return ", and ".join(touches[:_MOST_NAMED])


def _list_touches(state: SceneState, scene: Scene) -> Iterator[str]:
    loose = {entity.name for entity in scene.free}
    for link, name, _ in state.robot_contacts or ():
        if name not in loose:
            yield f"{_name_link(link)} touched {_name_thing(name)}"
            continue
        for other in state.objects[name].contacts:
            if not is_robot(other):
                against = "another" if other in loose else _name_thing(other)
                yield f"{_name_link(link)} had a loose thing against {against}"


def _name_link(link: str) -> str:
    side = link.partition("_")[0]
    if "_hand_" in link:
        return f"the {side} hand"
    if "hip" in link or "knee" in link:
        return f"the {side} leg"
    return f"the {FORCE_GROUPS[force_group(link)].replace('_', ' ')}"


def _name_thing(name: str) -> str:
    return f"the {name.rstrip('_0123456789').replace('_', ' ')}"
