"""Everything that the simulator publishes about an episode, and the time that stamps it."""

import math
import time
from collections import deque
from collections.abc import Callable, Sequence

from rclpy.node import Node
from sensor_msgs.msg import JointState
from t09_msgs import msg
from unique_identifier_msgs.msg import UUID

from t09_sim.client import messages
from t09_sim.client.interface import ODOM_FRAME, WORLD_FRAME
from t09_sim.client.messages import to_time
from t09_sim.env.episode import Episode
from t09_sim.env.manual import manual_for, rules_for
from t09_sim.env.options import SimOptions
from t09_sim.env.simulation import Simulation
from t09_sim.robot.reports import CommandRecord
from t09_sim.ros.flow_control import QUEUE_DEPTH
from t09_sim.ros.simulator.camera_topics import CameraTopics
from t09_sim.ros.simulator.frames import StaticFrames
from t09_sim.ros.simulator.latched_topic import LatchedTopic, ResendSchedule
from t09_sim.ros.simulator.lidar_topics import LidarTopics
from t09_sim.ros.simulator.motion_topics import MotionTopics
from t09_sim.ros.truth_messages import (
    contacts_to_messages,
    fill_scene_state,
    joints_to_message,
    others_to_messages,
    setup_to_message,
)
from t09_sim.scene.state import SceneState
from t09_sim.sensors.protocol import TrueState
from t09_sim.tasks.protocol import EpisodeSetup

_SECOND = 10**9
_SENSOR_RATE = 50  # Hz, at the least, in real time or with the LiDAR
_BURST_PERIOD = 0.05  # wall seconds
_LONGEST_BURST = 25  # well inside the window that the judge's flow control allows


class SceneStream:
    """Publishes states, in bursts while they come quickly: one by one costs twice as much."""

    def __init__(self, node: Node) -> None:
        self._topic = LatchedTopic([node], msg.SceneState, "truth/scene_state", QUEUE_DEPTH)
        self._all = LatchedTopic([node], msg.SceneObjects, "truth/scene_objects", QUEUE_DEPTH)
        self._truth = LatchedTopic([node], msg.SceneTruth, "truth/scene", QUEUE_DEPTH)
        self._joints = LatchedTopic([node], JointState, "truth/joint_states")
        self._message = msg.SceneState()
        self._message.header.frame_id = WORLD_FRAME
        self._unsent: list[tuple[EpisodeSetup, int, SceneState]] = []
        self._sent_at = 0.0

    def add(self, setup: EpisodeSetup, time_ns: int, state: SceneState, *, urgent: bool) -> None:
        self._unsent.append((setup, time_ns, state))
        is_due = time.monotonic() - self._sent_at >= _BURST_PERIOD
        if urgent or is_due or len(self._unsent) >= _LONGEST_BURST:
            self.flush()

    def flush(self) -> None:
        message, unsent, self._unsent = self._message, self._unsent, []
        for setup, time_ns, state in unsent:
            message.episode_id, message.header.stamp = setup.episode_id, to_time(time_ns)
            fill_scene_state(message, state, setup.scene.subject)
            self._topic.publish(message)
            others = others_to_messages(state, setup.scene.subject)
            if others:
                self._all.publish(msg.SceneObjects(state=message, others=others))
            is_latest = state is unsent[-1][2]  # which is all that an agent asks for
            if setup.judges_contacts or (setup.privileged and is_latest):
                contacts = contacts_to_messages(state)
                self._truth.publish(
                    msg.SceneTruth(state=message, others=others, robot_contacts=contacts)
                )
            if state.joints:
                self._joints.publish(joints_to_message(state, time_ns))
        self._sent_at = time.monotonic()


