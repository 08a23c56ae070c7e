"""Goals for the trajectory controllers, as the episode runner takes them."""

import numpy as np

from t09_sim.env.episode import Episode, make_setup
from t09_sim.robot.controllers import TRAJECTORY_CONTROLLERS
from t09_sim.robot.joints import JOINT_NAMES

RIGHT, LEFT, UPPER = (f"{it}_controller" for it in ("right_arm", "left_arm", "upper_body"))
RAISED = [-0.9, -0.3, 0.2, 0.6, 0.5, -0.4, 0.3]  # the right arm, held out


def start_episode(simulation, seed=0, layout=0):
    episode = Episode(simulation, make_setup(simulation, seed, layout))
    episode.begin()
    return episode


def goal_to(angles, seconds=2.0, names=TRAJECTORY_CONTROLLERS[RIGHT], **fields):
    point = {"time": seconds, "positions": list(angles), "velocities": [0.0] * len(angles)}
    return {"joint_names": list(names), "points": [point], **fields}


def angles_of(episode, names=TRAJECTORY_CONTROLLERS[RIGHT]):
    return episode.scene_state.joint_positions[[JOINT_NAMES.index(name) for name in names]]


def follow(episode, controller, goal, velocity=None):
    """Its ending, and the largest error on the way."""
    order, worst = episode.inputs.order(controller, goal), 0.0
    while not order.ending:
        episode.drive(velocity)
        if order.tracking:
            worst = max(worst, np.abs(order.tracking.desired - order.tracking.actual)[0].max())
    return order.ending, worst


def fling_about(episode, seed):
    """Twelve goals to anywhere at any speed, some cut short, while it stands or walks."""
    draw, robot = np.random.RandomState(seed), episode.simulation.description
    for _ in range(12):
        controller = draw.choice(list(TRAJECTORY_CONTROLLERS))
        names = TRAJECTORY_CONTROLLERS[controller]
        joints = [JOINT_NAMES.index(name) for name in names]
        angles = draw.uniform(robot.lower[joints], robot.upper[joints]).tolist()
        if episode.scene_state.fallen:
            return
        episode.inputs.order(controller, goal_to(angles, draw.choice([0.01, 0.5, 2.0]), names))
        velocity = draw.uniform(-1, 1, 3) * [0.3, 0.15, 0.6] if draw.rand() < 0.4 else None
        for _ in range(draw.randint(10, 70)):
            episode.drive(velocity)
        if draw.rand() < 0.3:
            episode.inputs.cancel(controller)
