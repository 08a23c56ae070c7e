"""If one of these fails with a new rclpy, `client/rclpy_internals.py` has to follow it."""

import inspect
from contextlib import closing

import pytest
from rclpy.action import ActionServer
from std_msgs.msg import String

from support.live_graph import Side
from support.processes import wait_for
from t09_sim.client.interface import latched
from t09_sim.client.rclpy_internals import PolledSubscription
from t09_sim.common.leases import leased_domain


@pytest.fixture
def side():
    with leased_domain() as domain, closing(Side(domain)) as opened:
        opened.node.create_publisher(String, "words", latched()).publish(String(data="hello"))
        yield opened


def test_a_message_can_be_taken_without_an_executor(side):
    subscription = PolledSubscription(side.node, String, "words", latched())
    side.wait(lambda: False, 0.3)  # spinning must leave it where it is
    assert wait_for(lambda: [each.data for each in subscription.take()], 10) == ["hello"]


def test_ready_callbacks_run_without_waiting(side):
    received = side.collect(String, "words")
    wait_for(lambda: side.drain() or received, 10)
    assert [each.data for each in received] == ["hello"]


def test_the_action_server_still_has_the_methods_that_we_override():
    assert inspect.iscoroutinefunction(ActionServer._execute_expire_goals)
    assert "_execute_expire_goals(" in inspect.getsource(ActionServer.execute)
    assert len(inspect.signature(ActionServer.notify_execute).parameters) == 3
