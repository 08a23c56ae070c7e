"""The words of a results table, in plain language."""

from t09_sim.recording.runs import StoredRun
from t09_sim.tasks.protocol import PICK_BALL
from t09_sim.tasks.variations import VARIATIONS, name_condition

_COLUMNS = {
    "Rate (95 %)": "the share of episodes that were won, and the range in which the agent's true "
    "rate probably lies. More seeds narrow it",
    "Strict": "the successes in which the object was really lifted, and no hand touches it in "
    "the end. It never changes a score",
    "Score": "the mean, out of 100. A failure gets the points of the milestones that it reached",
    "Errors": "episodes in which the simulator or the machine failed. No rate counts them",
}
_OWN_STRICT = "the successes that the task's judge calls clean. It never changes a score"
_ANY_FAILURE = {"fell": "the robot fell", "physics_error": "the physics became unstable"}
_T09_FAILURES = {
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
_CONDITIONS = {
    "none": "the standard task, with no variation",
    "appearance": "other textures, light and shades",
    "camera": "shifted cameras, with other zoom, exposure, blur and noise",
    "distractors": "more objects and squares",
    "language": "the instruction in other words",
    "objects": "a ball, a cube or a can, of any size",
    "search": "a start anywhere, with boxes in the way",
    "table": "the table at any place and height",
    "all": f"all {len(VARIATIONS)} variations at once",
}


def explain_failure(task: str, failure: str) -> str:
    """Nothing for the classes of a user's task, whose own sentence stands beside them."""
    meanings = _ANY_FAILURE | _T09_FAILURES if task == PICK_BALL else _ANY_FAILURE
    return meanings.get(failure, "")


def explain_terms(run: StoredRun) -> dict[str, str]:
    """Those that this run's tables use."""
    terms = dict(_COLUMNS)
    for result in run.results():
        task = result.get("task", PICK_BALL)
        if task != PICK_BALL:
            terms["Strict"] = _OWN_STRICT
        if meaning := explain_failure(task, result["failure"] or ""):
            terms[result["failure"]] = meaning
    conditions = [entry.condition for entry in run.entries]
    varied = (it["variation"] for it in run.results() if it.get("variation"))
    for condition in (*conditions, *map(name_condition, varied)):
        terms |= {name: _CONDITIONS[name] for name in condition.split("+") if name in _CONDITIONS}
    return terms
