"""Ground truth: all that the judge knows. Metres, in the world frame."""

from dataclasses import dataclass

from t09_sim.common.geometry import Array, Pose
from t09_sim.task.config import JudgeRules

Point = tuple[float, float, float]


@dataclass(frozen=True)
class Scene:
    """Where everything starts."""

    seed: int
    layout: int
    room_size: Point
    table_center: Point  # the middle of the top's surface
    table_size: Point  # the last is the top's thickness
    goal_center: Point
    goal_edge: float
    goal_color: str
    ball_start: Point
    ball_radius: float
    ball_color: str
    robot_start: Point
    robot_start_yaw: float


@dataclass(frozen=True)
class EpisodeSetup:
    """What stays fixed through an episode; see `t09_msgs/EpisodeSetup`."""

    episode_id: str
    episode_index: int
    scene: Scene
    instruction: str
    agent: str
    privileged: bool
    backend: str
    policy: str
    mode: str
    commands_max: int
    steps_max: int
    rules: JudgeRules
    final_steps: int
    config_json: str


@dataclass(frozen=True, eq=False)
class SceneState:
    """The scene after one action step; see `t09_msgs/SceneState`."""

    step: int
    end: bool
    end_reason: str
    error: str
    ball: Pose
    ball_velocity: Array
    ball_spin: Array
    ball_contacts: tuple[str, ...]
    pelvis: Pose
    left_palm: Pose
    right_palm: Pose
    joint_positions: Array
    crouch_level: float
    fallen: bool
    physics_ok: bool
    commands_used: int
    steps_used: int

    @property
    def hand_touches_ball(self) -> bool:
        return any("_hand_" in name for name in self.ball_contacts)
