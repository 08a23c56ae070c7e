"""The Backend protocol on Isaac Lab, whose quaternions are x, y, z, w."""

import math
import time
from itertools import compress
from typing import Any

import numpy as np
import torch
import warp
from numpy.typing import ArrayLike

from t09_sim.backends.catalog import EngineChoice
from t09_sim.backends.isaaclab.profiles import make_profile
from t09_sim.backends.isaaclab.rolling import braked_spin
from t09_sim.backends.isaaclab.runtime import start_runtime
from t09_sim.backends.protocol import SceneReading, World
from t09_sim.common.errors import T09Error
from t09_sim.common.geometry import Array, Pixels, Pose, norm, vector
from t09_sim.robot.joints import FORCE_GROUPS, JOINT_NAMES, force_group
from t09_sim.robot.signals import BodyState, Gains
from t09_sim.task.room import goal_box
from t09_sim.task.truth import Scene

_TOUCH_FORCE = 1e-3  # N
_OUT_OF_SIGHT = (0.0, 0.0, -1.0)
_AT_REST = 1e-3  # rad/s
_WINDOW_PERIOD = 0.1  # wall seconds
# RTX blends each frame with those before, and gives black ones until its shaders are compiled.
_RTX_PASSES, _RTX_PATIENCE = 8, 600.0
_LIGHT = (0.65, 0.25, -0.75)
_XYZW, _WXYZ = [0, 1, 2, 4, 5, 6, 3], [0, 1, 2, 6, 3, 4, 5]


def _read(proxy: Any) -> Array:
    """The one environment's part of an Isaac Lab array."""
    return vector(proxy.torch.cpu().numpy()[0])


def _pose(values: Array) -> Pose:
    pose = values[_WXYZ]
    return Pose(pose[:3], pose[3:] / norm(pose[3:]))  # it comes in single precision


