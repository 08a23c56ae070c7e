import numpy as np
import pytest
from action_msgs.msg import GoalStatus
from geometry_msgs.msg import Twist
from rclpy.qos import QoSProfile
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import Image
from simulation_interfaces import srv
from simulation_interfaces.msg import EntityFilters, Result, SimulationState, SimulatorFeatures

from support.controller_clients import Controllers, gripper_goal
from support.live_graph import live_graph
from support.processes import read_json, t09, wait_for
from t09_sim.client import Robot
from t09_sim.client.messages import nanoseconds
from t09_sim.common.geometry import norm

pytestmark = [pytest.mark.realtime, pytest.mark.slow]
STOPPED, PLAYING, PAUSED = (
    SimulationState(state=getattr(SimulationState, f"STATE_{name}"))
    for name in ("STOPPED", "PLAYING", "PAUSED")
)


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    with live_graph(tmp_path_factory.mktemp("realtime"), mode="realtime", camera_rate=5) as running:
        running.clock = running.public.collect(Clock, "/clock", QoSProfile(depth=1))
        running.public.until(lambda: running.clock)
        yield running


def now(graph):
    graph.public.drain()
    return nanoseconds(graph.clock[-1].clock) / 1e9


def let_pass(graph, seconds, meanwhile=lambda: None):
    """Simulated seconds, so that a slow machine changes nothing."""
    end = now(graph) + seconds
    wait_for(lambda: meanwhile() or now(graph) >= end)


def robot_position(graph):
    position = graph.truth.call(
        srv.GetEntityState, "truth/get_entity_state", entity="robot"
    ).state.pose.position
    return np.array([position.x, position.y])


def test_cmd_vel_drives_and_stops_when_messages_stop(graph):
    publisher, twist = graph.public.node.create_publisher(Twist, "cmd_vel", 10), Twist()
    twist.linear.x = -0.3
    graph.public.until(publisher.get_subscription_count)
    start = robot_position(graph)
    let_pass(graph, 3, lambda: publisher.publish(twist))
    let_pass(graph, 3)
    stopped = robot_position(graph)
    let_pass(graph, 1)
    assert 0.7 < norm(stopped - start) < 1.3 and norm(robot_position(graph) - stopped) < 0.01
    assert graph.robot.state.budget.steps_max == 0


def test_cameras_run_at_their_rate_and_actions_still_work(graph):
    images = graph.public.collect(Image, "cam_head/image_raw", QoSProfile(depth=20))
    let_pass(graph, 3)
    gaps = np.diff(sorted({nanoseconds(image.header.stamp) for image in images}))
    assert np.median(gaps) == 0.2e9
    assert graph.robot.eef("left", (0, 0, 0.1)).ok
    assert graph.robot.observe().cameras["cam_head"].image.shape == (480, 640, 3)


def test_pause_holds_the_clock(graph):
    def set_state(state):
        return graph.truth.call(
            srv.SetSimulationState, "truth/set_simulation_state", state=state
        ).result.result

    assert [set_state(PAUSED), set_state(PAUSED)] == [
        Result.RESULT_OK,
        srv.SetSimulationState.Response.ALREADY_IN_TARGET_STATE,
    ]
    assert graph.truth.call(srv.GetSimulationState, "truth/get_simulation_state").state == PAUSED
    paused_at = now(graph)
    graph.public.wait(lambda: False, 1)
    assert now(graph) == paused_at
    with Robot(domain_id=graph.episode.domain, timeout=30) as newcomer:
        assert len(newcomer.observe().cameras) == 3
    assert (
        set_state(SimulationState(state=SimulationState.STATE_QUITTING))
        == Result.RESULT_FEATURE_UNSUPPORTED
    )
    assert set_state(PLAYING) == Result.RESULT_OK
    let_pass(graph, 0.5)


