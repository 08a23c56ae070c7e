"""Checks a stored episode from its files alone.

The verdict is worked out a second time here, from the rules, on purpose without the judge's code:
a mistake would have to be made twice to go unseen.
"""

import cmath
import math
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from t09_sim.common.errors import InputError
from t09_sim.common.files import read_json, read_json_lines, sha256_of
from t09_sim.recording.stored_json import judge_rule_of, read_manifest, read_result, understanding

Row = dict[str, Any]
RULES = {
    1: "the ball only has to be at the right height above the table top",
    2: "the ball has to rest on the table top",
}
_MUST_BE_HASHED = ("protocol.json", "states.jsonl", "commands.jsonl")


def check_episode(
    folder: Path, changed: list[str], damage: list[str], judge_own: Callable[[], Row] | None = None
) -> Row:
    """By the judge rule that its result names. `changed` and `damage` are known already.

    The verdict of a user's own task is checked only if `judge_own` gives one to compare with.
    """
    problems = list(damage)
    verdict = rule = None
    try:
        problems += _check_hashes(folder)
        protocol = read_json(folder / "protocol.json")
        states = list(read_json_lines(folder / "states.jsonl"))
        result = read_result(folder)
        rule = judge_rule_of(result)
        if rule not in RULES:
            raise InputError(f"it was judged by rule {rule}, which this version does not know")
        if protocol.get("task", "pick_ball") == "pick_ball":
            verdict = recompute_verdict(protocol, states, rule)
        else:
            verdict, rule = judge_own() if judge_own else {}, None
            verdict |= _read_facts(protocol, states) if result["outcome"] == "judged" else {}
        problems += _check_results(folder, verdict, "the states give")
        if "judge_rule" in result:  # before, `ranked` only told of the mode
            ranking = {"ranked": not changed, "changed": changed}
            problems += _check_results(folder, ranking, "the protocol gives")
    except InputError as error:
        problems.append(str(error))
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        problems.append(f"a file is damaged: {error!r}")
    return {
        "passed": not problems,
        "problems": list(dict.fromkeys(problems)),
        "recomputed": verdict,
        "judge_rule": rule,
        "judge_rule_text": RULES.get(rule or 0),
        "ranked": not changed,
        "changed": changed,
    }


def check_totals(top: Path, results: list[Row], planned: int | None = None) -> list[str]:
    """`_result.json` against the results of the episodes below it.

    `planned` is their number, if an evaluation has fixed it beforehand.
    """
    judged = [result for result in results if result["outcome"] == "judged"]
    if not judged:
        return []
    try:
        with understanding(top / "_result.json"):
            return _compare_totals(read_json(top / "_result.json"), judged, results, planned)
    except InputError as error:
        return [str(error)]


def _compare_totals(
    totals: Row, judged: list[Row], results: list[Row], planned: int | None
) -> list[str]:
    expected = {
        "eval_time": len(judged),
        "success_rate": sum(result["success"] for result in judged) / len(judged),
        "score": sum(result["score"] for result in judged) / len(judged),
    }
    problems = [
        f"_result.json has {key} {totals.get(key)}, but its episodes give {value:g}"
        for key, value in expected.items()
        if not isinstance(totals.get(key), int | float) or not math.isclose(totals[key], value)
    ]
    listed = [
        (each.get("success"), each.get("score")) for each in totals.get("details", {}).values()
    ]
    if listed != [(result["success"], result["score"] / 100) for result in judged]:
        problems.append("the details in _result.json are not those of its episodes")
    changed = sorted({name for result in results for name in result["changed"]})
    is_complete = True  # as releases up to 0.2.0 took every total to be
    if "planned" in totals:
        planned = planned or totals["planned"]
        is_complete = len(judged) == planned
        if (totals["planned"], totals["complete"]) != (planned, is_complete):
            problems.append(
                f"planned and complete in _result.json do not fit {len(judged)} of {planned}"
            )
    is_ranked = is_complete and not changed
    if "ranked" in totals and (totals["ranked"], totals["changed"]) != (is_ranked, changed):
        problems.append(f"ranked and changed in _result.json do not fit its episodes' {changed}")
    return problems


