"""Seeded sequences of commands that press the robot against a wall or the table."""

import math
from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from support.getting_away import CLEAR, Outcome, get_away, send, walk_along
from support.random_commands import random_command, run_commands
from t09_sim.common.geometry import norm, rotation_from_rpy, rotation_z, vector
from t09_sim.env.episode import Episode, make_setup
from t09_sim.tasks.pick_ball.layouts import Placement


def start_near(simulation, generator, *, at_table):
    """An episode 0.9 m from an obstacle, with the ball in reach; and the way to that obstacle."""
    setup, grasp = make_setup(simulation, 0, 0), simulation.config.robot.grasp
    scene, towards = Placement(**setup.scene.facts), generator.randint(4) * math.pi / 2
    ahead, along, _ = rotation_z(towards).T
    if at_table:
        half = vector(scene.table_size) / 2
        face = scene.table_center - ahead * half + along * half * generator.uniform(-1, 1)
    else:  # as far as the corners
        half = vector(scene.room_size) / 2
        face = ahead * half + along * (half - 0.7) * generator.choice([-1, -0.6, 0.6, 1])
    heading = towards + generator.choice([0, 0, 0, 1, -1, 2]) * math.pi / 2
    heading += generator.uniform(-0.6, 0.6)
    start = (face - 0.9 * ahead) * [1, 1, 0]
    ball = start + rotation_z(heading) @ [*grasp.ball_from_pelvis, scene.ball_radius]
    scene = replace(
        setup.scene.moved("ball", tuple(ball)), robot_start=tuple(start), robot_start_yaw=heading
    )
    episode = Episode(simulation, replace(setup, scene=scene, commands_max=0, steps_max=0))
    episode.begin()
    return episode, ahead


def pick_up(episode):
    """The manual's grasp."""
    robot, grasp = episode.simulation.robot, episode.simulation.config.robot.grasp
    send(episode, kind="squat", level=1)
    rotation = rotation_z(robot.body.pelvis.yaw) @ rotation_from_rpy(grasp.palm_rpy)
    for height in (0.09, 0):
        palm, pocket = (
            robot.palm("right"),
            episode.scene_state.objects["ball"].pose.position + vector([0, 0, height]),
        )
        shift = pocket - rotation @ grasp.ball_in_palm - palm.position
        turn = Rotation.from_matrix(rotation @ palm.rotation.T).as_euler("xyz")
        send(episode, kind="eef", arm="right", dpos=shift, drpy=turn, frame="world")
    send(episode, kind="hand", side="right", close=1)
    send(episode, kind="eef", arm="right", dpos=[0, 0, 0.1])
    send(episode, kind="squat", level=0)
    return episode.scene_state.objects["ball"].in_hand


def run_cornered(simulation, seed, length=30):
    """Seeds take turns: wall, table, and each again with the ball in the hand."""
    generator, robot = np.random.RandomState(seed), simulation.robot
    episode, ahead = start_near(simulation, generator, at_table=seed % 2)
    held = bool(seed // 2 % 2) and pick_up(episode)
    home = robot.body.pelvis.position

    def choose():
        command = random_command(generator, robot, robot.body.pelvis.position)
        if "vx" in command:  # back to the obstacle
            speed, duration = generator.uniform(0.15, 0.5), generator.uniform(0.5, 2.5)
            return walk_along(episode, ahead, speed, duration) | {"wz": command["wz"] / 2}
        return command | ({"side": "left"} if held and command["kind"] == "hand" else {})

    send(episode, **walk_along(episode, ahead, generator.uniform(0.3, 0.5), 3.5))
    records = run_commands(episode, generator, choose, length)
    way_back = (home - robot.body.pelvis.position) * [1, 1, 0]
    stood_up, walked_off = get_away(
        episode, way_back / norm(way_back) if norm(way_back) > CLEAR else -ahead
    )
    return Outcome(records, robot.fallen, held, stood_up, walked_off)