class IsaacLabBackend:
    def __init__(self, world: World, choice: EngineChoice) -> None:
        self.name, self._world = choice.name, world
        timing = world.task.timing
        self._substeps = timing.physics_rate // timing.control_rate
        self._control_period = 1 / timing.control_rate
        _prepare_libraries()
        profile, arguments = make_profile(choice, world.task)
        self.device: str = profile.sim.device
        self._has_window, self._window_drawn_at = choice.window, 0.0
        start_runtime(profile, arguments)
        # With Isaac Sim, USD and all that needs it can be imported only once Kit runs.
        from isaaclab.scene import InteractiveScene
        from isaaclab.sim import SimulationContext

        from t09_sim.backends.isaaclab.scene import goal_names, make_scene_config

        self.sim = SimulationContext(profile.sim)
        config, self._contact_names = make_scene_config(world, profile.renderer)
        self.scene = InteractiveScene(config)
        self.sim.reset()
        self._robot, self._ball = self.scene["robot"], self.scene["ball"]
        # Isaac Lab can reorder joints itself, but launches a kernel for each read to do so.
        self._our_order = np.array([self._robot.joint_names.index(name) for name in JOINT_NAMES])
        self._its_order = np.argsort(self._our_order)
        self._is_link = np.isin(self._contact_names, world.robot.links)
        self._goals = goal_names(world)
        if choice.name == "isaaclab":
            # The Warp renderer's own light would leave the table in shade.
            renderer = self.sim.get_or_create_backend(profile.renderer)
            renderer.newton_sensor.utils.create_default_light(
                False, warp.normalize(warp.vec3f(*_LIGHT))
            )
        mass_center = _read(self._robot.data.body_com_pose_b)[0, :3]
        self._mass_center_speeds = np.cross(np.eye(3), mass_center)  # for a unit spin on each axis
        sensed = self.scene["link_contacts"].body_names
        self._force_sums = np.eye(len(FORCE_GROUPS))[:, [force_group(link) for link in sensed]]

    def reset(self, scene: Scene, pelvis: Pose, joint_positions: Array) -> None:
        from t09_sim.backends.isaaclab.usd import linear_color

        self.scene.reset()
        self._ball_velocity = np.zeros(3)
        self._place(self._robot, pelvis.to_list())
        self._place(self._ball, [*scene.ball_start, 1, 0, 0, 0])
        goal = goal_box(self._world.task, scene)
        for edge, name in self._goals.items():
            self._place(
                self.scene[name],
                [*(goal.center if edge == scene.goal_edge else _OUT_OF_SIGHT), 1, 0, 0, 0],
            )
        angles = self._joint_tensor(joint_positions)
        self._robot.write_joint_state_to_sim_index(
            position=angles, velocity=torch.zeros_like(angles)
        )
        for name, color in (
            ("ball", scene.ball_color),
            (self._goals[scene.goal_edge], scene.goal_color),
        ):
            paint, rgb = self.scene[f"{name}_paint"], linear_color(self._world.task.colors[color])
            paint.write_channels([paint], {"color": self._tensor([rgb])})
        self.sim.forward()
        self.scene.update(0.0)

    def set_ball_motion(self, velocity: Array, spin: Array) -> None:
        motion = self._tensor(np.concatenate([velocity, spin]))
        self._ball.write_root_com_velocity_to_sim_index(root_velocity=motion)

    def set_gains(self, gains: Gains) -> None:
        self._robot.write_joint_stiffness_to_sim_index(
            stiffness=self._joint_tensor(gains.stiffness)
        )
        self._robot.write_joint_damping_to_sim_index(damping=self._joint_tensor(gains.damping))

    def step(self, joint_targets: Array) -> None:
        # PhysX runs the drives itself and keeps their targets, so one write serves all substeps.
        targets = self._joint_tensor(joint_targets)
        self._robot.actuators.target_command.set_position_index(value=targets)
        self._robot.write_data_to_sim()
        for _ in range(self._substeps):
            self.sim.step(render=False)
        self._robot.update(self._control_period)
        self.refresh_window()

    def read_body(self) -> BodyState:
        data = self._robot.data
        pelvis, velocity = _pose(_read(data.root_link_pose_w)), _read(data.root_com_vel_w)
        # Not root_link_vel_w: with ovphysx, that too is the velocity of the centre of mass.
        rotation = pelvis.rotation
        spin = velocity[3:] @ rotation
        linear = velocity[:3] - rotation @ (spin @ self._mass_center_speeds)
        angles, speeds = (_read(each)[self._our_order] for each in (data.joint_pos, data.joint_vel))
        return BodyState(pelvis, linear, spin, angles, speeds)

    def read_scene(self) -> SceneReading:
        links, touches = self.scene["link_contacts"], self.scene["ball_contacts"]
        self._ball.update(self._control_period)
        for sensor in (links, touches):  # left to update lazily, each would fetch its forces twice
            sensor.update(self._control_period, force_recompute=True)
        ball = _read(self._ball.data.root_link_pose_w)
        velocity = _read(self._ball.data.root_com_vel_w)
        forces = self._force_sums @ _read(links.data.net_forces_w)
        on_ball = _read(touches.data.normal_force_matrix_w)[0]
        pressing = np.abs(on_ball).max(axis=1) > _TOUCH_FORCE
        self._brake_ball(velocity[:3], velocity[3:], on_ball)
        numbers = (ball, velocity, forces.ravel(), _read(self._robot.data.joint_pos))
        return SceneReading(
            ball=_pose(ball),
            ball_velocity=velocity[:3],
            ball_spin=velocity[3:],
            ball_contacts=tuple(sorted(compress(self._contact_names, pressing))),
            contact_forces=forces,
            physics_ok=bool(np.isfinite(np.concatenate(numbers)).all()),
        )

    def link_pose(self, link: str) -> Pose:
        return _pose(_read(self._robot.data.body_link_pose_w)[self._robot.body_names.index(link)])

    def render(self) -> dict[str, Pixels]:
        if self.name == "isaaclab":
            return self._render_once()
        deadline, passes = time.monotonic() + _RTX_PATIENCE, 0
        while passes < _RTX_PASSES:
            images = self._render_once()
            passes += any(image.any() for image in images.values())
            if not passes and time.monotonic() > deadline:
                raise T09Error(f"RTX gave only black frames for {_RTX_PATIENCE:g} s")
        return images

    def refresh_window(self) -> None:
        if self._has_window and time.monotonic() - self._window_drawn_at > _WINDOW_PERIOD:
            self.sim.render()
            self._window_drawn_at = time.monotonic()

    def _render_once(self) -> dict[str, Pixels]:
        if self.sim.is_rendering:
            self.sim.render()
        images = {}
        for camera in self._world.cameras:
            sensor = self.scene[camera.name]
            sensor.update(self._control_period, force_recompute=True)
            images[camera.name] = np.array(
                sensor.data.output["rgb"].torch.cpu().numpy()[0], order="C"
            )
        return images

    def close(self) -> None:
        self.sim.clear_instance()

    def _brake_ball(self, velocity: Array, spin: Array, forces: Array) -> None:
        """One action step's worth of the friction that PhysX lacks."""
        ball, period = self._world.task.ball, 1 / self._world.task.timing.action_rate
        support, braked = forces[~self._is_link].sum(axis=0), spin
        if norm(support) > _TOUCH_FORCE:
            # A landing is over between two readings, so its force is told from what it stopped.
            normal = support / norm(support)
            landing = ball.mass * max((velocity - self._ball_velocity) @ normal, 0) / period
            support += landing * normal
            braked = braked_spin(ball, velocity, spin, support, period)
        elif np.abs(forces[self._is_link]).max() > _TOUCH_FORCE:
            braked = spin * math.exp(-ball.angular_damping * period)
        if norm(braked - spin) > _AT_REST:
            self.set_ball_motion(velocity, braked)
        self._ball_velocity = velocity

    def _tensor(self, values: ArrayLike) -> Any:
        return torch.from_numpy(np.array([values], np.float32)).to(self.device)

    def _joint_tensor(self, values: Array) -> Any:
        return self._tensor(values[self._its_order])

    def _place(self, body: Any, pose: list[float]) -> None:
        body.write_root_link_pose_to_sim_index(root_pose=self._tensor(vector(pose)[_XYZW]))
        body.write_root_com_velocity_to_sim_index(root_velocity=self._tensor(np.zeros(6)))


def _prepare_libraries() -> None:
    torch.set_num_threads(1)  # one robot's tensors are too small to share out
    warp.init()
    if not warp.is_cuda_available():  # pinned memory needs a CUDA driver, and ovphysx asks for it
        cpu = warp.get_device("cpu")
        cpu.pinned_allocator = cpu.default_allocator
