"""The robot's own values in `config/robot.yaml`."""

from typing import Annotated

from pydantic import ConfigDict, Field

from t09_sim.common.settings import Count, NonNegative, Number, Pair, Positive, Settings, Triple
from t09_sim.robot.reports import DEPTH

SevenAngles = Annotated[tuple[Number, ...], Field(min_length=7, max_length=7)]
CameraName = Annotated[str, Field(pattern=r"^[a-z](_?[a-z0-9]){0,30}$")]
StiffnessAndDamping = tuple[Positive, NonNegative]


class CameraMount(Settings):
    """A camera's pose on its link, and its field of view from top to bottom."""

    link: str
    position: Triple
    rpy: Triple
    fovy_deg: Annotated[Positive, Field(lt=170)]


class Cameras(Settings):
    """The images' size and noise, and the mounts by camera name."""

    width: Annotated[Count, Field(ge=16, le=4096)]
    height: Annotated[Count, Field(ge=16, le=4096)]
    noise: NonNegative
    depth: bool
    mounts: Annotated[dict[CameraName, CameraMount], Field(max_length=8)]

    @property
    def streams(self) -> list[str]:
        """The name of each camera, and of each one's depth if that is on."""
        return [*self.mounts, *(name + DEPTH for name in self.mounts if self.depth)]


class BaseLimits(Settings):
    """The limits and timing of `base` commands."""

    max_speed: tuple[Positive, Positive, Positive]
    default_duration: Positive
    braking_steps: Count
    turn_extra_steps: Count
    turn_tolerance: Positive
    carry_box: tuple[Pair, Pair, Pair]
    blocked_force: Positive


class SquatLimits(Settings):
    """The timing of `squat` commands, and the joint angles of level 1."""

    full_travel_time: Positive
    stillness_timeout: Positive
    settling_steps: Count
    deepest: dict[str, Number]


class EefLimits(Settings):
    """The pace, tolerances and limits of `eef` commands."""

    step_distance: Positive
    step_angle: Positive
    settling_steps: Count
    max_distance: Positive
    position_tolerance: Positive
    angle_tolerance: Positive
    blocked_force: Positive


class HandPoses(Settings):
    """The right hand's joint angles at closures 0 and 1."""

    steps: Count
    open: SevenAngles
    closed: SevenAngles


class FallLimits(Settings):
    """How much lower or more tilted the pelvis is once the robot has fallen."""

    drop: Positive
    tilt: Positive


class RobotConfig(Settings):
    """The cameras, the commands' limits and the controllers' values."""

    model_config = ConfigDict(extra="ignore")  # the file also has advice for the manual

    cameras: Cameras
    base: BaseLimits
    squat: SquatLimits
    eef: EefLimits
    hand: HandPoses
    arm_rest: SevenAngles
    gains: dict[str, StiffnessAndDamping]
    fall: FallLimits
