"""A run's results as a table for a paper."""

import csv
import io

from tabulate import tabulate

from t09_sim.analysis.sweep import compare_biases, compare_conditions
from t09_sim.analysis.totals import Totals, list_totals
from t09_sim.recording.runs import StoredRun

FORMATS = ("md", "latex", "csv")
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_HEAD = ("Successes", "Episodes", "Rate (%)", "Low (%)", "High (%)", "Score", "Not judged")


def format_table(run: StoredRun, kind: str) -> str:
    """By task, condition or layout. Low and high are the ends of the rate's 95 % interval."""
    title, totals = (
        "Task" if run.tasks else "Layout",
        next(iter(list_totals(run).values()), [Totals.of("all", [])]),
    )
    if conditions := compare_conditions(run) or compare_biases(run):
        title, totals = "Condition", [condition.totals for condition in conditions]
    head, rows = (title, *_HEAD), [_list_cells(each) for each in totals]
    if kind == "csv":
        text = io.StringIO()
        csv.writer(text, lineterminator="\n").writerows(
            map(as_csv_cell, it) for it in (head, *rows)
        )
        return text.getvalue().rstrip("\n")
    style, aligned = (
        {"md": "pipe", "latex": "latex_booktabs"}[kind],
        ("left", *["right"] * len(_HEAD)),
    )
    return tabulate(rows, head, style, disable_numparse=True, colalign=aligned)


def _list_cells(totals: Totals) -> list[str]:
    figures = [""] * 4
    if totals.mean_score is not None:
        shares = (totals.successes / totals.judged, *totals.interval)
        figures = [*(f"{100 * share:.1f}" for share in shares), f"{totals.mean_score:.1f}"]
    missing = totals.errors + totals.unfinished
    return [totals.title, str(totals.successes), str(totals.judged), *figures, str(missing)]


def as_csv_cell(cell: object) -> object:
    """A spreadsheet would run text that begins as a formula does."""
    is_formula = isinstance(cell, str) and cell.lstrip(" ").startswith(_FORMULA_STARTS)
    return f"'{cell}" if is_formula else cell
