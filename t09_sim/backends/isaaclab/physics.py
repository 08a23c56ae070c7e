"""The Backend protocol on Isaac Lab, whose quaternions are x, y, z, w."""

import math
import time
from collections.abc import Iterable
from contextlib import nullcontext
from itertools import compress
from typing import Any

import cv2
import numpy as np
import torch
import warp
from numpy.typing import ArrayLike

from t09_sim.backends.isaaclab.contacts import ContactReader
from t09_sim.backends.isaaclab.profiles import make_profile
from t09_sim.backends.isaaclab.rolling import braked_spin
from t09_sim.backends.isaaclab.runtime import relaxed_timers, start_runtime
from t09_sim.backends.protocol import EngineSetup, SceneReading, list_contacts
from t09_sim.common.errors import T09Error
from t09_sim.common.geometry import Array, Images, Pose, norm, vector
from t09_sim.provision.environments import has_nvidia_gpu
from t09_sim.robot.cameras import Camera
from t09_sim.robot.joints import FORCE_GROUPS, JOINT_NAMES, TORSO_LINK, force_group
from t09_sim.robot.reports import DEPTH
from t09_sim.robot.signals import BodyState, Gains, JointCommand
from t09_sim.scene.entities import Entity
from t09_sim.scene.joints import speed_on_joint, state_on_joint
from t09_sim.scene.scene import Light, Scene
from t09_sim.scene.state import Contact, JointState, ObjectState, is_robot

