"""The words of a results table, in plain language."""

from t09_sim.recording.runs import StoredRun
from t09_sim.tasks.registry import traits_of
from t09_sim.tasks.variations import VARIATIONS, name_condition

_COLUMNS = {
    "Rate (95 %)": "the share of episodes that were won, and the range in which the agent's true "
    "rate probably lies. More seeds narrow it",
    "Score": "the mean, out of 100. A failure gets the points of the milestones that it reached",
    "Errors": "episodes in which the simulator or the machine failed. No rate counts them",
}
_ANY_FAILURE = {"fell": "the robot fell", "physics_error": "the physics became unstable"}
_CONDITIONS = {
    "none": "the standard task, with no variation",
    "appearance": "other textures, light and shades",
    "camera": "shifted cameras, with other zoom, exposure, blur and noise",
    "distractors": "more things lying about",
    "language": "the instruction in other words",
    "objects": "things of other sizes and masses; in T09, also other shapes",
    "search": "a start anywhere, with boxes in the way",
    "table": "the table at any place and height",
    "all": f"all {len(VARIATIONS)} variations at once",
}


def explain_failure(task: str, failure: str) -> str:
    """Nothing for the classes of a user's task, whose own sentence stands beside them."""
    meanings = {**_ANY_FAILURE, **traits_of(task).failures}
    return meanings.get(failure, "")


def explain_terms(run: StoredRun) -> dict[str, str]:
    """Those that this run's tables use."""
    terms = dict(_COLUMNS)
    for result in run.results():
        task = "suite" if run.tasks else result["task"]  # whose classes each task words itself
        terms["Strict"] = f"{traits_of(task).strict}. It never changes a score"
        if meaning := explain_failure(task, result["failure"] or ""):
            terms[result["failure"]] = meaning
    if run.tasks:
        terms["Score"] += ". In the last row, each task weighs the same"
    conditions = [entry.condition for entry in run.entries]
    varied = (it["variation"] for it in run.results() if it.get("variation"))
    for condition in (*conditions, *map(name_condition, varied)):
        terms |= {name: _CONDITIONS[name] for name in condition.split("+") if name in _CONDITIONS}
    return terms
