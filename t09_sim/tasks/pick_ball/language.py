"""The instruction: always one sentence with exactly one reading."""

from collections.abc import Callable, Iterator, Sequence

from t09_sim.scene.entities import Entity
from t09_sim.scene.scene import Scene
from t09_sim.tasks.pick_ball.layouts import BALL, GOAL
from t09_sim.tasks.variations import Draws

_WORDINGS = (
    "Pick up the {thing} from the floor and put it in the {place} on the table.",
    "Put the {thing} in the {place}.",
    "Move the {thing} onto the {place} on the table.",
    "Fetch the {thing} and set it down inside the {place}.",
    "The {place} on the table is where the {thing} belongs.",
    "Could you carry the {thing} over to the table and leave it in the {place}?",
    "Find the {place}, and place the {thing} on it.",
    "I dropped the {thing}; please get it back onto the {place}.",
    "Lift the {thing} and let it come to rest within the {place}.",
)
_OTHER_WORDS = {"ball": "sphere", "cube": "block", "can": "cylinder", "square": "patch"}
# By so much the right one has to lead, so that nobody needs a ruler to read the instruction.
_DISTANCE_LEAD, _SIZE_LEAD = 0.25, 1.25  # m, and a ratio


def plain_instruction(scene: Scene) -> str:
    facts = scene.facts
    thing = f"{facts['ball_color']} {facts.get('ball_noun', 'ball')}"
    return _WORDINGS[0].format(thing=thing, place=f"{facts['goal_color']} square")


def reworded_instruction(scene: Scene, draw: Draws) -> str:
    facts, ball, goal, table = scene.facts, scene[BALL], scene[GOAL], scene["table_top"]
    wording, noun = draw.one_of(_WORDINGS[1:]), facts["ball_noun"]
    noun, square = (draw.one_of([word, word, _OTHER_WORDS[word]]) for word in (noun, "square"))
    # People would call an obstacle a cube or a block too.
    obstacles = [each for each in scene.entities if each.name.startswith("box_")]
    rivals = [each for each in scene.free if each.shape == ball.shape and each is not ball]
    squares = [each for each in scene.entities if each.name.startswith("square_")]
    by_color = f"{facts['ball_color']} {noun}"
    things = [by_color, *_by_relation(ball, rivals, noun, table)]
    places = [f"{facts['goal_color']} {square}", *_by_size(goal, squares, square)]
    thing, place = draw.one_of(things), draw.one_of(places)
    if ball.shape == "box" and obstacles and not _beats(thing, ball, obstacles, table):
        thing = by_color
    return wording.format(thing=thing, place=place)


def _by_relation(right: Entity, rivals: Sequence[Entity], noun: str, table: Entity) -> list[str]:
    names = list(_by_size(right, rivals, noun))
    lead = _lead(right, rivals, lambda each: table.distance_to(each.position))
    if abs(lead) >= _DISTANCE_LEAD:
        names.append(f"{noun} {'farthest from' if lead > 0 else 'nearest'} the table")
    return names


def _beats(name: str, right: Entity, obstacles: Sequence[Entity], table: Entity) -> bool:
    """Whether that name fits the right one clearly better than any obstacle, or part of one."""
    gaps = [each.gap_to(table) for each in obstacles]
    own = table.distance_to(right.position)
    if "nearest" in name:
        return own + _DISTANCE_LEAD <= min(gaps)
    if "farthest" in name:
        corners = (corner for each in obstacles for corner in each.corners)
        return own - _DISTANCE_LEAD >= max(map(table.distance_to, corners))
    if name.startswith("larg"):
        return all(right.size[0] >= _SIZE_LEAD * max(each.size) for each in obstacles)
    if name.startswith("small"):
        return all(right.size[0] * _SIZE_LEAD <= min(each.size) for each in obstacles)
    return True


def _by_size(right: Entity, rivals: Sequence[Entity], noun: str) -> Iterator[str]:
    """Only if it leads in both height and width, since a can may be tall or wide."""
    ratios = [
        right.size[axis] / each.size[axis] for each in rivals for axis in (0, 2 * right.solid)
    ]
    ending = "er" if len(rivals) == 1 else "est"
    if ratios and min(ratios) >= _SIZE_LEAD:
        yield f"larg{ending} {noun}"
    if ratios and max(ratios) <= 1 / _SIZE_LEAD:
        yield f"small{ending} {noun}"


def _lead(right: Entity, rivals: Sequence[Entity], measure: Callable[[Entity], float]) -> float:
    """By how much its measure is above all of theirs, or negative below; otherwise 0."""
    gaps = [measure(right) - measure(each) for each in rivals] or [0.0]
    return max(min(gaps), 0) + min(max(gaps), 0)