_TOUCH_FORCE = 1e-3  # N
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
    """Isaac Lab, with or without Kit. It builds a new stage, in seconds, when the shapes change."""

    def __init__(self, setup: EngineSetup) -> None:
        if setup.device.startswith("cuda") and not has_nvidia_gpu():
            raise T09Error(f"device {setup.device} needs an NVIDIA GPU, and no driver sees one")
        self.name, self._setup = setup.name, setup
        self._period, self._window_drawn_at = 1 / setup.action_rate, 0.0  # the last step's, s
        self._had_steady_torques = False
        self._built: list[object] | None = None
        self._slow_timers = relaxed_timers if setup.name == "isaaclab" else nullcontext
        with self._slow_timers():
            _prepare_libraries()
            self._profile, arguments = make_profile(setup)
            start_runtime(self._profile, arguments)
        self.device: str = self._profile.sim.device

    def _build(self, scene: Scene) -> None:
        # With Isaac Sim, USD and all that needs it can be imported only once Kit runs.
        from isaaclab.scene import InteractiveScene
        from isaaclab.sim import SimulationContext

        from t09_sim.backends.isaaclab.scene import (
            filter_contacts,
            key_of,
            make_scene_config,
        )

        self.close()
        renderer = self._profile.renderer
        self.sim = SimulationContext(self._profile.sim)
        config, self._contact_names = make_scene_config(self._setup, scene, self._cameras, renderer)
        self.scene = InteractiveScene(config)
        filter_contacts(self.sim.stage, self.scene.env_prim_paths[0], scene, self._setup)
        self.sim.reset()
        self._robot = self.scene["robot"]
        self._torso = self._robot.body_names.index(TORSO_LINK)
        if self._setup.payload:
            masses = _read(self._robot.data.body_mass)
            masses[self._torso] += self._setup.payload
            self._robot.set_masses_index(masses=self._tensor(masses))
        self._free = {each.name: (each, self.scene[key_of(each.name)]) for each in scene.free}
        self._jointed = {it.name: (it, self.scene[key_of(it.name)]) for it in scene.jointed}
        self._contacts = ContactReader(scene) if self.name == "isaaclab" else None
        self._moving = [each.name for each in scene.moving]
        # Isaac Lab can reorder joints itself, but launches a kernel for each read to do so.
        self._our_order = np.array([self._robot.joint_names.index(name) for name in JOINT_NAMES])
        self._its_order = np.argsort(self._our_order)
        links = self._setup.robot.links
        self._is_link = {name: np.isin(each, links) for name, each in self._contact_names.items()}
        if self.name == "isaaclab" and self._cameras:  # Warp's own light leaves a table in shade
            sensor = self.sim.get_or_create_backend(renderer).newton_sensor
            direction = _LIGHT if scene.light == Light() else scene.light.direction
            sensor.utils.create_default_light(False, warp.normalize(warp.vec3f(*direction)))
        mass_center = _read(self._robot.data.body_com_pose_b)[0, :3]
        self._mass_center_speeds = np.cross(np.eye(3), mass_center)  # for a unit spin on each axis
        sensed = self.scene["link_contacts"].body_names
        self._force_sums = np.eye(len(FORCE_GROUPS))[:, [force_group(link) for link in sensed]]

    def reset(
        self, scene: Scene, cameras: list[Camera], pelvis: Pose, joint_positions: Array
    ) -> None:
        from t09_sim.backends.isaaclab.scene import is_movable, key_of
        from t09_sim.backends.isaaclab.usd_shapes import linear_color

        self._cameras, self._tint = cameras, scene.light.color
        shapes: list[object] = [it.unplaced() if is_movable(it) else it for it in scene.entities]
        shapes += [scene.light.direction, scene.cameras]
        if shapes != self._built:
            with self._slow_timers():
                self._build(scene)
        self._built, self._velocities = shapes, {name: np.zeros(3) for name in self._free}
        self._gains: Gains | None = None
        self.scene.reset()
        self._place(self._robot, pelvis)
        angles = self._joint_tensor(joint_positions)
        still = torch.zeros_like(angles)
        self._robot.write_joint_state_to_sim_index(position=angles, velocity=still)
        for entity in filter(is_movable, scene.entities):
            self._place(self.scene[key_of(entity.name)], entity.pose)
            if not entity.parts:
                paint = self.scene[f"paint_{key_of(entity.name)}"]
                paint.write_channels([paint], {"color": self._tensor([linear_color(entity.color)])})
        for entity, body in self._jointed.values():
            assert entity.joint
            start, rest = self._tensor([entity.joint.start]), self._tensor([entity.joint.rest])
            body.write_joint_state_to_sim_index(position=start, velocity=torch.zeros_like(start))
            body.actuators.target_command.set_position_index(value=rest)
            body.write_data_to_sim()
        self.sim.forward()
        self.scene.update(0.0)

    def set_motion(self, name: str, velocity: Array, spin: Array) -> None:
        if name in self._jointed:
            entity, body = self._jointed[name]
            speed = self._tensor([speed_on_joint(entity, velocity, spin)])
            body.write_joint_velocity_to_sim_index(velocity=speed)
            return
        motion = self._tensor(np.concatenate([velocity, spin]))
        self._free[name][1].write_root_com_velocity_to_sim_index(root_velocity=motion)

    def pull_torso(self, force: Array, torque: Array) -> None:
        self._robot.permanent_wrench_composer.set_forces_and_torques_index(
            self._tensor([force]), self._tensor([torque]), body_ids=[self._torso], is_global=True
        )

    def step(self, command: JointCommand, physics_steps: int) -> None:
        # PhysX runs the drives itself and keeps their targets, so one write serves all steps.
        self._write_gains(command.gains)
        self._write_targets(command)
        self._robot.write_data_to_sim()
        for _ in range(physics_steps):
            self.sim.step(render=False)
        self._period = physics_steps / self._setup.physics_rate
        self._robot.update(self._period)
        self.refresh_window()

    def _write_gains(self, gains: Gains) -> None:
        if gains is not self._gains:
            self._gains, stiffness = gains, self._joint_tensor(gains.stiffness)
            self._robot.write_joint_stiffness_to_sim_index(stiffness=stiffness)
            self._robot.write_joint_damping_to_sim_index(damping=self._joint_tensor(gains.damping))

    def _write_targets(self, command: JointCommand) -> None:
        """PhysX lets a torque pass the joint's limit, so a drive gives it wherever there is one."""
        targets, positions = self._robot.actuators.target_command, command.positions
        steady = command.steady_torques
        stiffness, damping = command.gains.stiffness, command.gains.damping
        if steady.any() or self._had_steady_torques:
            self._had_steady_torques = bool(steady.any())
            is_damped, is_sprung = damping > 0, (damping <= 0) & (stiffness > 0)
            speeds = np.divide(steady, damping, out=np.zeros_like(steady), where=is_damped)
            offsets = np.divide(steady, stiffness, out=np.zeros_like(steady), where=is_sprung)
            efforts = np.where(is_damped | is_sprung, 0, steady)
            limit, positions = self._setup.effort, positions + offsets
            targets.set_velocity_index(value=self._joint_tensor(speeds))
            targets.set_effort_index(value=self._joint_tensor(efforts.clip(-limit, limit)))
        targets.set_position_index(value=self._joint_tensor(positions))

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
        forces = self._force_sums @ _read(self._sense("link_contacts").net_forces_w)
        objects, numbers = {}, [forces.ravel(), _read(self._robot.data.joint_pos)]
        for name in self._moving:
            pushes = _read(self._sense(f"contacts_{name}").normal_force_matrix_w)[0]
            is_pressed = np.abs(pushes).max(axis=1) > _TOUCH_FORCE
            touching = tuple(sorted(compress(self._contact_names[name], is_pressed)))
            if name in self._jointed:
                objects[name] = self._read_jointed(name, touching)
            else:
                objects[name] = self._read_free(name, touching, pushes)
            numbers += [objects[name].pose.position, objects[name].velocity, objects[name].spin]
        contacts = list_contacts(self._find_robot_contacts(objects))
        return SceneReading(
            objects, forces, contacts, bool(np.isfinite(np.concatenate(numbers)).all())
        )

    def _read_free(self, name: str, touching: tuple[str, ...], pushes: Array) -> ObjectState:
        entity, body = self._free[name]
        body.update(self._period)
        pose = _pose(_read(body.data.root_link_pose_w))
        velocity, spin = np.split(_read(body.data.root_com_vel_w), 2)
        self._brake(entity, velocity, spin, pushes)
        if entity.parts:  # whose centre need not be that of its mass
            mass_center = _read(body.data.body_com_pose_b)[0, :3]
            velocity = velocity - np.cross(spin, pose.rotation @ mass_center)
        return ObjectState(pose, velocity, spin, touching)

    def _read_jointed(self, name: str, touching: tuple[str, ...]) -> ObjectState:
        entity, body = self._jointed[name]
        body.update(self._period)
        position, velocity = _read(body.data.joint_pos).item(), _read(body.data.joint_vel).item()
        return state_on_joint(entity, JointState(position, velocity), touching)

    def _find_robot_contacts(self, objects: dict[str, ObjectState]) -> Iterable[Contact]:
        if self._contacts:
            return self._contacts.read()
        # With Kit there is no such report, so only moving things are known, and not their parts.
        touched = ((link, name) for name, each in objects.items() for link in each.contacts)
        return (Contact(link, name, name) for link, name in touched if is_robot(link))

    def _sense(self, sensor: str) -> Any:
        # Left to update lazily, it would fetch its forces twice.
        self.scene[sensor].update(self._period, force_recompute=True)
        return self.scene[sensor].data

    def link_pose(self, link: str) -> Pose:
        return _pose(_read(self._robot.data.body_link_pose_w)[self._robot.body_names.index(link)])

    def render(self) -> Images:
        if self.name == "isaaclab":
            return self._render_once()
        deadline, passes = time.monotonic() + _RTX_PATIENCE, 0
        while passes < _RTX_PASSES:
            images = self._render_once()
            if any(images[camera.name].any() for camera in self._cameras):
                passes += 1
            if not passes and time.monotonic() > deadline:
                raise T09Error(f"RTX gave only black frames for {_RTX_PATIENCE:g} s")
        return images

    def refresh_window(self) -> None:
        if self._setup.window and time.monotonic() - self._window_drawn_at > _WINDOW_PERIOD:
            self.sim.render()
            self._window_drawn_at = time.monotonic()

    def _render_once(self) -> Images:
        if self.sim.is_rendering:
            self.sim.render()
        images: Images = {}
        for camera in self._cameras:
            output = self._sense(f"camera_{camera.name}").output
            rgb = np.array(output["rgb"].torch.cpu().numpy()[0], order="C")
            images[camera.name] = cv2.transform(
                rgb, np.diag(self._tint)
            )  # Warp's light is always white
            if camera.has_depth:
                depth = output["distance_to_image_plane"].torch.cpu().numpy()[0, ..., 0]
                images[camera.name + DEPTH] = np.where(depth > 0, depth, np.inf).astype(np.float32)
        return images

    def close(self) -> None:
        if self._built is not None:
            self._built = None
            self.sim.clear_instance()

    def _brake(self, entity: Entity, velocity: Array, spin: Array, forces: Array) -> None:
        """One action step's worth of the friction that PhysX lacks."""
        name, period = entity.name, 1 / self._setup.action_rate
        support, braked = forces[~self._is_link[name]].sum(axis=0), spin
        if norm(support) > _TOUCH_FORCE:
            # A landing is over between two readings, so its force is told from what it stopped.
            normal = support / norm(support)
            landing = entity.mass * max((velocity - self._velocities[name]) @ normal, 0) / period
            braked = braked_spin(entity, velocity, spin, support + landing * normal, period)
        elif np.abs(forces[self._is_link[name]]).max() > _TOUCH_FORCE:
            braked = spin * math.exp(-entity.friction.damping_when_held * period)
        if norm(braked - spin) > _AT_REST:
            self.set_motion(name, velocity, braked)
        self._velocities[name] = velocity

    def _tensor(self, values: ArrayLike) -> Any:
        return torch.from_numpy(np.array([values], np.float32)).to(self.device)

    def _joint_tensor(self, values: Array) -> Any:
        return self._tensor(values[self._its_order])

    def _place(self, body: Any, pose: Pose) -> None:
        values = self._tensor(vector(pose.to_list())[_XYZW])
        body.write_root_link_pose_to_sim_index(root_pose=values)
        body.write_root_com_velocity_to_sim_index(root_velocity=self._tensor(np.zeros(6)))


def _prepare_libraries() -> None:
    torch.set_num_threads(1)  # one robot's tensors are too small to share out
    warp.init()
    if not warp.is_cuda_available():  # pinned memory needs a CUDA driver, and ovphysx asks for it
        cpu = warp.get_device("cpu")
        cpu.pinned_allocator = cpu.default_allocator
