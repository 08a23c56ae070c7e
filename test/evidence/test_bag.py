"""Bags are written with `mcap`, and read here with `rosbags`, which has a reader of its own."""

import shutil
from collections import Counter, defaultdict
from contextlib import closing

import pytest
from geometry_msgs.msg import TransformStamped
from rclpy.time import Time
from rosbags.highlevel import AnyReader
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import Image
from std_msgs.msg import Header, String
from t09_msgs import msg
from tf2_ros import Buffer, StaticTransformBroadcaster, TransformListener

from support.live_graph import Side, live_graph
from support.processes import T09, Started, read_json, t09
from t09_sim.client.interface import latched
from t09_sim.client.messages import nanoseconds
from t09_sim.common.leases import leased_domain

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
    assert {counts[topic] for topic in ("/clock", "/tf", "/t09/joint_states", "/t09/odom")} == {
        steps
    }
    assert [record.index for record in messages["/t09/command_log"]] == list(range(1, commands + 1))
    stamps = sorted({nanoseconds(state.header.stamp) for state in messages["/t09/robot_state"]})
    assert (len(stamps), stamps[0]) == (commands + 2, 10**9)
    for topic in (
        f"/t09/{camera}/{name}"
        for camera in CAMERAS
        for name in ("image_raw/compressed", "camera_info")
    ):
        assert [nanoseconds(frame.header.stamp) for frame in messages[topic]] == stamps
    assert counts["/tf_static"] == counts["/t09/robot_description"] == 1
    assert messages["/t09/truth/score"][-1].score == 100 and messages["/t09/episode"][-1].ended
    assert sum(file.stat().st_size for file in (success / "bag").iterdir()) < 50e6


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
            status=0 if share else 2,
        )
    if share:
        result = read_json(tmp_path / "result.json")
        assert (result["outcome"], result["score"]) == ("error", None) and result["steps"] > 100
    else:
        assert "not an MCAP file" in done.stderr
