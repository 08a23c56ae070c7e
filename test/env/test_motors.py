"""LocoClient's calls, arm_sdk, the hands and lowcmd, without DDS."""

import math

import numpy as np
import pytest

from support.motors import check_gantry, start, stiff_pose, targets_for, wait, weigh
from support.trajectories import RAISED, RIGHT, goal_to
from t09_sim.common.geometry import norm, vector
from t09_sim.control.modes import Event
from t09_sim.control.motor_bus import Owner
from t09_sim.robot.joints import ARM, ARMS, HAND
from t09_sim.robot.kinematics import Kinematics
from t09_sim.robot.motors import KD, KP, Q
from t09_sim.robot.requests import RejectedError
from t09_sim.robot.torso import locate_on_torso


@pytest.fixture
def either(walker):
    return start(walker.policy.name)


def raised_arm(episode):
    targets = targets_for(episode.scene_state.joint_positions[:29], 200, 5)
    targets[ARM["right"], Q] = RAISED
    return targets


def blend_in(episode, targets, weights):
    for weight in weights:
        episode.motors.send("arms", targets, weight)
        episode.drive(None)


def test_a_velocity_lasts_for_its_duration(either):
    before = either.scene_state.pelvis
    either.motors.call("walk", -0.3, 0, 0, 3.0)
    after = wait(either, 5).pelvis
    assert before.to_local(after.position)[0] == pytest.approx(-0.9, abs=0.2)
    assert not either.motors.modes.is_stepping and either.control == {"loco"}


def test_it_stands_low_and_rises_for_a_walk(either):
    either.motors.call("set_height", 0.0)
    low = wait(either, 2.5).pelvis
    assert low.position[2] == pytest.approx(either.motors.modes.legs.stand_height, abs=0.01)
    assert either.scene_state.crouch_level == 0.25
    either.motors.call("walk", -0.3, 0, 0, 2.0)
    state = wait(either, 8)
    assert low.to_local(state.pelvis.position)[0] < -0.4 and state.crouch_level == 0.25


def test_it_squats_rests_there_in_damping_and_stands_up():
    episode = start()
    episode.motors.call("enter", 706)
    assert wait(episode, 6).crouch_level == 1
    with pytest.raises(RejectedError, match="squats"):
        episode.motors.call("walk", 0.3, 0, 0, 1)
    episode.motors.call("enter", 1)
    wait(episode, 0.5)
    episode.motors.call("enter", 706)
    state = wait(episode, 6)
    assert (state.crouch_level, state.fallen, episode.motors.modes.state) == (0, False, 500)


@pytest.mark.parametrize("state", [0, 1])
def test_without_its_motors_it_falls_and_cannot_get_up(state):
    episode = start()
    episode.motors.call("enter", state)
    assert wait(episode, 3).fallen and not episode.is_broken
    with pytest.raises(RejectedError, match="cannot get up"):
        episode.motors.call("enter", 500)


def test_the_weight_blends_an_arm_in_and_out(either):
    rest, targets = either.scene_state.joint_positions[ARMS], raised_arm(either)
    for weights, share in (((0, 0.5), 0.5), ((0.5, 1), 1), ((1, 0), 0)):
        blend_in(either, targets, np.linspace(*weights, 25))
        angles = wait(either, 1).joint_positions[ARMS]
        assert angles == pytest.approx(rest + share * (targets[ARMS, Q] - rest), abs=0.04)
    assert not either.simulation.controller.pins.holds_any


def test_an_arm_is_held_through_a_walk_and_a_squat(either):
    before = either.scene_state.pelvis
    blend_in(either, raised_arm(either), np.linspace(0, 1, 25))
    either.motors.call("walk", -0.3, 0, 0, 3.0)
    assert wait(either, 2).joint_positions[ARM["right"]] == pytest.approx(RAISED, abs=0.08)
    assert before.to_local(wait(either, 2).pelvis.position)[0] < -0.6
    either.motors.call("enter", 2)
    state = wait(either, 6)
    assert state.crouch_level == 1 and not state.fallen


def test_each_finger_joint_has_its_own_target():
    episode, angles = start(), [0.3, 0.2, -0.4, 0.9, 0.1, 0.2, 1.1]
    episode.motors.send("right_hand", targets_for(angles, 1.5, 0.1))
    assert wait(episode, 1).joint_positions[HAND["right"]] == pytest.approx(angles, abs=0.03)


def test_lowcmd_needs_the_release_and_its_silence_brings_damping():
    episode = start()
    motors, pose = episode.motors, stiff_pose(episode)
    with pytest.raises(RejectedError, match="ReleaseMode"):
        motors.send("body", pose)
    motors.call("release")
    assert not wait(episode, 1).fallen and motors.bus.is_ours
    assert not wait(episode, 1, lambda: motors.send("body", pose)).fallen
    with pytest.raises(RejectedError, match="own controller"):
        motors.send("arms", pose)
    wait(episode, 0.12)
    assert motors.bus.owner is Owner.PROGRAM
    wait(episode, 0.08)
    assert motors.bus.owner is Owner.DAMPING and wait(episode, 3).fallen


