"""Simulates a stored episode's commands again, and compares every step."""

from dataclasses import asdict, dataclass
from typing import Any

from t09_sim.common.files import sha256_of
from t09_sim.env.episode import Episode, SetpointSink
from t09_sim.env.simulation import Simulation
from t09_sim.recording.folder import StoredEpisode, state_to_json
from t09_sim.recording.manifest import current_commit, software_versions
from t09_sim.recording.ranking import changes_of
from t09_sim.recording.stored_json import judge_rule_of, read_left_out
from t09_sim.recording.wording import describe_ranking
from t09_sim.scene.state import SceneState
from t09_sim.tasks.judging import Scorer
from t09_sim.tasks.pick_ball.judge import JUDGE_RULE
from t09_sim.tasks.pick_ball.task import PickBall
from t09_sim.tasks.protocol import PICK_BALL

_PROSE = ("message", "detail")  # of feedback and verdict; a later release may word them differently


@dataclass(frozen=True)
class Comparison:
    """How a second simulation compares with the stored one."""

    status: str  # "reproduced", "different" or "incomparable"
    detail: str


class _DifferenceError(Exception):
    pass


def resimulate(
    stored: StoredEpisode, simulation: Simulation, keep_setpoint: SetpointSink | None = None
) -> Comparison:
    try:
        return Comparison("reproduced", _run_again(stored, simulation, keep_setpoint))
    except _DifferenceError as difference:
        if causes := _list_other_conditions(stored, simulation):
            return Comparison(
                "incomparable", f"{'; '.join(causes)}. First difference: {difference}"
            )
        then, now = ((each or "")[:7] for each in (stored.manifest.get("commit"), current_commit()))
        hint = f". It was stored by commit {then}, and this is {now}" if then and now else ""
        return Comparison("different", f"{difference}{hint * (then != now)}")


def _run_again(
    stored: StoredEpisode, simulation: Simulation, keep_setpoint: SetpointSink | None
) -> str:
    rule = judge_rule_of(stored.result) if stored.result else JUDGE_RULE
    states, setup = stored.states, stored.setup
    is_own = setup.task != PICK_BALL
    judged_by = simulation.task if is_own else PickBall(setup.config, setup.variation, rule)
    judge, present_judge = (
        Scorer(task.judge(setup.scene), setup.final_steps) for task in (judged_by, simulation.task)
    )

    def compare_step(state: SceneState) -> None:
        if state.step >= len(states):
            raise _DifferenceError(f"the stored states stop before step {state.step}")
        _compare(f"step {state.step}", state_to_json(states[state.step]), state_to_json(state))
        judge.observe(state)
        present_judge.observe(state)

    episode = Episode(simulation, setup, [compare_step], keep_setpoint=keep_setpoint)
    episode.begin()
    for record in stored.commands:
        why = record.feedback.reason if record.feedback.status == "ended" else "canceled"
        again = episode.execute(record.command_json, record.cancel_step, why)
        _compare(f"command {record.index}", asdict(record.feedback), asdict(again.feedback))
    last = states[-1]
    if not last.end or last.error:
        return f"{len(stored.commands)} commands; the episode was cut short, and has no verdict"
    # Those that the cap left out came after the budget was used up, so they moved nothing.
    episode.commands_used += read_left_out(stored.path)["counted_commands"]
    episode.end(last.end_reason)
    if episode.step != last.step:
        raise _DifferenceError(f"the episode ends at step {episode.step}, not at {last.step}")
    if stored.result and stored.result["outcome"] == "judged":
        verdict = asdict(judge.verdict)
        _compare(
            "verdict", stored.result, {key: verdict[key] for key in verdict if key in stored.result}
        )
    found = (
        f"{len(stored.commands)} commands and {len(states)} states; score {judge.verdict.score:g}"
    )
    if present_judge.verdict.score != judge.verdict.score:
        return (
            f"{found} by judge rule {rule}, but {present_judge.verdict.score:g} by the present "
            f"rule {JUDGE_RULE}: {present_judge.verdict.detail}"
        )
    return f"{found} {describe_ranking(changes_of(setup))}".rstrip()


def _compare(where: str, stored: dict[str, Any], again: dict[str, Any]) -> None:
    for key, value in again.items():
        was = stored[key]
        if was != value and key not in _PROSE:
            if isinstance(value, list) and len(value) == len(was):
                index = next(index for index, part in enumerate(value) if part != was[index])
                key, was, value = f"{key}[{index}]", was[index], value[index]
            raise _DifferenceError(f"{where}, {key}: stored {was!r}, now {value!r}")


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
        "policy file": sha256_of(simulation.robot.policy.file)[:12],
    }
    causes = [
        f"{name} was {then[name]}, and is {now.get(name)}"
        for name in then
        if then[name] != now.get(name) and name != "t09_sim"  # ours is no excuse for a difference
    ]
    if setup.backend != "mujoco" and setup.episode_index > 1:
        causes.append("Isaac Lab repeats only the first episode of a process")
    return causes
