"""What a run shows, in words."""

import math

from t09_sim.recording.pairing import LEVEL, holm_survivors
from t09_sim.recording.runs import StoredRun, Totals
from t09_sim.recording.sweep import Condition, compare_biases, compare_conditions
from t09_sim.recording.wording import describe_verdict


def state_findings(run: StoredRun) -> list[str]:
    if len(run.entries) == 1 and (result := run.entries[0].result):
        return [describe_verdict(result)]
    totals = Totals.of("all", run.entries)
    conditions = compare_conditions(run) or compare_biases(run)
    said = [_state_rate(totals, run, conditions), *_state_differences(conditions)]
    if totals.failures:
        said.append(f"The failures: {_list_failures(totals)}.")
    missing = {"ended in an error": totals.errors, "did not finish": totals.unfinished}
    said += [
        f"{count} of the {len(run.entries)} episodes {what}; no rate counts those."
        for what, count in missing.items()
        if count
    ]
    return said


def _list_failures(totals: Totals) -> str:
    return ", ".join(f"{count} {name}" for name, count in totals.failures.items())


def _state_rate(totals: Totals, run: StoredRun, conditions: list[Condition]) -> str:
    where = ""
    if conditions and conditions[0].totals.judged:
        totals = conditions[0].totals
        where = " with no variation" if totals.title == "none" else f" at {totals.title}"
    if not totals.judged:
        return "No episode has a score."
    low, high = totals.interval
    won = f"{run.results()[0]['agent']} won {totals.successes} of {totals.judged} episodes{where}"
    return f"{won}: its success rate is likely between {low:.0%} and {high:.0%}."


def _state_differences(conditions: list[Condition]) -> list[str]:
    tested = {each.totals.title: (each.totals, each.paired) for each in conditions if each.paired}
    real = holm_survivors({name: paired.p_value for name, (_, paired) in tested.items()})
    real, said = [name for name in real if tested[name][1].is_consistent], []
    for name in real:
        totals, paired = tested[name]
        drop, failures = paired.difference, _list_failures(totals)
        said.append(
            f"With {name} it really does {'worse' if drop > 0 else 'better'}, by "
            f"{abs(drop) * 100:.0f} points{f' ({failures})' * bool(failures)}."
        )
    if others := [name for name in tested if name not in real]:
        fewest = math.log2(2 * len(tested) / LEVEL)  # losing every one of so many would count
        if all(len(tested[name][1].rates) <= fewest for name in others):
            said.append(f"There are too few episodes to tell about {', '.join(others)}.")
        else:
            said.append(f"With {', '.join(others)}, any difference could be chance.")
    return said
