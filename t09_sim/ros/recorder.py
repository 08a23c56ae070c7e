"""The recorder node: one bag for each episode, timed by the simulated clock."""

import json
import re
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from rclpy.node import Node
from rclpy.serialization import deserialize_message, serialize_message
from rosidl_runtime_py import get_interface_path
from rosidl_runtime_py.utilities import get_message
from std_msgs.msg import String
from t09_msgs import msg
from tf2_msgs.msg import TFMessage
from visualization_msgs.msg import MarkerArray

from t09_sim.client.interface import latched
from t09_sim.client.messages import encoded_stamp, nanoseconds
from t09_sim.common.lifetime import StopRequest
from t09_sim.env.option_base import Options, Text, one_of
from t09_sim.provision.mesh_package import PACKAGE_URI, with_meshes_at
from t09_sim.recording.bag_writer import BagWriter, Topic
from t09_sim.recording.folder import episode_folder
from t09_sim.robot.reports import DEPTH
from t09_sim.ros.flow_control import (
    LIDAR_BACKLOGS,
    QUEUE_DEPTH,
    SENSOR_DEPTH,
    ProgressReporter,
    recording_topic,
)
from t09_sim.ros.node_context import NodeContext, run_node
from t09_sim.ros.state_sequence import (
    EVERYTHING,
    HISTORY_STEPS,
    MANY_OBJECTS,
    ONE_OBJECT,
    STREAMS,
    stream_for,
)
from t09_sim.ros.truth_messages import setup_from_message

_MOTION_TYPES = {
    "/clock": "rosgraph_msgs/msg/Clock",
    "/tf": "tf2_msgs/msg/TFMessage",
    "joint_states": "sensor_msgs/msg/JointState",
    "odom": "nav_msgs/msg/Odometry",
    "imu": "sensor_msgs/msg/Imu",
}
_TYPES = {
    **_MOTION_TYPES,
    "/tf_static": "tf2_msgs/msg/TFMessage",
    "robot_description": "std_msgs/msg/String",
    "robot_state": "t09_msgs/msg/RobotState",
    "robot_body": "t09_msgs/msg/RobotBody",
    "episode": "t09_msgs/msg/Episode",
    "command_log": "t09_msgs/msg/CommandRecord",
    "truth/episode": "t09_msgs/msg/EpisodeSetup",
    "truth/scene_state": "t09_msgs/msg/SceneState",
    "truth/scene_objects": "t09_msgs/msg/SceneObjects",
    "truth/scene": "t09_msgs/msg/SceneTruth",
    "truth/control": "t09_msgs/msg/ControlUsed",
    "truth/score": "t09_msgs/msg/Score",
    "truth/markers": "visualization_msgs/msg/MarkerArray",
}
_LIDAR_TYPES = {
    "lidar/points": "sensor_msgs/msg/PointCloud2",
    "lidar/imu": "sensor_msgs/msg/Imu",
    "scan": "sensor_msgs/msg/LaserScan",
}
_MAP_TYPES = {"map": "nav_msgs/msg/OccupancyGrid", "places": "visualization_msgs/msg/MarkerArray"}
_DEPTHS = dict.fromkeys(_MOTION_TYPES, SENSOR_DEPTH) | LIDAR_BACKLOGS
_IMAGE_TOPICS = {"raw": ("", "Image"), "jpeg": ("/compressed", "CompressedImage")}
_PERMANENT = ("/tf_static", "robot_description")
_STREAMS = {name: it for it in STREAMS for name in (it.topic, it.history_topic)}
_WITH_BACKLOG = ("/tf", "/tf_static", "command_log", "lidar/imu", *_STREAMS)
_FIELD_TYPE = re.compile(r"^[ \t]*(?:(\w+)/)?([A-Z]\w*)[^ \t]*[ \t]+\w", re.MULTILINE)
_RESTATE_PERIOD = 10**9  # simulated ns
_RESTATED_BYTES = 100_000  # in each period, so that a scene's meshes do not fill the bag
_TICK = 0.25  # s between flushes
_LONGEST_WAIT = 3.0  # s after the end, for a last message that does not come
_WAIT_FOR_JUDGE = 30.0  # s, for the score of one that is still there


class RecorderOptions(Options):
    """The recorder node's parameters."""

    out: Text = "."
    record_images: Annotated[str, one_of("record_images", tuple(_IMAGE_TOPICS))] = "jpeg"
    cameras: Text = "cam_head,cam_left_wrist,cam_right_wrist"  # "cam_head/depth" is one too
    lidar: bool = False
    map: bool = False


