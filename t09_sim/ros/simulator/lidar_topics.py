"""The LiDAR's points, its IMU and the level scan."""

import math
from array import array
from collections.abc import Callable, Sequence

from rclpy.node import Node
from rclpy.serialization import serialize_message
from sensor_msgs.msg import Imu, LaserScan, PointCloud2, PointField

from t09_sim.client.messages import to_header, to_time
from t09_sim.env.episode import Episode
from t09_sim.ros.flow_control import LIDAR_BACKLOGS
from t09_sim.ros.simulator import frames
from t09_sim.ros.simulator.latched_topic import LatchedTopic, RecorderCopy, ResendSchedule
from t09_sim.ros.simulator.motion_topics import fill_imu
from t09_sim.sensors.lidar import FARTHEST, NEAREST, POINT, SCAN_BEAMS, SWEEP_TIME, Lidar, Sweep
from t09_sim.sensors.protocol import TrueState

_DATATYPES = {"<f4": PointField.FLOAT32, "<f8": PointField.FLOAT64, "|u1": PointField.UINT8}
_FIELDS = [
    PointField(name=name, offset=offset, datatype=_DATATYPES[kind.str], count=1)
    for name, (kind, offset, *_) in (POINT.fields or {}).items()
]
_BEAM_ANGLE = math.tau / SCAN_BEAMS
_KEPT_SWEEPS, _KEPT_IMU = 10, 200  # so that a lost one can be sent again

Copy = Callable[[Callable[[], bytes]], None]  # it encodes a message only if it needs that


class LidarTopics:
    """A cloud and its scan carry the stamp of their sweep's start."""

    def __init__(self, nodes: Sequence[Node], truth: Node, *, is_recorded: bool) -> None:
        self._resends = ResendSchedule()

        def offer(kind: type, topic: str, depth: int) -> LatchedTopic:
            copy = RecorderCopy(truth, LIDAR_BACKLOGS[topic], is_recorded)
            return LatchedTopic(nodes, kind, topic, depth, self._resends.request, copy)

        self._points = offer(PointCloud2, "lidar/points", _KEPT_SWEEPS)
        self._scan = offer(LaserScan, "scan", _KEPT_SWEEPS)
        self._imu = offer(Imu, "lidar/imu", _KEPT_IMU)
        self._felt = Imu(header=to_header(0, frames.LIDAR_IMU))
        self._felt.orientation_covariance[0] = -1  # it has no orientation
        self.copy_to(lambda _encode: None, lambda _encode: None)

    def copy_to(self, points: Copy, imu: Copy) -> None:
        self._copy_points, self._copy_imu = points, imu

    def begin(self, episode: Episode, start_ns: int) -> None:
        self._lidar = Lidar(episode.setup, episode.simulation.description)
        self._start_ns = start_ns

    def follow(self, truth: TrueState) -> None:
        """With every moment of the episode."""
        reading = self._lidar.read(truth)
        for time, felt in reading.imu:
            self._felt.header.stamp = to_time(self._start_ns + round(time * 1e9))
            fill_imu(self._felt, felt)
            self._imu.publish(self._felt)
            self._copy_imu(lambda: serialize_message(self._felt))
        for sweep in reading.sweeps:
            self._latest = self._make_cloud(sweep), self._make_scan(sweep)
            self._send()
            self._copy_points(lambda: serialize_message(self._latest[0]))

    def serve_newcomers(self, *, is_still: bool) -> None:
        """Only while time stands still: a localiser would trip over a sweep that came twice."""
        if self._resends.is_due() and is_still:
            self._send()

    def _send(self) -> None:
        cloud, scan = self._latest
        self._points.publish(cloud)
        self._scan.publish(scan)

    def _make_cloud(self, sweep: Sweep) -> PointCloud2:
        points, data = sweep.points, array("B")
        points["timestamp"] = points["timestamp"].astype(float) + self._start_ns
        data.frombytes(points.tobytes())
        return PointCloud2(
            header=to_header(self._start_ns + round(sweep.start * 1e9), frames.LIDAR),
            height=1,
            width=len(points),
            fields=_FIELDS,
            point_step=POINT.itemsize,
            row_step=points.nbytes,
            data=data,
            is_dense=True,
        )

    def _make_scan(self, sweep: Sweep) -> LaserScan:
        return LaserScan(
            header=to_header(self._start_ns + round(sweep.start * 1e9), frames.SCAN),
            angle_min=-math.pi,
            angle_max=math.pi - _BEAM_ANGLE,
            angle_increment=_BEAM_ANGLE,
            scan_time=SWEEP_TIME,
            range_min=NEAREST,
            range_max=FARTHEST,
            ranges=array("f", sweep.scan),
        )
