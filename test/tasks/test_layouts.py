import math
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from t09_sim.common.errors import InputError
from t09_sim.control.policies.holosoma import HolosomaPolicy
from t09_sim.env.manual import manual_for, rules_for
from t09_sim.tasks.config import Config
from t09_sim.tasks.loading import LoadedTask
from t09_sim.tasks.pick_ball.layouts import draw_placement

TASK = Config.load().task
seeds = st.integers(0, 2**63 - 1)


@given(seeds, st.integers(0, 2))
def test_scenes_keep_the_benchmarks_ranges(seed, layout):
    scene = draw_placement(TASK, seed, layout)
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
    scene = draw_placement(TASK, seed, 0)
    flipped = {
        name: (x, -y, z)
        for name in ("ball_start", "goal_center", "robot_start")
        for x, y, z in [getattr(scene, name)]
    }
    assert draw_placement(TASK, seed, 1) == replace(
        scene, robot_start_yaw=-scene.robot_start_yaw, **flipped
    )


def test_a_seed_means_the_same_in_every_release():
    scene = draw_placement(TASK, 0, 0)
    assert scene.ball_start == pytest.approx((1.12334, -0.22261, 0.04), abs=1e-5)
    assert (scene.ball_color, scene.goal_color) == ("blue", "green")


@pytest.mark.parametrize(
    ("seed", "layout", "cause"), [(-1, 0, "seed"), (0, 3, r"2 \(hard\)"), (0, -1, "layout")]
)
def test_bad_seed_or_layout_is_named(seed, layout, cause):
    with pytest.raises(InputError, match=cause):
        LoadedTask(Config.load()).scene(seed, layout)


def test_the_rules_end_in_the_instruction(episode):
    assert rules_for(episode.simulation.task, episode.setup).splitlines()[-1] == (
        "Instruction for this episode: Pick up the blue ball from the floor and put it in the "
        "green square on the table."
    )


def test_texts_take_their_numbers_from_the_config(episode):
    changes = {
        "task": {"table": {"height": 0.66}},
        "robot": {"grasp": {"ball_in_palm": [0.071, 0.062, 0]}},
    }
    task = LoadedTask(config := Config.from_dict(changes))
    rules = rules_for(task, replace(episode.setup, steps_max=1234))
    assert "1234 action steps" in rules and "0.66 m high" in rules
    assert "(0.071, 0.062, 0)" in manual_for(task, config, HolosomaPolicy.gait)
