"""One running simulator, met as its users meet it."""

import json
import math
import random
import sys
from contextlib import ExitStack, closing

import numpy as np
import pytest
import yaml
from action_msgs.msg import GoalStatus, GoalStatusArray
from geometry_msgs.msg import TransformStamped
from nav_msgs.msg import Odometry
from rclpy.action import ActionClient
from rclpy.qos import QoSProfile, qos_profile_sensor_data
from rclpy.time import Time
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import CameraInfo, CompressedImage, Image, Imu, JointState
from std_srvs.srv import Trigger
from t09_msgs import action, msg, srv
from tf2_msgs.msg import TFMessage
from tf2_ros import Buffer, TransformListener

from support.live_graph import Side, live_graph
from support.pixels import pixel_error
from support.processes import ROOT, read_json, run, t09, wait_for
from t09_sim.client import Robot, T09Error
from t09_sim.client.interface import latched
from t09_sim.client.messages import get_pose, get_xyz, join_pose, nanoseconds
from t09_sim.client.rclpy_internals import KEPT_RESULTS
from t09_sim.common.leases import leased_domain
from t09_sim.env.options import SimOptions
from t09_sim.evaluation.hosted import connect
from t09_sim.launching.launched_episode import launch_episode
from t09_sim.tasks.config import Config
from t09_sim.tasks.pick_ball.layouts import draw_placement

TASK = Config.load().task
BLUE_BALL = draw_placement(TASK, 0, 0).ball_start


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    with live_graph(tmp_path_factory.mktemp("simulator")) as graph:
        yield graph


@pytest.fixture
def graph(running):
    running.reset()
    running.robot.on_progress = None
    return running


@pytest.fixture
def newcomer(graph):
    side = Side(graph.episode.domain)
    yield side
    side.close()


def run_plain_client(graph):
    command = [sys.executable, ROOT / "test/support/plain_client.py", "blue", json.dumps(BLUE_BALL)]
    return json.loads(run(command, env={"ROS_DOMAIN_ID": str(graph.episode.domain)}).stdout)


def client_of(side, kind):
    client = ActionClient(side.node, kind, kind.__name__.lower())
    side.until(client.server_is_ready)
    side.wait(lambda: False, 0.3)  # until the server has found us as well
    return client


def test_a_plain_rclpy_client_drives_all_actions_and_finds_the_ball(graph):
    report = run_plain_client(graph)
    assert report["statuses"] == [[GoalStatus.STATUS_SUCCEEDED, "ok"]] * 4
    assert len(report["errors"]) == 8 and max(report["errors"]) < 2
    assert report["image"] == [640, 480, "rgb8", "cam_right_wrist_optical_frame"]
    assert any(report["feedback"]) and all(each == sorted(each) for each in report["feedback"])


@pytest.mark.slow
def test_intrinsics_follow_another_resolution(tmp_path):
    (tmp_path / "small.yaml").write_text("robot: {cameras: {width: 426, height: 320}}")
    with live_graph(tmp_path / "run", config=tmp_path / "small.yaml") as graph:
        report = run_plain_client(graph)
    assert report["image"][:2] == [426, 320] and max(report["errors"]) < 2


@pytest.mark.parametrize(
    "qos",
    [QoSProfile(depth=5), qos_profile_sensor_data, latched()],
    ids=["reliable", "best_effort", "latched"],
)
def test_a_late_joiner_gets_images_tf_and_clock_while_paused(graph, newcomer, qos):
    graph.robot.hand("left", 1)
    transforms = Buffer()
    _listener = TransformListener(transforms, newcomer.node)
    topics = {
        "cam_head/image_raw": Image,
        "cam_head/camera_info": CameraInfo,
        "cam_left_wrist/image_raw/compressed": CompressedImage,
        "robot_state": msg.RobotState,
    }
    received = [newcomer.collect(kind, topic, qos) for topic, kind in topics.items()]
    clock = newcomer.collect(Clock, "/clock", qos)
    newcomer.until(
        lambda: (
            clock and all(each and each[-1].header.stamp == clock[-1].clock for each in received)
        )
    )
    assert received[-1][-1].budget.steps_used == 15
    newcomer.until(
        lambda: transforms.can_transform(
            "world", "cam_left_wrist_optical_frame", Time.from_msg(clock[-1].clock)
        )
    )


