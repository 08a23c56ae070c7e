"""T09's verdict, worked out a second time from the rules and a stored episode's files.

It shares no code with the judge, on purpose: a mistake would have to be made twice to go unseen.
"""

import cmath
import math
from typing import Any

Row = dict[str, Any]
RULES = {
    1: "the ball only has to be at the right height above the table top",
    2: "the ball has to rest on the table top",
}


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
