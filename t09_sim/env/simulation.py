"""An engine and what drives its joints, stepped together."""

from collections.abc import Callable
from functools import cached_property
from itertools import pairwise

import cv2
import numpy as np
from threadpoolctl import threadpool_limits

from t09_sim.backends.catalog import open_backend
from t09_sim.backends.mujoco.physics import MujocoBackend
from t09_sim.backends.protocol import EngineSetup
from t09_sim.common.errors import InputError
from t09_sim.common.geometry import Array, Images, vector
from t09_sim.control.controller import Controller
from t09_sim.control.disturbances import Disturbances
from t09_sim.control.handling import Handling
from t09_sim.control.motor_bus import MotorBus
from t09_sim.control.policies.protocol import WalkingPolicy
from t09_sim.control.servo import joint_armature
from t09_sim.control.source import JointSource
from t09_sim.drawing.renderer import SceneRenderer
from t09_sim.robot.cameras import make_cameras
from t09_sim.robot.description import load_description
from t09_sim.robot.joints import LOWER_BODY
from t09_sim.robot.sensed import SensedRobot
from t09_sim.robot.signals import BodyState, JointCommand
from t09_sim.scene.scene import Scene
from t09_sim.scene.state import is_robot
from t09_sim.sensors.motors import Tick
from t09_sim.sensors.odometry import DriftingOdometry, Odometry
from t09_sim.sensors.protocol import EpisodeKey, TrueState
from t09_sim.tasks.config import Config
from t09_sim.tasks.loading import LoadedTask
from t09_sim.tasks.protocol import OWN_RENDERERS

_SETTLING_STEPS = 15  # before step 0, so that every episode starts at rest


