"""Plain clients of the trajectory and gripper controllers."""

from control_msgs.action import FollowJointTrajectory, GripperCommand
from rclpy.action import ActionClient
from rclpy.duration import Duration
from rclpy.qos import QoSProfile
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

ARM_ACTION = "right_arm_controller/follow_joint_trajectory"
HAND_ACTION = "right_hand_controller/gripper_cmd"


def trajectory_goal(names, times, path):
    points = [
        JointTrajectoryPoint(
            positions=list(map(float, angles)), time_from_start=Duration(seconds=time).to_msg()
        )
        for time, angles in zip(times, path, strict=True)
    ]
    trajectory = JointTrajectory(joint_names=list(names), points=points)
    return FollowJointTrajectory.Goal(trajectory=trajectory)


def gripper_goal(position):
    goal = GripperCommand.Goal()
    goal.command.position = position
    return goal


class Controllers:
    """On one side of a live graph."""

    def __init__(self, side):
        self._side, self.feedback = side, []
        backlog = {"feedback_sub_qos_profile": QoSProfile(depth=1000)}
        self._arm = ActionClient(side.node, FollowJointTrajectory, ARM_ACTION, **backlog)
        self._hand = ActionClient(side.node, GripperCommand, HAND_ACTION)
        side.until(lambda: self._arm.server_is_ready() and self._hand.server_is_ready())
        side.wait(lambda: False, 0.5)  # a response is lost if the server has yet to find us

    def send(self, goal):
        client = self._hand if isinstance(goal, GripperCommand.Goal) else self._arm
        self.feedback = received = []
        sent = client.send_goal_async(goal, lambda message: received.append(message.feedback))
        return self._side.result(sent)

    def outcome(self, handle):
        return self._side.result(handle.get_result_async())

    def run(self, goal):
        return self.outcome(self.send(goal))
