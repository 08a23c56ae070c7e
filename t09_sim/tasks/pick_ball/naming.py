"""What people call the things of a scene."""

from t09_sim.scene.entities import Scene
from t09_sim.tasks.pick_ball.layouts import BALL, GOAL, SHAPES

_NOUNS = {shape: noun for noun, shape in SHAPES.items()}


def name_of(scene: Scene, name: str) -> str:
    """Such as "can", or among other objects "blue can". A user's entity has its own name."""
    entity, facts = scene[name], scene.facts
    if "ball_color" in facts and "goal_color" in facts:
        others = facts.get("distractors", {})
        color = {BALL: facts["ball_color"], GOAL: facts["goal_color"], **others}.get(name)
        if name.startswith("box_"):
            return "obstacle"
        if color:
            noun = _NOUNS[entity.shape] if entity.is_free else "square"
            return f"{color} {noun}" if others else noun
    return entity.contact_name.replace("_", " ")
