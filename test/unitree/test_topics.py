"""A launch with unitree:=true, as a program on its DDS domain finds it."""

import math

import numpy as np
import pytest
from cyclonedds.builtin import (
    BuiltinDataReader,
    BuiltinTopicDcpsPublication,
    BuiltinTopicDcpsSubscription,
)
from cyclonedds.domain import DomainParticipant
from cyclonedds.idl import make_idl_struct, types
from cyclonedds.pub import DataWriter
from cyclonedds.topic import Topic
from rclpy.serialization import deserialize_message
from sensor_msgs.msg import PointCloud2

from support.live_graph import live_graph
from support.processes import t09, wait_for
from t09_sim.unitree import messages
from t09_sim.unitree.client import UnitreeClient
from t09_sim.unitree.messages import HAND_CMD, HAND_STATE, IMU_STATE, LOW_CMD, LOW_STATE
from t09_sim.unitree.network import take
from t09_sim.unitree.packets import wrap

pytestmark = [pytest.mark.unitree, pytest.mark.slow]


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    with live_graph(tmp_path_factory.mktemp("unitree"), unitree=True, lidar=True) as graph:
        graph.g1 = UnitreeClient(1, "lo", timeout=60)
        yield graph


@pytest.fixture
def graph(running):
    running.reset()
    running.logged_before = len((running.out / "launch.log").read_text())
    return running


def let_pass(graph, seconds, meanwhile=lambda: None):
    """Simulated seconds, so that a slow machine changes nothing."""
    end = graph.g1.read()["tick"] + 1000 * seconds
    while (state := graph.g1.read())["tick"] < end:
        meanwhile()
    return state


def log_of_episode(graph):
    def read():
        return (graph.out / "launch.log").read_text()[graph.logged_before :]

    graph.robot.finish()
    wait_for(lambda: "In this episode" in read())
    return read()


def holding(graph):
    state, command = graph.g1.read(), LOW_CMD.new()
    command["mode_machine"] = state["mode_machine"]
    motors = command["motor_cmd"][:29]
    motors["mode"], motors["q"], motors["kp"], motors["kd"] = (
        1,
        state["motor_state"]["q"][:29],
        1000,
        10,
    )
    return command


def test_lowstate_comes_for_each_tick_with_its_crc_and_imus(graph):
    reader = graph.g1.network.reader("lowstate", LOW_STATE.idl, 1000)
    let_pass(graph, 1)
    states = [LOW_STATE.decode(it.data) for it in take(reader, 1000)]
    assert len(states) > 400 and set(np.diff([it["tick"] for it in states])) == {2}
    assert all(it["crc"] == LOW_STATE.checksum(it) for it in states)
    assert states[-1]["motor_state"]["q"][3] == pytest.approx(0.67, abs=0.05)
    for imu in (states[-1]["imu_state"], graph.g1.read("secondary_imu", IMU_STATE)):
        assert imu["accelerometer"] == pytest.approx([0, 0, 9.81], abs=0.5)
        assert imu["rpy"][2] == pytest.approx(graph.robot.state.pelvis.yaw, abs=0.02)
    assert graph.g1.read("lf/lowstate")["tick"] % 50 == 0


@pytest.mark.parametrize("byte", ["byte", "uint8"], ids=["cyclone 0.10", "cyclone 11"])
def test_a_program_of_either_cyclone_is_served_and_sent_no_description(graph, byte):
    fields = {"header": messages.RequestHeader, "parameter": str}
    fields["binary"] = types.sequence[getattr(types, byte)]
    request = make_idl_struct("Request", "unitree_api.msg.dds_.Request_", fields)
    program = DomainParticipant(1)
    writer = DataWriter(program, Topic(program, "rt/api/sport/request", request))
    wait_for(writer.get_matched_subscriptions)
    for kind in (BuiltinTopicDcpsPublication, BuiltinTopicDcpsSubscription):
        announced = take(BuiltinDataReader(program, kind), 1000)
        ours = [
            it
            for it in announced
            if it.topic_name.startswith("rt/") and it.participant_key != program.guid
        ]
        assert len(ours) > 5 and all(it.type_id is None for it in ours)  # 0.10 would crash on one


def test_the_lidar_has_unitrees_name(graph):
    reader = graph.g1.network.reader("utlidar/cloud_livox_mid360", messages.POINT_CLOUD)
    wait_for(reader.read)
    assert deserialize_message(take(reader, 1)[0].data, PointCloud2).width > 10_000


def test_a_velocity_turns_it_and_the_getters_answer(graph):
    call, before = graph.g1.call, graph.g1.read()["imu_state"]["rpy"][2]
    assert call("sport", 7105, velocity=[0, 0, 0.4], duration=2) == (0, None)
    let_pass(graph, 1)
    assert [call("sport", it) for it in (7001, 7002)] == [(0, {"data": 500}), (0, {"data": 1})]
    assert call("sport", 7005)[1]["data"] == pytest.approx(0.755, abs=0.01)
    assert let_pass(graph, 2)["imu_state"]["rpy"][2] - before == pytest.approx(0.8, abs=0.15)
    assert graph.robot.hand("left", 1).reason == "other_controller"


