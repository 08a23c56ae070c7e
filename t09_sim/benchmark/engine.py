"""What our own code costs, next to the engine and its stock renderer."""

import time
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from statistics import median
from typing import Any

import numpy as np

from t09_sim.benchmark.stock_renderer import StockRenderer
from t09_sim.common.geometry import Array
from t09_sim.drawing.renderer import SceneRenderer
from t09_sim.env.episode import Episode, make_setup
from t09_sim.env.gymnasium_env import T09Env
from t09_sim.env.simulation import Simulation
from t09_sim.provision.assets import ROBOT
from t09_sim.robot.description import RobotDescription
from t09_sim.robot.reports import DEPTH
from t09_sim.robot.signals import JointCommand
from t09_sim.scene.state import SceneState
from t09_sim.sensors.cameras import CameraRig

_SAME_DEPTH = 0.002  # m
_SMALL_IMAGES = {"robot": {"cameras": {"width": 224, "height": 224}}}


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

    def step(self, command: JointCommand, physics_steps: int) -> None:
        self.stepping += timed(lambda: self._backend.step(command, physics_steps))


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
        speeds.append(episode.step * simulation.step_time / total)
    return {"control_efficiency": median(shares), "real_time_factor": median(speeds)}


def measure_rendering(simulation: Simulation, commands: Sequence[str]) -> dict[str, float]:
    """After each command. The stock renderer gets the full model, with its own shadows."""
    episode = Episode(simulation, make_setup(simulation, 0, 0))
    cameras, ours, stock, plain = simulation.cameras, [], [], []

    def render_as_mujoco() -> None:
        CameraRig.drawn_by(simulation.viewer, episode.setup, cameras).read(episode.truth)

    with closing(StockRenderer(episode.setup.scene, _full_robot(), cameras)) as renderer:
        for command in commands:
            episode.execute(command)
            ours.append(timed(episode.capture))
            plain.append(timed(render_as_mujoco))
            stock.append(timed(partial(renderer.render, simulation.body, episode.camera_poses())))
    figures = {
        "render_speedup": median(stock) / median(ours),
        "three_frames_ms": 1000 * median(ours),
    }
    if simulation.backend.name != "mujoco":
        figures["three_frames_of_mujoco"] = median(ours) / median(plain)
    return figures


def measure_fidelity(simulation: Simulation, commands: Sequence[str]) -> dict[str, float]:
    """The share of the robot's pixels, at the key frames, that are as deep as the full model's."""
    return {
        "render_fidelity": _fidelity(simulation, commands),
        "render_fidelity_224": _fidelity(simulation, commands, width=224, height=224),
    }


def _fidelity(simulation: Simulation, commands: Sequence[str], **size: Any) -> float:
    episode = Episode(simulation, make_setup(simulation, 0, 0), photograph=lambda _keep: None)
    cameras = [replace(camera, has_depth=True, **size) for camera in simulation.cameras]
    scene, right, pixels = episode.setup.scene, 0, 0

    def depths(renderer: SceneRenderer, state: SceneState, *, with_robot: bool = True) -> Array:
        renderer.shows_robot = with_robot
        renderer.show(scene, state)
        images = renderer.render_cameras(cameras)
        return np.array([images[camera.name + DEPTH] for camera in cameras])

    episode.begin()
    states = [episode.scene_state]
    for command in commands:
        episode.execute(command)
        states.append(episode.scene_state)
    with closing(SceneRenderer(_full_robot())) as full:
        for state in states:
            room = depths(simulation.viewer, state, with_robot=False)
            true, ours = depths(full, state), depths(simulation.viewer, state)
            is_robot = np.minimum(true, ours) < room
            right += np.count_nonzero(np.abs(true - ours)[is_robot] <= _SAME_DEPTH)
            pixels += np.count_nonzero(is_robot)
    return right / pixels


def measure_stepping(simulation: Simulation, commands: Sequence[str]) -> dict[str, float]:
    """Through Gymnasium, with the setpoints of the workload."""
    actions: list[Array] = []
    setup = make_setup(simulation, 0, 0)
    episode = Episode(simulation, setup, photograph=lambda _: None, keep_setpoint=actions.append)
    for command in commands:
        episode.execute(command)
    with closing(T09Env(policy=setup.policy, cameras=())) as env:
        env.reset(seed=0)
        env.simulation.backend = stopwatch = _Stopwatch(env.simulation.backend)
        steps, start = 0, time.perf_counter()
        while steps < len(actions) and not any(env.step(actions[steps])[2:4]):
            steps += 1
        total = time.perf_counter() - start
    with closing(T09Env(policy=setup.policy, config=_SMALL_IMAGES)) as env:
        env.reset(seed=0)
        times = [(timed(partial(env.step, it)), timed(env.draw)) for it in actions[:250]]
    stepping, drawing = np.sum(times, axis=0)
    return {
        "step_rate_hz": steps / total,
        "step_rate_of_physics": stopwatch.stepping / total,
        "step_rate_cameras_hz": len(times) / stepping,
        "step_rate_of_rendering": drawing / stepping,
    }


def _full_robot() -> RobotDescription:
    return RobotDescription(ROBOT.fetch() / ROBOT.key_file)