def test_one_listener_lives_through_three_episodes_and_sees_each_new_ball(graph):
    clock = graph.public.collect(Clock, "/clock", QoSProfile(depth=100))
    for seed in (1, 2, 3):
        graph.robot.base(wz=0.5)
        graph.reset(seed, layout=seed % 3)
        scene, view = (
            draw_placement(TASK, seed, seed % 3),
            graph.robot.observe().cameras["cam_head"],
        )
        assert (
            pixel_error(view.image, scene.ball_color, view.K, view.pose.to_local(scene.ball_start))
            < 2
        )
        assert scene.ball_color in graph.robot.episode.instruction
    graph.public.drain()
    times = [nanoseconds(tick.clock) for tick in clock]
    assert times == sorted(times) and times[0] >= 10**9


def test_a_bad_goal_is_accepted_then_aborted_with_its_reason(graph, newcomer):
    handle = newcomer.result(
        client_of(newcomer, action.Base).send_goal_async(action.Base.Goal(vx=math.nan))
    )
    done = newcomer.result(handle.get_result_async())
    result = done.result.result
    assert (done.status, result.status, result.reason) == (
        GoalStatus.STATUS_ABORTED,
        "rejected",
        "not_finite",
    )
    assert (result.steps, result.state.budget.commands_used) == (0, 1)


def test_a_second_goal_is_busy_and_a_cancel_is_logged(graph, newcomer):
    log, updates = newcomer.collect(msg.CommandRecord, "command_log", QoSProfile(depth=10)), []
    handle = newcomer.result(
        client_of(newcomer, action.Base).send_goal_async(
            action.Base.Goal(duration=100.0), updates.append
        )
    )
    newcomer.until(lambda: updates)
    assert graph.robot.hand("left", 1).status == "busy"
    handle.cancel_goal_async()
    done = newcomer.result(handle.get_result_async())
    assert (done.status, done.result.result.state.budget.commands_used) == (
        GoalStatus.STATUS_CANCELED,
        1,
    )
    newcomer.until(lambda: len(log) == 2)
    assert [(record.index, record.result.status) for record in log] == [
        (0, "busy"),
        (1, "canceled"),
    ]
    assert log[1].goal_id == handle.goal_id and log[1].cancel_step == log[1].result.steps > 0


@pytest.mark.slow
def test_cancels_that_race_with_completion_harm_nothing(graph, newcomer):
    hand, generator, statuses = client_of(newcomer, action.Hand), random.Random(0), set()
    for _ in range(60):
        handle = newcomer.result(
            hand.send_goal_async(action.Hand.Goal(side="left", close=generator.random()))
        )
        result = handle.get_result_async()
        newcomer.wait(result.done, generator.choice([0, generator.uniform(0, 0.08), 5]))
        handle.cancel_goal_async()
        statuses.add(newcomer.result(result).result.result.status)
    assert statuses == {"ok", "canceled"}
    assert graph.robot.hand("left", 0).ok


def test_old_goals_leave_the_status_list_and_keep_their_results(graph, newcomer):
    hand, goal = client_of(newcomer, action.Hand), action.Hand.Goal(side="neither")
    lists = newcomer.collect(GoalStatusArray, "hand/_action/status", latched())

    def send():
        return newcomer.result(hand.send_goal_async(goal))

    def is_listed(handle):
        return handle.goal_id in [each.goal_info.goal_id for each in lists[-1].status_list]

    first = send()
    newcomer.until(lambda: lists and is_listed(first))
    newcomer.until(lambda: send() and not is_listed(first), 10)
    assert newcomer.result(first.get_result_async()).result.result.reason == "unknown_side"
    for _ in range(KEPT_RESULTS):
        last = send()
    newcomer.until(lambda: is_listed(last))
    newcomer.until(lambda: send() and newcomer.wait(lambda: not is_listed(last), 0.3))
    assert newcomer.result(first.get_result_async()).status == GoalStatus.STATUS_UNKNOWN


