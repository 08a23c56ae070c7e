from dataclasses import replace

import numpy as np
import pytest

from support.solving import begin, run_solver
from support.walkers import WALKERS
from t09_sim.common.geometry import Pose, rotation_z
from t09_sim.env.gymnasium_env import T09Env
from t09_sim.env.options import SimOptions
from t09_sim.recording.folder import StoredEpisode
from t09_sim.tasks.skills.pressing import choose_setpoint


@pytest.mark.parametrize("policy", WALKERS)
def test_the_solver_recovers_from_disturbances_that_the_seed_fixes(policy):
    palms = []
    for disturb in (False, True, True):
        simulation = SimOptions(
            task="press_button", policy=policy, disturb=disturb
        ).open_simulation()
        states = []
        options = {"listeners": [states.append], "photograph": lambda _keep: None}
        assert run_solver(simulation, 4, 0, **options)[0].success
        palms.append(np.array([state.right_palm.position for state in states[:90]]))
    calm, disturbed, again = palms
    assert np.array_equal(disturbed, again) and np.abs(disturbed - calm).max() > 0.03


def test_the_solvers_setpoint_follows_from_what_the_robot_sees_alone():
    robot, _, _ = begin(SimOptions(task="press_button", policy="holosoma").open_simulation())
    state, button = robot.state, robot.truth().scene["button_0"]
    turn = rotation_z(2.0)

    def elsewhere(pose):
        return Pose.from_rotation(turn @ pose.position + [3, -1, 0], turn @ pose.rotation)

    palms = {side: elsewhere(palm) for side, palm in state.palms.items()}
    later = replace(state.budget, steps_used=400)
    moved = replace(state, footprint=elsewhere(state.footprint), palms=palms, budget=later)
    setpoint = choose_setpoint(state, button)
    assert choose_setpoint(moved, button.at(elsewhere(button.pose))) == pytest.approx(setpoint)
    assert choose_setpoint(state, replace(button, position=(1, -1, 0.9)))[1] < -0.2


def test_the_ground_truth_is_an_observation_only_in_a_marked_run(tmp_path):
    settings = {"task": "press_button", "policy": "holosoma", "cameras": ()}
    with T09Env(**settings) as env:
        assert list(env.reset(seed=0)[0]) == ["agent_pos"]
    with T09Env(**settings, privileged=True, out=tmp_path) as env:
        seen, info = env.reset(seed=0)
        env.step(seen["agent_pos"][:20])
    stored, things = StoredEpisode(tmp_path), seen["ground_truth"][16:].reshape(16, 12)
    assert info["privileged"] and stored.result["privileged"]
    assert things[:, 0].tolist() == [1] * 3 + [0] * 13
    button, pelvis = stored.setup.scene["button_0"].position, stored.states[0].pelvis
    assert things[0, 1:3] == pytest.approx(pelvis.to_local(button)[:2], abs=0.05)
    assert things[0, 3] == pytest.approx(button[2])
