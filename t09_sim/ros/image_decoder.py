"""The image decoder node: `image_raw` from a bag's JPEGs, which rviz cannot show by itself."""

import cv2
import numpy as np
from rclpy.clock import Clock
from rclpy.node import Node
from sensor_msgs.msg import CompressedImage, Image

from t09_sim.client.interface import latched
from t09_sim.common.lifetime import StopRequest
from t09_sim.ros.node_context import NodeContext, run_node
from t09_sim.ros.simulator.camera_topics import REPEAT_PERIOD, image_to_message

_CAMERAS = ("cam_head", "cam_left_wrist", "cam_right_wrist")  # those of the rviz file


def decode_image(jpeg: CompressedImage) -> Image:
    bgr = cv2.imdecode(np.frombuffer(jpeg.data, np.uint8), cv2.IMREAD_COLOR)
    pixels = np.asarray(cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB), np.uint8)
    return image_to_message(jpeg.header, pixels)


def decode_camera(node: Node, camera: str) -> None:
    """Publish the camera's raw images, whenever nothing else does."""
    raw = node.create_publisher(Image, f"{camera}/image_raw", latched())
    latest: CompressedImage | None = None

    def restore() -> None:
        if latest and node.count_publishers(raw.topic_name) == 1:
            raw.publish(decode_image(latest))

    def keep(jpeg: CompressedImage) -> None:
        nonlocal latest
        latest = jpeg
        restore()

    node.create_subscription(CompressedImage, f"{camera}/image_raw/compressed", keep, latched())
    node.create_timer(REPEAT_PERIOD, restore, clock=Clock())


def main(stop: StopRequest) -> None:
    ros = NodeContext("image_decoder")
    try:
        for camera in _CAMERAS:
            decode_camera(ros.node, camera)
        ros.spin_until(lambda: stop)
    finally:
        ros.close()


if __name__ == "__main__":
    run_node(main)
