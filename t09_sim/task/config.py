"""The contents of `config/task.yaml`."""

from typing import Self

from pydantic import model_validator

from t09_sim.common.settings import Count, NonNegative, Pair, Positive, Settings, Triple


class Timing(Settings):
    action_rate: Count
    control_rate: Count
    physics_rate: Count
    final_duration: Positive
    idle_timeout: Positive
    episode_timeout: Positive

    @model_validator(mode="after")
    def _rates_divide(self) -> Self:
        if self.physics_rate % self.control_rate or self.control_rate % self.action_rate:
            raise ValueError("each rate must be a multiple of the next slower one")
        return self

    @property
    def final_steps(self) -> int:
        return max(1, round(self.final_duration * self.action_rate))


class BudgetLimits(Settings):
    commands: Count
    steps: Count


class Room(Settings):
    size: tuple[Positive, Positive, Positive]
    tile: Positive


class Table(Settings):
    center: Pair
    size: tuple[Positive, Positive]
    height: Positive
    thickness: Positive
    leg: Positive


class Ball(Settings):
    radius: Positive
    mass: Positive
    friction: Positive
    spin_friction: NonNegative
    rolling_friction: NonNegative
    angular_damping: NonNegative


class Start(Settings):
    heading_error_deg: NonNegative
    approach_deg: NonNegative


class Layout(Settings):
    name: str
    mirrored: bool
    ball_gap: Pair
    ball_y: Pair
    robot_distance: Pair
    goal_edge: Positive
    goal_inset: Pair
    goal_y: Pair


class JudgeRules(Settings):
    near_ball_distance: Positive
    near_hand_distance: Positive
    lift_height: Positive
    standing_pelvis_height: Positive
    upright_tilt: Positive
    rest_height_min: Positive
    rest_height_max: Positive
    rest_speed: Positive
    rest_spin: Positive
    success_points: Positive
    milestone_points: dict[str, NonNegative]


class TaskConfig(Settings):
    timing: Timing
    budget: BudgetLimits
    room: Room
    table: Table
    ball: Ball
    colors: dict[str, Triple]
    start: Start
    layouts: tuple[Layout, ...]
    judge: JudgeRules
