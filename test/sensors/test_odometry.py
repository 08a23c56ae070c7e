import math
from types import SimpleNamespace

import numpy as np
import pytest

from support.trajectories import start_episode
from t09_sim.common.geometry import norm, vector, wrap_angle
from t09_sim.env.options import SimOptions
from t09_sim.sensors.odometry import DriftingOdometry


@pytest.fixture(scope="module")
def simulation():
    opened = SimOptions(policy="holosoma", odometry="drifting").open_simulation()
    yield opened
    opened.close()


@pytest.fixture(scope="module")
def walk(simulation):
    """8 s straight backwards, and 4 s of rest: each step's truth, robot and estimate."""
    episode, steps = start_episode(simulation), []
    for step in range(300):
        episode.drive(vector([-0.3, 0, 0]) if step < 200 else None)
        robot = SimpleNamespace(body=simulation.robot.body, feet=list(simulation.robot.feet))
        steps.append((simulation.truth, robot, simulation.odometry.read(simulation.truth)))
    return steps


def error_of(truth, estimate):
    true = truth.body.pelvis
    shift = estimate.pelvis.position - true.position
    return vector([*shift[:2], wrap_angle(estimate.pelvis.yaw - true.yaw)])


def test_it_drifts_with_the_way_and_holds_at_rest(walk):
    errors = [error_of(truth, estimate) for truth, _, estimate in walk]
    way = norm(walk[199][0].body.pelvis.position - walk[0][0].body.pelvis.position)
    assert norm(errors[0]) < 1e-3 and 0.01 < norm(errors[199][:2]) / way < 0.03
    assert 2 <= abs(math.degrees(errors[199][2])) * 60 / 8 <= 4
    assert errors[-1] == pytest.approx(errors[-25], abs=1e-4)


def test_its_twist_has_no_sway(walk):
    twists = vector([[*it.linear_velocity[:2], it.angular_velocity[2]] for *_, it in walk[75:200]])
    assert twists.mean(axis=0) == pytest.approx([-0.3, 0, 0], abs=0.04)
    assert np.ptp(twists, axis=0).max() < 0.06
    assert np.ptp([truth.body.linear_velocity[1] for truth, *_ in walk[75:200]]) > 0.2


def test_its_covariance_is_that_of_its_errors_over_seeds(simulation, walk):
    errors, truth = [], walk[199][0]
    for seed in range(100):
        odometry = DriftingOdometry(simulation.config.robot.odometry, (seed, 0), 0.04)
        for _, robot, _ in walk[:200]:
            odometry.advance(robot)
        errors.append(error_of(truth, odometry.read(truth)))
    stated = odometry.read(truth).pose_covariance.diagonal()[[0, 1, 5]]
    assert np.square(errors).mean(axis=0) == pytest.approx(stated, rel=0.25)
    assert errors[0] == pytest.approx(error_of(truth, walk[199][2]), abs=2e-3)  # the same seed
