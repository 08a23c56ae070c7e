"""The robot's own values in `config/robot.yaml`."""

import math
from collections.abc import Sequence
from typing import Annotated

from pydantic import Field

from t09_sim.common.errors import InputError, describe_unknown
from t09_sim.common.geometry import Pose, rotation_from_rpy
from t09_sim.common.plausibility import sensible
from t09_sim.common.settings import Count, NonNegative, Number, Positive, Settings
from t09_sim.robot.reports import DEPTH

SevenAngles = Annotated[tuple[Number, ...], Field(min_length=7, max_length=7)]
CameraName = Annotated[str, Field(pattern=r"^[a-z](_?[a-z0-9]){0,30}$")]
Stiffness = Annotated[Positive, sensible(0.1, 10_000, "N m/rad", "for a stable drive that moves")]
Damping = Annotated[NonNegative, sensible(0, 1000, "N m s/rad", "for a stable drive that moves")]
Angle = Annotated[Number, sensible(-6.3, 6.3, "rad", "which is a full turn")]
Offset = Annotated[Number, sensible(-3, 3, "m", "for a sensor to stay with the robot")]
Speed = Annotated[Positive, sensible(0.01, 2, "m/s", "for the robot to walk")]
TurnRate = Annotated[Positive, sensible(0.01, 4, "rad/s", "for the robot to turn")]
Nearby = Annotated[Number, sensible(-2, 2, "m", "for a place around the robot")]
LowestCarry = Annotated[Number, sensible(-2, 1.5, "m", "for a palm to get into the box")]
Steps = Annotated[Count, sensible(1, 1000, "steps", "since the budget does not cut them")]
Force = Annotated[Positive, sensible(0.1, math.inf, "N", "or any touch blocks a move")]
Pace = Annotated[Positive, sensible(1e-4, math.inf, "", "for a move to end")]


class CameraMount(Settings):
    """A camera's pose on its link, and its field of view from top to bottom."""

    link: str
    position: tuple[Offset, Offset, Offset]
    rpy: tuple[Angle, Angle, Angle]
    fovy_deg: Annotated[Positive, Field(lt=170), sensible(5, 170, "degrees", "for a lens")]


class Cameras(Settings):
    """The images' size and noise, and the mounts by camera name."""

    width: Annotated[Count, Field(ge=16, le=4096)]
    height: Annotated[Count, Field(ge=16, le=4096)]
    noise: Annotated[NonNegative, sensible(0, 127, "grey levels", "for an image to show anything")]
    depth: bool
    mounts: Annotated[dict[CameraName, CameraMount], Field(max_length=8)]

    @property
    def streams(self) -> list[str]:
        """The name of each camera, and of each one's depth if that is on."""
        return [*self.mounts, *(name + DEPTH for name in self.mounts if self.depth)]

    def choose(self, names: Sequence[str] | None) -> list[str]:
        """Those names, or with None all. Raises InputError for one that is no camera's."""
        for name in names or ():
            if name not in self.mounts:
                raise InputError(describe_unknown("camera", name, self.mounts))
        return list(self.mounts if names is None else names)

    def shape_at(self, size: int) -> tuple[int, int, int]:
        """Of an image in a square of `size`, or with 0 as it is."""
        return size or self.height, size or self.width, 3


class LidarSettings(Settings):
    """Whether there is a LiDAR, its pose on the torso, and what it measures."""

    enabled: bool
    position: tuple[Offset, Offset, Offset]
    rpy: tuple[Angle, Angle, Angle]
    noise: Annotated[NonNegative, sensible(0, 0.5, "m", "for a range to mean anything")]
    scan_heights: tuple[Nearby, Offset]

    @property
    def mount(self) -> Pose:
        return Pose.from_rotation(self.position, rotation_from_rpy(self.rpy))


