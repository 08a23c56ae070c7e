import sys
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image, ImageStat
from sensor_msgs.msg import Imu, LaserScan

from support.controller_clients import Controllers, gripper_goal, trajectory_goal
from support.live_graph import live_graph
from support.motors import start, weigh
from support.processes import ROOT, read_json, run, t09
from support.trajectories import RAISED, RIGHT
from support.walkers import needs_agile
from t09_sim.recording.folder import StoredEpisode
from t09_sim.robot.controllers import TRAJECTORY_CONTROLLERS


@pytest.mark.isaaclab
def test_a_warm_worker_wins_with_opengl_and_a_fresh_process_repeats_it(isaac_device, tmp_path):
    engine = ("--backend=isaaclab", "--device", isaac_device, "--policy=holosoma")
    flags = ("--agent=vision", "--renderer=opengl", "--seeds=0", "--layouts=0", "--record")
    t09("eval", *engine, *flags, "--out", tmp_path)
    assert read_json(tmp_path / "s0_l0/manifest.json")["device"] == isaac_device
    result = read_json(tmp_path / "s0_l0/result.json")
    assert (result["backend"], result["renderer"], result["score"]) == ("isaaclab", "opengl", 100)
    assert "passed" in t09("audit", tmp_path).stdout
    assert t09("replay", tmp_path / "s0_l0").stdout.count("reproduced") == 1


@pytest.mark.isaaclab
def test_the_launch_file_gives_isaac_labs_own_images(isaac_device, tmp_path):
    engine = ("--backend=isaaclab", "--device", isaac_device, "--policy=holosoma")
    t09("demo", *engine, "--agent=null", "--out", tmp_path)
    assert read_json(tmp_path / "result.json")["renderer"] == "warp"
    frame = Image.open(tmp_path / "keyframes/0000.jpg").convert("L")
    for box in ((0, 0, 640, 480), (640, 0, 960, 240), (640, 240, 960, 480)):
        assert ImageStat.Stat(frame.crop(box)).stddev[0] > 15


@pytest.mark.isaaclab
@pytest.mark.parametrize("window", [False, True])
def test_the_isaac_sim_profile_passes_isaac_labs_validation(isaac_simulation, window):
    from isaaclab.app.sim_launcher import validate_launch

    from t09_sim.backends.isaaclab.profiles import make_profile
    from t09_sim.backends.isaaclab.scene import make_scene_config

    setup = replace(isaac_simulation.engine, name="isaacsim", device="", window=window)
    profile, arguments = make_profile(setup)
    profile.scene, _ = make_scene_config(
        setup, isaac_simulation.task.scene(0, 0), isaac_simulation.cameras, profile.renderer
    )
    profile.validate()
    found, reasons_for_kit = validate_launch(profile, arguments)
    assert found.has_kit_physics and found.has_kit_camera and reasons_for_kit
    assert found.visualizer_intent["has_kit_visualizer"] is window


@pytest.mark.isaaclab
def test_a_missing_gpu_is_named():
    hidden = {"CUDA_VISIBLE_DEVICES": ""}
    done = t09("check", "--backend=isaaclab", "--device=CUDA", status=1, env=hidden)
    assert "device cuda:0 needs an NVIDIA GPU" in done.stderr


def test_isaac_sim_fails_early_where_it_is_missing(tmp_path):
    done = t09(
        "demo", "--backend=isaacsim", "--policy=holosoma", "--out", tmp_path / "run", status=1
    )
    assert "needs Isaac Sim" in done.stderr
    assert not (tmp_path / "run").exists()


@needs_agile
@pytest.mark.isaaclab
def test_the_sensors_and_controllers_of_a_ros_stack(isaac_device, tmp_path):
    engine = {"backend": "isaaclab", "device": isaac_device, "renderer": "opengl"}
    sensors = {"lidar": True, "odometry": "drifting", "config": str(ROOT / "config/d435i.yaml")}
    with live_graph(tmp_path, policy="agile-velocity", **engine, **sensors) as graph:
        scans = graph.public.collect(LaserScan, "scan")
        felt = graph.public.collect(Imu, "lidar/imu")
        controllers, names = Controllers(graph.public), TRAJECTORY_CONTROLLERS[RIGHT]
        assert controllers.run(trajectory_goal(names, [2], [RAISED])).result.error_code == 0
        assert np.abs([it.error.positions for it in controllers.feedback]).max() < 0.04
        assert controllers.run(gripper_goal(0.8)).result.reached_goal
        assert graph.robot.base(vx=-0.3).ok
        graph.public.drain()
        depth = graph.robot.observe().cameras["cam_d435i"].depth
    assert len(scans) > 20 and 3 < np.median(scans[-1].ranges) < 5
    assert np.mean([it.linear_acceleration.z for it in felt]) == pytest.approx(-9.8, abs=0.3)
    assert depth[240, 320] == pytest.approx(1.65, abs=0.2)  # the floor


@pytest.mark.isaaclab
@needs_agile
def test_a_program_drives_the_motors_over_dds(isaac_device, tmp_path):
    agent = f"--agent={ROOT}/examples/unitree/walk.py --seconds 3 --speed -0.4"
    engine = ("--backend=isaaclab", f"--device={isaac_device}", "--policy=agile-velocity")
    t09("demo", *engine, "--interface=unitree", agent, "--out", tmp_path / "run")
    states = StoredEpisode(tmp_path / "run").states
    assert states[0].pelvis.to_local(states[-1].pelvis.position)[0] < -0.6
    assert not states[-1].fallen


@pytest.mark.isaaclab
def test_the_gantry_and_a_payload():
    """In a process of its own, which can hold only one Isaac Lab."""
    script = """
from support.motors import *
episode = start(backend="isaaclab", gantry=True, payload=3.0)
print(round(episode.simulation.reading.contact_forces[:2, 2].sum() / 9.81))
check_gantry(episode)
"""
    weight = run([sys.executable, "-c", script], cwd=ROOT / "test").stdout.split()[-1]
    assert int(weight) == pytest.approx(weigh(start(payload=3.0)), abs=1)


@needs_agile
@pytest.mark.isaaclab
def test_a_disturbed_demonstration_with_agile_is_exported(tmp_path):
    policy = "agile-velocity"
    flags = ("--task=press_button", "--seeds=1", "--layouts=0", "--image-size=32")
    t09("demonstrate", *flags, "--backend=isaaclab", "--policy", policy, "--out", tmp_path / "data")
    (source,) = read_json(tmp_path / "data/meta/t09_episodes.json")
    assert (source["backend"], source["policy"], source["success"]) == ("isaaclab", policy, True)