def test_other_nodes_transforms_do_not_disturb_the_client(graph, newcomer):
    before = graph.robot.observe().cameras["cam_head"].pose
    publisher = newcomer.node.create_publisher(TFMessage, "/tf", 10)
    newcomer.until(publisher.get_subscription_count)
    graph.robot.base(vx=0.3)
    state = newcomer.collect(msg.RobotState, "robot_state", latched())
    newcomer.until(lambda: state)
    publisher.publish(TFMessage())
    own = TransformStamped(header=state[-1].header, child_frame_id="detected_ball")
    publisher.publish(TFMessage(transforms=[own]))
    newcomer.wait(lambda: False, 0.2)
    seen = graph.robot.observe()
    after = seen.cameras["cam_head"].pose
    assert math.dist(before.position, after.position) > 0.2
    assert math.dist(after.position[:2], seen.state.pelvis.position[:2]) < 0.15


def test_finish_stops_a_running_command_and_reveals_no_score(graph, newcomer):
    updates = []
    handle = newcomer.result(
        client_of(newcomer, action.Base).send_goal_async(
            action.Base.Goal(duration=100.0), updates.append
        )
    )
    newcomer.until(lambda: updates)
    response = newcomer.call(Trigger, "finish")
    assert (response.success, response.message) == (True, "the episode is over")
    assert newcomer.result(handle.get_result_async()).result.result.status == "ended"
    assert (graph.final_score().outcome, graph.final_score().score) == ("judged", 0)
    assert graph.robot.squat(1).status == "ended"


@pytest.mark.parametrize("reason", ["canceled", "obstacle"])
def test_a_goal_gets_its_result_whatever_reason_ends_the_episode(graph, newcomer, reason):
    goal = action.Base.Goal(duration=100.0)
    feedback = []
    sent = client_of(newcomer, action.Base).send_goal_async(goal, feedback.append)
    handle = newcomer.result(sent)
    newcomer.until(lambda: feedback)
    assert graph.truth.call(srv.EndEpisode, "truth/end", reason=reason).success
    answer = newcomer.result(handle.get_result_async())
    assert answer.status == GoalStatus.STATUS_ABORTED
    assert (answer.result.result.status, answer.result.result.reason) == ("ended", reason)


def test_a_closed_client_keeps_its_last_state_and_takes_no_command(graph):
    with Robot(domain_id=graph.episode.domain) as robot:
        feedback = robot.eef("left", (0.9, 0, 0))
    assert robot.state.feedback == feedback and feedback.remaining_translation[0] > 0.3
    for call in (robot.base, robot.observe, robot.finish):
        with pytest.raises(T09Error, match="has been closed"):
            call()


def check_that_the_latest_values_come_first(graph):
    graph.reset(1)
    with closing(Side(graph.episode.options.truth_domain_id)) as earlier:
        seen = earlier.collect(CompressedImage, "cam_head/image_raw/compressed")
        earlier.until(lambda: seen)  # so that an image is latched, and then left without a reader
    for _ in range(3):
        graph.robot.base(vx=0.3)
    graph.robot.finish()
    end = graph.final_score().header.stamp
    graph.truth.wait(lambda: False, 1)
    topics = {
        "truth/score": msg.Score,
        "robot_state": msg.RobotState,
        "episode": msg.Episode,
        "odom": Odometry,
        "imu": Imu,
        "joint_states": JointState,
        "cam_head/camera_info": CameraInfo,
        "cam_head/image_raw": Image,
        "cam_head/image_raw/compressed": CompressedImage,
    }
    with closing(Side(graph.episode.options.truth_domain_id)) as late:
        received = {topic: late.collect(kind, topic) for topic, kind in topics.items()}
        clock, tf = late.collect(Clock, "/clock"), late.collect(TFMessage, "/tf")
        late.until(lambda: clock and tf and all(received.values()))
    firsts = {topic: each[0].header.stamp for topic, each in received.items()}
    assert firsts == dict.fromkeys(topics, end)
    assert clock[0].clock == tf[0].transforms[0].header.stamp == end
    assert received["truth/score"][0].final


