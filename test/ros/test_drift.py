"""The LiDAR's topics and a drifting odometry, as an agent gets them."""

import math
import sys
from itertools import pairwise

import numpy as np
import pytest
from rclpy.qos import QoSProfile
from rosbags.highlevel import AnyReader
from rosidl_runtime_py import message_to_ordereddict
from rosidl_runtime_py.utilities import get_message
from sensor_msgs.msg import LaserScan, PointCloud2
from t09_msgs.msg import SceneState
from tf2_msgs.msg import TFMessage

from support.live_graph import live_graph
from support.processes import ROOT, Started, read_json, t09, wait_for
from t09_sim.client.interface import latched
from t09_sim.client.messages import get_xyz, join_pose, nanoseconds
from t09_sim.common.geometry import norm, vector

pytestmark = pytest.mark.slow
OPTIONS = {"lidar": True, "odometry": "drifting"}
LOOP = vector([(0, 0), (0, -2), (-3, -2), (-3, 2.6), (0, 2.6), (0, 0)])


def watch_truth(graph):
    """Gives a function that returns the present true state."""
    states = graph.truth.collect(SceneState, "truth/scene_state", latched(1))

    def present():
        step = graph.robot.state.budget.steps_used
        graph.truth.until(lambda: states and states[-1].step == step)
        return states[-1]

    return present


def walk_the_loop(graph):
    """At each stop, how far off the localiser and the odometry are."""
    truth, errors = watch_truth(graph), []
    messages = graph.public.collect(TFMessage, "/tf", QoSProfile(depth=40))

    def find_correction(since_ns):
        found = (it.transforms[0] for it in reversed(messages))
        latest = next((it for it in found if it.header.frame_id == "world"), None)
        return latest if latest and nanoseconds(latest.header.stamp) >= since_ns else None

    graph.public.until(lambda: find_correction(0))
    for start, end in pairwise(LOOP):
        for share in (0.5, 1.0):
            heading = math.atan2(*(end - start)[::-1])
            assert graph.robot.go_to(*(start + share * (end - start)), heading).ok
            state, known = truth(), graph.robot.state.pelvis.position
            since = nanoseconds(state.header.stamp) - 2e8
            graph.public.until(lambda since=since: find_correction(since))
            correction = find_correction(since).transform
            corrected = join_pose(correction.translation, correction.rotation).apply(known)
            true = get_xyz(state.pelvis_pose.position)
            errors.append((norm(corrected - true), norm(known - true)))
    return vector(errors)


def test_kiss_icp_holds_a_loop_of_15_m_that_the_odometry_loses(tmp_path):
    localiser = [sys.executable, ROOT / "examples/navigation/localiser.py"]
    with (
        live_graph(tmp_path, **OPTIONS) as graph,
        Started(localiser, {"ROS_DOMAIN_ID": str(graph.episode.domain)}),
    ):
        errors = walk_the_loop(graph)
    print(f"The localiser's worst error, and the odometry's: {errors.max(axis=0)}")
    assert errors[:, 0].max() < 0.10 and errors[-1, 1] > 0.15


@pytest.fixture(scope="module")
def walked(tmp_path_factory):
    """A recorded walk: its folder, the last true state, and all that the agent could read."""
    out = tmp_path_factory.mktemp("drift")
    with live_graph(out, record=True, map=True, **OPTIONS) as graph:
        truth = watch_truth(graph)
        feedback = graph.robot.go_to(-2.0, 0.6, 0.0)
        topics = graph.public.node.get_topic_names_and_types()
        heard = {
            name: graph.public.collect(get_message(kinds[0]), name, latched(1))
            for name, kinds in topics
            if any(
                it.qos_profile.durability == latched().durability
                for it in graph.public.node.get_publishers_info_by_topic(name)
            )
            and "/_action/" not in name
        }
        graph.public.until(lambda: all(it for name, it in heard.items() if name != "/rosout"))
        state, seen = truth(), graph.robot.observe()
        graph.robot.finish()
        graph.final_score()
        wait_for((out / "events.json").exists)
    return out, state, {name: it[-1] for name, it in heard.items() if it}, feedback, seen


def list_points(value):
    """Every x and y in a message."""
    if isinstance(value, dict):
        if {"x", "y"} <= set(value):
            yield value["x"], value["y"]
        value = list(value.values())
    for part in value if isinstance(value, list) else ():
        if isinstance(part, dict | list):
            yield from list_points(part)


def test_nothing_gives_the_exact_pose_away(walked):
    _, state, heard, feedback, seen = walked
    poses = state.pelvis_pose, state.left_palm_pose, state.right_palm_pose
    true = vector([get_xyz(it.position)[:2] for it in poses])
    known = get_xyz(heard["/t09/odom"].pose.pose.position)[:2]
    assert 0.02 < norm(known - true[0]) < 0.07 and len(heard) > 20
    for name, message in heard.items():
        for point in list_points(message_to_ordereddict(message, no_arr=hasattr(message, "data"))):
            assert np.linalg.norm(true - point, axis=1).min() > 0.015, name
    frames = [it for name in ("/tf", "/tf_static") for it in heard[name].transforms]
    assert "world" not in {it.header.frame_id for it in frames}
    # What the client and the gateways say agrees with the odometry, and so adds nothing to it.
    assert seen.state.pelvis.position[:2] == pytest.approx(known, abs=1e-6)
    left = np.subtract([-2.0, 0.6], known)
    assert math.hypot(*feedback.remaining_translation[:2]) == pytest.approx(norm(left), abs=0.012)
    assert norm(seen.cameras["cam_head"].pose.position[:2] - known - [0.075, 0]) < 0.02


def test_the_messages_are_as_nav2_and_livoxs_users_expect(walked):
    heard = walked[2]
    odom, cloud, scan = (heard[f"/t09/{name}"] for name in ("odom", "lidar/points", "scan"))
    assert (odom.header.frame_id, odom.child_frame_id) == ("odom", "base_link")
    assert isinstance(cloud, PointCloud2) and isinstance(scan, LaserScan)
    names = [field.name for field in cloud.fields]
    assert names == ["x", "y", "z", "intensity", "tag", "line", "timestamp"]
    assert round((scan.angle_max - scan.angle_min) / scan.angle_increment) + 1 == len(scan.ranges)
    children = {it.child_frame_id for it in heard["/tf_static"].transforms}
    assert {it.header.frame_id for it in (cloud, scan, heard["/t09/lidar/imu"])} <= children
    assert heard["/t09/map"].header.frame_id == "world"
    assert [it.text for it in heard["/t09/places"].markers] == ["table"]


def test_the_bag_has_every_reading_and_the_run_replays(walked):
    out = walked[0]
    result = read_json(out / "result.json")
    assert result["map"] and {"lidar", "map", "odometry"} <= set(result["changed"])
    with AnyReader([out / "bag"]) as bag:
        for topic, rate in (("lidar/points", 10), ("scan", 10), ("lidar/imu", 200), ("odom", 50)):
            rows = bag.messages([it for it in bag.connections if it.topic == f"/t09/{topic}"])
            stamps = {
                nanoseconds(bag.deserialize(data, it.msgtype).header.stamp) for it, _, data in rows
            }
            assert set(np.diff(sorted(stamps))) == {10**9 // rate} and len(stamps) > 5 * rate
    assert t09("replay", out).stdout.startswith("reproduced")
    t09("audit", out)
