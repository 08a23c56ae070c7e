"""The frames that do not move, and the robot's description."""

from collections.abc import Sequence

from geometry_msgs.msg import TransformStamped
from rclpy.node import Node
from std_msgs.msg import Header, String
from tf2_msgs.msg import TFMessage

from t09_sim.client.interface import ODOM_FRAME, WORLD_FRAME
from t09_sim.common.geometry import Pose
from t09_sim.env.simulation import Simulation
from t09_sim.ros.simulator.latched_topic import LatchedTopic
from t09_sim.sensors.lidar import IMU_POSITION

BASE, FOOTPRINT = "base_link", "base_footprint"
LIDAR, LIDAR_IMU, SCAN = "mid360_link", "mid360_imu_link", "scan_link"
_SCAN_HEIGHT = 0.5  # m; on the floor, a costmap's lowest height would cut half of a scan off
_SAME = Pose.from_list([0, 0, 0, 1, 0, 0, 0])


def make_transform(parent: str, child: str, pose: Pose = _SAME) -> TransformStamped:
    message = TransformStamped(header=Header(frame_id=parent), child_frame_id=child)
    place_transform(message, pose)
    return message


def place_transform(message: TransformStamped, pose: Pose) -> None:
    shift, turn = message.transform.translation, message.transform.rotation
    shift.x, shift.y, shift.z, turn.w, turn.x, turn.y, turn.z = pose.to_list()


class StaticFrames:
    """Publishes `/tf_static` and `robot_description`."""

    def __init__(self, nodes: Sequence[Node], simulation: Simulation) -> None:
        self._simulation, robot = simulation, simulation.description
        config = simulation.config.robot
        self._topic = LatchedTopic(nodes, TFMessage, "/tf_static")
        self._fixed = [make_transform(BASE, "pelvis")]
        if not config.odometry.drifts:  # otherwise that is for the user's localiser to say
            self._fixed.insert(0, make_transform(WORLD_FRAME, ODOM_FRAME))
        # The URDF is older than the present G1, whose LiDAR hangs upside down.
        moved = {"mid360_joint": config.lidar.mount} if config.lidar.enabled else {}
        self._fixed += [
            make_transform(joint.parent, joint.child, moved.get(name, joint.origin))
            for name, joint in robot.joints.items()
            if joint.axis is None
        ]
        if config.lidar.enabled:
            raised = Pose.from_list([0, 0, _SCAN_HEIGHT, *_SAME.quat])
            self._fixed.append(make_transform(LIDAR, LIDAR_IMU, Pose(IMU_POSITION, _SAME.quat)))
            self._fixed.append(make_transform(FOOTPRINT, SCAN, raised))
        self._mounts: list[TransformStamped] | None = None
        self._description = LatchedTopic(nodes, String, "robot_description")
        urdf = robot.urdf_text(f"{robot.mesh_folder.as_uri()}/", moved)
        self._description.publish(String(data=urdf))

    def publish(self) -> None:
        """At the start of an episode, which can have moved the cameras."""
        mounts = [make_transform(it.link, it.frame, it.mount) for it in self._simulation.cameras]
        if mounts != self._mounts:
            self._mounts = mounts
            self._topic.publish(TFMessage(transforms=self._fixed + mounts))
