"""Checks a stored episode from its files alone."""

import json
import math
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from t09_sim.common.errors import InputError
from t09_sim.common.files import read_json, read_json_lines, sha256_of
from t09_sim.recording import format_1
from t09_sim.recording.stored_json import (
    dynamics_of,
    judge_rule_of,
    naming_damage,
    read_manifest,
    read_result,
)
from t09_sim.robot.limits import GRIPPER, TRAJECTORY, UNITREE_INPUTS
from t09_sim.tasks.registry import traits_of

Row = dict[str, Any]
_MUST_BE_HASHED = ("protocol.json", "states.jsonl", "commands.jsonl")


def check_episode(
    folder: Path, changed: list[str], damage: list[str], judge_own: Callable[[], Row] | None = None
) -> Row:
    """By the judge rule that its result names. `changed` and `damage` are known already.

    The verdict of a user's own task is checked only if `judge_own` gives one to compare with.
    """
    problems = list(damage)
    verdict = rule = rule_text = None
    try:
        problems += _check_hashes(folder)
        protocol = read_json(folder / "protocol.json")
        states = list(read_json_lines(folder / "states.jsonl"))
        result = read_result(folder)
        traits = traits_of(protocol.get("task", format_1.TASK))
        if traits.audit:
            rule = judge_rule_of(result)
            if rule not in traits.judge_rules:
                raise InputError(f"it was judged by rule {rule}, which this version does not know")
            verdict, rule_text = traits.audit(protocol, states, rule), traits.judge_rules[rule]
        else:
            verdict = judge_own() if judge_own else {}
        if verdict.get("outcome", result["outcome"]) == "judged":
            verdict |= _read_facts(protocol, states)
        problems += _check_results(folder, verdict, "the states give")
        problems += _check_control(folder, result)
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
        "judge_rule_text": rule_text,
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
        with naming_damage(top / "_result.json"):
            return _compare_totals(read_json(top / "_result.json"), judged, results, planned)
    except InputError as error:
        return [str(error)]


def _compare_totals(
    totals: Row, judged: list[Row], results: list[Row], planned: int | None
) -> list[str]:
    episodes = Counter(result.get("task") for result in judged)

    def mean(key: str) -> float:
        """Over the tasks."""
        return float(sum(it[key] / episodes[it.get("task")] for it in judged) / len(episodes))

    expected = {"eval_time": len(judged), "success_rate": mean("success"), "score": mean("score")}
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


def _read_facts(protocol: Row, states: list[Row]) -> Row:
    scene = protocol["scene"]
    return {
        "fallen": states[-1]["fallen"],
        "commands": states[-1]["commands_used"],
        "steps": states[-1]["steps_used"],
        "seed": scene["seed"],
        "layout": scene["layout"],
    }


def _check_control(folder: Path, result: Row) -> list[str]:
    """Every kind of command that took a step has to be listed. Earlier releases list none."""
    if result["outcome"] != "judged":
        return []
    if "control" not in result and dynamics_of(read_manifest(folder)) < 3:
        return []
    moved = (it for it in read_json_lines(folder / "commands.jsonl") if it["feedback"]["steps"])
    kinds = {json.loads(it["command_json"]).get("kind", "base") for it in moved}
    if (folder / "inputs.jsonl").exists():
        sent = {it["kind"] for it in read_json_lines(folder / "inputs.jsonl")}
        kinds |= sent & {TRAJECTORY, GRIPPER, *UNITREE_INPUTS}
    unlisted = sorted(kinds - set(result.get("control", ())))
    return [f"control in result.json lacks {it}, which ran" for it in unlisted]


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
