"""The LiDAR against a room whose planes are known."""

import numpy as np
import pytest

from support.trajectories import start_episode
from t09_sim.common.geometry import vector
from t09_sim.env.options import SimOptions
from t09_sim.robot.setpoints import footprint_of
from t09_sim.sensors.lidar import SCAN_BEAMS, Lidar

HALF_ROOM = 4.0


@pytest.fixture(scope="module")
def simulation():
    opened = SimOptions(policy="holosoma", lidar=True).open_simulation()
    yield opened
    opened.close()


def record(simulation, velocity, steps):
    """The sweeps, the IMU's readings, and the LiDAR's true pose after each step."""
    episode = start_episode(simulation)
    lidar, sweeps, felt, poses = Lidar(episode.setup, simulation.description), [], [], []
    for _ in range(steps + 1):
        reading = lidar.read(simulation.truth)
        sweeps += reading.sweeps
        felt += reading.imu
        poses.append(lidar._locate())
        episode.drive(velocity)
    return sweeps, felt, poses


def places_of(points):
    return np.column_stack([points[axis] for axis in "xyz"]).astype(float)


def off_the_wall(places):
    """For the points that can only be on the west wall, which has no door or window."""
    x, y, z = places.T
    return -x[(x < 0.5 - HALF_ROOM) & (np.abs(y) < HALF_ROOM - 0.5) & (z > 0.3)] - HALF_ROOM


def test_it_hangs_upside_down_and_sees_room_and_hands_with_noise(simulation):
    sweeps, _, poses = record(simulation, None, 5)
    local = places_of(sweeps[0].points)
    ranges = np.linalg.norm(local, axis=1)
    elevations = np.degrees(np.arcsin(local[:, 2] / ranges))
    assert (elevations.min(), elevations.max()) == pytest.approx((-7, 52), abs=0.3)
    assert poses[0].rotation[2, 2] < -0.99 and len(local) == 20_000
    errors = off_the_wall(local @ poses[0].rotation.T + poses[0].position)
    assert abs(errors.mean()) < 0.002 and 0.007 < errors.std() < 0.011
    assert 20 < (ranges < 0.6).sum() < 2000
    assert not np.allclose(local[:100], places_of(sweeps[1].points)[:100], atol=0.05)


def test_the_scan_is_level_and_has_no_floor_or_hand_in_it(simulation):
    scan = record(simulation, None, 0)[0][0].scan
    robot = simulation.robot
    footprint = footprint_of(vector([it.position for it in robot.feet]), robot.body.pelvis)
    angles = np.linspace(-np.pi, np.pi, SCAN_BEAMS, endpoint=False) + footprint.yaw
    places = footprint.position[:2] + (scan * [np.cos(angles), np.sin(angles)]).T
    is_on_wall = np.abs(np.abs(places).max(axis=1) - HALF_ROOM) < 0.08  # a door stands out
    is_on_table = (np.abs(places - [2.0, 0.0]) < [0.4, 0.65]).all(axis=1)
    is_on_ball = (
        np.linalg.norm(places - simulation.truth.objects["ball"].position[:2], axis=1) < 0.1
    )
    assert (is_on_wall | is_on_table | is_on_ball).all() and is_on_table.sum() > 15


def test_a_sweep_takes_time_while_the_robot_turns(simulation):
    sweeps, felt, poses = record(simulation, vector([0, 0, 0.8]), 55)
    assert [it.start for it in sweeps] == pytest.approx(np.arange(22) * 0.1)
    points = sweeps[20].points
    times, local = points["timestamp"] / 1e9, places_of(points)
    assert (times.min(), times.max()) == pytest.approx((2.0, 2.1), abs=0.001)

    def error_at(time, step):
        pose, near = poses[step], local[np.abs(times - time) < 0.004]
        return np.abs(off_the_wall(near @ pose.rotation.T + pose.position)).mean()

    assert error_at(2.0, 50) < 0.015 and error_at(2.08, 52) < 0.015 and error_at(2.08, 50) > 0.04
    assert np.diff([time for time, _ in felt]) == pytest.approx(1 / 200)
    turned = sum(it.angular_velocity[2] for _, it in felt) / 200  # about an axis that points down
    forwards = [pose.rotation[:, 0] for pose in (poses[0], poses[-1])]
    assert -turned == pytest.approx(np.arccos(np.dot(*forwards)), abs=0.05)
    assert np.mean([it.acceleration[2] for _, it in felt]) == pytest.approx(-9.8, abs=0.2)


def test_it_is_seeded(simulation):
    first, second = (record(simulation, None, 5)[0][1].points for _ in range(2))
    assert first.tobytes() == second.tobytes()
