"""Images and their intrinsics."""

import threading
from array import array
from collections.abc import Mapping, Sequence

import numpy as np
from rclpy.node import Node
from sensor_msgs.msg import CameraInfo, CompressedImage, Image
from std_msgs.msg import Header

from t09_sim.client.messages import to_header
from t09_sim.common.geometry import Pixels
from t09_sim.evidence.episode_log import encode_jpeg
from t09_sim.nodes.outlet import Outlet, Reminder
from t09_sim.robot.cameras import Camera

_DEPTH = 10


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
    def __init__(self, nodes: Sequence[Node], camera: Camera, recorded: str) -> None:
        self._camera, self._reminder, self._recorded = camera, Reminder(), recorded
        self._raw, self._compressed, self._info = (
            Outlet(nodes, kind, f"{camera.name}/{topic}", _DEPTH, self._reminder.request)
            for kind, topic in (
                (Image, "image_raw"),
                (CompressedImage, "image_raw/compressed"),
                (CameraInfo, "camera_info"),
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
        for encoding, outlet, make in (
            ("raw", self._raw, image_to_message),
            ("jpeg", self._compressed, _jpeg_message),
        ):
            if encoding == self._recorded:
                outlet.publish(make(header, pixels))
            elif outlet.is_wanted:  # whoever subscribes later gets it from serve_newcomers
                outlet.offer(make(header, pixels))

    def serve_newcomers(self) -> None:
        if self._reminder.is_due():
            with self._sending:
                if self._latest:
                    self._send(*self._latest)


class CameraTopics:
    def __init__(self, nodes: Sequence[Node], cameras: Sequence[Camera], recorded: str) -> None:
        """The `recorded` encoding, "raw" or "jpeg", goes out even before a match is noticed."""
        self._topics = {camera.name: _CameraTopic(nodes, camera, recorded) for camera in cameras}

    def publish(self, time_ns: int, images: Mapping[str, Pixels]) -> None:
        for name, pixels in images.items():
            self._topics[name].publish(time_ns, pixels)

    def serve_newcomers(self) -> None:
        for topic in self._topics.values():
            topic.serve_newcomers()
