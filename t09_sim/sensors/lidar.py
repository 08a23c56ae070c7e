"""The Livox Mid-360: its points, its IMU, and a level scan that is made from those points."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from t09_sim.backends.mujoco.rays import RayCaster
from t09_sim.common.geometry import Array, Pose, vector
from t09_sim.robot.description import RobotDescription
from t09_sim.robot.joints import FOOT_LINK
from t09_sim.robot.kinematics import pose_error
from t09_sim.robot.setpoints import footprint_of
from t09_sim.sensors.motion import GRAVITY, ImuFlaws, ImuReading
from t09_sim.sensors.protocol import Sensor, TrueState, draws_for
from t09_sim.tasks.protocol import EpisodeSetup

SWEEP_TIME, SWEEP_POINTS = 0.1, 20_000
NEAREST, FARTHEST = 0.1, 40.0  # m
SCAN_BEAMS = 360  # from straight behind, anticlockwise
IMU_POSITION = vector([0.011, 0.02329, -0.04412])  # in the LiDAR's frame, whose axes it has
# As Livox's driver sends them. Here the time is in ns from the start of the episode.
POINT = np.dtype(
    [
        *((name, "<f4") for name in ("x", "y", "z", "intensity")),
        ("tag", "u1"),
        ("line", "u1"),
        ("timestamp", "<f8"),
    ]
)
_IMU_RATE = 200
_LOWEST, _HIGHEST = math.radians(-7), math.radians(52)
_LINES = 4
# Four beams turn and nod at rates with no common period, so that no sweep repeats another.
_TURN_RATE, _NOD_RATE = 181.3 + math.sqrt(2) / 100, 5 * math.sqrt(5) - 1.2  # Hz
_WHITE = 150  # the intensity of the brightest matt surface


@dataclass(frozen=True, eq=False)
class Sweep:
    """Each point is in the frame that the LiDAR had at the point's own time."""

    start: float  # s from the start of the episode
    points: NDArray[np.void]
    scan: Array  # each beam's range from `base_footprint` as it was at the start; inf if free


@dataclass(frozen=True, eq=False)
class LidarReading:
    """What has come in one step."""

    imu: list[tuple[float, ImuReading]]  # with their times, as a sweep's
    sweeps: list[Sweep]


