"""Our rviz file, checked without rviz2: against the live graph and the scenes' geometry."""

import math
import xml.etree.ElementTree as ET
from pathlib import Path
from urllib.parse import unquote, urlparse

import numpy as np
import pytest
import yaml
from nav_msgs.msg import OccupancyGrid
from rclpy.qos import DurabilityPolicy, HistoryPolicy, QoSProfile, ReliabilityPolicy
from rclpy.time import Time
from sensor_msgs.msg import Image, LaserScan, PointCloud2
from std_msgs.msg import String
from tf2_ros import Buffer, TransformListener
from visualization_msgs.msg import MarkerArray

from support.live_graph import live_graph
from support.processes import ROOT
from t09_sim.launching.actions import rviz_file
from t09_sim.tasks.config import Config
from t09_sim.tasks.pick_ball.layouts import draw_placement

CONFIG = yaml.safe_load((ROOT / "config/t09.rviz").read_text())
TYPES = {
    "RobotModel": String,
    "MarkerArray": MarkerArray,
    "Image": Image,
    "PointCloud2": PointCloud2,
    "LaserScan": LaserScan,
    "Map": OccupancyGrid,
}


def qos_of(topic):
    def policy(kind, key):
        return kind[topic[f"{key} Policy"].upper().replace(" ", "_")]

    return QoSProfile(
        depth=topic["Depth"],
        history=policy(HistoryPolicy, "History"),
        reliability=policy(ReliabilityPolicy, "Reliability"),
        durability=policy(DurabilityPolicy, "Durability"),
    )


@pytest.mark.slow
def test_every_topic_frame_and_mesh_resolves(tmp_path):
    manager = CONFIG["Visualization Manager"]
    with live_graph(tmp_path, depth=True, lidar=True, map=True) as graph:
        viewer, transforms, received = graph.truth, Buffer(), {}
        _listener = TransformListener(transforms, viewer.node)
        for display in manager["Displays"]:
            if topic := display.get("Topic") or display.get("Description Topic"):
                kind = TYPES[display["Class"].removeprefix("rviz_default_plugins/")]
                received[topic["Value"]] = viewer.collect(kind, topic["Value"], qos_of(topic))
        viewer.until(lambda: all(received.values()))
        viewer.until(lambda: len(received["truth/markers"]) > 3)  # again, for rviz's Reset
        robot = ET.fromstring(received.pop("robot_description")[-1].data)
        markers = received.pop("truth/markers")[-1].markers
        places = received.pop("places")[-1].markers
        frames = {link.get("name") for link in robot.findall("link")}
        frames |= {
            each.header.frame_id
            for each in [*markers, *places, *(messages[-1] for messages in received.values())]
        }
        fixed = manager["Global Options"]["Fixed Frame"]
        viewer.until(
            lambda: all(transforms.can_transform(fixed, frame, Time()) for frame in frames)
        )
    assert len(received) == 7 and len(frames) > 50
    assert {marker.ns for marker in markers} == {"floor", "wall", "table", "goal", "ball", "score"}
    assert len({(marker.ns, marker.id) for marker in markers}) == len(markers)
    meshes = [urlparse(mesh.get("filename")) for mesh in robot.iter("mesh")]
    assert meshes and all(
        each.scheme == "file" and Path(unquote(each.path)).is_file() for each in meshes
    )


def test_the_depth_display_is_on_only_with_depth():
    for has_depth in (False, True):
        displays = yaml.safe_load(rviz_file(has_depth).read_text())["Visualization Manager"][
            "Displays"
        ]
        assert all(display["Enabled"] for display in displays) == has_depth


def test_robot_ball_and_table_are_in_view_at_any_seed():
    view, task = CONFIG["Visualization Manager"]["Views"]["Current"], Config.load().task
    yaw, pitch = view["Yaw"], view["Pitch"]
    back = np.array([np.cos(yaw) * np.cos(pitch), np.sin(yaw) * np.cos(pitch), np.sin(pitch)])
    right = np.array([-np.sin(yaw), np.cos(yaw), 0])
    eye = np.array(list(view["Focal Point"].values())) + view["Distance"] * back
    corners = np.array([(x, y, z) for x in (-1, 1) for y in (-1, 1) for z in (0, 1)])
    for scene in (draw_placement(task, seed, layout) for seed in range(500) for layout in range(3)):
        table = corners * [scene.table_size[0] / 2, scene.table_size[1] / 2, task.table.height]
        robot = corners * [0.3, 0.3, 1.35] + scene.robot_start
        rays = np.vstack([table + np.append(task.table.center, 0), robot, scene.ball_start]) - eye
        slopes = rays @ np.array([right, np.cross(back, right)]).T / (rays @ -back)[:, None]
        # rviz sees 45 degrees vertically, and between the docks its view is about square.
        assert np.abs(slopes).max() < 0.9 * math.tan(math.radians(45 / 2))


def test_the_saved_layout_knows_every_dock():
    """Qt finds them by name, and gives any other image 160 x 120 pixels."""
    layout = bytes.fromhex(CONFIG["Window Geometry"]["QMainWindow State"])
    images = [
        each for each in CONFIG["Visualization Manager"]["Displays"] if "Image" in each["Class"]
    ]
    assert all(each["Name"].encode("utf-16-be") in layout for each in [*images, *CONFIG["Panels"]])
