"""Runs an evaluation's episodes, and writes its results."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import asdict
from functools import cache
from pathlib import Path
from queue import Empty, Queue
from typing import Any

from t09_sim.analysis.diagnosis import diagnose
from t09_sim.common.console import progress_bar, say
from t09_sim.common.errors import InputError, T09Error
from t09_sim.env.options import SimOptions
from t09_sim.evaluation.plan import EvalOptions, PlannedEpisode, plan_episodes
from t09_sim.evaluation.resuming import why_run_again
from t09_sim.evaluation.store import make_protocol, make_suite_protocol, open_evaluation, set_aside
from t09_sim.evaluation.workers import LocalWorkers, RayWorkers, Workers, usual_capacity
from t09_sim.launching.preparation import prepare_run
from t09_sim.launching.watching import watching
from t09_sim.recording.dependencies import Dependencies
from t09_sim.recording.entries import Entry
from t09_sim.recording.folder import StoredEpisode, default_output
from t09_sim.recording.results import write_lost_result
from t09_sim.recording.runs import StoredRun, planned_changes, planned_facts
from t09_sim.recording.stored_json import read_evaluation
from t09_sim.recording.wording import describe_result, printable
from t09_sim.scene.fingerprint import scene_sha256
from t09_sim.tasks.loading import LoadedTask
from t09_sim.tasks.variations import parse_variation
from t09_sim.viewers.report import write_report

_ATTEMPTS = 2
_SIGNAL_POLL = 0.1  # s


def evaluate(
    options: EvalOptions, show: Callable[[StoredRun], None] = lambda _run: None
) -> StoredRun:
    """`show` gets the finished run, while its 3D view is still open."""
    if not options.agent:
        raise InputError("name the agent: scripted, vision, null, a launch file or a command")
    if options.resume and not options.out:
        raise InputError("--resume needs the evaluation's folder in --out")
    if options.truth_domain_id >= 0 and (options.workers > 1 or options.ray):
        raise InputError("a fixed truth_domain_id takes one episode at a time, on this machine")
    plan, out = plan_episodes(options), Path(options.out or default_output("eval"))
    samples = _prepare_tasks(options, plan, out)
    sample = samples[plan[0].task]
    try_server = _plan_server_trial(sample, plan)
    if not (out / "evaluation.json").exists():  # or it may be waited for with nothing to run
        try_server()
    task = sample.load_task(sample.load_config())
    if options.suite:
        protocol = make_suite_protocol(options, samples, plan)
    else:
        protocol = make_protocol(sample, task, plan)
    scenes = _check_episodes(samples, plan)
    with (
        open_evaluation(out, protocol, resume=options.resume) as lock,
        watching(sample) as launched,
    ):
        batch = _Batch(
            protocol,
            scenes,
            launched.model_copy(update={"variation": protocol["variation"]}),
            out,
            try_server,
        )
        waiting = [episode for episode in plan if batch.is_waiting(episode)]
        say(
            f"{len(waiting)} of {len(plan)} episodes to run ({sample.backend}, "
            f"{sample.policy}) in {out}"
        )
        workers: Workers = LocalWorkers(
            video=options.video, locks=[lock], capacity=usual_capacity(sample)
        )
        if options.ray and waiting:
            workers = RayWorkers(
                options.ray, options.gpus, task.files_to_travel(), video=options.video
            )
        try:
            with closing(workers):
                batch.run(workers, waiting, options.workers or workers.capacity)
        except KeyboardInterrupt:
            cure = "the same command" if options.resume else "--resume"
            raise T09Error(f"interrupted. Finished episodes are kept; go on with {cure}.") from None
        finally:
            run = StoredRun(out)
            run.write_totals()
        write_report(run)
        show(run)
    return run


def _prepare_tasks(
    options: EvalOptions, plan: list[PlannedEpisode], out: Path
) -> dict[str, SimOptions]:
    """One episode's options for each task. This fixes the walking policy for all episodes."""
    samples: dict[str, SimOptions] = {}
    for episode in plan:
        if episode.task not in samples:
            samples[episode.task] = prepare_run(
                episode.sim_options(options, out), tries_server=False
            )
    return samples


def _plan_server_trial(sample: SimOptions, plan: list[PlannedEpisode]) -> Callable[[], None]:
    if not sample.has_policy_server:
        return lambda: None
    from t09_sim.launching.server_trial import ServerTrial  # it imports the renderer

    return ServerTrial(sample, {episode.seed for episode in plan}).attempt


