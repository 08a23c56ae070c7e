"""What our own code costs, next to the engine and its stock renderer."""

import math
import time
from collections.abc import Callable, Sequence
from contextlib import closing
from functools import partial
from statistics import median
from typing import Any

import mujoco

from t09_sim.backends.mujoco.renderer import build_visual_model
from t09_sim.common.geometry import Array
from t09_sim.env.episode import Episode, make_setup
from t09_sim.env.simulation import Simulation
from t09_sim.provision.assets import ROBOT
from t09_sim.robot.description import RobotDescription
from t09_sim.robot.joints import JOINT_NAMES

_STOCK_SAMPLES = 4


def timed(job: Callable[[], object]) -> float:
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


class _Stopwatch:
    """Passes calls on to a back end, and adds up the time that its stepping takes.

    Playing the same targets again would not do: without feedback, Isaac Lab's robot falls over.
    """

    def __init__(self, backend: Any) -> None:
        self._backend, self.stepping = backend, 0.0

    def __getattr__(self, name: str) -> Any:
        return getattr(self._backend, name)

    def step(self, joint_targets: Array) -> None:
        self.stepping += timed(lambda: self._backend.step(joint_targets))


def measure_control(
    simulation: Simulation, commands: Sequence[str], rounds: int
) -> dict[str, float]:
    backend, shares, speeds = simulation.backend, [], []
    for _ in range(rounds):
        episode = Episode(simulation, make_setup(simulation, 0, 0))
        simulation.backend = stopwatch = _Stopwatch(backend)
        total = sum(timed(partial(episode.execute, command)) for command in commands)
        simulation.backend = backend
        shares.append(stopwatch.stepping / total)
        speeds.append(episode.step * simulation.robot.step_time / total)
    return {"control_efficiency": median(shares), "real_time_factor": median(speeds)}


def measure_rendering(simulation: Simulation, commands: Sequence[str]) -> dict[str, float]:
    """After each command. The stock renderer gets the same room and lights, and no shadows."""
    cameras, ours, stock = simulation.cameras, [], []
    episode = Episode(simulation, make_setup(simulation, 0, 0))
    model = build_visual_model(
        episode.setup.scene, RobotDescription(ROBOT.fetch() / ROBOT.key_file)
    )
    model.vis.quality.offsamples = _STOCK_SAMPLES
    data, joints = mujoco.MjData(model), [model.joint(name).qposadr[0] for name in JOINT_NAMES]
    with closing(mujoco.Renderer(model, cameras[0].height, cameras[0].width)) as renderer:

        def render_stock() -> None:
            body = simulation.robot.body
            data.qpos[:7], data.qpos[joints] = body.pelvis.to_list(), body.joint_positions
            mujoco.mj_kinematics(model, data)
            mujoco.mj_camlight(model, data)
            for camera, pose in zip(cameras, episode.camera_poses().values(), strict=True):
                data.cam_xpos[0] = pose.position
                data.cam_xmat[0] = (pose.rotation * [1, -1, -1]).ravel()
                model.cam_fovy[0] = math.degrees(camera.fovy)
                renderer.update_scene(data, camera=0)
                renderer.render()

        for command in commands:
            episode.execute(command)
            ours.append(timed(episode.capture))
            stock.append(timed(render_stock))
    return {"render_speedup": median(stock) / median(ours), "three_frames_ms": 1000 * median(ours)}
