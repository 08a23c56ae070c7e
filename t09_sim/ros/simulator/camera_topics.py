"""Images and their intrinsics."""

import threading
import time
from array import array
from collections.abc import Mapping, Sequence

import numpy as np
from rclpy.node import Node
from sensor_msgs.msg import CameraInfo, CompressedImage, Image
from std_msgs.msg import Header

from t09_sim.client.messages import to_header
from t09_sim.common.geometry import Pixels
from t09_sim.env.options import SimOptions
from t09_sim.recording.episode_log import encode_jpeg
from t09_sim.robot.cameras import Camera
from t09_sim.ros.simulator.latched_topic import LatchedTopic, RecorderCopy, ResendSchedule

_BACKLOG = 10
REPEAT_PERIOD = 2.0  # wall seconds; rviz's Reset drops its images, and does not subscribe again


def streams_frames(options: SimOptions) -> bool:
    """Whether frames come faster than a lost one can be sent again, and so need a backlog."""
    return options.mode == "lockstep" and options.camera_rate > 0


def image_to_message(header: Header, pixels: Pixels) -> Image:
    height, width, _ = pixels.shape
    data = array("B")
    data.frombytes(pixels.data)  # assigning bytes takes 20 times as long, a list 600 times
    return Image(
        header=header, height=height, width=width, encoding="rgb8", step=3 * width, data=data
    )


def _jpeg_message(header: Header, pixels: Pixels) -> CompressedImage:
    data = array("B", encode_jpeg(pixels))
    return CompressedImage(header=header, format="rgb8; jpeg compressed bgr8", data=data)


class _CameraTopic:
    def __init__(
        self, nodes: Sequence[Node], truth: Node, camera: Camera, options: SimOptions
    ) -> None:
        self._camera, self._resends = camera, ResendSchedule()
        self._repeats, self._sent_at = options.rviz, 0.0
        self._raw, self._compressed, self._info = (
            LatchedTopic(
                nodes,
                kind,
                f"{camera.name}/{topic}",
                _BACKLOG if streams_frames(options) else 1,
                self._resends.request,
                RecorderCopy(truth, _BACKLOG, options.record and is_recorded),
            )
            for kind, topic, is_recorded in (
                (Image, "image_raw", options.record_images == "raw"),
                (CompressedImage, "image_raw/compressed", options.record_images == "jpeg"),
                (CameraInfo, "camera_info", True),
            )
        )
        self._calibration = CameraInfo(
            width=camera.width,
            height=camera.height,
            distortion_model="plumb_bob",
            d=[0.0] * 5,
            k=camera.intrinsics.ravel(),
            r=np.eye(3).ravel(),
            p=np.hstack([camera.intrinsics, np.zeros((3, 1))]).ravel(),
        )
        self._sending = threading.Lock()  # in real-time mode, frames come from another thread
        self._latest: tuple[int, Pixels] | None = None

    def publish(self, time_ns: int, pixels: Pixels) -> None:
        with self._sending:
            self._latest = time_ns, pixels
            self._send(time_ns, pixels)

    def _send(self, time_ns: int, pixels: Pixels) -> None:
        self._calibration.header = header = to_header(time_ns, self._camera.frame)
        self._info.publish(self._calibration)
        for topic, make in ((self._raw, image_to_message), (self._compressed, _jpeg_message)):
            if topic.is_wanted:  # whoever subscribes later gets it from serve_newcomers
                topic.offer(make(header, pixels))
        self._sent_at = time.monotonic()

    def serve_newcomers(self) -> None:
        is_old = time.monotonic() - self._sent_at >= REPEAT_PERIOD
        if self._resends.is_due() or (self._repeats and is_old):
            with self._sending:
                if self._latest:
                    self._send(*self._latest)


class CameraTopics:
    """Publishes each camera's images, raw and as JPEG, with their `CameraInfo`."""

    def __init__(
        self, nodes: Sequence[Node], truth: Node, cameras: Sequence[Camera], options: SimOptions
    ) -> None:
        self._topics = {each.name: _CameraTopic(nodes, truth, each, options) for each in cameras}

    def publish(self, time_ns: int, images: Mapping[str, Pixels]) -> None:
        for name, pixels in images.items():
            self._topics[name].publish(time_ns, pixels)

    def serve_newcomers(self) -> None:
        for topic in self._topics.values():
            topic.serve_newcomers()
