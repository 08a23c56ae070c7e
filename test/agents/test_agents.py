from contextlib import closing

import numpy as np
import pytest

from support.direct_agents import run_agent
from support.episodes import placement
from support.processes import read_json, t09
from t09_sim.agents.blobs import WOOD, find_blobs
from t09_sim.client import CameraView
from t09_sim.common.geometry import norm
from t09_sim.env.episode import Episode, make_setup
from t09_sim.env.options import SimOptions
from t09_sim.recording.folder import protocol_to_json, state_to_json
from t09_sim.tasks.pick_ball.audit import recompute_verdict

COLORS = {"red", "blue", "green", "yellow", "purple"}


def test_every_colour_is_found_where_it_is_and_nowhere_else(simulation):
    balls, goals = set(), set()
    for seed in range(16):
        episode = Episode(simulation, make_setup(simulation, seed, 0))
        scene = placement(episode)
        view = CameraView(
            episode.capture()["cam_head"],
            simulation.cameras[0].intrinsics,
            episode.camera_poses()["cam_head"],
        )
        (ball,) = find_blobs(view.image, scene.ball_color)
        assert (
            norm(view.on_plane(ball.pixels.mean(axis=0), scene.ball_radius) - scene.ball_start)
            < 0.03
        )
        assert norm(view.project(scene.ball_start) - ball.pixels.mean(axis=0)) < 1
        assert find_blobs(view.image, WOOD)[0].area > 1000
        for other in COLORS - {scene.ball_color, scene.goal_color}:
            assert find_blobs(view.image, other) == []
        balls.add(scene.ball_color)
        goals |= {scene.goal_color} if find_blobs(view.image, scene.goal_color) else set()
    assert balls == goals == COLORS
    assert np.isnan(view.on_plane([320, 240], height=2.0)).all()


@pytest.mark.slow
def test_the_vision_agent_does_the_hard_layout_unprivileged(tmp_path):
    t09(
        "demo", "--agent=vision", "--seed=101", "--layout=2", "--policy=holosoma", "--out", tmp_path
    )
    result = read_json(tmp_path / "result.json")
    assert (result["score"], result["privileged"]) == (100, False)


@pytest.mark.slow
def test_the_scripted_agent_retries_a_missed_grasp(tmp_path):
    t09("demo", "--layout=1", "--bias=0.12", "--scale=0.5", "--policy=holosoma", "--out", tmp_path)
    commands = (tmp_path / "commands.jsonl").read_text()
    assert commands.count('\\"close\\": 1.0') > 1
    assert "Missed the object" in (tmp_path / "agent.log").read_text()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("agent", "variation"),
    [("scripted", "all"), ("vision", "search"), ("vision", "distractors,objects")],
)
def test_the_agents_cope_with_variations(agent, variation):
    with closing(
        SimOptions(policy="holosoma", variation=variation).open_simulation()
    ) as simulation:
        states = []
        verdict, episode = run_agent(simulation, agent, 103, 1, listeners=[states.append])
    assert verdict.strict
    audited = recompute_verdict(protocol_to_json(episode.setup), list(map(state_to_json, states)))
    assert (audited["strict"], audited["milestones"]) == (True, verdict.milestones)
