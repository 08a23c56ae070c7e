"""The player node: publishes a bag again, for a fresh judge and for rviz."""

import time
from dataclasses import replace
from typing import Any

from rclpy.node import Node
from rclpy.serialization import deserialize_message, serialize_message
from rosidl_runtime_py.utilities import get_message
from sensor_msgs.msg import CompressedImage, Image
from std_msgs.msg import String

from t09_sim.client.interface import latched
from t09_sim.common.lifetime import StopRequest
from t09_sim.env.options import ReplayOptions
from t09_sim.provision.light_robot import light_robot_folder
from t09_sim.provision.mesh_package import with_meshes_at
from t09_sim.recording.bag import BagReader, Recorded, find_bag_files, open_bag
from t09_sim.ros.flow_control import QUEUE_DEPTH, FlowControl
from t09_sim.ros.image_decoder import decode_image
from t09_sim.ros.node_context import NodeContext, run_node
from t09_sim.ros.state_sequence import STREAMS, stream_for
from t09_sim.ros.truth_messages import setup_from_message

_SETUP = "t09_msgs/msg/EpisodeSetup"
_STATES = {f"t09_msgs/msg/{stream.kind.__name__}": stream for stream in STREAMS}
# The new judge publishes these anew or misses no step; the rest belongs to the recording's nodes.
_LEFT_OUT = (
    "/truth/score",
    "/truth/markers",
    *(f"/{stream.history_topic}" for stream in STREAMS),
    "/truth/reader_progress",
    "/rosout",
    "/parameter_events",
)
_WITH_BACKLOG = (*_STATES, "t09_msgs/msg/CommandRecord")
_PERMANENT = ("/tf_static", "/robot_description", "/truth/episode", "/map", "/places")


class Player:
    """Publishes a bag's messages at their pace, and waits for the judge."""

    def __init__(
        self, node: Node, bag: BagReader, options: ReplayOptions, stop: StopRequest
    ) -> None:
        self._bag, self._options, self._stop = bag, options, stop
        self._flow = FlowControl(node, ["judge"], stop)
        self._publishers: dict[str, Any] = {}
        self._restored: dict[str, Any] = {}
        for topic, kind in bag.types.items():
            if topic.endswith(_LEFT_OUT) or "/_action/" in topic or "/_recording/" in topic:
                continue
            try:
                message_type = get_message(kind)
            except (ImportError, AttributeError, ValueError):
                node.get_logger().warning(f"Skipping {topic}: its type {kind} is not installed")
                continue
            has_backlog = kind in _WITH_BACKLOG or topic.endswith(("/tf_static", "/lidar/imu"))
            depth = QUEUE_DEPTH if has_backlog else 1
            self._publishers[topic] = node.create_publisher(message_type, topic, latched(depth))
            raw = topic.removesuffix("/compressed")
            if message_type is CompressedImage and raw not in bag.types:
                self._restored[topic] = node.create_publisher(Image, raw, latched(depth))
        self._episode_id = ""
        self._early: list[Recorded] = []
        self._shown: dict[str, Recorded] = {}

    def play(self) -> None:
        options, first_ns, began = self._options, None, None
        skipped: dict[str, Recorded] = {}
        stated: set[bytes] = set()
        for item in self._bag.messages():
            if self._stop:
                return
            if item.topic not in self._publishers:
                continue
            if item.topic.endswith(_PERMANENT):  # a bag repeats these, for players that seek
                if item.data in stated:
                    continue
                stated.add(item.data)
            first_ns = first_ns or item.time_ns
            position = (item.time_ns - first_ns) / 1e9 - options.start
            if position >= 0:
                self._release(skipped)
                if options.rate:
                    began = began or time.monotonic() - position / options.rate
                    while (
                        not self._stop
                        and (left := began + position / options.rate - time.monotonic()) > 0
                    ):
                        time.sleep(min(left, 0.1))
            if item.type in (_SETUP, *_STATES):
                self._feed_judge(item)
            elif position >= 0 or item.topic.endswith(("/tf_static", "/truth/control")):
                self._show(item)
            else:
                skipped[item.topic] = item
        self._release(skipped)

    def hold(self) -> None:
        """Keep the last moment on show, for whoever joins late."""
        while not self._stop:
            for item in list(self._shown.values()):
                self._show(item)
            time.sleep(0.5)

    def _release(self, skipped: dict[str, Recorded]) -> None:
        """The last message of each topic from before the start is what was on show then."""
        while skipped:
            self._show(skipped.pop(next(iter(skipped))))

    def _feed_judge(self, item: Recorded) -> None:
        message = deserialize_message(item.data, get_message(item.type))
        if stream := _STATES.get(item.type):
            message = stream.whole(message).state
        if item.type == _SETUP:
            self._publishers[item.topic].publish(item.data)
            self._episode_id = message.episode_id
            self._judged = stream_for(setup_from_message(message))
            self._flow.wait_for_setup(self._episode_id)
            early, self._early = self._early, []
            for state in early:
                self._feed_judge(state)
        elif message.episode_id != self._episode_id:  # another recorder wrote it before its set-up
            self._early = [*self._early[-QUEUE_DEPTH:], item]
        else:
            self._publishers[item.topic].publish(item.data)
            if stream is self._judged:
                self._flow.keep_pace(self._episode_id, message.step)
            if stream is self._judged and message.end:
                self._flow.wait_until_done(self._episode_id)

    def _show(self, item: Recorded) -> None:
        if item.topic.endswith("/robot_description"):
            item = replace(item, data=_with_local_meshes(item.data))
        self._publishers[item.topic].publish(item.data)
        if item.topic.endswith(("/clock", "/tf")) or item.type.startswith("sensor_msgs/"):
            self._shown[item.topic] = item
        if item.topic in self._restored:
            jpeg = deserialize_message(item.data, CompressedImage)
            self._restored[item.topic].publish(decode_image(jpeg))


def _with_local_meshes(data: bytes) -> bytes:
    """A bag names a package, or the cache of the machine that recorded it."""
    urdf, local = deserialize_message(data, String).data, (light_robot_folder() / "meshes").as_uri()
    return serialize_message(String(data=with_meshes_at(urdf, local)))


def main(stop: StopRequest) -> None:
    ros = NodeContext("player", threaded=True)
    options = ros.read_options(ReplayOptions)
    try:
        with open_bag(find_bag_files(options.bag)) as bag:
            player = Player(ros.node, bag, options, stop)
            ros.spin_in_background()
            player.play()
            if options.rviz or options.hold:
                player.hold()
    finally:
        ros.close()


if __name__ == "__main__":
    run_node(main)
