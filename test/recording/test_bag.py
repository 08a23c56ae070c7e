"""Our bags, as other tools read and play them."""

import io
import shutil
import threading
import xml.etree.ElementTree as ET
from collections import Counter, defaultdict
from contextlib import closing
from pathlib import Path
from urllib.parse import urlparse

import numpy as np
import pytest
from ament_index_python import get_package_share_path
from geometry_msgs.msg import TransformStamped
from PIL import Image as Picture
from rclpy.serialization import deserialize_message
from rclpy.time import Time
from rosbags.highlevel import AnyReader
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import CompressedImage, Image
from std_msgs.msg import Header, String
from t09_msgs import msg
from tf2_ros import Buffer, StaticTransformBroadcaster, TransformListener

from support.live_graph import Side, live_graph
from support.processes import ROOT, T09, Started, read_json, t09, wait_for
from t09_sim.client.interface import latched
from t09_sim.client.messages import nanoseconds
from t09_sim.common.leases import leased_domain
from t09_sim.common.paths import cache_dir
from t09_sim.provision.mesh_package import install_mesh_package
from t09_sim.recording.bag import find_bag_files, open_bag
from t09_sim.ros.image_decoder import decode_camera
from t09_sim.ros.judge import JudgeNode

CAMERAS = ("cam_head", "cam_left_wrist", "cam_right_wrist")


def decode_all(bag):
    """With no types but those that the bag defines."""
    messages = defaultdict(list)
    with AnyReader([bag]) as reader:
        for connection, _, data in reader.messages():
            messages[connection.topic].append(reader.deserialize(data, connection.msgtype))
        for connection in reader.connections:
            assert connection.digest == reader.typestore.hash_rihs01(connection.msgtype)
            assert connection.msgcount == len(messages[connection.topic])
            assert connection.ext.offered_qos_profiles[0].durability.name == "TRANSIENT_LOCAL"
    return messages


def test_the_bag_holds_the_whole_episode_and_decodes_alone(success):
    messages, result = decode_all(success / "bag"), read_json(success / "result.json")
    steps, commands = result["steps"] + 26, result["commands"]
    assert [state.step for state in messages["/t09/truth/scene_state"]] == list(range(steps))
    counts = Counter({topic: len(each) for topic, each in messages.items()})
    each_step = ("/clock", "/tf", "/t09/joint_states", "/t09/odom", "/t09/imu")
    assert {counts[topic] for topic in each_step} == {steps}
    assert [record.index for record in messages["/t09/command_log"]] == list(range(1, commands + 1))
    stamps = sorted({nanoseconds(state.header.stamp) for state in messages["/t09/robot_state"]})
    assert (len(stamps), stamps[0]) == (commands + 2, 10**9)
    for topic in (
        f"/t09/{camera}/{name}"
        for camera in CAMERAS
        for name in ("image_raw/compressed", "camera_info")
    ):
        assert [nanoseconds(frame.header.stamp) for frame in messages[topic]] == stamps
    histories = messages["/t09/truth/scene_history"]
    assert [state.step for each in histories for state in each.states] == list(range(steps))
    assert messages["/t09/truth/score"][-1].score == 100 and messages["/t09/episode"][-1].ended
    assert sum(file.stat().st_size for file in (success / "bag").iterdir()) < 50e6


@pytest.mark.slow
@pytest.mark.parametrize(
    ("images", "rate", "frames"), [("jpeg", 25, 81), ("raw", 25, 81), ("raw", 0, 3)]
)
def test_a_reader_that_stalls_costs_the_bag_nothing(tmp_path, images, rate, frames):
    def stall(name, seconds):
        graph.episode.processes()[name].suspend()
        timer = threading.Timer(seconds, graph.episode.processes()[name].resume)
        timer.start()
        return timer

    with live_graph(tmp_path, record=True, record_images=images, camera_rate=rate) as graph:
        resumption = stall("recorder", 4)
        assert graph.robot.base(vx=0.2, duration=2).ok
        resumption.join()
        stall("judge", 6)
        graph.robot.finish()
        wait_for((tmp_path / "summary.png").exists)
    messages = decode_all(tmp_path / "bag")
    assert [len(it) for topic, it in messages.items() if "/cam_" in topic] == [frames] * 6
    assert messages["/t09/truth/score"][-1].final


def read_all(folder):
    with open_bag(find_bag_files(folder)) as bag:
        return list(bag.messages())


def test_a_player_that_seeks_finds_robot_and_scene_within_a_second(success):
    items = read_all(success)
    for topic in ("/tf_static", "robot_description", "truth/episode", "truth/markers"):
        times = [item.time_ns for item in items if item.topic.endswith(topic)]
        assert max(np.diff([items[0].time_ns, *times])) <= 10**9
        assert times[-1] == items[-1].time_ns


def test_no_local_path_is_stored_and_the_meshes_resolve(success, monkeypatch):
    items = read_all(success)
    for path in (Path.home(), cache_dir(), ROOT, success):
        assert not any(f"{path}/".encode() in item.data for item in items)
    urdf = next(item.data for item in items if item.topic.endswith("robot_description"))
    monkeypatch.setenv("AMENT_PREFIX_PATH", str(install_mesh_package()))
    robot = ET.fromstring(deserialize_message(urdf, String).data)
    meshes = [urlparse(mesh.get("filename")) for mesh in robot.iter("mesh")]
    assert len(meshes) > 50 and {mesh.scheme for mesh in meshes} == {"package"}
    assert all((get_package_share_path(each.netloc) / each.path[1:]).is_file() for each in meshes)


