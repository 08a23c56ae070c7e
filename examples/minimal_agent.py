"""The smallest agent, in plain rclpy: look, walk a little, look again, finish.

./t09 demo --agent examples/minimal_agent.py
"""

import rclpy
from rclpy.action import ActionClient
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.time import Time
from sensor_msgs.msg import Image
from std_srvs.srv import Trigger
from t09_msgs.action import Base
from t09_msgs.msg import Episode
from tf2_ros import Buffer, TransformListener

LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)


def main() -> None:
    rclpy.init()
    # Wall time, not use_sim_time: the simulated clock stands still between commands.
    node = rclpy.create_node("minimal_agent", namespace="t09")
    latest = {}
    node.create_subscription(Episode, "episode", lambda m: latest.update(episode=m), LATCHED)
    node.create_subscription(Image, "cam_head/image_raw", lambda m: latest.update(image=m), LATCHED)
    transforms = Buffer()
    _listener = TransformListener(transforms, node)
    base, finish = ActionClient(node, Base, "base"), node.create_client(Trigger, "finish")

    def wait_until(condition):
        while not condition():
            rclpy.spin_once(node, timeout_sec=0.1)

    def result_of(future):
        wait_until(future.done)
        return future.result()

    def look(stamp) -> None:
        wait_until(lambda: "image" in latest and latest["image"].header.stamp == stamp)
        frame, time = latest["image"].header.frame_id, Time.from_msg(stamp)
        wait_until(lambda: transforms.can_transform("world", frame, time))
        camera = transforms.lookup_transform("world", frame, time).transform.translation
        print(f"An image from x = {camera.x:.2f}, y = {camera.y:.2f}, z = {camera.z:.2f}")

    wait_until(lambda: "episode" in latest and base.server_is_ready() and finish.service_is_ready())
    print(latest["episode"].instruction)
    look(latest["episode"].header.stamp)

    goal = result_of(base.send_goal_async(Base.Goal(vx=0.3, duration=2.0)))
    result = result_of(goal.get_result_async()).result.result
    print(f"{result.status}: {result.message}")
    look(result.state.header.stamp)  # the state carries the stamp of the images that show it

    result_of(finish.call_async(Trigger.Request()))
    rclpy.shutdown()


if __name__ == "__main__":
    main()
