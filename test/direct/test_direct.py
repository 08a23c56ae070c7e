import numpy as np
import pytest

from support.processes import python_agent, read_json, t09
from t09_sim.client import InputError, T09Error
from t09_sim.direct import simulate

PROGRAM = """
import numpy
answers = [
    robot.base(vx=0.2, duration=1),
    robot.eef("right", (0.02, 0, 0.05), frame="world"),
    robot.hand("left", 7),
    robot.squat(float("nan")),
    robot.send("no JSON"),
]
seen = robot.observe()
numpy.savez(
    NOTES,
    said=repr([answers, robot.episode.rules, robot.episode.manual, robot.state.budget]),
    ball=robot.truth().state.objects["ball"].pose.position,
    **{name: view.image for name, view in seen.cameras.items()},
)
robot.finish()
"""


@pytest.mark.slow
def test_a_program_gets_the_same_in_one_process_as_over_ros(tmp_path):
    agent = python_agent(tmp_path, f"NOTES = {str(tmp_path / 'ros.npz')!r}{PROGRAM}")
    flags = ("--policy=holosoma", "--privileged", "--variation=camera")
    t09("demo", "--agent", agent, *flags, "--out", tmp_path / "ros")
    options = {"policy": "holosoma", "privileged": True, "variation": "camera"}
    with simulate(**options, out=tmp_path / "direct") as run:
        exec(PROGRAM, {"robot": run.robot, "NOTES": tmp_path / "direct.npz"})
    ros, direct = (np.load(tmp_path / f"{way}.npz") for way in ("ros", "direct"))
    assert list(ros) == list(direct) and all(np.array_equal(ros[it], direct[it]) for it in ros)
    for name in ("states.jsonl", "commands.jsonl"):
        assert (tmp_path / "ros" / name).read_text() == (tmp_path / "direct" / name).read_text()
    assert read_json(tmp_path / "ros/result.json")["score"] == run.verdict.score
    t09("audit", tmp_path / "direct")


def test_a_command_can_be_canceled_and_the_truth_is_kept_back():
    with simulate(policy="holosoma") as run:
        run.robot.on_progress = lambda steps, _: steps == 10
        assert run.robot.base(vx=0.2, duration=10).status == "canceled"
        with pytest.raises(T09Error, match="privileged"):
            run.robot.truth()
    assert (run.verdict.outcome, run.verdict.score) == ("judged", 0)
    with pytest.raises(InputError, match="did you mean 'seed'"), simulate(sed=1):
        pass