def recompute_verdict(protocol: Row, states: list[Row], rule: int = max(RULES)) -> Row:
    no_score: Row = {"outcome": "error", "success": False, "strict": False, "score": None}
    whole = [state["step"] for state in states] == list(range(len(states)))
    if not states or not whole or not states[-1]["end"] or any(state["error"] for state in states):
        return no_score
    scene, rules = protocol["scene"], protocol["rules"]
    sound = next((state["step"] for state in states if _is_ruined(state, scene)), len(states))
    last_second = [state for state in states if state["end_reason"]]
    if len(last_second) == 1 and last_second[0]["end_reason"] == "success":
        last_second = states[-protocol["final_steps"] :]  # it ended once success had held so long
    if sound == len(states) and len(last_second) < protocol["final_steps"]:
        return no_score

    milestones, step = {}, 0
    for name in rules["milestone_points"]:
        found = next((at for at in range(step, sound) if _facts(states[at], protocol)[name]), None)
        if found is None:
            break
        milestones[name] = step = found
    success = sound == len(states) and all(
        _facts(state, protocol)["placed"] and (rule == 1 or _is_on_table(state, scene))
        for state in last_second
    )
    strict = (
        success
        and any(
            _facts(each, protocol)["lifted"] and "table" not in each["ball_contacts"]
            for each in states
        )
        and not any(map(_is_touched, last_second))
    )
    points = sum(rules["milestone_points"][name] for name in milestones)
    return {
        "outcome": "judged",
        "success": success,
        "strict": strict,
        "score": rules["success_points"] if success else points,
        "milestones": milestones,
        **_read_facts(protocol, states),
    }


def _read_facts(protocol: Row, states: list[Row]) -> Row:
    scene = protocol["scene"]
    return {
        "fallen": states[-1]["fallen"],
        "commands": states[-1]["commands_used"],
        "steps": states[-1]["steps_used"],
        "seed": scene["seed"],
        "layout": scene["layout"],
    }


def _is_ruined(state: Row, scene: Row) -> bool:
    if state["fallen"] or not state["physics_ok"]:
        return True
    (x, y, z), (length, width, height) = state["ball"][:3], scene["room_size"]
    return not (2 * abs(x) <= length and 2 * abs(y) <= width and 0 <= z <= height)


def _is_touched(state: Row) -> bool:
    return any(name.startswith(("left_hand", "right_hand")) for name in state["ball_contacts"])


def _is_on_table(state: Row, scene: Row) -> bool:
    if state["ball_contacts"]:
        return "table" in state["ball_contacts"]
    underside = state["ball"][2] - scene["ball_radius"]
    return bool(underside <= scene["table_center"][2] + 0.0005)  # the engine missed the contact


def _facts(state: Row, protocol: Row) -> dict[str, bool]:
    scene = protocol["scene"]
    rules = protocol["rules"]
    ball = state["ball"][:3]
    pelvis = state["pelvis"]
    above_top = ball[2] - scene["table_center"][2]

    yaw, height = scene.get("table_yaw", 0), 2 * scene["ball_radius"]
    usual = 2 * protocol["config"]["task"]["ball"]["radius"]
    least, most = sorted(size / usual for size in (height, scene.get("ball_width") or height))

    def is_over(center: list[float], edges: list[float]) -> bool:
        offset = complex(ball[0] - center[0], ball[1] - center[1]) * cmath.rect(1, -yaw)
        return (
            above_top > 0 and abs(offset.real) <= edges[0] / 2 and abs(offset.imag) <= edges[1] / 2
        )

    tilt = 2 * math.asin(min(math.hypot(pelvis[4], pelvis[5]), 1))
    stands = (
        state["crouch_level"] == 0
        and pelvis[2] > rules["standing_pelvis_height"]
        and tilt < rules["upright_tilt"]
    )
    lifted = _is_touched(state) and ball[2] >= rules["lift_height"]
    in_square = is_over(scene["goal_center"], [scene["goal_edge"]] * 2)
    nearest_palm = min(math.dist(ball, state[palm][:3]) for palm in ("left_palm", "right_palm"))
    return {
        "walked_to_ball": math.dist(ball[:2], pelvis[:2]) <= rules["near_ball_distance"],
        "hand_near_ball": nearest_palm <= rules["near_hand_distance"],
        "lifted": lifted,
        "standing_with_ball": lifted and stands,
        "over_table": is_over(scene["table_center"], scene["table_size"]),
        "in_goal_area": in_square,
        "placed": in_square
        and stands
        and rules["rest_height_min"] * least <= above_top <= rules["rest_height_max"] * most
        and math.hypot(*state["ball_velocity"]) < rules["rest_speed"]
        and math.hypot(*state["ball_spin"]) < rules["rest_spin"],
    }


def _check_hashes(folder: Path) -> Iterator[str]:
    hashes = read_manifest(folder)["files"]
    if hashes is None:
        yield "the manifest has no hashes: the simulator was killed before the episode ended"
        return
    yield from (
        f"the manifest has no hash of {name}" for name in _MUST_BE_HASHED if name not in hashes
    )
    for name, expected in hashes.items():
        if not (folder / name).is_file():
            yield f"{name} is missing"
        elif sha256_of(folder / name) != expected:
            yield f"{name} does not match its hash in the manifest"


def _check_results(folder: Path, expected: Row, source: str) -> Iterator[str]:
    for file in (folder / "result.json", *folder.glob("result_s*.json")):
        result = read_json(file)
        for key, value in expected.items():
            if result.get(key) != value:
                yield f"{file.name} has {key} {result.get(key)!r}, but {source} {value!r}"