def test_our_controller_takes_the_robot_back(either):
    motors, pose = either.motors, stiff_pose(either)
    motors.call("release")
    wait(either, 0.6, lambda: motors.send("body", pose))
    motors.call("select")
    assert not wait(either, 4).fallen and not motors.modes.is_stepping


@pytest.mark.parametrize(
    ("column", "value", "words"),
    [(Q, math.nan, "q of left_knee_joint is nan"), (KP, 1001, "0 to 1000"), (KD, -1, "0 to 50")],
)
def test_bad_targets_are_refused(column, value, words):
    episode = start()
    episode.motors.call("release")
    targets = stiff_pose(episode)
    targets[3, column] = value
    with pytest.raises(RejectedError, match=words):
        episode.motors.send("body", targets)


def test_commands_and_goals_make_way_for_a_program():
    episode = start()
    assert episode.execute('{"kind": "hand", "side": "right", "close": 1}').feedback.ok
    order = episode.inputs.order(RIGHT, goal_to(RAISED))
    episode.motors.call("set_height", 1.0)
    wait(episode, 0.08)
    assert "another controller" in order.ending.message
    assert episode.execute('{"kind": "squat", "level": 1}').feedback.reason == "other_controller"


def test_a_program_may_end_in_a_deep_crouch():
    episode = start()
    motors = episode.motors
    motors.call("enter", 2)
    wait(episode, 6)
    motors.call("release")
    pose = stiff_pose(episode)
    wait(episode, 0.5, lambda: motors.send("body", pose))
    with pytest.raises(RejectedError, match="too low"):
        motors.call("select")
    episode.end("done")
    assert not episode.scene_state.fallen


def test_a_low_stand_comes_back_after_steps_for_balance():
    episode = start()
    episode.motors.call("set_height", 0.0)
    wait(episode, 2.5)
    episode.simulation.controller.regroup(Event.TIPPED)
    assert wait(episode, 0.5).crouch_level == 0 and wait(episode, 5).crouch_level == 0.25


def test_a_hand_command_leaves_the_crouch():
    episode = start()
    episode.execute('{"kind": "squat", "level": 0.3}')
    episode.motors.send("left_hand", targets_for(np.zeros(7), 1, 0.1))
    assert wait(episode, 1).crouch_level == 0.3


def measure_delay(seed):
    episode = start(seed=seed, delay=(0.004, 0.03))
    motors, arrived = episode.motors, []
    motors.exchange = lambda: arrived.append(bool(motors.bus.hands))
    motors.send("left_hand", targets_for(np.zeros(7), 1, 0.1))
    wait(episode, 0.04)
    return arrived.index(True) - 1


def test_the_seed_draws_the_delay():
    ticks = [measure_delay(seed) for seed in (0, 1, 2, 0)]
    assert all(2 <= it <= 15 for it in ticks) and len(set(ticks)) > 1 and ticks[0] == ticks[3]


def test_noise_has_its_size_and_its_seed():
    def read():
        episode = start(encoder_noise=(0.01, 0.1), imu_noise=(0, 0.02, 0))
        sensors, tick = episode.motors.sensors, episode.simulation.last_tick
        angles = [sensors.read_encoders(tick)[0] - tick.body.joint_positions for _ in range(50)]
        return angles, [sensors.read_pelvis_imu(tick).angular_velocity for _ in range(500)]

    (angles, turning), again = read(), read()
    assert np.std(angles) == pytest.approx(0.01, rel=0.1) and np.array_equal(angles, again[0])
    assert np.std(turning, axis=0) == pytest.approx([0.02] * 3, rel=0.15)


def test_the_torso_is_where_the_whole_model_has_it():
    episode, point = start(gantry=True), vector([0.1, 0.2, 0.3])
    targets = stiff_pose(episode)
    targets[12:15, Q], targets[12:15, KP] = (0.8, 0.3, -0.3), 40
    wait(episode, 0.12, lambda: episode.motors.send("body", targets))
    tick, model = episode.simulation.last_tick, Kinematics(episode.simulation.description)
    model.set(tick.body.pelvis, tick.body.joint_positions)
    before, now = (locate_on_torso(it, point) for it in (tick.before, tick.body))
    assert now.position == pytest.approx(model.pose("torso_link").apply(point), abs=1e-6)
    assert norm(now.velocity) > 0.1
    assert (now.position - before.position) * 500 == pytest.approx(now.velocity, abs=0.02)


def test_a_payload_weighs_on_the_feet():
    assert weigh(start(payload=3.0)) - weigh(start()) == pytest.approx(3, abs=0.2)


def test_the_gantry_lifts_the_robot_and_leaves_no_score():
    episode = start(gantry=True)
    check_gantry(episode)
    episode.end("done")
    assert "never scored" in episode.scene_state.error