def message_definition(root: str) -> str:
    """A type's .msg text and that of all that it uses, joined as rosbag2 does."""
    texts, waiting = {}, [root]
    while waiting:
        name = waiting.pop(0)
        if name not in texts:
            texts[name] = Path(get_interface_path(name)).read_text()
            own = name.partition("/")[0]
            waiting += [
                f"{package or own}/msg/{kind}" for package, kind in _FIELD_TYPE.findall(texts[name])
            ]
    others = (
        f"\n{'=' * 80}\nMSG: {name.replace('/msg/', '/')}\n{text}"
        for name, text in texts.items()
        if name != root
    )
    return texts[root] + "".join(others)


def _type_hash(kind: str) -> str:
    description = Path(get_interface_path(kind)).with_suffix(".json")
    hashes = json.loads(description.read_text())["type_hashes"]
    return str(next(each["hash_string"] for each in hashes if each["type_name"] == kind))


def _with_packaged_meshes(markers: bytes) -> bytes:
    if b"file://" not in markers:
        return markers
    message = deserialize_message(markers, MarkerArray)
    for marker in message.markers:
        marker.mesh_resource = with_meshes_at(marker.mesh_resource, PACKAGE_URI)
    return serialize_message(message)


class Recorder:
    """Writes what the simulator and the judge publish into each episode's bag."""

    def __init__(self, node: Node, options: RecorderOptions) -> None:
        self._node, self._out = node, Path(options.out)
        self._progress = ProgressReporter(node, "recorder")
        self._types, self._camera_topics = dict(_TYPES), []
        self._types |= _LIDAR_TYPES if options.lidar else {}
        self._types |= _MAP_TYPES if options.map else {}
        for camera in options.cameras.split(","):
            suffix, kind = _IMAGE_TOPICS["raw" if camera.endswith(DEPTH) else options.record_images]
            self._camera_topics += [f"{camera}/image_raw{suffix}", f"{camera}/camera_info"]
            self._types[f"{camera}/image_raw{suffix}"] = f"sensor_msgs/msg/{kind}"
            self._types[f"{camera}/camera_info"] = "sensor_msgs/msg/CameraInfo"
        self._twinned = {*_MOTION_TYPES, *_LIDAR_TYPES, *self._camera_topics}
        self._names = {each: node.resolve_topic_name(each) for each in (*self._types, *_STREAMS)}
        self._subscriptions = {
            topic: node.create_subscription(
                get_message(kind),
                recording_topic(topic) if topic in self._twinned else topic,
                partial(self._receive, topic),
                latched(_DEPTHS.get(topic, QUEUE_DEPTH)),
                raw=True,
            )
            for topic, kind in self._types.items()
        }
        self._bag: BagWriter | None = None
        # What every bag has to begin with. The user's own nodes can add static transforms.
        self._permanent: dict[tuple[str, ...], bytes] = {}  # by topic, then any child frames
        self._next_setup: bytes | None = None
        self._setup = self._markers = b""
        self._history: list[Any] = []
        self._episode_id = ""
        self._start_ns = self._now_ns = 0
        self._stamps: dict[str, int] = {}
        self._waited: float | None = None  # s since the last state
        self._failed = self._is_judged = False
        node.create_timer(_TICK, self._tick)

    @property
    def is_recording(self) -> bool:
        return self._bag is not None

    def close(self) -> None:
        if self._bag:
            bag, self._bag = self._bag, None
            bag.close()
            self._progress.report(self._episode_id, 0, done=True)

    def _receive(self, topic: str, data: bytes) -> None:
        if topic == "truth/episode":
            self._next_setup = data
            self._begin_if_ready()
        elif topic in (*_PERMANENT, *_MAP_TYPES):
            if topic == "robot_description":
                urdf = with_meshes_at(deserialize_message(data, String).data, PACKAGE_URI)
                data = serialize_message(String(data=urdf))
            moved = deserialize_message(data, TFMessage).transforms if topic == "/tf_static" else ()
            self._permanent[topic, *(each.child_frame_id for each in moved)] = data
            self._write(topic, self._now_ns, data)
            self._begin_if_ready()
        elif topic == "truth/markers":
            self._keep_markers(data)
        elif self._bag and topic in self._recorded:
            stamp = encoded_stamp(data, in_array=topic == "/tf")
            is_repeat = topic in self._twinned and stamp == self._stamps.get(topic)
            if stamp >= self._start_ns and not is_repeat:
                self._stamps[topic] = stamp
                self._write(topic, stamp, data)
                self._follow(topic, stamp, data)

    def _write(self, topic: str, stamp: int, data: bytes) -> None:
        if self._bag:
            self._bag.write(self._names[topic], stamp, data)

    def _follow(self, topic: str, stamp: int, data: bytes) -> None:
        if topic == self._stream.topic:
            message = deserialize_message(data, self._stream.kind)
            self._now_ns, state = stamp, self._stream.whole(message).state
            self._history.append(message)
            if state.end or len(self._history) == HISTORY_STEPS:
                history, self._history = self._stream.history_kind(states=self._history), []
                self._write(self._stream.history_topic, stamp, serialize_message(history))
            period = _RESTATE_PERIOD * (1 + len(self._setup) // _RESTATED_BYTES)
            if state.step and (state.end or (stamp - self._start_ns) % period == 0):
                self._restate()
            self._progress.report(self._episode_id, state.step)
            if state.end:
                self._waited, self._failed = 0.0, bool(state.error)
        elif topic == "truth/score":
            self._is_judged = deserialize_message(data, msg.Score).final

    def _keep_markers(self, data: bytes) -> None:
        """They have no stamp, and the judge repeats them while time stands still."""
        data = _with_packaged_meshes(data)
        before, self._markers = self._markers, data
        is_repeat = self._stamps.get("truth/markers") == self._now_ns and (
            deserialize_message(data, MarkerArray) == deserialize_message(before, MarkerArray)
        )
        if not is_repeat:
            self._stamps["truth/markers"] = self._now_ns
            self._write("truth/markers", self._now_ns, data)

    def _restate(self) -> None:
        """Write what is latched again: a player that seeks skips all earlier messages."""
        latest = {("truth/episode",): self._setup, ("truth/markers",): self._markers}
        for (topic, *_), data in (*self._permanent.items(), *latest.items()):
            if data:
                self._write(topic, self._now_ns, data)

    def _begin_if_ready(self) -> None:
        matched = all(each.get_publisher_count() for each in self._subscriptions.values())
        held = {topic for topic, *_ in self._permanent}
        if not (matched and self._next_setup and held.issuperset(_PERMANENT)):
            return
        self.close()
        for topic in _MAP_TYPES:  # the next episode's come once we have begun
            self._permanent.pop((topic,), None)
        self._setup, self._next_setup = self._next_setup, None
        self._markers, self._history = b"", []
        message = deserialize_message(self._setup, msg.EpisodeSetup)
        self._episode_id = message.episode_id
        self._start_ns = self._now_ns = nanoseconds(message.header.stamp)
        self._stamps, self._waited, self._is_judged = {}, None, False
        setup = setup_from_message(message)
        folder, self._stream = episode_folder(self._out, setup) / "bag", stream_for(setup)
        history = f"t09_msgs/msg/{self._stream.history_kind.__name__}"
        types = self._types | {self._stream.history_topic: history}
        if setup.scene.moves_only_subject:
            del types[MANY_OBJECTS.topic]
        if self._stream is not EVERYTHING:
            del types[EVERYTHING.topic]
        self._recorded = set(types)
        self._bag = BagWriter(
            folder, [self._describe(*each) for each in types.items()], self._start_ns
        )
        self._restate()
        self._bag.flush()
        self._progress.report(self._episode_id, -1)

    def _describe(self, topic: str, kind: str) -> Topic:
        # A player's depth decides what a late subscriber gets: the latest, or the backlog.
        depth = QUEUE_DEPTH if topic in _WITH_BACKLOG else 1
        return Topic(self._names[topic], kind, _type_hash(kind), message_definition(kind), depth)

    def _tick(self) -> None:
        self._begin_if_ready()
        if self._bag is None:
            return
        self._bag.flush()
        if self._waited is not None:
            if self._waited >= self._time_for_last_messages():
                self.close()
            self._waited += _TICK  # not by the clock, or a stall of ours would use it up

    def _time_for_last_messages(self) -> float:
        if not self._is_judged:
            has_judge = self._subscriptions["truth/score"].get_publisher_count() > 0
            return _WAIT_FOR_JUDGE if has_judge else _LONGEST_WAIT
        last = ["episode", ONE_OBJECT.topic]
        if not self._failed:
            last += ["robot_state", "/tf", *self._camera_topics]
        is_complete = all(self._stamps.get(each) == self._now_ns for each in last)
        return _TICK if is_complete else _LONGEST_WAIT


def main(stop: StopRequest) -> None:
    ros = NodeContext("recorder")
    recorder = Recorder(ros.node, ros.read_options(RecorderOptions))
    try:
        ros.spin_until(lambda: stop)
        ros.spin_until(lambda: not recorder.is_recording, _LONGEST_WAIT - 1)
    finally:
        recorder.close()
        ros.close()


if __name__ == "__main__":
    run_node(main)
