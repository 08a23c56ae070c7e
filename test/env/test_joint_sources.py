"""A controller other than ours drives the joints, and the robot's state is still known."""

from dataclasses import dataclass, replace

import numpy as np
import pytest

from t09_sim.common.errors import InputError
from t09_sim.robot.joints import JOINT_NAMES, LOWER_BODY, lower_body_pose
from t09_sim.robot.signals import Gains, JointCommand


@dataclass
class Holding:
    rate: int
    positions: np.ndarray
    stiffness: float = 1.0
    level = None
    ticks = 0

    def __post_init__(self):
        stiffness = np.full(len(JOINT_NAMES), 20.0)
        stiffness[LOWER_BODY] = 1000
        self._gains = Gains(self.stiffness * stiffness, stiffness / 100)

    def prepare(self):
        pass

    def command(self, _body, _fraction):
        self.ticks += 1
        return JointCommand(self.positions, self._gains)


def take_over(episode, seconds, rate=200, **settings):
    source = Holding(rate, episode.scene_state.joint_positions.copy(), **settings)
    episode.simulation.hand_over(source)
    for _ in range(round(25 * seconds)):
        episode.drive(None)
    return source


@pytest.mark.parametrize("rate", [25, 200])
def test_a_source_is_asked_at_its_own_rate_and_keeps_the_robot_up(episode, rate):
    before = episode.scene_state
    assert take_over(episode, 2, rate).ticks == 2 * rate
    state = episode.scene_state
    assert (state.fallen, state.crouch_level) == (False, 0)
    assert state.right_palm.position == pytest.approx(before.right_palm.position, abs=0.08)
    assert episode.execute('{"kind": "squat"}').feedback.reason == "other_controller"


@pytest.mark.parametrize("level", [0.5, 1])
def test_without_our_controller_the_crouch_level_comes_from_the_height(episode, level):
    episode.execute(f'{{"kind": "squat", "level": {level}}}')
    take_over(episode, 0.4)
    assert episode.scene_state.crouch_level == pytest.approx(level, abs=0.1)
    assert not episode.scene_state.fallen


@pytest.mark.parametrize("level", [0, 1])
def test_a_limp_robot_is_found_fallen_and_the_next_episode_is_ours_again(episode, level):
    episode.execute(f'{{"kind": "squat", "level": {level}}}')
    take_over(episode, 4, stiffness=0.0)
    assert episode.scene_state.fallen
    simulation = episode.simulation
    simulation.reset(episode.setup.scene)
    assert simulation.source is simulation.controller
    assert not simulation.robot.fallen


@pytest.mark.parametrize(("level", "has_fallen"), [(0, False), (0.8, True)])
def test_two_tipped_feet_are_a_fall_only_in_a_crouch(episode, level, has_fallen):
    """Agile can set off with a hop, in which both feet point down."""
    episode.execute(f'{{"kind": "squat", "level": {level}}}')
    robot = episode.simulation.robot
    joints = robot.body.joint_positions.copy()
    joints[LOWER_BODY] += lower_body_pose({"ankle_pitch": 0.9})
    robot.update(replace(robot.body, joint_positions=joints), robot.contact_forces, level)
    assert robot.fallen == has_fallen


@pytest.mark.parametrize("rate", [0, 60, 500])
def test_a_rate_that_does_not_fit_names_the_setting_to_change(episode, rate):
    with pytest.raises(InputError, match=r"task\.timing\.physics_rate"):
        take_over(episode, 0, rate)