Slip = Annotated[NonNegative, sensible(0, 0.2, "", "as a share of the way")]
HeadingDrift = Annotated[NonNegative, sensible(0, 60, "degrees a minute", "for the robot to steer")]


class OdometrySettings(Settings):
    """Whether the robot's idea of its own pose drifts, and by how much."""

    drifts: bool
    slip: tuple[Slip, Slip]
    heading_deg_per_min: tuple[HeadingDrift, HeadingDrift]


Delay = Annotated[NonNegative, sensible(0, 0.2, "s", "for a controller to keep its balance")]
Noise = Annotated[NonNegative, sensible(0, 10, "", "for a reading to mean anything")]


class MotorSettings(Settings):
    """Whether a program can command the motors itself, and the flaws that it then meets."""

    enabled: bool
    gantry: bool
    delay: tuple[Delay, Delay]
    encoder_noise: tuple[Noise, Noise]
    imu_noise: tuple[Noise, Noise, Noise]


class BaseLimits(Settings):
    """The limits and timing of `base` commands."""

    max_speed: tuple[Speed, Speed, TurnRate]
    default_duration: Positive
    braking_steps: Steps
    turn_extra_steps: Steps
    turn_tolerance: Positive
    carry_box: tuple[tuple[Nearby, Nearby], tuple[Nearby, Nearby], tuple[LowestCarry, Number]]
    blocked_force: Force


class SquatLimits(Settings):
    """The timing of `squat` commands, and the joint angles of level 1."""

    full_travel_time: Annotated[Positive, sensible(0.1, 120, "s", "for a squat")]
    stillness_timeout: Annotated[
        Positive, sensible(0, 120, "s", "since the budget does not cut it")
    ]
    settling_steps: Steps
    deepest: dict[str, Number]


class EefLimits(Settings):
    """The pace, tolerances and limits of `eef` commands."""

    step_distance: Pace
    step_angle: Pace
    settling_steps: Steps
    max_distance: Annotated[Positive, sensible(0.01, math.inf, "m", "for a palm to get anywhere")]
    position_tolerance: Positive
    angle_tolerance: Positive
    blocked_force: Force


class HandPoses(Settings):
    """The right hand's joint angles at closures 0 and 1."""

    steps: Steps
    open: SevenAngles
    closed: SevenAngles


class FallLimits(Settings):
    """How much lower or more tilted the pelvis is once the robot has fallen."""

    drop: Annotated[
        Positive, sensible(0.05, math.inf, "m", "or a robot that walks counts as fallen")
    ]
    tilt: Annotated[Positive, sensible(0.1, 3.2, "rad", "so that a fall is told from a step")]


InHand = Annotated[Number, sensible(-0.3, 0.3, "m", "for a spot in the hand")]
InReach = Annotated[Number, sensible(-1, 1, "m", "for a hand to reach it")]


class Grasp(Settings):
    """A grasp that works, for the right hand."""

    ball_in_palm: tuple[InHand, InHand, InHand]
    palm_rpy: tuple[Angle, Angle, Angle]
    empty_closure: Annotated[Positive, sensible(0, 1, "", "like any closure")]
    ball_from_pelvis: tuple[InReach, InReach]
    goal_from_pelvis: tuple[InReach, InReach]

    @property
    def point(self) -> tuple[float, float, float]:
        """Where a held thing's middle is, in the palm's frame."""
        return self.ball_in_palm


class RobotConfig(Settings):
    """The cameras, the commands' limits and the controllers' values."""

    cameras: Cameras
    lidar: LidarSettings
    odometry: OdometrySettings
    motors: MotorSettings
    payload: Annotated[NonNegative, sensible(0, 20, "kg", "for the legs to bear it")]
    disturbed: bool
    base: BaseLimits
    squat: SquatLimits
    eef: EefLimits
    hand: HandPoses
    arm_rest: SevenAngles
    gains: dict[str, tuple[Stiffness, Damping]]
    fall: FallLimits
    grasp: Grasp