def _check_episodes(
    samples: dict[str, SimOptions], plan: list[PlannedEpisode]
) -> dict[PlannedEpisode, str]:
    """Raises InputError unless all of them can start. Returns the hashes of their scenes."""

    @cache
    def load(task: str, condition: str) -> LoadedTask:
        sample = samples[task]
        variation = parse_variation(condition or sample.variation)
        return LoadedTask(sample.load_config(), variation, sample.task)

    @cache
    def check(task: str, condition: str, seed: int, layout: int) -> str:
        return scene_sha256(load(task, condition).check_episode(seed, layout))

    return {it: check(it.task, it.condition, it.seed, it.layout) for it in plan}


class _Batch:
    def __init__(
        self,
        protocol: dict[str, Any],
        scenes: dict[PlannedEpisode, str],
        sample: SimOptions,
        out: Path,
        try_server: Callable[[], None],
    ) -> None:
        self._try_server = try_server
        self._protocol, self._scenes, self._sample, self._out = protocol, scenes, sample, out
        self._stored = read_evaluation(out)  # an earlier release's says less of the code
        self._changed = planned_changes(protocol)
        self._stop = threading.Event()

    def is_waiting(self, episode: PlannedEpisode) -> bool:
        entry = self._read(episode)
        why = why_run_again(entry, self._dependencies(episode))
        if why and entry.result:
            say(f"{episode.folder} is run again: {why}")
        return bool(why)

    def run(self, workers: Workers, episodes: list[PlannedEpisode], at_a_time: int) -> None:
        with progress_bar() as bar, ThreadPoolExecutor(at_a_time) as pool:
            try:
                progress = bar.add_task("Episodes", total=len(episodes))
                finished: Queue[Future[None]] = Queue()
                for episode in episodes:
                    pool.submit(self._settle, workers, episode).add_done_callback(finished.put)
                for _ in episodes:
                    _take_next(finished).result()
                    bar.advance(progress)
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
                self._try_server()  # it may have come up only now
                workers.run(options, self._stop)
            except InputError:  # every other episode would meet it too
                raise
            except T09Error as error:
                if self._stop.is_set():
                    return
                write_lost_result(
                    folder, self._facts(episode), self._changed[episode.task], str(error)
                )
            entry = self._read(episode)
            self._require_as_planned(episode, entry)
            again = (not entry.is_judged or bool(entry.damage)) and attempt < _ATTEMPTS
            told = [describe_result(entry.result)] if entry.result else []
            told += entry.damage
            if again:
                told.append("trying again")
            say(f"{episode.folder}: {'; '.join(told)}{_explain(entry)}")
            if not again:
                return

    def _require_as_planned(self, episode: PlannedEpisode, entry: Entry) -> None:
        """Each episode reads the user's files anew, perhaps on another machine."""
        if not entry.is_judged:
            return
        planned = self._dependencies(episode)
        change = planned.describe_changed_code(entry.depends_on)
        if not change and not planned.has_scene_of(entry.depends_on):
            change = "its seed gave another scene than at the start"
        if change:
            self._stop.set()
            set_aside(self._out, episode)
            raise InputError(
                f"stopped at {episode.folder}, because {change}. Undo that and go on with "
                "--resume, or evaluate into another folder"
            )

    def _dependencies(self, episode: PlannedEpisode) -> Dependencies:
        return Dependencies.from_json(self._protocol | {"scene_sha256": self._scenes[episode]})

    def _facts(self, episode: PlannedEpisode) -> dict[str, Any]:
        return planned_facts(self._stored, asdict(episode))

    def _read(self, episode: PlannedEpisode) -> Entry:
        entry = Entry(
            episode.folder,
            self._out / episode.folder,
            episode.bias,
            episode.condition,
            episode.task,
        )
        return entry.read(self._facts(episode), self._changed[episode.task])


def _explain(entry: Entry) -> str:
    """A second line, for an episode that failed."""
    if entry.is_judged and not entry.is_success:
        with suppress(InputError):  # the report names the damage
            return f"\n  {printable(diagnose(StoredEpisode(entry.folder)).text)}"
    return ""


def _take_next[T](queue: Queue[T]) -> T:
    """It wakes up often, since a Ctrl-C that another thread receives does not end a wait."""
    while True:
        with suppress(Empty):
            return queue.get(timeout=_SIGNAL_POLL)