class Lidar(Sensor[LidarReading]):
    """It has to read every step, whose `path` has to hold every physics step."""

    def __init__(self, setup: EpisodeSetup, robot: RobotDescription) -> None:
        self._settings, self._key = setup.config.robot.lidar, (setup.seed, setup.layout)
        self._mount, self._rays = self._settings.mount, RayCaster(robot, setup.scene)
        self._flaws = ImuFlaws("lidar/imu", self._key)
        physics_rate = setup.config.task.timing.physics_rate
        self._stride = max(1, physics_rate // _IMU_RATE)  # physics steps in a slice of a sweep
        self._slice_time = self._stride / physics_rate
        self._slices_in_sweep = max(1, round(SWEEP_TIME / self._slice_time))
        self._physics_steps = self._slices = 0
        self._parts: list[tuple[NDArray[np.void], Array]] = []

    def read(self, truth: TrueState) -> LidarReading:
        self._rays.place_things(truth.objects)
        if truth.step == 0:
            return self._begin(truth)
        reading = LidarReading([], [])
        for body in truth.path[1:]:
            self._physics_steps += 1
            if self._physics_steps % self._stride == 0:
                self._rays.place_robot(body)
                self._take_slice(reading, body.pelvis)
        return reading

    def _begin(self, truth: TrueState) -> LidarReading:
        """The first sweep is whole at once: in lockstep, no time passes until the robot moves."""
        self._rays.place_robot(truth.body)
        self._pose, self._velocity = self._locate(), np.zeros(3)
        self._parts = [self._measure(np.arange(SWEEP_POINTS), np.zeros(3))]
        self._parts[0][0]["timestamp"] = 0
        self._footprint = self._locate_footprint(truth.body.pelvis)
        return LidarReading([], [self._finish_sweep(0.0)])

    def _take_slice(self, reading: LidarReading, pelvis: Pose) -> None:
        before, velocity_before, time = self._pose, self._velocity, self._slice_time
        self._pose, rotation = self._locate(), self._pose.rotation
        turning = pose_error(self._pose, before)[3:] @ rotation / time
        self._velocity = (self._pose.apply(IMU_POSITION) - before.apply(IMU_POSITION)) / time
        felt = ((self._velocity - velocity_before) / time - GRAVITY) @ self._pose.rotation
        sweep, part = divmod(self._slices, self._slices_in_sweep)
        self._slices += 1
        exact = ImuReading(turning, felt)
        reading.imu.append((self._slices * time, self._flaws.add(exact, self._slices)))
        if sweep:
            first, last = (SWEEP_POINTS * it // self._slices_in_sweep for it in (part, part + 1))
            self._parts.append(
                self._measure(sweep * SWEEP_POINTS + np.arange(first, last), turning)
            )
        if part + 1 == self._slices_in_sweep:
            if sweep:
                reading.sweeps.append(self._finish_sweep(sweep * self._slices_in_sweep * time))
            self._footprint = self._locate_footprint(pelvis)

    def _measure(self, numbers: NDArray[np.int_], turning: Array) -> tuple[NDArray[np.void], Array]:
        """Those points; and in the world, the true and the measured place of each obstacle."""
        times = numbers * (self._slices_in_sweep * self._slice_time / SWEEP_POINTS)
        directions, pose = _aim(times, numbers % _LINES), self._pose
        # The rays leave from the slice's last pose, each turned back to its own time.
        turned = directions + (times - times[-1])[:, None] * (
            directions @ np.cross(turning, np.eye(3))
        )
        turned = turned @ pose.rotation.T
        hits = self._rays.cast(pose.position, turned, FARTHEST)
        noise = draws_for("lidar", *self._key, int(numbers[0])).standard_normal(len(numbers))
        ranges = hits.ranges + self._settings.noise * noise
        points = np.zeros(len(numbers), POINT)
        points["x"], points["y"], points["z"] = directions.T * ranges
        points["intensity"] = np.rint(_WHITE * hits.brightness)
        points["line"], points["timestamp"] = numbers % _LINES, np.rint(times * 1e9)
        is_seen = (hits.ranges > NEAREST) & (hits.ranges < FARTHEST)
        places = pose.position + turned * vector([hits.ranges, ranges])[..., None]
        low, high = sorted(self._settings.scan_heights)
        is_obstacle = (
            is_seen & ~hits.is_on_robot & (low < places[0, :, 2]) & (places[0, :, 2] < high)
        )
        return points[is_seen], places[:, is_obstacle]

    def _finish_sweep(self, start: float) -> Sweep:
        points, obstacles = zip(*self._parts, strict=True)
        self._parts, frame = [], self._footprint
        true, measured = (np.concatenate(obstacles, axis=1) - frame.position) @ frame.rotation
        bearings = np.arctan2(true[:, 1], true[:, 0])
        beams = np.rint((bearings / math.tau + 0.5) * SCAN_BEAMS).astype(int) % SCAN_BEAMS
        # The least of noisy ranges would be too short, so the truly nearest point counts.
        nearest_first = np.argsort(np.hypot(true[:, 0], true[:, 1]))
        found, first = np.unique(beams[nearest_first], return_index=True)
        scan = np.full(SCAN_BEAMS, np.inf)
        scan[found] = np.linalg.norm(measured[nearest_first[first], :2], axis=1)
        return Sweep(start, np.concatenate(points), scan)

    def _locate(self) -> Pose:
        torso, mount = self._rays.link_pose("torso_link"), self._mount
        return Pose.from_rotation(torso.apply(mount.position), torso.rotation @ mount.rotation)

    def _locate_footprint(self, pelvis: Pose) -> Pose:
        ankles = [self._rays.link_pose(link).position for link in FOOT_LINK.values()]
        return footprint_of(vector(ankles), pelvis)


def _aim(times: Array, lines: NDArray[np.int_]) -> Array:
    """The beams' directions, in the LiDAR's frame."""
    azimuths = math.tau * (_TURN_RATE * times + lines / _LINES)
    nods = np.abs(2 * (_NOD_RATE * times % 1) - 1)
    elevations = _LOWEST + (_HIGHEST - _LOWEST) * (lines + nods) / _LINES
    level = np.cos(elevations)
    return np.column_stack([level * np.cos(azimuths), level * np.sin(azimuths), np.sin(elevations)])
