"""`t09 demonstrate`."""

import argparse
from pathlib import Path

from t09_sim.cli.export import export_and_tell
from t09_sim.cli.flags import ENGINE, add_flags, read_flags
from t09_sim.env.options import SimOptions
from t09_sim.evaluation.plan import EvalOptions
from t09_sim.learning.options import ExportOptions

_EPISODES = ("task", "suite", "seeds", "layouts", "variation", "disturb", *ENGINE)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--out",
        type=Path,
        required=True,
        help="the dataset's folder, a new one; the episodes are kept in OUT.episodes",
    )
    # The seeds are far from those that an evaluation takes by default.
    add_flags(parser, EvalOptions, _EPISODES, seeds="10000-10049", disturb=True, renderer="opengl")
    add_flags(parser, ExportOptions, ExportOptions.public(), skip_pauses=True)


def run(arguments: argparse.Namespace) -> None:
    from t09_sim.evaluation.evaluate import evaluate
    from t09_sim.learning.export import describe_features, require_new_folder

    export, out = read_flags(arguments, ExportOptions), require_new_folder(arguments.out)
    episodes = out.with_name(f"{out.name}.episodes")
    given = {name: getattr(arguments, name) for name in (*_EPISODES, "workers")}
    # Without noise, since a policy could not see why a setpoint is off.
    solver = {"agent": "scripted", "interface": "direct", "noise": 0}
    options = EvalOptions.parse(given | solver | {"out": episodes, "resume": True})
    sample = SimOptions.parse({"config": options.config, "task": options.task})
    describe_features(sample.load_config(), export)  # which refuses what cannot be exported
    evaluate(options)
    export_and_tell([episodes], arguments.out, export)
