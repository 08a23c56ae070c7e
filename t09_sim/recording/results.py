"""The files that the judge writes."""

import fcntl
import os
import re
from collections.abc import Collection, Sequence
from contextlib import closing, suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np

from t09_sim.common.files import read_json, write_json
from t09_sim.recording.benchmark_result import RunningTotals
from t09_sim.recording.dependencies import Dependencies
from t09_sim.recording.folder import FORMAT, episode_folder, protocol_to_json
from t09_sim.recording.ranking import changes_of, ranking
from t09_sim.recording.row_log import RowLog
from t09_sim.scene.state import SceneState
from t09_sim.tasks.judging import Scorer, Verdict
from t09_sim.tasks.loading import LoadedTask
from t09_sim.tasks.protocol import EpisodeSetup
from t09_sim.tasks.registry import traits_of

_RESERVED_BYTES = 64 * 1024
_LOST = "lost"
_KEPT_UP = 0.98  # the least real-time factor


def result_to_json(
    setup: EpisodeSetup, verdict: Verdict, last: SceneState | None, control: Collection[str] = ()
) -> dict[str, Any]:
    names: tuple[str, ...] = ("seed", "layout", "task", "agent", "privileged", "backend", "policy")
    names += ("renderer", "end_on_success", "bias")
    facts = {name: getattr(setup, name) for name in names} | {"variation": list(setup.variation)}
    facts |= {"mode": setup.mode, "map": setup.config.task.gives_map}
    facts |= Dependencies.of(setup).to_json() | {"control": sorted(control)}
    return _result(facts | ranking(changes_of(setup, control)), verdict, last)


def _result(facts: dict[str, Any], verdict: Verdict, last: SceneState | None) -> dict[str, Any]:
    return {
        "format": FORMAT,
        **facts,
        "judge_rule": traits_of(facts.get("task", "")).judge_rule,
        "outcome": verdict.outcome,
        "success": verdict.success,
        "strict": verdict.strict,
        "score": verdict.score,
        "milestones": verdict.milestones,
        "failure": verdict.failure,
        "detail": _split_detail(verdict)[0],
        "end_reason": (last and last.end_reason) or _LOST,
        "fallen": bool(last and last.fallen),
        "commands": last.commands_used if last else 0,
        "steps": last.steps_used if last else 0,
    }


def _split_detail(verdict: Verdict) -> tuple[str, str]:
    """The cause in one line, and the traceback that follows it after a crash."""
    cause, marker, rest = verdict.detail.partition("Traceback (most")
    return " ".join(cause.split()), marker + rest


def lost_result(facts: dict[str, Any], changed: list[str], cause: str) -> dict[str, Any]:
    """An error, for an episode that has no result of its own."""
    return _result(facts | ranking(changed), Verdict().as_error(cause), None)


def write_lost_result(folder: Path, facts: dict[str, Any], changed: list[str], cause: str) -> None:
    """For an attempt in which no process was left to write its result."""
    folder.mkdir(parents=True, exist_ok=True)
    with suppress(FileExistsError):
        write_json(folder / "result.json", lost_result(facts, changed, cause), overwrite=False)


def write_result(
    out: Path,
    setup: EpisodeSetup,
    verdict: Verdict,
    last: SceneState | None,
    end_reason: str = "",
    control: Collection[str] = (),
) -> None:
    """Write the final verdict, unless there is one: others only stand in for a judge that died.

    `end_reason` is for an episode whose states give none.
    """
    folder, result = episode_folder(out, setup), result_to_json(setup, verdict, last, control)
    if end_reason and result["end_reason"] == _LOST:
        result["end_reason"] = end_reason
    with suppress(FileExistsError):
        write_json(folder / "result.json", result, overwrite=False, reserve=folder / ".reserve")
        agent = re.sub(r"[^A-Za-z0-9._-]+", "-", setup.agent)[:60].strip("-") or "agent"
        protocol = protocol_to_json(setup)
        extras = {
            **{key: protocol[key] for key in ("instruction", "scene", "rules")},
            "budget": {"commands_max": setup.commands_max, "steps_max": setup.steps_max},
            "last_step": verdict.step,
            "traceback": _split_detail(verdict)[1] or None,
        }
        name = f"result_s{setup.seed}_l{setup.layout}_{agent}.json"
        write_json(folder / name, result | extras)


def add_latency(folder: Path, seconds: Sequence[float]) -> None:
    """Of a policy server's answers. It is known only once the judge has written its result."""
    median, p95, most = (np.percentile(seconds, [50, 95, 100]) * 1000).round(2).tolist()
    latency = {"requests": len(seconds), "median_ms": median, "p95_ms": p95, "max_ms": most}
    _add_to_results(folder, {"latency": latency})


def add_pace(folder: Path, factor: float) -> None:
    """Of a real-time run. Only the simulator knows it."""
    _add_to_results(folder, {"real_time_factor": round(factor, 3), "kept_up": factor >= _KEPT_UP})


def _add_to_results(folder: Path, keys: dict[str, Any]) -> None:
    lock = os.open(folder, os.O_RDONLY)  # simulator and supervisor may both add some
    try:
        fcntl.flock(lock, fcntl.LOCK_EX)
        for file in folder.glob("result*.json"):
            write_json(file, read_json(file) | keys)
    finally:
        os.close(lock)


class LoggedJudge:
    """A judge that logs each change of its verdict, and writes the result and the run's totals."""

    def __init__(self, task: LoadedTask, setup: EpisodeSetup, totals: RunningTotals | None) -> None:
        """Without `totals`, which has the run's folder, it writes nothing."""
        self.setup = replace(setup, task_code=task.code)  # a bag can be judged by newer code
        self.control: Collection[str] = ()  # whoever knows the ways that the agent used sets this
        self._totals = totals
        self._judge = Scorer(task.judge(setup), setup.final_steps)
        self._logged: tuple[object, ...] | None = None
        if totals:
            folder = episode_folder(totals.out, setup)
            folder.mkdir(parents=True, exist_ok=True)
            # The result is written over it, and so still fits on a disk that has filled up.
            (folder / ".reserve").write_bytes(bytes(_RESERVED_BYTES))

    @property
    def verdict(self) -> Verdict:
        return self._judge.verdict

    def observe(self, state: SceneState) -> bool:
        """Returns whether the verdict changed."""
        return self._log(self._judge.observe(state))

    def abort(self, cause: str, end_reason: str = "") -> bool:
        return self._log(self._judge.abort(cause), end_reason)

    def _log(self, verdict: Verdict, end_reason: str = "") -> bool:
        gist = (verdict.outcome, len(verdict.milestones))
        if gist == self._logged:
            return False
        self._logged = gist
        if self._totals:
            out = self._totals.out
            if verdict.final:
                write_result(
                    out, self.setup, verdict, self._judge.last_state, end_reason, self.control
                )
                self._totals.add(self.setup.episode_index)
            with closing(RowLog(episode_folder(out, self.setup) / "judge_log.jsonl")) as log:
                log.add_json(asdict(verdict))
        return True
