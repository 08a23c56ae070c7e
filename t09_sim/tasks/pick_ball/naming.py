"""What people call T09's things, milestones and failures."""

from t09_sim.scene.scene import Scene
from t09_sim.tasks.pick_ball.layouts import BALL, GOAL, SHAPES
from t09_sim.tasks.traits import own_name, own_words

FAILURES = {
    "never_approached": "the robot never came near the object",
    "never_reached": "it came near the object, but no hand did",
    "not_lifted": "a hand came near the object, but did not lift it",
    "not_stood_up": "it lifted the object, but did not stand up with it",
    "not_carried": "it stood up with the object, but never got it over the table",
    "missed_goal": "the object got over the table, but did not end in the square",
    "dropped": "the object was lifted, but ended on the floor",
    "wrong_object": "it lifted another object than the one that was asked for",
    "wrong_square": "the object ended in another square",
    "not_placed": "the object ended over the square, but not resting on it",
    "not_at_rest": "the object was still moving in the square",
    "not_standing": "the object was in place, but the robot was not standing",
    "ball_left_room": "the object left the room",
}
_NOUNS = {shape: noun for noun, shape in SHAPES.items()}


def name_of(scene: Scene, name: str) -> str:
    """Such as "can", or among other objects "blue can"."""
    entity, facts = scene[name], scene.facts
    others = facts.get("distractors", {})
    color = {BALL: facts["ball_color"], GOAL: facts["goal_color"], **others}.get(name)
    if color:
        noun = _NOUNS[entity.shape] if entity.is_free else "square"
        return f"{color} {noun}" if others else noun
    return "obstacle" if name.startswith("box_") else own_name(scene, name)


def name_milestone(scene: Scene, milestone: str) -> str:
    return own_words(scene, milestone).replace("ball", name_of(scene, BALL))