class EpisodeTopics:
    """The simulator's topics, and the simulated time across its episodes."""

    def __init__(
        self, public: Sequence[Node], truth: Node, simulation: Simulation, options: SimOptions
    ) -> None:
        self._simulation = simulation
        self._step_ns = _SECOND // simulation.config.task.timing.action_rate
        self.logger = truth.get_logger()
        config = simulation.config
        is_streaming = options.mode == "realtime" or config.robot.lidar.enabled
        self._is_dense = is_streaming or options.dense_tf or options.record
        # A burst could hold back the very state for which a recorder's narrow window waits.
        self._has_bursts = options.mode == "lockstep" and not options.record
        self._moments = math.ceil(_SENSOR_RATE * simulation.step_time) if is_streaming else 1
        self._pose_frame = ODOM_FRAME if config.robot.odometry.drifts else WORLD_FRAME
        self._frames = StaticFrames(public, simulation)
        self.lidar = self._map = None
        if config.robot.lidar.enabled:
            self.lidar = LidarTopics(public, truth, is_recorded=options.record)
        if config.task.gives_map:
            from t09_sim.ros.simulator.map_topics import MapTopics  # SciPy is slow to import

            self._map = MapTopics(public)
        self.cameras = CameraTopics(public, truth, simulation, options)
        self._motion = MotionTopics(public, truth, simulation, options)
        self._resends = ResendSchedule()
        self._info = LatchedTopic(public, msg.Episode, "episode", 1, self._resends.request)
        self._state = LatchedTopic(public, msg.RobotState, "robot_state", 1, self._resends.request)
        self._body = LatchedTopic(public, msg.RobotBody, "robot_body", 1, self._resends.request)
        self._log = LatchedTopic(public, msg.CommandRecord, "command_log", QUEUE_DEPTH)
        self._setup = LatchedTopic([truth], msg.EpisodeSetup, "truth/episode")
        self._scene = SceneStream(truth)
        self._control = LatchedTopic([truth], msg.ControlUsed, "truth/control")
        self._episode: Episode | None = None
        self._put_off: deque[tuple[int, TrueState]] = deque()
        self._start_ns = _SECOND  # tf2 reads a stamp of 0 as "the latest"

    @property
    def episode(self) -> Episode:
        assert self._episode is not None
        return self._episode

    @property
    def time_ns(self) -> int:
        return self.time_of(self.episode.step)

    def time_of(self, step: int) -> int:
        return self._start_ns + step * self._step_ns

    def announce(self, episode: Episode) -> None:
        if self._episode:
            self._start_ns = (self.time_ns // _SECOND + 2) * _SECOND
        self._episode, self._ways_told = episode, 0
        self._put_off.clear()
        setup = episode.setup
        self._frames.publish()
        self._motion.begin((setup.seed, setup.layout))
        if self.lidar:
            self.lidar.begin(episode, self._start_ns)
        self._setup.publish(setup_to_message(setup, self._start_ns))

    def publish_map(self) -> None:
        if self._map:
            self._map.publish(self.episode.setup.scene, self._start_ns)

    def publish_scene(self, state: SceneState) -> None:
        setup = self.episode.setup
        if len(self.episode.control) != self._ways_told:
            self._ways_told, ways = len(self.episode.control), sorted(self.episode.control)
            header = messages.to_header(self.time_ns)
            self._control.publish(
                msg.ControlUsed(header=header, episode_id=setup.episode_id, ways=ways)
            )
        urgent = bool(state.end or state.error) or not self._has_bursts
        self._scene.add(setup, self.time_ns, state, urgent=urgent)

    def publish_motion(self) -> None:
        self._publish_put_off()
        self._motion.publish(self.time_ns)

    def follow_motion(self, wait: Callable[[float], None]) -> None:
        """After each step. `wait` gets the simulated seconds up to each of the step's moments."""
        if not self._is_dense:
            wait(self._simulation.step_time)
            self._motion.offer(self.time_ns)
            return
        self.put_off_motion()
        period = self._simulation.step_time / len(self._put_off)
        while self._put_off:
            wait(period)
            self.publish_next_moment()

    def put_off_motion(self) -> None:
        """In place of `follow_motion`, for one who has time for it only between later ticks."""
        self._publish_put_off()
        for truth in self._simulation.moments(self._moments if self.episode.step else 1):
            self._put_off.append((self.time_ns - round(truth.early * _SECOND), truth))

    def publish_next_moment(self) -> None:
        if self._put_off:
            time_ns, truth = self._put_off.popleft()
            self._motion.publish(time_ns, truth)
            if self.lidar:
                self.lidar.follow(truth)

    def _publish_put_off(self) -> None:
        while self._put_off:
            self.publish_next_moment()

    def publish_state(self) -> None:
        episode = self.episode
        self._scene.flush()  # the ground truth is never behind what an agent has been told
        state = episode.robot_state()
        header = messages.to_header(self.time_ns, self._pose_frame)
        self.state = messages.state_to_message(state, episode.setup.episode_id, header)
        self._body_message = messages.body_to_message(state, header)
        self._body.publish(self._body_message)
        self._state.publish(self.state)

    def publish_info(self) -> None:
        simulation, episode, setup = self._simulation, self.episode, self.episode.setup
        self._info_message = msg.Episode(
            header=messages.to_header(self.time_ns),
            episode_id=setup.episode_id,
            instruction=setup.instruction,
            rules=rules_for(simulation.task, setup),
            manual=manual_for(
                simulation.task,
                setup.config,
                simulation.policy.gait,
                simulation.offers_all_commands,
            ),
            mode=setup.mode,
            cameras=[camera.name for camera in self._simulation.cameras],
            ended=bool(episode.end_reason),
            end_reason=episode.end_reason,
        )
        self._info.publish(self._info_message)

    def publish_record(self, goal_id: UUID, record: CommandRecord) -> msg.CommandResult:
        """Safe on any thread: it reads the last published state, and not the simulation."""
        state = self.state
        result = messages.result_to_message(record.feedback, state)
        self._log.publish(
            msg.CommandRecord(
                header=state.header,
                episode_id=state.episode_id,
                goal_id=goal_id,
                index=record.index,
                command_json=record.command_json,
                start_step=record.start_step,
                cancel_step=-1 if record.cancel_step is None else record.cancel_step,
                result=result,
            )
        )
        return result

    def serve_newcomers(self, *, is_still: bool) -> None:
        if self.lidar:
            self.lidar.serve_newcomers(is_still=is_still)
        self._motion.repeat()
        self.cameras.serve_newcomers()
        if self._resends.is_due():
            self._body.publish(self._body_message)
            self._state.publish(self.state)
            self._info.publish(self._info_message)
