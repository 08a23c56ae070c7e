"""`t09 compare`."""

import argparse
import csv
import json
from collections.abc import Iterator
from pathlib import Path

from t09_sim.analysis.comparison import COSTS, Comparison
from t09_sim.analysis.totals import COLUMNS, totals_by_task
from t09_sim.cli.output import print_table
from t09_sim.common.console import say
from t09_sim.common.errors import InputError
from t09_sim.common.files import staged
from t09_sim.viewers.report import write_comparison
from t09_sim.viewers.tables import as_csv_cell

_LISTED = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folders", type=Path, nargs="+", metavar="DIR", help="two or more runs")
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.add_argument("--csv", type=Path, metavar="FILE", help="write a row for each episode")
    parser.add_argument("--out", type=Path, metavar="PAGE", help="write an HTML page")


def run(arguments: argparse.Namespace) -> None:
    if len(arguments.folders) < 2:
        raise InputError("name two or more evaluations to compare")
    for file in filter(None, (arguments.csv, arguments.out)):
        if file.is_dir() or not file.parent.is_dir():
            raise InputError(f"cannot write {file}: name a file in a folder that exists")
    comparison = Comparison(arguments.folders)
    if arguments.csv:
        with staged(arguments.csv) as file, file.open("w", newline="", encoding="utf-8") as table:
            csv.writer(table).writerows(map(as_csv_cell, row) for row in _list_episodes(comparison))
    if arguments.out:
        say(f"Page: {write_comparison(comparison, arguments.out)}")
    if arguments.json:
        runs = [
            vars(it.totals)
            | {"title": str(it.run.path), "tasks": list(map(vars, totals_by_task(it.run)))}
            for it in comparison.sides
        ]
        pairs = [pair.to_json() for pair in comparison.pairs]
        print(json.dumps({"runs": runs, "pairs": pairs, "caveats": comparison.caveats()}, indent=2))
    else:
        _print(comparison)


def _print(comparison: Comparison) -> None:
    print_table([("Run", *COLUMNS[1:]), *(side.totals.cells() for side in comparison.sides)])
    if by_task := comparison.by_task():
        print()
        print_table(by_task)
    for pair in comparison.pairs:
        print(f"\n{pair.finding}\n{pair.statistics}\n")
        print_table([["", pair.a.name, pair.b.name], *pair.rows()])
        for winner, keys in ((pair.a, pair.paired.only_a), (pair.b, pair.paired.only_b)):
            if keys:
                more = f"; and {len(keys) - _LISTED} more" if len(keys) > _LISTED else ""
                print(f"Only {winner.name} won: {'; '.join(map(str, keys[:_LISTED]))}{more}")
    if caveats := comparison.caveats():
        print("", *caveats, sep="\n")


def _list_episodes(comparison: Comparison) -> Iterator[list[object]]:
    names = ("agent", "success", "score", "failure")
    yield ["run", "episode", "condition", "seed", "layout", *names, *COSTS]
    for side in comparison.sides:
        for key, repeats in side.episodes.items():
            for entry in repeats:
                result = (entry.result or {}) | {"wall_time": entry.wall_time}
                yield [
                    str(side.run.path),
                    entry.name,
                    *key,
                    *(result[it] for it in (*names, *COSTS)),
                ]
