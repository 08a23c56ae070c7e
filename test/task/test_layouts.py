import math
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from t09_sim.common.errors import InputError
from t09_sim.episode.config import Config
from t09_sim.robot.manual import manual_for
from t09_sim.robot.policies.holosoma import HolosomaPolicy
from t09_sim.task.layouts import make_scene
from t09_sim.task.texts import instruction_for, rules_for

TASK = Config.load().task
seeds = st.integers(0, 2**63 - 1)


@given(seeds, st.integers(0, 2))
def test_scenes_keep_the_benchmarks_ranges(seed, layout):
    scene = make_scene(TASK, seed, layout)
    (ball_x, ball_y, _), (robot_x, robot_y, _) = scene.ball_start, scene.robot_start
    gap = scene.table_center[0] - scene.table_size[0] / 2 - ball_x
    bearing = math.atan2(ball_y - robot_y, ball_x - robot_x)
    assert (
        (1.8 if layout == 2 else 1.2) <= math.dist(scene.ball_start[:2], (robot_x, robot_y)) <= 2.2
    )
    assert abs(bearing - scene.robot_start_yaw) <= math.radians(30)
    assert scene.goal_edge == (0.12 if layout == 2 else 0.20)
    assert (
        (gap > 0.55 and abs(ball_y) > 0.6)
        if layout == 2
        else (0.40 <= gap <= 0.55 and abs(ball_y) < 0.6)
    )
    assert scene.ball_color != scene.goal_color
    assert {scene.ball_color, scene.goal_color} <= {"red", "blue", "green", "yellow", "purple"}


@given(seeds)
def test_layout_1_is_layout_0_reflected(seed):
    scene = make_scene(TASK, seed, 0)
    flipped = {
        name: (x, -y, z)
        for name in ("ball_start", "goal_center", "robot_start")
        for x, y, z in [getattr(scene, name)]
    }
    assert make_scene(TASK, seed, 1) == replace(
        scene, layout=1, robot_start_yaw=-scene.robot_start_yaw, **flipped
    )


def test_a_seed_means_the_same_in_every_release():
    scene = make_scene(TASK, 0, 0)
    assert scene.ball_start == pytest.approx((1.12334, -0.22261, 0.04), abs=1e-5)
    assert (scene.ball_color, scene.goal_color) == ("blue", "green")


@pytest.mark.parametrize(
    ("seed", "layout", "cause"), [(-1, 0, "seed"), (0, 3, r"2 \(hard\)"), (0, -1, "layout")]
)
def test_bad_seed_or_layout_is_named(seed, layout, cause):
    with pytest.raises(InputError, match=cause):
        make_scene(TASK, seed, layout)


def test_the_rules_end_in_the_instruction():
    rules = rules_for(TASK, instruction_for(make_scene(TASK, 0, 0)))
    assert rules.splitlines()[-1] == (
        "Instruction for this episode: Pick up the blue ball from the floor and put it in the "
        "green square on the table."
    )


def test_texts_take_their_numbers_from_the_config():
    changes = {
        "task": {"budget": {"steps": 1234}},
        "robot": {"grasp": {"ball_in_palm": [0.071, 0.062, 0]}},
    }
    config = Config.from_dict(changes)
    assert "1234 action steps" in rules_for(config.task, "")
    assert "(0.071, 0.062, 0)" in manual_for(config.robot, 25, HolosomaPolicy.gait)
