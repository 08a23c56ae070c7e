from dataclasses import replace

import pytest
from PIL import Image, ImageStat

from support.processes import read_json, t09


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