class Simulation:
    """The controller and an engine, for many episodes of one task. One thread at a time."""

    def __init__(
        self,
        config: Config,
        task: LoadedTask,
        policy: WalkingPolicy,
        engine: tuple[str, str, bool],
        *,
        has_opengl: bool = False,
    ) -> None:
        """`engine` is its name, its device, and whether it shows a window.

        With `has_opengl`, our renderer draws the cameras from the states, whatever the engine.
        """
        threadpool_limits(1, "blas")  # with more, OpenBLAS rounds differently, and runs diverge
        cv2.setNumThreads(1)  # on images this small, more threads only take longer
        self.config, self.task, timing = config, task, config.task.timing
        self.description = robot = load_description()
        self.assets = {"robot": robot.urdf_path, "policy": policy.file}
        self.cameras = make_cameras(config.robot.cameras, robot.links, {})
        self.drawn_cameras = list(config.robot.cameras.mounts)  # from the next reset on
        self.offers_all_commands = False  # in the manual; they work either way
        self.policy, self.step_time = policy, 1 / timing.action_rate
        self.robot = SensedRobot(config.robot, robot, policy.gait.standing_pose)
        self.known = self.robot  # the same in `odom`, which is all that controller and agent get
        if config.robot.odometry.drifts:
            self.known = SensedRobot(config.robot, robot, policy.gait.standing_pose)
        self.controller = Controller(
            config.robot, robot, policy, self.known, (timing.action_rate, timing.control_rate)
        )
        effort = robot.effort.copy()
        effort[LOWER_BODY] = np.minimum(effort[LOWER_BODY], policy.effort)
        rates = timing.physics_rate, timing.action_rate
        drives = joint_armature(policy), effort
        self.engine = EngineSetup(*engine, *rates, robot, *drives, config.robot.payload)
        self.backend = open_backend(self.engine)
        self.renderer = "opengl" if has_opengl else OWN_RENDERERS[self.backend.name]
        self._draws_states = self.renderer != OWN_RENDERERS[self.backend.name]

    def reset(self, scene: Scene, key: EpisodeKey = (0, 0)) -> None:
        self.robot.reset()
        self.known.reset()
        self.odometry = Odometry()
        if self.config.robot.odometry.drifts:
            self.odometry = DriftingOdometry(self.config.robot.odometry, key, self.step_time)
        self.source: JointSource = self.controller
        self._before_tick: Callable[[], None] = lambda: None
        pelvis, joints = self.controller.reset(vector(scene.robot_start), scene.robot_start_yaw)
        self.cameras = make_cameras(
            self.config.robot.cameras, self.description.links, scene.cameras
        )
        self.scene, self._loose = scene, [entity.name for entity in scene.free]
        self.drawn = [camera for camera in self.cameras if camera.name in self.drawn_cameras]
        self.backend.reset(scene, [] if self._draws_states else self.drawn, pelvis, joints)
        self.body = self.backend.read_body()
        self._step = -_SETTLING_STEPS
        for _ in range(_SETTLING_STEPS):
            self.step()
        if self.config.robot.disturbed:
            self.controller.disturbances = Disturbances(self.step_time, key)

    def hand_over(
        self, source: JointSource, before_tick: Callable[[], None] = lambda: None
    ) -> None:
        """Let it drive the joints in our controller's place, until the next reset."""
        timing = self.config.task.timing
        if (
            source.rate <= 0
            or source.rate % timing.action_rate
            or timing.physics_rate % source.rate
        ):
            raise InputError(
                f"joint commands at {source.rate} Hz need a task.timing.physics_rate that is a "
                f"multiple of that, and an action_rate that divides it; they are "
                f"{timing.physics_rate} and {timing.action_rate}"
            )
        self.source, self._before_tick = source, before_tick

    def step(self) -> None:
        """Simulate one action step."""
        source, backend, timing = self.source, self.backend, self.config.task.timing
        ticks, physics_steps = source.rate // timing.action_rate, timing.physics_rate // source.rate
        readings = physics_steps if self.config.robot.lidar.enabled else 1  # in each tick
        source.prepare()
        self._step, self._path, self._commands = self._step + 1, [self.body], []
        for tick in range(1, ticks + 1):
            self._before_tick()
            command = source.command(self.odometry.estimate(self.body), tick / ticks)
            self._last_tick = self.body, command
            for _ in range(readings):
                backend.step(command, physics_steps // readings)
                self.body = backend.read_body()
                self._path.append(self.body)
                self._commands.append(command)
        self.reading = reading = backend.read_scene()
        if not reading.physics_ok:
            return
        self.robot.update(self.body, reading.contact_forces, source.level)
        if isinstance(self.odometry, DriftingOdometry):
            self.odometry.advance(self.robot)
            forces = reading.contact_forces @ self.odometry.turn.T
            self.known.update(self.odometry.estimate(self.body), forces, source.level)
        if source is self.controller or (isinstance(source, MotorBus) and source.is_ours):
            self.controller.sense(self._read_handling())

    def _read_handling(self) -> Handling:
        objects, contacts = self.reading.objects, self.reading.robot_contacts
        if not contacts:
            return Handling()
        borne = {name: all(map(is_robot, objects[name].contacts)) for name in self._loose}
        return Handling.of(((it.link, it.entity) for it in contacts), borne, objects)

    @property
    def last_tick(self) -> Tick:
        before, command = self._last_tick
        estimate, efforts = self.odometry.estimate, self._find_efforts(self.body, command)
        return Tick(estimate(before), estimate(self.body), efforts)

    @property
    def truth(self) -> TrueState:
        return self.moments(1)[0]

    def moments(self, count: int) -> list[TrueState]:
        """The last action step in so many equal parts, or in as many as have been read."""
        poses = {name: each.pose for name, each in self.reading.objects.items()}
        readings, moments = len(self._commands), []
        count = min(count, readings)
        for first, last in pairwise(readings * part // count for part in range(count + 1)):
            path, rate = self._path[first : last + 1], self.config.task.timing.action_rate
            change = path[-1].linear_velocity - path[0].linear_velocity
            acceleration = change * (rate * readings / (last - first))
            efforts = self._find_efforts(path[-1], self._commands[last - 1])
            early = self.step_time * (1 - last / readings)
            moments.append(
                TrueState(self._step, path[-1], acceleration, poses, efforts, path, early)
            )
        return moments

    def render(self) -> Images:
        """Each camera's images, without noise."""
        if not self._draws_states:
            return self.backend.render()
        return self.place_viewer().render_cameras(self.drawn)

    def place_viewer(self) -> SceneRenderer:
        """The viewer, showing the present moment."""
        poses = {name: each.pose for name, each in self.reading.objects.items()}
        self.viewer.place(self.scene, self.body.pelvis, self.body.joint_positions, poses)
        return self.viewer

    def _find_efforts(self, body: BodyState, command: JointCommand) -> Array:
        pull = command.gains.stiffness * (command.positions - body.joint_positions)
        drag, limit = command.gains.damping * body.joint_velocities, self.engine.effort
        return vector(pull - drag + command.steady_torques).clip(-limit, limit)

    @cached_property
    def viewer(self) -> SceneRenderer:
        """Draws saved states, whichever engine simulated them."""
        if isinstance(self.backend, MujocoBackend):
            return self.backend.renderer
        return SceneRenderer(self.description)

    def close(self) -> None:
        if viewer := self.__dict__.pop("viewer", None):
            viewer.close()
        self.backend.close()