def test_a_late_latched_subscriber_gets_the_latest_values_first(running):
    check_that_the_latest_values_come_first(running)


@pytest.mark.slow
def test_it_does_so_while_a_bag_is_recorded_too(tmp_path):
    with live_graph(tmp_path, record=True) as graph:
        check_that_the_latest_values_come_first(graph)


def test_the_frames_follow_rep_105_and_120(graph, newcomer):
    graph.robot.base(vx=0.2, wz=0.6, duration=2)
    graph.robot.squat(1)
    transforms = Buffer()
    _listener = TransformListener(transforms, newcomer.node)
    newcomer.until(lambda: transforms.can_transform("world", "base_footprint", Time()))

    def find(frame, parent="world"):
        found = transforms.lookup_transform(parent, frame, Time()).transform
        return join_pose(found.translation, found.rotation)

    parents = yaml.safe_load(transforms.all_frames_as_yaml())
    chain = [parents[frame]["parent"] for frame in ("base_footprint", "base_link", "odom")]
    assert chain == ["base_link", "odom", "world"]
    pelvis, footprint = graph.robot.state.pelvis, find("base_footprint")
    for pose in (find("pelvis"), find("base_link", "odom")):
        assert pose.to_list() == pytest.approx(pelvis.to_list(), abs=1e-9)
    between = (find("left_ankle_roll_link").position + find("right_ankle_roll_link").position) / 2
    assert footprint.position == pytest.approx([*between[:2], 0], abs=1e-6)
    assert (footprint.tilt, footprint.yaw) == pytest.approx((0, pelvis.yaw), abs=1e-6)
    assert pelvis.tilt > 0.1


def test_efforts_covariance_and_the_imu_of_a_robot_at_rest(graph, newcomer):
    graph.robot.squat(1)
    graph.robot.hand("left", 0)
    topics = {"joint_states": JointState, "odom": Odometry, "imu": Imu}
    received = [newcomer.collect(kind, topic) for topic, kind in topics.items()]
    newcomer.until(lambda: all(received))
    (joints, odometry, imu), pelvis = (each[0] for each in received), graph.robot.state.pelvis
    efforts = dict(zip(joints.name, joints.effort, strict=True))
    assert -100 < efforts["left_knee_joint"] < -10  # it straightens the knee, against the weight
    assert (odometry.header.frame_id, odometry.child_frame_id) == ("world", "pelvis")
    assert get_pose(odometry.pose.pose).to_list() == pelvis.to_list()
    for covariance in (odometry.pose.covariance, odometry.twist.covariance):
        assert np.linalg.eigvalsh(covariance.reshape(6, 6)).min() > 0
    assert (imu.header.frame_id, imu.orientation) == ("base_link", odometry.pose.pose.orientation)
    upwards = pelvis.rotation @ get_xyz(imu.linear_acceleration)
    assert upwards == pytest.approx([0, 0, 9.81], abs=0.2)


@pytest.mark.slow
def test_frames_are_even_at_a_rate_that_does_not_divide_the_steps(tmp_path):
    (tmp_path / "small.yaml").write_text("robot: {cameras: {width: 64, height: 48}}")
    with live_graph(tmp_path / "run", config=tmp_path / "small.yaml", camera_rate=10) as graph:
        frames = graph.public.collect(CameraInfo, "cam_head/camera_info")
        graph.public.until(lambda: frames)
        graph.robot.base(duration=2)
        graph.public.until(lambda: nanoseconds(frames[-1].header.stamp) > 3.1e9)
    stamps = sorted({nanoseconds(frame.header.stamp) for frame in frames})
    assert set(np.diff(stamps[:17])) == {0.12e9}
    assert "camera_rate 10 is rounded to 8.33" in (tmp_path / "run/launch.log").read_text()


