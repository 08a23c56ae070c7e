"""rviz2 itself is not run. Each thing that its config names is looked up in the live graph."""

import xml.etree.ElementTree as ET
from pathlib import Path
from urllib.parse import unquote, urlparse

import yaml
from rclpy.qos import DurabilityPolicy, HistoryPolicy, QoSProfile, ReliabilityPolicy
from rclpy.time import Time
from sensor_msgs.msg import Image
from std_msgs.msg import String
from tf2_ros import Buffer, TransformListener
from visualization_msgs.msg import MarkerArray

from support.live_graph import live_graph
from support.processes import ROOT

TYPES = {"RobotModel": String, "MarkerArray": MarkerArray, "Image": Image}


def qos_of(topic):
    def policy(kind, key):
        return kind[topic[f"{key} Policy"].upper().replace(" ", "_")]

    return QoSProfile(
        depth=topic["Depth"],
        history=policy(HistoryPolicy, "History"),
        reliability=policy(ReliabilityPolicy, "Reliability"),
        durability=policy(DurabilityPolicy, "Durability"),
    )


def test_every_topic_frame_and_mesh_resolves(tmp_path):
    manager = yaml.safe_load((ROOT / "config/t09.rviz").read_text())["Visualization Manager"]
    with live_graph(tmp_path) as graph:
        viewer, transforms, received = graph.truth, Buffer(), {}
        _listener = TransformListener(transforms, viewer.node)
        for display in manager["Displays"]:
            if topic := display.get("Topic") or display.get("Description Topic"):
                kind = TYPES[display["Class"].removeprefix("rviz_default_plugins/")]
                received[topic["Value"]] = viewer.collect(kind, topic["Value"], qos_of(topic))
        viewer.until(lambda: all(received.values()))
        robot = ET.fromstring(received.pop("robot_description")[-1].data)
        markers = received.pop("truth/markers")[-1].markers
        frames = {link.get("name") for link in robot.findall("link")} | {
            manager["Views"]["Current"]["Target Frame"]
        }
        frames |= {
            each.header.frame_id
            for each in [*markers, *(images[-1] for images in received.values())]
        }
        fixed = manager["Global Options"]["Fixed Frame"]
        viewer.until(
            lambda: all(transforms.can_transform(fixed, frame, Time()) for frame in frames)
        )
    assert len(received) == 3 and len(frames) > 50
    assert {marker.ns for marker in markers} == {"floor", "wall", "table", "goal", "ball", "score"}
    assert len({(marker.ns, marker.id) for marker in markers}) == len(markers)
    meshes = [urlparse(mesh.get("filename")) for mesh in robot.iter("mesh")]
    assert meshes and all(
        each.scheme == "file" and Path(unquote(each.path)).is_file() for each in meshes
    )
