"""Images and their intrinsics."""

import threading
import time
from array import array
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from rclpy.node import Node
from sensor_msgs.msg import CameraInfo, CompressedImage, Image
from std_msgs.msg import Header

from t09_sim.client.messages import to_header
from t09_sim.client.policy_images import POLICY_TOPIC
from t09_sim.common.geometry import Images
from t09_sim.env.options import SimOptions
from t09_sim.env.simulation import Simulation
from t09_sim.recording.episode_log import encode_jpeg
from t09_sim.robot.cameras import Camera
from t09_sim.robot.reports import DEPTH
from t09_sim.ros.flow_control import LARGE_IMAGE_DEPTH, QUEUE_DEPTH
from t09_sim.ros.simulator.latched_topic import LatchedTopic, RecorderCopy, ResendSchedule

Look = Callable[[], Images]  # draws when it is first called; empty once the moment has passed
_BACKLOG = 10
REPEAT_PERIOD = 2.0  # wall seconds; rviz's Reset drops its images, and does not subscribe again


def streams_frames(options: SimOptions) -> bool:
    """Whether frames come faster than a lost one can be sent again, and so need a backlog."""
    return options.mode == "lockstep" and options.camera_rate > 0


def image_to_message(header: Header, pixels: NDArray[Any]) -> Image:
    """From RGB, or from depth."""
    (height, width, *_), data = pixels.shape, array("B")
    data.frombytes(pixels.view(np.uint8).data)  # assigning bytes takes 20 times as long
    encoding, step = "rgb8" if pixels.ndim == 3 else "32FC1", pixels[0].nbytes
    return Image(header=header, height=height, width=width, encoding=encoding, step=step, data=data)


def _calibration(header: Header, camera: Camera) -> CameraInfo:
    k = camera.intrinsics
    matrices = {"k": k.ravel(), "r": np.eye(3).ravel(), "p": np.c_[k, np.zeros(3)].ravel()}
    size = {"width": camera.width, "height": camera.height}
    return CameraInfo(header=header, distortion_model="plumb_bob", d=[0.0] * 5, **size, **matrices)


def _jpeg_message(header: Header, pixels: NDArray[Any]) -> CompressedImage:
    data = array("B", encode_jpeg(pixels))
    return CompressedImage(header=header, format="rgb8; jpeg compressed bgr8", data=data)


class _CameraTopic:
    def __init__(self, nodes: Sequence[Node], truth: Node, name: str, options: SimOptions) -> None:
        self._resends, self._repeats, self._sent_at = ResendSchedule(), options.rviz, 0.0
        self._name = name

        def offer(kind: type, topic: str, is_recorded: bool) -> LatchedTopic:
            kept = LARGE_IMAGE_DEPTH if kind is Image else QUEUE_DEPTH
            copy = RecorderCopy(truth, kept, options.record and is_recorded)
            depth = _BACKLOG if streams_frames(options) else 1
            return LatchedTopic(nodes, kind, f"{name}/{topic}", depth, self._resends.request, copy)

        is_depth, is_raw = name.endswith(DEPTH), options.record_images == "raw"
        self._info = offer(CameraInfo, "camera_info", True)
        self._forms = {image_to_message: offer(Image, "image_raw", is_raw or is_depth)}
        if not is_depth:
            self._forms[_jpeg_message] = offer(CompressedImage, "image_raw/compressed", not is_raw)
        self._sending = threading.Lock()  # in real-time mode, frames come from another thread
        self._latest: tuple[int, Camera, Look] | None = None

    @property
    def is_wanted(self) -> bool:
        return any(topic.is_wanted for topic in (self._info, *self._forms.values()))

    def forget(self) -> None:
        """So that a newcomer waits for the next frame, and is not sent an old one."""
        with self._sending:
            self._latest = None

    def publish(self, time_ns: int, camera: Camera, look: Look) -> None:
        with self._sending:
            self._latest = time_ns, camera, look
            self._send(*self._latest)

    def _send(self, time_ns: int, camera: Camera, look: Look) -> None:
        header = to_header(time_ns, camera.frame)
        self._info.publish(_calibration(header, camera))
        for make, topic in self._forms.items():
            # Whoever subscribes later gets it from serve_newcomers.
            if topic.is_wanted and (images := look()):
                topic.offer(make(header, images[self._name]))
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
        self, nodes: Sequence[Node], truth: Node, simulation: Simulation, options: SimOptions
    ) -> None:
        self._simulation, names = simulation, simulation.config.robot.cameras.streams
        self._topics = {name: _CameraTopic(nodes, truth, name, options) for name in names}
        self._for_policy = {
            name: LatchedTopic(nodes[:1], Image, f"{name}/{POLICY_TOPIC}")
            for name in simulation.config.robot.cameras.mounts
            if options.has_policy_images
        }

    def publish(self, time_ns: int, cameras: Sequence[Camera], look: Look) -> None:
        """Nothing is drawn unless someone has subscribed to an image."""
        for camera in cameras:
            for name in (camera.name, camera.name + DEPTH) if camera.has_depth else (camera.name,):
                self._topics[name].publish(time_ns, camera, look)

    def publish_for_policy(self, time_ns: int, images: Images) -> None:
        for camera in self._simulation.cameras:
            message = image_to_message(to_header(time_ns, camera.frame), images[camera.name])
            self._for_policy[camera.name].publish(message)

    def choose_watched(self) -> list[Camera]:
        """The cameras that have had a subscriber. The others skip a frame."""
        watched = {name.removesuffix(DEPTH) for name, it in self._topics.items() if it.is_wanted}
        for name, topic in self._topics.items():
            if name.removesuffix(DEPTH) not in watched:
                topic.forget()
        return [camera for camera in self._simulation.cameras if camera.name in watched]

    def serve_newcomers(self) -> None:
        for topic in self._topics.values():
            topic.serve_newcomers()
