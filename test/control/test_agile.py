"""The official weights cannot be fetched everywhere, so most of this uses a seeded network."""

from types import SimpleNamespace

import numpy as np
import pytest

from support.episodes import watch
from support.processes import read_json, t09
from t09_sim.common.errors import InputError
from t09_sim.control.policies.catalog import load_policy, policy_file, resolve_policy
from t09_sim.env.trials import Trials
from t09_sim.provision.assets import AGILE
from t09_sim.robot.joints import JOINT_NAMES

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")


def save_network(path, inputs=83, outputs=12):
    import torch

    torch.manual_seed(0)
    sizes, layers = [inputs, 256, 256, 128, outputs], []
    for before, after in zip(sizes, sizes[1:], strict=False):  # noqa: RUF007
        layers += [torch.nn.Linear(before, after), torch.nn.ELU()]
    torch.jit.script(torch.nn.Sequential(*layers[:-1])).save(path)
    return str(path)


@pytest.mark.isaaclab
def test_input_and_targets_equal_isaac_labs_own(isaac_simulation, tmp_path):
    import torch
    from isaaclab.assets import Articulation
    from isaaclab.managers import ActionManager, ObservationManager
    from isaaclab_assets.robots.unitree import G1_29DOF_CFG
    from isaaclab_tasks.contrib.locomanip_pick_place import locomanipulation_g1_env_cfg as task

    weights = save_network(tmp_path / "agile.pt")
    backend, episode = isaac_simulation.backend, Trials(isaac_simulation).episode
    # A second handle on the same articulation, with NVIDIA's defaults.
    settings = backend.scene["robot"].cfg.replace(spawn=None, init_state=G1_29DOF_CFG.init_state)
    theirs = Articulation(settings)
    theirs._initialize_callback(None)
    assert theirs.joint_names != list(JOINT_NAMES)
    actions = task.ActionsCfg().lower_body_joint_pos
    observations = task.ObservationsCfg().lower_body_policy
    actions.policy_path = weights
    config = SimpleNamespace(observations=SimpleNamespace(lower_body_policy=observations))
    env = SimpleNamespace(
        scene={"robot": theirs}, sim=backend.sim, num_envs=1, device=backend.device, cfg=config
    )
    env.action_manager = ActionManager(SimpleNamespace(lower_body_joint_pos=actions), env)
    observer = ObservationManager({"lower_body_policy": observations}, env)
    term = env.action_manager.get_term("lower_body_joint_pos")
    legs = [JOINT_NAMES.index(name) for name in term._joint_names]

    ours, generator, speeds = load_policy("agile", weights), np.random.RandomState(0), []

    def compare():
        theirs.update(0.04)
        body, velocity = backend.read_body(), generator.uniform(-0.5, 0.5, 3)
        command = torch.tensor([[*velocity, 0.72]], dtype=torch.float32, device=env.device)
        env.obs_buf = observer.compute()
        their_input = term._compose_policy_input(command, env.obs_buf["lower_body_policy"])
        assert ours.make_input(body, velocity) == pytest.approx(their_input[0].tolist(), abs=1e-5)
        with torch.no_grad():
            term.process_actions(command)
        assert ours.step(body, velocity)[legs] == pytest.approx(
            term.processed_actions[0].tolist(), abs=1e-5
        )
        speeds.append(np.abs(body.linear_velocity).max())

    watch(episode, '{"vx": 0.3, "vy": 0.1, "wz": 0.4, "duration": 2}', compare)
    watch(
        episode,
        '{"kind": "eef", "arm": "left", "dpos": [0.1, 0, 0.1], "drpy": [0.4, 0.3, 0.2]}',
        compare,
    )
    assert len(speeds) > 90 and max(speeds) > 0.3


@pytest.mark.isaaclab
@pytest.mark.parametrize("backend", ["mujoco", "isaaclab"])
def test_agile_takes_over_on_both_engines(tmp_path, backend):
    """A seeded network cannot walk: the robot squats and rises, and falls once it has to walk."""
    (tmp_path / "list").write_text(
        '{"kind": "squat", "level": 0.5} {"kind": "squat"} {"vx": 0.3, "duration": 9}'
    )
    flags = (
        "--backend",
        backend,
        "--policy=agile",
        "--policy-path",
        save_network(tmp_path / "a.pt"),
    )
    done = t09("run", *flags, "--cmds", tmp_path / "list", "--out", tmp_path / "run")
    printed = done.stdout
    assert "Warning" in done.stderr and "which is agile_locomotion.pt" in done.stderr
    assert [
        line.split("-> ")[1].split(",")[0] for line in printed.splitlines() if "->" in line
    ] == ["ok", "ok", "fallen"]
    assert read_json(tmp_path / "run/result.json")["policy"] == "agile"


@pytest.mark.isaaclab
def test_bad_weights_are_named(tmp_path):
    for inputs, outputs in ((80, 12), (83, 29)):
        with pytest.raises(InputError, match="wrong shape"):
            load_policy("agile", save_network(tmp_path / "shape.pt", inputs, outputs))
    (tmp_path / "cut.pt").write_bytes((tmp_path / "shape.pt").read_bytes()[:200_000])
    with pytest.raises(InputError, match="truncated"):
        load_policy("agile", str(tmp_path / "cut.pt"))


@pytest.mark.isaaclab
@pytest.mark.skipif(
    not AGILE.find(), reason="the official Agile weights are not here: t09 assets fetch agile"
)
@pytest.mark.parametrize("backend", ["mujoco", "isaaclab"])
def test_the_official_weights_qualify_and_do_the_task(tmp_path, backend):
    assert "PASS" in t09("check", "--policy=agile", "--backend", backend).stdout
    t09(
        "eval",
        "--agent=scripted",
        "--policy=agile",
        "--backend",
        backend,
        "--seeds=0",
        "--out",
        tmp_path,
    )
    assert read_json(tmp_path / "_result.json")["success_rate"] == 1


def test_auto_takes_agile_once_it_is_supplied(tmp_path, monkeypatch):
    for name in ("T09_CACHE", "T09_ASSETS", "AI4R_ASSETS"):
        monkeypatch.setenv(name, str(tmp_path))
    assert resolve_policy("auto") == "holosoma"
    for name in ("agile", "agile-velocity"):
        with pytest.raises(InputError, match=f"t09 assets fetch {name}`"):
            policy_file(name)
    (tmp_path / "agile_velocity").mkdir()
    (tmp_path / "agile_velocity/unitree_g1_velocity_e2e.onnx").touch()
    assert resolve_policy("auto") == "agile-velocity"
    file = tmp_path / "isaac/Isaac/IsaacLab/Policies/Agile/agile_locomotion.pt"
    file.parent.mkdir(parents=True)
    file.write_text("version https://git-lfs.github.com/spec/v1\n")
    assert resolve_policy("auto") == "agile"
    with pytest.raises(InputError, match="Git LFS pointer"):
        policy_file("agile")
    with pytest.raises(InputError, match="does not exist"):
        policy_file("agile", str(tmp_path / "none.pt"))