@pytest.mark.parametrize("has_history", [True, False])
def test_a_judge_takes_the_steps_that_it_missed_from_the_history(success, tmp_path, has_history):
    """As under `ros2 bag play`, which begins before it has found its subscribers."""
    with leased_domain() as domain, closing(Side(domain)) as side:
        JudgeNode(side.node, tmp_path)
        kinds = {"episode": msg.EpisodeSetup, "scene_state": msg.SceneState}
        kinds |= {"scene_history": msg.SceneHistory} if has_history else {}
        publishers = {
            f"/t09/truth/{name}": side.node.create_publisher(kind, f"truth/{name}", latched(10))
            for name, kind in kinds.items()
        }
        side.until(lambda: all(each.get_subscription_count() for each in publishers.values()))
        for item in read_all(success):
            step = (item.time_ns - 10**9) // (10**9 // 25)
            is_lost = item.topic.endswith("scene_state") and (step < 130 or step == 333)
            if item.topic in publishers and not is_lost:
                publishers[item.topic].publish(item.data)
                side.drain()
        side.until((tmp_path / "result.json").exists)
    result, first = read_json(tmp_path / "result.json"), read_json(success / "result.json")
    if has_history:
        assert (result["score"], result["milestones"]) == (100, first["milestones"])
    else:
        assert result["score"] is None and "step 0 is missing" in result["detail"]


def test_the_decoder_restores_the_images_of_a_default_bag(success):
    topic = "cam_head/image_raw/compressed"
    jpeg = next(item.data for item in read_all(success) if item.topic.endswith(topic))
    with leased_domain() as domain, closing(Side(domain)) as side:
        decode_camera(side.node, "cam_head")
        images = side.collect(Image, "cam_head/image_raw")
        side.node.create_publisher(CompressedImage, topic, latched()).publish(jpeg)
        side.until(lambda: len(images) > 1)  # again, for rviz's Reset
    pixels = np.frombuffer(images[0].data, np.uint8).reshape(480, 640, 3)
    expected = Picture.open(io.BytesIO(deserialize_message(jpeg, CompressedImage).data))
    assert np.abs(pixels - np.array(expected, int)).mean() < 1
    assert images[0].header.frame_id == "cam_head_optical_frame"


def test_raw_images_on_request(failure):
    assert {
        len(image.data) for image in decode_all(failure / "bag")["/t09/cam_head/image_raw"]
    } == {640 * 480 * 3}


@pytest.mark.slow
def test_the_users_own_static_transforms_are_kept_beside_ours(tmp_path):
    with live_graph(tmp_path, record=True) as graph:
        lidar = TransformStamped(header=Header(frame_id="pelvis"), child_frame_id="lidar")
        StaticTransformBroadcaster(graph.truth.node).sendTransform(lidar)
        graph.truth.wait(lambda: False, 1)
        graph.reset()
        graph.robot.finish()
        graph.final_score()
    for folder in (tmp_path, tmp_path / "episode_0002"):
        static = decode_all(folder / "bag")["/tf_static"]
        frames = {each.child_frame_id for message in static for each in message.transforms}
        assert {"lidar", "cam_head_optical_frame"} <= frames


@pytest.mark.slow
def test_a_start_offset_changes_only_what_is_shown(success):
    with (
        leased_domain() as domain,
        closing(Side(domain)) as viewer,
        Started(
            [*T09, "launch", "replay", f"bag:={success}", "start:=30", "rate:=4", "hold:=true"],
            env={"ROS_DOMAIN_ID": str(domain)},
        ),
    ):
        transforms = Buffer()
        _listener = TransformListener(transforms, viewer.node)
        clock, scores = viewer.collect(Clock, "/clock"), viewer.collect(msg.Score, "truth/score")
        images = viewer.collect(Image, "cam_head/image_raw", latched(10))
        description = viewer.collect(String, "robot_description")
        viewer.until(lambda: scores and scores[-1].final and images and description)
        viewer.until(lambda: transforms.can_transform("world", "cam_head_optical_frame", Time()))
    assert scores[-1].score == 100 and scores[-1].milestone_steps[0] < 25 * 10
    assert min(nanoseconds(tick.clock) for tick in clock) > 30.9e9
    assert (images[-1].encoding, len(images[-1].data)) == ("rgb8", 640 * 480 * 3)
    assert len(description) == 1 and f"file://{cache_dir()}" in description[0].data


@pytest.mark.slow
@pytest.mark.parametrize("share", [0.5, 0.0])
def test_a_cut_bag_gives_an_error_and_no_score(success, tmp_path, share):
    file = shutil.copy(next(success.glob("bag/*.mcap")), tmp_path / "cut.mcap")
    file.write_bytes(file.read_bytes()[: int(file.stat().st_size * share)])
    with leased_domain() as domain:
        done = t09(
            "launch",
            "replay",
            f"bag:={file}",
            "rate:=0",
            f"out:={tmp_path}",
            env={"ROS_DOMAIN_ID": str(domain)},
            status=1 if share else 2,
        )
    if share:
        result = read_json(tmp_path / "result.json")
        assert (result["outcome"], result["score"]) == ("error", None) and result["steps"] > 100
    else:
        assert "not an MCAP file" in done.stderr