def test_a_goal_waits_through_a_pause_and_can_be_canceled_in_it(graph):
    controllers = Controllers(graph.public)
    graph.truth.call(srv.SetSimulationState, "truth/set_simulation_state", state=PAUSED)
    canceled = controllers.send(gripper_goal(0.8))
    graph.public.result(canceled.cancel_goal_async())
    assert controllers.outcome(canceled).status == GoalStatus.STATUS_CANCELED
    waiting = controllers.send(gripper_goal(0.1))
    graph.truth.call(srv.SetSimulationState, "truth/set_simulation_state", state=PLAYING)
    assert controllers.outcome(waiting).result.reached_goal


def test_entities(graph):
    def get(**filters):
        return graph.truth.call(
            srv.GetEntitiesStates, "truth/get_entities_states", filters=EntityFilters(**filters)
        )

    assert get().entities == ["robot", "ball", "table", "goal"]
    assert get(filter="^ba").states[0].pose.position.x == pytest.approx(1.123, abs=0.001)
    assert get(filter="(").result.result == Result.RESULT_OPERATION_FAILED
    assert (
        graph.truth.call(srv.GetEntityState, "truth/get_entity_state", entity="cat").result.result
        == Result.RESULT_NOT_FOUND
    )


def test_a_reset_keeps_the_clock_and_the_run_is_unranked(graph):
    def reset(scope):
        return graph.truth.call(
            srv.ResetSimulation, "truth/reset_simulation", scope=scope
        ).result.result

    before, scopes = now(graph), srv.ResetSimulation.Request
    assert [reset(scopes.SCOPE_TIME), reset(scopes.SCOPE_STATE)] == [
        Result.RESULT_FEATURE_UNSUPPORTED,
        Result.RESULT_OK,
    ]
    let_pass(graph, 0.2)
    assert (
        now(graph) > before
        and norm(robot_position(graph) - graph.robot.state.start.position[:2]) < 0.01
    )
    assert read_json(graph.out / "result.json")["ranked"] is False
    assert t09("replay", graph.out).stdout.startswith("reproduced")


def test_stopping_resets_and_pauses_and_a_stopped_simulation_can_be_played(graph):
    def set_state(state):
        return graph.truth.call(
            srv.SetSimulationState, "truth/set_simulation_state", state=state
        ).result.result

    def get_state():
        return graph.truth.call(srv.GetSimulationState, "truth/get_simulation_state").state

    codes, start = srv.SetSimulationState.Response, robot_position(graph)
    assert graph.robot.base(vx=-0.3).ok and norm(robot_position(graph) - start) > 0.2
    assert [set_state(STOPPED), set_state(STOPPED), set_state(PAUSED)] == [
        Result.RESULT_OK,
        codes.ALREADY_IN_TARGET_STATE,
        codes.INCORRECT_TRANSITION,
    ]
    stopped_at = now(graph)
    graph.public.wait(lambda: False, 0.5)
    assert get_state() == STOPPED and now(graph) == stopped_at
    assert norm(robot_position(graph) - start) < 0.02
    assert (set_state(PLAYING), get_state()) == (Result.RESULT_OK, PLAYING)
    let_pass(graph, 0.2)
    graph.robot.finish()
    assert (get_state(), set_state(PLAYING), get_state()) == (STOPPED, Result.RESULT_OK, PLAYING)
    let_pass(graph, 0.2)


def test_pause_is_declared_only_where_it_works(graph, tmp_path):
    with live_graph(tmp_path) as lockstep:
        features = [
            set(
                each.truth.call(
                    srv.GetSimulatorFeatures, "truth/get_simulator_features"
                ).features.features
            )
            for each in (graph, lockstep)
        ]
        refusal = lockstep.truth.call(
            srv.SetSimulationState, "truth/set_simulation_state", state=PLAYING
        )
    assert features[0] - features[1] == {
        SimulatorFeatures.SIMULATION_STATE_SETTING,
        SimulatorFeatures.SIMULATION_STATE_PAUSE,
    }
    assert refusal.result.result == Result.RESULT_FEATURE_UNSUPPORTED
