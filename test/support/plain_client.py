"""Drives all four actions with rclpy, tf2_ros and t09_msgs alone, and prints what it found."""

import json
import sys

import numpy as np
import rclpy
from pixels import pixel_error, rotate
from rclpy.action import ActionClient
from rclpy.time import Time
from sensor_msgs.msg import CameraInfo, Image
from t09_msgs.action import Base, Eef, Hand, Squat
from tf2_ros import Buffer, TransformListener

color, ball = sys.argv[1], np.array(json.loads(sys.argv[2]))
rclpy.init()
node = rclpy.create_node("plain", namespace="t09")
transforms = Buffer()
listener = TransformListener(transforms, node)
latest, report = {}, {"statuses": [], "feedback": [], "errors": []}
CAMERAS = ("cam_head", "cam_right_wrist")
for camera in CAMERAS:
    for kind, topic in ((Image, "image_raw"), (CameraInfo, "camera_info")):
        node.create_subscription(
            kind, f"{camera}/{topic}", lambda m, key=(camera, kind): latest.update({key: m}), 5
        )
actions = {
    kind: ActionClient(node, kind, kind.__name__.lower()) for kind in (Base, Squat, Eef, Hand)
}


def wait(condition):
    while not condition():
        rclpy.spin_once(node, timeout_sec=0.1)


def run(kind, goal):
    updates = []
    sent = actions[kind].send_goal_async(
        goal, lambda update: updates.append(update.feedback.progress)
    )
    wait(sent.done)
    done = sent.result().get_result_async()
    wait(done.done)
    result = done.result().result.result
    report["statuses"].append([done.result().status, result.status])
    report["feedback"].append(updates)
    return result.state.header.stamp


def measure(camera, stamp):
    keys, time = [(camera, Image), (camera, CameraInfo)], Time.from_msg(stamp)
    wait(lambda: all(key in latest and latest[key].header.stamp == stamp for key in keys))
    image, info = (latest[key] for key in keys)
    wait(lambda: transforms.can_transform(info.header.frame_id, "world", time))
    found = transforms.lookup_transform(info.header.frame_id, "world", time).transform
    turn, shift = found.rotation, found.translation
    point = rotate([turn.x, turn.y, turn.z, turn.w], ball) + np.array([shift.x, shift.y, shift.z])
    pixels = np.frombuffer(image.data, np.uint8).reshape(image.height, image.width, 3)
    report["errors"].append(pixel_error(pixels, color, info.k, point))
    report["image"] = [image.width, image.height, image.encoding, image.header.frame_id]


wait(lambda: len(latest) == 4 and all(action.server_is_ready() for action in actions.values()))
reach = Eef.Goal(arm="right")
reach.dpos.x, reach.dpos.z, reach.drpy.y = 0.05, 0.08, 0.25
for kind, goal in (
    (Base, Base.Goal(vx=0.2, wz=-0.1, duration=2.0)),
    (Squat, Squat.Goal(level=0.1)),
    (Eef, reach),
    (Hand, Hand.Goal(side="left", close=1.0)),
):
    stamp = run(kind, goal)
    for camera in CAMERAS:
        measure(camera, stamp)
print(json.dumps(report))
