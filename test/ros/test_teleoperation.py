from contextlib import closing

import pytest
from geometry_msgs.msg import Twist, TwistStamped

from support.live_graph import Side
from t09_sim.common.geometry import norm
from t09_sim.common.leases import leased_domain
from t09_sim.env.options import SimOptions
from t09_sim.ros.simulator.cmd_vel import VelocityListener


@pytest.fixture
def sides():
    with leased_domain() as domain, closing(Side(domain)) as ours, closing(Side(domain)) as user:
        yield ours, user


def test_a_twist_stamped_drives_when_asked_for(sides, episode, capfd):
    ours, user = sides
    driver = VelocityListener(ours.node, SimOptions(mode="realtime", enable_stamped_cmd_vel=True))
    publisher, message = user.node.create_publisher(TwistStamped, "cmd_vel", 1), TwistStamped()
    message.twist.linear.x = -0.3
    ours.until(publisher.get_subscription_count)
    ours.wait(lambda: False, 1.2)
    start = episode.scene_state.pelvis.position
    for _ in range(75):
        publisher.publish(message)
        ours.wait(lambda: False, 0.002)
        episode.drive(driver.velocity)
    assert 0.5 < norm(episode.scene_state.pelvis.position - start) < 1.1
    assert "Ignoring" not in capfd.readouterr().err


@pytest.mark.parametrize(
    ("options", "sent", "cure"),
    [
        ({"mode": "realtime"}, TwistStamped, "enable_stamped_cmd_vel:=true"),
        ({"mode": "realtime", "enable_stamped_cmd_vel": True}, Twist, "false for Twist"),
        ({}, Twist, "mode:=realtime"),
    ],
)
def test_a_publisher_that_goes_unheard_is_warned_of(sides, capfd, options, sent, cure):
    ours, user = sides
    VelocityListener(ours.node, SimOptions(**options))
    user.node.create_publisher(sent, "cmd_vel", 1)
    ours.until(lambda: cure in capfd.readouterr().err)
