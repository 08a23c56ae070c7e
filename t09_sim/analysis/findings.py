"""What a run shows, in words."""

from t09_sim.analysis.sweep import Condition, compare_biases, compare_conditions
from t09_sim.analysis.terms import explain_failure
from t09_sim.analysis.totals import Totals
from t09_sim.recording.runs import StoredRun
from t09_sim.recording.wording import describe_verdict


def state_findings(run: StoredRun) -> list[str]:
    result = run.entries[0].result if len(run.entries) == 1 else None
    if result:
        return [describe_verdict(result)]
    totals = Totals.of("all", run.entries)
    conditions = compare_conditions(run) or compare_biases(run)
    said = [_state_rate(totals, run, conditions), *_state_differences(conditions)]
    if len(run.tasks) > 1 and totals.mean_score is not None:
        said.append(f"Its score, as the mean over the tasks, is {totals.mean_score:.1f}.")
    if totals.failures:
        said.append(f"The failures: {_explain_failures(totals, run)}.")
    missing = {"ended in an error": totals.errors, "did not finish": totals.unfinished}
    said += [
        f"{count} of the {len(run.entries)} episodes {what}; no rate counts those."
        for what, count in missing.items()
        if count
    ]
    return said


def _list_failures(totals: Totals) -> str:
    return ", ".join(f"{count} {name}" for name, count in totals.failures.items())


def _explain_failures(totals: Totals, run: StoredRun) -> str:
    task, parts = "suite" if run.tasks else run.results()[0]["task"], []
    for name, count in totals.failures.items():
        meaning = explain_failure(task, name)
        parts.append(f"{count} {name} ({meaning})" if meaning else f"{count} {name}")
    return "; ".join(parts)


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
    said, too_few, by_chance = [], [], []
    for condition in conditions:
        totals, difference = condition.totals, condition.difference
        if difference is None:
            continue
        if difference.is_real:
            drop = difference.paired.difference
            failures = f" ({_list_failures(totals)})" if totals.failures else ""
            said.append(
                f"With {totals.title} it really does {'worse' if drop > 0 else 'better'}, by "
                f"{abs(drop) * 100:.0f} points{failures}."
            )
        elif len(difference.paired.leads) < difference.seeds_needed:
            too_few.append(totals.title)
        else:
            by_chance.append(totals.title)
    if too_few:
        said.append(f"There are too few seeds to tell about {', '.join(too_few)}.")
    if by_chance:
        said.append(f"With {', '.join(by_chance)}, any difference could be chance.")
    return said
