"""The map and its named places."""

from array import array
from collections.abc import Sequence

import numpy as np
from nav_msgs.msg import OccupancyGrid
from rclpy.node import Node
from std_msgs.msg import ColorRGBA
from visualization_msgs.msg import Marker, MarkerArray

from t09_sim.client.messages import set_pose, set_xyz, to_header
from t09_sim.common.geometry import Pose, rotation_z
from t09_sim.ros.simulator.latched_topic import LatchedTopic
from t09_sim.scene.room_map import map_room
from t09_sim.scene.scene import Scene

_TEXT_HEIGHT = 0.2


class MapTopics:
    """They are sent at the start of each episode."""

    def __init__(self, nodes: Sequence[Node]) -> None:
        self._map = LatchedTopic(nodes, OccupancyGrid, "map")
        self._places = LatchedTopic(nodes, MarkerArray, "places")

    def publish(self, scene: Scene, time_ns: int) -> None:
        room, header = map_room(scene), to_header(time_ns)
        grid = OccupancyGrid(
            header=header, data=array("b", (100 * room.occupied).astype(np.int8).tobytes())
        )
        info = grid.info
        info.height, info.width = room.occupied.shape
        info.resolution, info.map_load_time = room.resolution, header.stamp
        set_xyz(info.origin.position, [*room.origin, 0])
        self._map.publish(grid)
        places = MarkerArray()
        for name, (x, y, heading) in room.places.items():
            label = Marker(header=to_header(0), ns=name, text=name, type=Marker.TEXT_VIEW_FACING)
            label.scale.z, label.color = _TEXT_HEIGHT, ColorRGBA(r=1.0, g=0.6, a=1.0)
            set_pose(label.pose, Pose.from_rotation([x, y, 0], rotation_z(heading)))
            places.markers.append(label)
        self._places.publish(places)
