import json

import numpy as np
import onnxruntime
import pytest
import yaml

from support.episodes import watch
from support.processes import read_json, t09
from support.walkers import needs_agile
from t09_sim.common.geometry import Pose, rotation_from_rpy
from t09_sim.control.policies.catalog import load_policy, policy_file, resolve_policy
from t09_sim.env.manual import manual_for
from t09_sim.env.trials import Trials
from t09_sim.robot.joints import JOINT_NAMES
from t09_sim.robot.signals import BodyState

pytestmark = needs_agile
NAME = "agile-velocity"


class NetworkAsDescribed:
    """Feeds the network by NVIDIA's description of it, and by none of our constants."""

    def __init__(self, file):
        description = yaml.safe_load(file.with_suffix(".yaml").read_text())
        (self.model,) = description["models"].values()
        self.feedback = {
            source.split("/")[1]: targets[0].split("/")[1]
            for source, targets in description["pipeline"]["feedback_connections"].items()
        }
        self.session = onnxruntime.InferenceSession(file)
        self.inputs = {each["name"]: np.zeros(each["shape"], "f") for each in self.model["inputs"]}

    def run(self, values):
        """From values by kind and element's name, to the same."""
        for each in self.model["inputs"]:
            if "kind" in each:
                names = each["element_names"][-1]
                self.inputs[each["name"]][0] = [values[each["kind"]][name] for name in names]
        names = [each["name"] for each in self.model["outputs"]]
        outputs = dict(zip(names, self.session.run(names, self.inputs), strict=True))
        self.inputs |= {target: outputs[source] for source, target in self.feedback.items()}
        return {
            each["kind"]: dict(zip(each["element_names"][0], outputs[each["name"]][0], strict=True))
            for each in self.model["outputs"]
            if "kind" in each
        }


def test_joint_order_and_gains_are_those_of_nvidias_description():
    file = policy_file(NAME)
    if not file.with_suffix(".yaml").exists():
        pytest.skip(f"put NVIDIA's {file.stem}.yaml beside the weights")
    ours, theirs, draw = load_policy(NAME), NetworkAsDescribed(file), np.random.RandomState(0)
    for step in range(8):
        pelvis = Pose.from_rotation([0, 0, 0.7], rotation_from_rpy(draw.uniform(-0.2, 0.2, 3)))
        spin, velocity = draw.uniform(-0.5, 0.5, (2, 3))
        angles, speeds = draw.uniform(-0.4, 0.4, (2, len(JOINT_NAMES)))
        values = {
            kind: dict(zip(names, numbers, strict=True))
            for kind, names, numbers in (
                ("state/body/rotation", "wxyz", pelvis.quat),
                ("state/body/angular_velocity", "xyz", spin),
                ("velocity_command", ("lin_x", "lin_y", "ang_z"), velocity),
                ("state/joint/position", JOINT_NAMES, angles),
                ("state/joint/velocity", JOINT_NAMES, speeds),
            )
        }
        for _ in range(1 if step else 5):
            expected = theirs.run(values)
        targets = ours.step(BodyState(pelvis, np.zeros(3), spin, angles, speeds), velocity)
        for kind, found in (
            ("target/joint/position", targets),
            ("kp", ours.gains.stiffness),
            ("kd", ours.gains.damping),
        ):
            by_name = {name: found[JOINT_NAMES.index(name)] for name in expected[kind]}
            assert len(by_name) == 14 and by_name == pytest.approx(expected[kind], abs=1e-5)


@pytest.mark.parametrize(
    "backend", ["mujoco", pytest.param("isaaclab", marks=pytest.mark.isaaclab)]
)
def test_it_qualifies(backend):
    assert "PASS" in t09("check", "--policy", NAME, "--backend", backend).stdout


@pytest.mark.slow
@pytest.mark.parametrize("walker", [NAME], indirect=True)
def test_a_walk_at_its_top_speed_arrives_however_the_feet_stood(walker):
    for steps in range(10, 18):
        trials = Trials(walker)
        trials.send(wz=0.1 * (-1) ** steps, duration=steps * walker.step_time)
        trials.stand(1)
        assert trials.walk(0.4, 0, 3).passed


@pytest.mark.slow
def test_auto_takes_it_and_the_vision_agent_wins(tmp_path):
    if resolve_policy("auto") == "agile":
        pytest.skip("the benchmark's weights are here, and come first")
    t09("demo", "--agent=vision", "--seed=1", "--out", tmp_path)
    result = read_json(tmp_path / "result.json")
    assert (result["policy"], result["score"]) == (NAME, 100)


@pytest.mark.parametrize("walker", [NAME], indirect=True)
@pytest.mark.parametrize(("asked", "told"), [(0.5, 0.38), (-0.5, -0.33)])
def test_feedback_and_manual_give_the_speed_that_it_reaches(walker, asked, told):
    episode, positions = Trials(walker).episode, []
    feedback = watch(
        episode,
        json.dumps({"vx": asked, "duration": 5}),
        lambda: positions.append(walker.robot.body.pelvis.position),
    ).feedback
    assert np.linalg.norm(positions[110] - positions[35]) / 3 == pytest.approx(abs(told), abs=0.04)
    assert f"reaches vx = {told:.2f} at most" in feedback.message
    assert f"{abs(told):.2f}" in manual_for(walker.task, walker.config, walker.policy.gait)
    assert "at most" not in episode.execute('{"vx": 0.2, "vy": -0.2, "wz": 0.8}').feedback.message


@pytest.mark.parametrize(
    ("policy", "damage", "cause"),
    [
        (NAME, lambda own, _: own[:300_000], "truncated"),
        (NAME, lambda own, _: own[:9000] + b"?" + own[9001:], "another file"),
        (NAME, lambda _, other: other, "weights of policy holosoma"),
        ("holosoma", lambda own, _: own, f"weights of policy {NAME}"),
        ("holosoma", lambda _, other: other[:300_000], "truncated"),
        ("agile", lambda own, _: own[:300_000], "truncated"),
    ],
)
def test_bad_weights_get_one_line_before_anything_starts(tmp_path, policy, damage, cause):
    file = tmp_path / "weights.onnx"
    file.write_bytes(damage(policy_file(NAME).read_bytes(), policy_file("holosoma").read_bytes()))
    flags = ("--policy", policy, "--policy-path", file, "--out", tmp_path / "run")
    (line,) = t09("demo", *flags, status=2).stderr.splitlines()
    assert str(file) in line and cause in line and f"policy {policy} expects" in line
    assert not (tmp_path / "run").exists()
