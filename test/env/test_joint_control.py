"""Gymnasium with control="joints"."""

import runpy

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from support.processes import ROOT, read_json
from t09_sim.env.gymnasium_env import BadActionError
from t09_sim.env.options import SimOptions
from t09_sim.env.resimulation import resimulate
from t09_sim.recording.folder import StoredEpisode


def make(**settings):
    return gymnasium.make(
        "t09_sim.env:T09-v0", control="joints", policy="holosoma", cameras=[], **settings
    )


def test_a_policy_walks_with_delay_and_its_run_replays(tmp_path):
    policy = runpy.run_path(ROOT / "examples/unitree/holosoma.py")["Holosoma"]()
    config = {"robot": {"motors": {"delay": [0.01, 0.01], "encoder_noise": [0.001, 0.05]}}}
    with make(config=config, out=tmp_path / "run") as env:
        seen, _ = env.reset(seed=0)
        action = np.tile([0, 0, 0, 1, 0.1], (43, 1))
        action[:29, 3], action[:29, 4] = policy.kp, policy.kd
        for _ in range(150):
            joints = seen["joint_pos"][:29], seen["joint_vel"][:29]
            action[:29, 0] = policy.act(*joints, seen["imu"][:4], seen["imu"][4:7], (-0.4, 0, 0))
            seen, _, terminated, _, _ = env.step(action)
            assert not terminated
    stored = StoredEpisode(tmp_path / "run")
    first, last = stored.states[0], stored.states[-1]
    assert first.pelvis.to_local(last.pelvis.position)[0] < -0.7 and not last.fallen
    assert read_json(tmp_path / "run/result.json")["control"] == ["dex3", "loco", "lowcmd"]
    simulation = SimOptions(policy="holosoma").open_simulation(stored.config)
    assert resimulate(stored, simulation).likeness == "reproduced"


def test_no_controller_keeps_the_robot_up():
    with make() as env:
        env.reset(seed=0)
        assert any(env.step(env.action_space.high / 2)[2] for _ in range(150))


@pytest.mark.filterwarnings("ignore:.*symmetric and normalized")
def test_it_passes_gymnasiums_checks_and_names_a_bad_action():
    with make() as env:
        check_env(env.unwrapped, skip_render_check=True)
        env.reset(seed=0)
        for action, words in ((np.zeros(20), r"not \(20,\)"), (np.full(43, np.nan), "is nan")):
            with pytest.raises(BadActionError, match=words):
                env.step(action)
