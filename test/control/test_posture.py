"""What the robot does with its body when nobody has asked for anything."""

import json
import math
import random
from dataclasses import replace

import mujoco
import numpy as np
import pytest

from support.episodes import watch
from t09_sim.common.geometry import norm, rotation_z
from t09_sim.env.episode import Episode, make_setup
from t09_sim.recording.manifest import DYNAMICS
from t09_sim.tasks import Entity
from t09_sim.tasks.scene_checks import place_robot

PALMS = [4, 5, 6, 11, 12, 13]  # in a setpoint


def on_open_floor(simulation, *more):
    setup = make_setup(simulation, 0, 0, commands_max=0, steps_max=0)
    entities = (*setup.scene.entities, *more)
    scene = replace(setup.scene, entities=entities, robot_start=(-2, 0, 0), robot_start_yaw=0)
    return Episode(simulation, replace(setup, scene=scene), photograph=lambda _keep: None)


@pytest.mark.parametrize("rests", [True, False])
def test_palms_keep_their_places_over_many_walks(walker, rests):
    episode, draw = on_open_floor(walker), random.Random(0)
    episode.execute('{"kind": "eef", "arm": "left", "dpos": [0.1, -0.08, 0.1]}')
    start = episode.robot_state().as_setpoint()[PALMS]
    for _ in range(10):
        walk = {"vx": draw.uniform(-0.1, 0.2), "wz": draw.uniform(0, 0.6), "duration": 1.5}
        assert episode.execute(json.dumps(walk)).feedback.ok
        if rests:
            episode.execute('{"kind": "squat", "level": 0}')
    episode.execute('{"kind": "squat", "level": 0}')
    moved = episode.robot_state().as_setpoint()[PALMS] - start
    assert max(norm(moved[:3]), norm(moved[3:])) < 0.02


def test_a_reach_does_not_bend_the_body_far_back_or_aside(walker):
    episode, ups = on_open_floor(walker), []

    def note_tilt():
        heading = rotation_z(walker.robot.body.pelvis.yaw)
        poses = map(walker.robot.measured.pose, ("pelvis", "torso_link"))
        ups.extend(pose.rotation[:, 2] @ heading for pose in poses)

    for dpos, drpy in (([0, 0.1, 0.15], [0.39, -0.08, 1.8]), ([-0.17, 0.08, 0], [0, 0, 0])):
        command = {"kind": "eef", "arm": "right", "dpos": dpos, "drpy": drpy}
        record = watch(episode, json.dumps(command), note_tilt)
    forwards, left, _ = np.degrees(np.arcsin(ups)).T
    assert record.feedback.status == "unreachable"
    assert forwards.min() > -12 and np.abs(left).max() < 22


@pytest.mark.parametrize("direction", [0, 90, 180, 230])
def test_a_walk_stops_at_a_box_that_only_a_foot_touches(walker, direction):
    x, y = math.cos(math.radians(direction)), math.sin(math.radians(direction))
    box = Entity("box", "box", (0.5, 0.5, 0.1), (-2 + 0.7 * x, 0.7 * y, 0.05), (0, 0.5, 0.5))
    episode = on_open_floor(walker, box)
    walk = {"vx": 0.3 * x, "vy": 0.2 * y, "duration": 4}
    assert episode.execute(json.dumps(walk)).feedback.reason == "obstacle"


def test_the_boxes_of_the_scene_check_hold_the_robot_as_it_starts(walker):
    boxes = list(place_robot(on_open_floor(walker).setup.scene))
    model, data = walker.backend.model, walker.backend.data
    points = []
    for geom in np.flatnonzero(model.geom_type == mujoco.mjtGeom.mjGEOM_MESH.value):
        mesh = model.mesh(model.geom_dataid[geom])
        corners = model.mesh_vert[mesh.vertadr[0] :][: mesh.vertnum[0] : 5]
        points += list(corners @ data.geom_xmat[geom].reshape(3, 3).T + data.geom_xpos[geom])
    gaps = [(np.abs(np.array(points) - it.position) - np.divide(it.size, 2)).max(1) for it in boxes]
    assert len(points) > 100 and np.min(gaps, axis=0).max() < 0.02


def test_the_accelerometer_adds_up_to_the_change_of_velocity(simulation):
    episode, readings = on_open_floor(simulation), []
    start = simulation.robot.body.linear_velocity
    watch(
        episode,
        '{"vx": 0.3, "duration": 4}',
        lambda: readings.append(simulation.truth.acceleration),
    )
    change = simulation.robot.body.linear_velocity - start
    assert len(readings) == 105 and np.sum(readings, axis=0) / 25 == pytest.approx(change)


def test_the_dynamics_are_those_that_their_version_names(simulation):
    """If this fails, states have changed: raise DYNAMICS, and then put the new numbers here."""
    episode = on_open_floor(simulation)
    episode.execute('{"vx": 0.3, "wz": 0.3, "duration": 2}')
    episode.execute('{"kind": "squat", "level": 0.5}')
    episode.execute('{"kind": "eef", "arm": "right", "dpos": [0.1, 0, -0.1]}')
    state = episode.scene_state
    found = [DYNAMICS, *state.pelvis.position, *state.right_palm.position]
    assert found == pytest.approx([3, -1.5035, 0.1149, 0.5921, -0.9864, 0.1188, 0.5675], abs=3e-4)
