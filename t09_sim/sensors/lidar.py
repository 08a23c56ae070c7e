"""The Livox Mid-360: its points, its IMU, and a level scan that is made from those points."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from t09_sim.backends.mujoco.rays import Hits, RayCaster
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
_LINE_OF_POINT = np.arange(SWEEP_POINTS) % _LINES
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


@dataclass(frozen=True, eq=False)
class _Slice:
    """Rays that leave from one place. Their directions are along the world's axes."""

    origin: Array
    directions: Array
    hits: Hits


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
        self._sweep_time = self._slices_in_sweep * self._slice_time
        self._physics_steps = self._slices = 0
        self._parts: list[_Slice] = []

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
        self._start_sweep(0, truth.body.pelvis)
        self._cast(slice(None), np.zeros(3))
        sweep = self._finish_sweep(0)
        sweep.points["timestamp"] = 0
        return LidarReading([], [sweep])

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
            self._cast(slice(first, last), turning)
        if part + 1 == self._slices_in_sweep:
            if sweep:
                reading.sweeps.append(self._finish_sweep(sweep))
            self._start_sweep(sweep + 1, pelvis)

    def _start_sweep(self, number: int, pelvis: Pose) -> None:
        self._times = (number + np.arange(SWEEP_POINTS) / SWEEP_POINTS) * self._sweep_time
        self._directions, self._parts = _aim(self._times), []
        self._footprint = self._locate_footprint(pelvis)

    def _cast(self, part: slice, turning: Array) -> None:
        """The rays leave from the slice's last pose, each turned back to its own time."""
        times, directions, pose = self._times[part], self._directions[part], self._pose
        x, y, z = turning
        change = directions @ vector([[0, z, -y], [-z, 0, x], [y, -x, 0]])
        turned = (directions + (times - times[-1])[:, None] * change) @ pose.rotation.T
        hits = self._rays.cast(pose.position, turned, FARTHEST)
        self._parts.append(_Slice(pose.position, turned, hits))

    def _finish_sweep(self, number: int) -> Sweep:
        hits = [it.hits for it in self._parts]
        true = np.concatenate([it.ranges for it in hits])
        noise = draws_for("lidar", *self._key, number).standard_normal(SWEEP_POINTS)
        measured = true + self._settings.noise * noise
        points = np.zeros(SWEEP_POINTS, POINT)
        points["x"], points["y"], points["z"] = self._directions.T * measured
        points["intensity"] = np.rint(_WHITE * np.concatenate([it.brightness for it in hits]))
        points["line"], points["timestamp"] = _LINE_OF_POINT, np.rint(self._times * 1e9)
        is_seen = (true > NEAREST) & (true < FARTHEST)
        is_thing = is_seen & ~np.concatenate([it.is_on_robot for it in hits])
        scan = self._make_scan(true, measured, is_thing)
        return Sweep(number * self._sweep_time, points if is_seen.all() else points[is_seen], scan)

    def _make_scan(self, true_ranges: Array, ranges: Array, is_thing: NDArray[np.bool_]) -> Array:
        frame, parts = self._footprint, self._parts
        counts = [len(it.directions) for it in parts]
        origins = np.repeat([frame.to_local(it.origin) for it in parts], counts, axis=0)
        directions = np.concatenate([it.directions for it in parts]) @ frame.rotation
        heights = origins[:, 2] + true_ranges * directions[:, 2]
        low, high = sorted(self._settings.scan_heights)
        kept = np.flatnonzero(is_thing & (low < heights) & (heights < high))
        origins, directions = origins[kept, :2], directions[kept, :2]
        true = origins + directions * true_ranges[kept, None]
        bearings = np.arctan2(true[:, 1], true[:, 0])
        beams = np.rint((bearings / math.tau + 0.5) * SCAN_BEAMS).astype(int) % SCAN_BEAMS
        # The least of noisy ranges would be too short, so the truly nearest point counts.
        squares, least = np.square(true) @ [1.0, 1.0], np.full(SCAN_BEAMS, np.inf)
        np.minimum.at(least, beams, squares)
        nearest = np.flatnonzero(squares == least[beams])
        measured = origins[nearest] + directions[nearest] * ranges[kept[nearest], None]
        scan = np.full(SCAN_BEAMS, np.inf)
        scan[beams[nearest]] = np.linalg.norm(measured, axis=1)
        return scan

    def _locate(self) -> Pose:
        torso, mount = self._rays.link_pose("torso_link"), self._mount
        return Pose.from_rotation(torso.apply(mount.position), torso.rotation @ mount.rotation)

    def _locate_footprint(self, pelvis: Pose) -> Pose:
        ankles = [self._rays.link_pose(link).position for link in FOOT_LINK.values()]
        return footprint_of(vector(ankles), pelvis)


def _aim(times: Array) -> Array:
    """The directions of a sweep's beams, in the LiDAR's frame."""
    turns = _TURN_RATE * times + _LINE_OF_POINT / _LINES
    nods = np.abs(2 * (_NOD_RATE * times - np.floor(_NOD_RATE * times)) - 1)
    # In single precision, whose sines are many times as quick.
    azimuths = (math.tau * (turns - np.floor(turns))).astype(np.float32)
    elevations = _LOWEST + (_HIGHEST - _LOWEST) * (_LINE_OF_POINT + nods) / _LINES
    level, up = (function(elevations.astype(np.float32)) for function in (np.cos, np.sin))
    return np.column_stack([level * np.cos(azimuths), level * np.sin(azimuths), up]).astype(float)
