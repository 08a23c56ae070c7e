"""Runs an evaluation's episodes, and writes its results."""

import threading
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import closing
from functools import cache
from pathlib import Path
from typing import Any

from t09_sim.common.console import progress_bar, say
from t09_sim.common.errors import InputError, T09Error
from t09_sim.env.options import SimOptions
from t09_sim.evaluation.plan import EvalOptions, PlannedEpisode, plan_episodes
from t09_sim.evaluation.store import make_protocol, open_evaluation, set_aside, why_run_again
from t09_sim.evaluation.workers import LocalWorkers, RayWorkers, Workers, usual_capacity
from t09_sim.launching.preparation import prepare_run
from t09_sim.launching.watching import watching
from t09_sim.recording.entries import Entry
from t09_sim.recording.folder import default_output
from t09_sim.recording.ranking import list_changes
from t09_sim.recording.results import write_lost_result
from t09_sim.recording.runs import StoredRun, planned_facts
from t09_sim.recording.wording import describe_result
from t09_sim.tasks.loading import LoadedTask
from t09_sim.tasks.variations import parse_variation
from t09_sim.viewers.report import write_report

_ATTEMPTS = 2


def evaluate(options: EvalOptions) -> StoredRun:
    if not options.agent:
        raise InputError("name the agent: scripted, vision, null, a launch file or a command")
    if options.resume and not options.out:
        raise InputError("--resume needs the evaluation's folder in --out")
    if options.truth_domain_id >= 0 and (options.workers > 1 or options.ray):
        raise InputError("a fixed truth_domain_id takes one episode at a time, on this machine")
    plan, out = plan_episodes(options), Path(options.out or default_output("eval"))
    sample = prepare_run(plan[0].sim_options(options, out))  # fixes the policy for all episodes
    config = sample.load_config()
    load = cache(lambda names: LoadedTask(config, parse_variation(names), sample.task))
    for seed, layout, names in dict.fromkeys((it.seed, it.layout, it.condition) for it in plan):
        load(names or sample.variation).check_episode(seed, layout)
    protocol = make_protocol(sample, load(sample.variation).name, plan)
    with (
        open_evaluation(out, protocol, resume=options.resume) as lock,
        watching(sample) as launched,
    ):
        batch = _Batch(protocol, launched, out)
        waiting = [episode for episode in plan if batch.is_waiting(episode)]
        say(
            f"{len(waiting)} of {len(plan)} episodes to run ({sample.backend}, "
            f"{sample.policy}) in {out}"
        )
        workers: Workers = LocalWorkers(
            video=options.video, locks=[lock], capacity=usual_capacity(sample)
        )
        if options.ray and waiting:
            workers = RayWorkers(options.ray, options.gpus, video=options.video)
        try:
            with closing(workers):
                batch.run(workers, waiting, options.workers or workers.capacity)
        except KeyboardInterrupt:
            raise T09Error(
                "interrupted. Finished episodes are kept; go on with --resume."
            ) from None
        finally:
            run = StoredRun(out)
            run.write_totals()
        write_report(run)
    return run


class _Batch:
    def __init__(self, protocol: dict[str, Any], sample: SimOptions, out: Path) -> None:
        self._protocol, self._sample, self._out = protocol, sample, out
        self._changed = list_changes(protocol["config"], task=protocol["task"])
        self._stop = threading.Event()

    def is_waiting(self, episode: PlannedEpisode) -> bool:
        entry = self._read(episode)
        if (why := why_run_again(entry)) and entry.result:
            say(f"{episode.folder} is run again: {why}")
        return bool(why)

    def run(self, workers: Workers, episodes: list[PlannedEpisode], at_a_time: int) -> None:
        with progress_bar() as bar, ThreadPoolExecutor(at_a_time) as pool:
            try:
                jobs = [pool.submit(self._settle, workers, episode) for episode in episodes]
                for job in bar.track(as_completed(jobs), len(jobs), description="Episodes"):
                    job.result()
            finally:
                self._stop.set()

    def _settle(self, workers: Workers, episode: PlannedEpisode) -> None:
        folder = self._out / episode.folder
        options = episode.sim_options(self._sample, folder)
        for attempt in range(1, _ATTEMPTS + 1):
            if self._stop.is_set():
                return
            set_aside(self._out, episode)
            try:
                workers.run(options, self._stop)
            except InputError:  # every other episode would meet it too
                raise
            except T09Error as error:
                if self._stop.is_set():
                    return
                write_lost_result(folder, self._facts(episode), self._changed, str(error))
            entry = self._read(episode)
            again = (not entry.is_judged or bool(entry.damage)) and attempt < _ATTEMPTS
            told = [describe_result(entry.result)] if entry.result else []
            told += [*entry.damage, *["trying again"] * again]
            say(f"{episode.folder}: {'; '.join(told)}")
            if not again:
                return

    def _facts(self, episode: PlannedEpisode) -> dict[str, Any]:
        return planned_facts(self._protocol, episode.seed, episode.layout, episode.condition)

    def _read(self, episode: PlannedEpisode) -> Entry:
        entry = Entry(episode.folder, self._out / episode.folder, episode.bias, episode.condition)
        return entry.read(self._facts(episode), self._changed)