def test_what_it_cannot_do_gets_a_code_and_one_line(graph):
    call = graph.g1.call
    assert [call("sport", 7106, data=0)[0] for _ in range(3)] == [7303] * 3
    assert call("sport", 7101, data=702)[0] == 7302
    assert call("sport", 7105, velocity=[math.nan, 0, 0])[0] == 3204
    assert call("sport", 7105, velocity=[0])[0] == 3204
    assert call("sport", 9999)[0] == call("arm", 7106, data=26)[0] == 3203
    log = log_of_episode(graph)
    assert log.count("has no gestures") == 1 and "7106 unknown_task (3)" in log


def test_a_late_or_unreadable_request_does_nothing(graph):
    header = messages.RequestHeader(
        messages.Identity(1, 7101), messages.Lease(0), messages.Policy(0, False)
    )
    damp, unreadable = (messages.Request(header, text, []) for text in ('{"data": 1}', "cafe"))
    data = unreadable.serialize().replace(b"cafe", b"caf\xe9")
    unreadable.serialize = lambda **_settings: data
    writer = graph.g1.network.writer("api/sport/request", messages.Request)
    let_pass(graph, 0.5, lambda: writer.write(unreadable))
    assert "not in UTF-8" in log_of_episode(graph)
    writer.write(damp)
    graph.reset()
    assert graph.g1.call("sport", 7001) == (0, {"data": 500})


def test_the_right_hand_has_its_index_finger_first(graph):
    command, angles = HAND_CMD.new(), [0, 0, 0, 1.0, 0.5, 0.2, 0.1]
    motors = command["motor_cmd"]
    motors["q"], motors["kp"], motors["kd"] = angles, 1.5, 0.1
    let_pass(graph, 1, lambda: graph.g1.write("dex3/right/cmd", HAND_CMD, command))
    state = graph.g1.read("dex3/right/state", HAND_STATE)
    assert state["motor_state"]["q"] == pytest.approx(angles, abs=0.05)
    graph.robot.finish()
    assert graph.robot.state.joint_positions["right_hand_index_0_joint"] == pytest.approx(
        1, abs=0.05
    )


def test_bad_commands_are_dropped_counted_and_logged_once(graph):
    g1, good = graph.g1, holding(graph)
    let_pass(graph, 0.3, lambda: g1.write("lowcmd", LOW_CMD, good))
    assert g1.call("motion_switcher", 1003)[0] == 0
    assert g1.call("motion_switcher", 1001)[1]["name"] == ""
    bad = [good.copy() for _ in range(3)]
    bad[0]["mode_machine"], bad[1]["motor_cmd"]["q"][0], bad[2]["motor_cmd"]["kp"][0] = (
        0,
        np.nan,
        1e4,
    )
    for command in bad:
        let_pass(graph, 0.2, lambda command=command: g1.write("lowcmd", LOW_CMD, command))
    writer, good["crc"] = g1.network.writer("lowcmd", LOW_CMD.idl), 1
    let_pass(graph, 0.5, lambda: writer.write(wrap(LOW_CMD.idl, LOW_CMD.encode(good))))
    log = log_of_episode(graph)
    assert log.count("dropped a command") == 5 and not graph.robot.state.fallen
    for cause in ("not_released", "wrong_mode_machine", "not_finite", "past_limit", "wrong_crc"):
        assert f"lowcmd: {cause} " in log


def test_the_first_source_keeps_the_joints_and_its_silence_brings_damping(graph):
    g1, command, limp = graph.g1, holding(graph), LOW_CMD.new()
    limp["mode_machine"] = messages.MODE_MACHINE
    limp["crc"], second = LOW_CMD.checksum(limp), g1.network.writer("lowcmd", LOW_CMD.idl)
    g1.call("motion_switcher", 1003)

    def send_both():
        g1.write("lowcmd", LOW_CMD, command)
        second.write(wrap(LOW_CMD.idl, LOW_CMD.encode(limp)))

    let_pass(graph, 0.2, lambda: g1.write("lowcmd", LOW_CMD, command))
    assert let_pass(graph, 1, send_both)["motor_state"]["q"][3] < 0.8
    let_pass(graph, 2.5)
    log = log_of_episode(graph)
    assert "another program commands" in log and "gone to damping" in log
    assert graph.robot.state.fallen


def test_a_flood_takes_no_memory(graph):
    g1, command = graph.g1, holding(graph)
    simulator = graph.episode.processes()["simulator"]
    g1.call("motion_switcher", 1003)

    def flood():
        for _ in range(10):
            g1.write("lowcmd", LOW_CMD, command)

    let_pass(graph, 1, flood)
    before = simulator.memory_info().rss
    let_pass(graph, 4, flood)  # some 20 MB
    assert simulator.memory_info().rss - before < 5e6


def test_it_does_not_start_beside_another_robot(tmp_path):
    _robot = UnitreeClient(7, "lo").network.writer("lowstate", LOW_STATE.idl)
    flags = ("--unitree", "--agent=null", "--policy=holosoma", "--out", tmp_path / "run")
    assert "may be a real robot" in t09("demo", *flags, "--unitree-domain-id=7", status=2).stderr
    assert "domain 0 is the real" in t09("demo", *flags, "--unitree-domain-id=0", status=2).stderr