def test_a_bad_reset_leaves_the_episode_running(graph):
    response = graph.truth.call(srv.Reset, "truth/reset", seed=0, layout=9)
    assert not response.success and "2 (hard)" in response.message
    assert graph.robot.hand("left", 1).ok


def test_t09_send_and_ros2_topic_reach_it(graph):
    environment = {"ROS_DOMAIN_ID": str(graph.episode.domain)}
    answer = json.loads(t09("send", '{"kind": "squat", "level": 0.2}', env=environment).stdout)
    assert (answer["status"], answer["state"]["crouch_level"]) == ("ok", 0.2)
    echo = (
        "ros2",
        "topic",
        "echo",
        "--no-daemon",
        "--once",
        "--field=instruction",
        "/t09/episode",
        "t09_msgs/msg/Episode",
    )
    assert "blue ball" in t09("exec", *echo, env=environment).stdout


def test_a_second_simulator_on_the_same_names_is_refused(graph, tmp_path):
    done = t09(
        "launch",
        "sim",
        "policy:=holosoma",
        f"out:={tmp_path}",
        env={"ROS_DOMAIN_ID": str(graph.episode.domain)},
        status=2,
    )
    assert "already runs" in done.stdout


@pytest.mark.slow
def test_episodes_a_b_a_equal_a_in_a_fresh_process_and_in_t09_run(
    demo, scripted_commands, tmp_path
):
    """These also have frames during motion, which must change neither physics nor images."""
    fresh = (demo[0] / "states.jsonl").read_bytes()
    with live_graph(tmp_path / "ros", camera_rate=1) as graph:
        for seed, commands in ((5, scripted_commands[:5]), (0, scripted_commands)):
            graph.reset(seed)
            for command in commands:
                graph.robot.send(command)
        graph.robot.finish()
        last = tmp_path / "ros/episode_0003"
        wait_for((last / "summary.png").exists)
    t09(
        "run",
        "--policy=holosoma",
        "--cmds",
        demo[0] / "commands.jsonl",
        "--out",
        tmp_path / "direct",
    )
    for folder in (last, tmp_path / "direct"):
        assert (folder / "states.jsonl").read_bytes() == fresh
        assert (folder / "keyframes/0009.jpg").read_bytes() == (
            demo[0] / "keyframes/0009.jpg"
        ).read_bytes()
    assert [each["score"] for each in read_json(tmp_path / "ros/_result.json")["details"].values()][
        ::2
    ] == [0, 1]


@pytest.mark.slow
def test_an_idle_episode_ends_and_integers_serve_as_floats(tmp_path):
    with live_graph(tmp_path, idle_timeout=1, scale=1) as graph:
        assert graph.final_score().outcome == "judged"
    assert read_json(tmp_path / "result.json")["end_reason"] == "idle_timeout"


@pytest.mark.slow
def test_a_client_outlives_a_restart_of_the_simulator(tmp_path):
    with leased_domain() as domain, ExitStack() as stack:
        robot = None
        for seed in (0, 1):
            options = SimOptions(seed=seed, policy="holosoma", out=str(tmp_path / str(seed)))
            with launch_episode(options, domain) as episode:
                robot = robot or stack.enter_context(connect(episode))
                scene = draw_placement(TASK, seed, 0)
                wait_for(
                    lambda robot=robot, scene=scene: (
                        f"{scene.ball_color} ball" in robot.episode.instruction
                    )
                )
                view = robot.observe().cameras["cam_head"]
                assert (
                    pixel_error(
                        view.image, scene.ball_color, view.K, view.pose.to_local(scene.ball_start)
                    )
                    < 2
                )
                assert robot.base(duration=2).ok and robot.observe().state.budget.steps_used == 55
