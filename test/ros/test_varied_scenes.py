"""Variations, depth and a further camera, through the real nodes."""

import numpy as np
import pytest
from simulation_interfaces import srv
from t09_msgs import msg

from support.live_graph import live_graph
from support.processes import read_json, t09
from t09_sim.common.leases import leased_domain
from t09_sim.recording.bag import find_bag_files, open_bag
from t09_sim.recording.folder import StoredEpisode

CHEST = "{link: torso_link, position: [0.1, 0, 0.2], rpy: [0, 0.5, 0], fovy_deg: 90}"


@pytest.fixture(scope="module")
def seen(tmp_path_factory):
    """Two episodes of one simulator: its folder, and what its topics and services gave."""
    folder = tmp_path_factory.mktemp("varied")
    (folder / "chest.yaml").write_text(f"robot: {{cameras: {{mounts: {{cam_chest: {CHEST}}}}}}}")
    options = {"variation": "camera,distractors,table", "depth": True, "record": True}
    with live_graph(folder / "run", config=folder / "chest.yaml", **options) as graph:
        views = [graph.robot.observe().cameras]
        graph.reset(seed=3)
        states = graph.truth.collect(msg.SceneObjects, "truth/scene_objects")
        graph.robot.base(vx=0.2)
        views.append(graph.robot.observe().cameras)
        names = graph.truth.call(srv.GetEntities, "truth/get_entities").entities
        graph.robot.finish()
        graph.final_score()
        graph.truth.until((folder / "run/episode_0002/summary.png").exists)
    return folder / "run", views, names, states


@pytest.mark.slow
def test_intrinsics_poses_and_depth_stay_true_when_the_cameras_change(seen):
    out, views, *_ = seen
    assert views[0]["cam_head"].K[0, 0] != views[1]["cam_head"].K[0, 0]
    for folder, cameras in zip((out, out / "episode_0002"), views, strict=True):
        assert list(cameras) == ["cam_head", "cam_left_wrist", "cam_right_wrist", "cam_chest"]
        ball = StoredEpisode(folder).setup.scene["ball"].position
        for view in (cameras["cam_head"], cameras["cam_chest"]):
            pixel = view.project(ball)
            assert np.linalg.norm(view.points(pixel) - ball) == pytest.approx(0.04, abs=0.005)
            assert view.points([320, 330])[2] == pytest.approx(0, abs=0.005)


def test_every_entity_is_in_the_ground_truth(seen):
    out, _, names, states = seen
    scene = StoredEpisode(out / "episode_0002").setup.scene
    added = set(scene.facts["distractors"])
    assert set(names) == {"robot", "ball", "table", "goal", *added}
    assert {each.name for each in states[-1].others} == {it for it in added if "object" in it}


@pytest.mark.slow
def test_the_bag_has_depth_and_all_objects_and_is_judged_again(seen, tmp_path):
    folder = seen[0] / "episode_0002"
    with open_bag(find_bag_files(folder)) as bag:
        assert {"/t09/cam_chest/depth/image_raw", "/t09/truth/scene_objects"} <= bag.types.keys()
    with leased_domain() as domain:
        values = (f"bag:={folder}", "rate:=0", f"out:={tmp_path}")
        t09("launch", "replay", *values, env={"ROS_DOMAIN_ID": str(domain)})
    result = read_json(folder / "result.json")
    assert read_json(tmp_path / "episode_0002/result.json") == result
    assert result["variation"] == ["camera", "distractors", "table"]
    assert result["changed"] == ["cameras", "depth"]
    assert t09("audit", seen[0]).stdout.count("passed") == 2
