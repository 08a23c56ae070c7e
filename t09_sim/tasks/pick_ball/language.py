"""The instruction: always one sentence with exactly one reading."""

from collections.abc import Callable, Iterator, Sequence

from t09_sim.scene.entities import Entity, Scene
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
    rivals = [each for each in scene.free if each.shape == ball.shape and each is not ball]
    squares = [each for each in scene.entities if each.name.startswith("square_")]
    things = [f"{facts['ball_color']} {noun}", *_by_size(ball, rivals, noun)]
    lead = _lead(ball, rivals, lambda each: table.distance_to(each.position))
    if abs(lead) >= _DISTANCE_LEAD:
        things.append(f"{noun} {'farthest from' if lead > 0 else 'nearest'} the table")
    places = [f"{facts['goal_color']} {square}", *_by_size(goal, squares, square)]
    return wording.format(thing=draw.one_of(things), place=draw.one_of(places))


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
