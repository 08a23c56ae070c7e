"""Runs an evaluation's episodes, and writes its results."""

import threading
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import closing
from pathlib import Path

from t09_sim.common.console import progress_bar, say
from t09_sim.common.errors import InputError, T09Error
from t09_sim.common.files import read_json
from t09_sim.evaluation.plan import EvalOptions, PlannedEpisode, plan_episodes
from t09_sim.evaluation.store import is_judged, make_protocol, open_evaluation, set_aside
from t09_sim.evaluation.workers import LocalWorkers, RayWorkers, Workers
from t09_sim.evidence.folder import default_output
from t09_sim.evidence.report import write_report
from t09_sim.evidence.results import write_lost_result
from t09_sim.evidence.runs import StoredRun
from t09_sim.evidence.wording import describe_result
from t09_sim.nodes.agent_command import agent_label
from t09_sim.nodes.options import SimOptions
from t09_sim.nodes.preparation import prepare_run
from t09_sim.task.layouts import check_seed_and_layout

_ATTEMPTS = 2


def evaluate(options: EvalOptions) -> StoredRun:
    if not options.agent:
        raise InputError("name the agent: scripted, vision, null, a launch file or a command")
    if options.resume and not options.out:
        raise InputError("--resume needs the evaluation's folder in --out")
    if options.truth_domain_id >= 0 and (options.workers > 1 or options.ray):
        raise InputError("a fixed truth_domain_id takes one episode at a time, on this machine")
    plan, out = plan_episodes(options), Path(options.out or default_output("eval"))
    sample, _ = prepare_run(plan[0].sim_options(options, out))  # fixes the policy for all episodes
    task = sample.load_config().task
    for episode in plan:
        check_seed_and_layout(task, episode.seed, episode.layout)
    with open_evaluation(out, make_protocol(sample, plan), resume=options.resume) as lock:
        waiting = [episode for episode in plan if not is_judged(out / episode.folder)]
        say(
            f"{len(waiting)} of {len(plan)} episodes to run ({sample.backend}, "
            f"{sample.policy}) in {out}"
        )
        workers: Workers = LocalWorkers(video=options.video, locks=[lock])
        if options.ray and waiting:
            workers = RayWorkers(options.ray, options.gpus, video=options.video)
        try:
            with closing(workers):
                _Batch(workers, sample, out).run(waiting, options.workers or workers.capacity)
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
    def __init__(self, workers: Workers, sample: SimOptions, out: Path) -> None:
        self._workers, self._sample, self._out = workers, sample, out
        self._stop = threading.Event()

    def run(self, episodes: list[PlannedEpisode], at_a_time: int) -> None:
        with progress_bar() as bar, ThreadPoolExecutor(at_a_time) as pool:
            try:
                jobs = [pool.submit(self._settle, episode) for episode in episodes]
                for job in bar.track(as_completed(jobs), len(jobs), description="Episodes"):
                    job.result()
            finally:
                self._stop.set()

    def _settle(self, episode: PlannedEpisode) -> None:
        folder = self._out / episode.folder
        options = episode.sim_options(self._sample, folder)
        for attempt in range(1, _ATTEMPTS + 1):
            if self._stop.is_set():
                return
            set_aside(self._out, episode)
            try:
                self._workers.run(options, self._stop)
            except InputError:  # every other episode would meet it too
                raise
            except T09Error as error:
                if self._stop.is_set():
                    return
                facts = {"agent": agent_label(options), "privileged": options.agent == "scripted"}
                facts |= options.model_dump(include={"seed", "layout", "backend", "policy"})
                write_lost_result(folder, facts, str(error))
            result = read_json(folder / "result.json")
            again = result["outcome"] == "error" and attempt < _ATTEMPTS
            say(f"{episode.folder}: {describe_result(result)}{'; trying again' * again}")
            if not again:
                return
