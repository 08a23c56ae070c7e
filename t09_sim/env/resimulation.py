"""Simulates a stored episode's commands and inputs again, and compares every step."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from enum import StrEnum
from typing import Any

from t09_sim.common.files import sha256_of
from t09_sim.common.own_code import list_changed_files
from t09_sim.control.mover import SetpointSink
from t09_sim.env.episode import Episode
from t09_sim.env.input_player import InputPlayer
from t09_sim.env.simulation import Simulation
from t09_sim.recording.folder import StoredEpisode, state_to_json
from t09_sim.recording.manifest import DYNAMICS, current_commit, software_versions
from t09_sim.recording.ranking import changes_of
from t09_sim.recording.stored_json import dynamics_of, judge_rule_of, read_left_out
from t09_sim.recording.wording import describe_ranking
from t09_sim.robot.reports import CommandRecord, Status
from t09_sim.robot.requests import as_it_ran
from t09_sim.scene.state import SceneState
from t09_sim.tasks.judging import Outcome, Scorer, Verdict
from t09_sim.tasks.registry import built_in_task, is_built_in, traits_of

_PROSE = ("message", "detail")  # of feedback and verdict; a later release may word them differently
_VERDICT = ("outcome", "success", "score", "failure")
_SIMULATED_FROM = ("protocol.json", "commands.jsonl", "inputs.jsonl", "states.jsonl")


class Likeness(StrEnum):
    """How like the stored episode a second simulation is."""

    REPRODUCED = "reproduced"  # in every number
    EQUIVALENT = "equivalent"  # in its verdict, under another version of the dynamics
    DIFFERENT = "different"  # although nothing that it rests on has changed
    INCOMPARABLE = "incomparable"


@dataclass(frozen=True)
class Replay:
    """The outcome of a second simulation."""

    likeness: Likeness
    detail: str

    @property
    def confirms(self) -> bool:
        return self.likeness in (Likeness.REPRODUCED, Likeness.EQUIVALENT)


class _DifferenceError(Exception):
    pass


def resimulate(
    stored: StoredEpisode,
    simulation: Simulation,
    keep_state: Callable[[SceneState], None] = lambda _state: None,
    keep_setpoint: SetpointSink | None = None,
) -> Replay:
    again = _SecondRun(stored, simulation, keep_state, keep_setpoint)
    causes = _list_other_conditions(stored, simulation)
    try:
        again.run()
    except _DifferenceError as difference:
        if causes:
            detail = f"{'; '.join(causes)}. First difference: {difference}"
            return Replay(Likeness.INCOMPARABLE, detail)
        return Replay(Likeness.DIFFERENT, f"{difference}{_name_other_commit(stored)}")
    if again.is_exact:
        return Replay(Likeness.REPRODUCED, again.describe())
    return _compare_verdicts(stored, again, causes)


class _SecondRun:
    """Under the same dynamics, it raises _DifferenceError at the first difference."""

    def __init__(
        self,
        stored: StoredEpisode,
        simulation: Simulation,
        keep_state: Callable[[SceneState], None],
        keep_setpoint: SetpointSink | None,
    ) -> None:
        self._stored, setup = stored, stored.setup
        self.is_exact, self.has_aimed = True, False
        self._present_rule = traits_of(setup.task).judge_rule
        self._rule = judge_rule_of(stored.result) if stored.result else self._present_rule
        self._present_judge = Scorer(simulation.task.judge(setup), setup.final_steps)
        self._judge = self._present_judge
        listeners = [self._compare_state, keep_state, self._judge.observe]
        if is_built_in(setup.task) and self._rule != self._present_rule:
            earlier = built_in_task(setup.task).make(setup.config, setup.variation, self._rule)
            self._judge = Scorer(earlier.judge(setup.scene), setup.final_steps)
            listeners.append(self._judge.observe)
        self._episode = Episode(simulation, setup, listeners, keep_setpoint=keep_setpoint)

    @property
    def verdict(self) -> Verdict:
        """By the judge rule of the stored result."""
        return self._judge.verdict

    def run(self) -> None:
        stored, episode = self._stored, self._episode
        episode.begin()
        inputs = InputPlayer(stored, episode)
        for count, record in enumerate(stored.commands):
            inputs.play_until(record.start_step, count)
            self._repeat(record)
        last = stored.states[-1]
        inputs.play_until(last.steps_used, len(stored.commands))
        if not last.end or last.error:
            return
        # Those that the cap left out came after the budget was used up, so they moved nothing.
        episode.spent.commands += read_left_out(stored.path)["counted_commands"]
        episode.end(last.end_reason)
        if episode.step != last.step:
            self._note(f"the episode ends at step {episode.step}, not at {last.step}")
        if stored.result and stored.result["outcome"] == Outcome.JUDGED:
            verdict = {key: it for key, it in asdict(self.verdict).items() if key in stored.result}
            self._compare("verdict", stored.result, verdict)

    def describe(self) -> str:
        commands, verdict = len(self._stored.commands), self.verdict
        if not verdict.final or verdict.score is None:
            return f"{commands} commands; the episode was cut short, and has no verdict"
        found = f"{commands} commands and {self._episode.step + 1} states; score {verdict.score:g}"
        present = self._present_judge.verdict
        if present.score != verdict.score:
            return (
                f"{found} by judge rule {self._rule}, but {present.score:g} by the present "
                f"rule {self._present_rule}: {present.detail}"
            )
        changed = changes_of(self._stored.setup, self._episode.control)
        return f"{found} {describe_ranking(changed)}".rstrip()

    def _repeat(self, record: CommandRecord) -> None:
        ending = record.feedback.reason if record.feedback.status == Status.ENDED else ""
        text, states = as_it_ran(record.command_json, record.feedback.reason), self._stored.states
        if not self.is_exact and record.feedback.steps and record.start_step < len(states):
            from t09_sim.env.aiming import aim_again  # SciPy is slow to import

            then, now = states[record.start_step], self._episode.scene_state
            text = aim_again(text, then, now, self._stored.config.robot)
            self.has_aimed |= text != record.command_json
        again = self._episode.execute(text, record.cancel_step, ending)
        self._compare(f"command {record.index}", asdict(record.feedback), asdict(again.feedback))

    def _compare_state(self, state: SceneState) -> None:
        states = self._stored.states
        if state.step >= len(states):
            self._note(f"the stored states stop before step {state.step}")
        elif self.is_exact:
            was = state_to_json(states[state.step])
            self._compare(f"step {state.step}", was, state_to_json(state))

    def _compare(self, where: str, stored: dict[str, Any], again: dict[str, Any]) -> None:
        for key, value in again.items():
            was = stored[key]
            if was != value and key not in _PROSE:
                if isinstance(value, list) and len(value) == len(was):
                    index = next(index for index, part in enumerate(value) if part != was[index])
                    key, was, value = f"{key}[{index}]", was[index], value[index]
                self._note(f"{where}, {key}: stored {was!r}, now {value!r}")

    def _note(self, difference: str) -> None:
        self.is_exact = False
        if dynamics_of(self._stored.manifest) == DYNAMICS:
            raise _DifferenceError(difference)


def _compare_verdicts(stored: StoredEpisode, again: _SecondRun, causes: list[str]) -> Replay:
    """For an episode of other dynamics, whose states need not repeat."""
    manifest, result, verdict = stored.manifest, stored.result or {}, asdict(again.verdict)
    for name in _SIMULATED_FROM:
        digest = (manifest["files"] or {}).get(name)
        if digest and digest != sha256_of(stored.path / name):
            return Replay(Likeness.DIFFERENT, f"{name} does not match its hash in the manifest")
    changed = f"its dynamics are version {dynamics_of(manifest)}, and these are {DYNAMICS}"
    changed = "; ".join([changed, *causes])
    if verdict["outcome"] == Outcome.JUDGED and all(
        result.get(it) == verdict[it] for it in _VERDICT
    ):
        aimed = (
            ", with walks and reaches aimed at the same places as then" if again.has_aimed else ""
        )
        return Replay(
            Likeness.EQUIVALENT, f"the same verdict{aimed}; {changed}. {again.describe()}"
        )
    commit = f" (commit {manifest['commit'][:7]})" if manifest.get("commit") else ""
    return Replay(
        Likeness.INCOMPARABLE,
        f"{changed}. It was {_name_verdict(result)}, and is now {_name_verdict(verdict)}. "
        f"To reproduce it, use release {manifest['versions'].get('t09_sim')}{commit}",
    )


def _name_verdict(verdict: dict[str, Any]) -> str:
    if verdict.get("outcome") != Outcome.JUDGED:
        return "without a score"
    return f"{verdict['failure'] or 'a success'} with score {verdict['score']:g}"


def _name_other_commit(stored: StoredEpisode) -> str:
    then, now = (stored.manifest.get("commit") or "")[:7], (current_commit() or "")[:7]
    if then and now and then != now:
        return f". It was stored by commit {then}, and this is {now}"
    return ""


def _list_other_conditions(stored: StoredEpisode, simulation: Simulation) -> list[str]:
    """What is not as it was in the stored run, among the things on which determinism rests."""
    setup, manifest = stored.setup, stored.manifest
    then = manifest["versions"] | {
        "backend": setup.backend,
        "device": stored.device,
        "policy file": manifest["assets"]["policy"][:12],
    }
    now = software_versions() | {
        "backend": simulation.backend.name,
        "device": simulation.backend.device,
        "policy file": sha256_of(simulation.policy.file)[:12],
    }
    causes = [
        f"{name} was {then[name]}, and is {now.get(name)}"
        for name in then
        if then[name] != now.get(name) and name != "t09_sim"  # ours is no excuse for a difference
    ]
    if files := list_changed_files(setup.task_code, simulation.task.code):
        causes.append(f"the task's code has changed ({', '.join(files)})")
    if setup.mode == "realtime" and read_left_out(stored.path)["commands"]:
        causes.append("some commands were not stored, since there were too many that took no step")
    if setup.backend != "mujoco" and setup.episode_index > 1:
        causes.append("Isaac Lab repeats only the first episode of a process")
    return causes
