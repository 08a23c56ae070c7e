"""What an engine has to provide."""

from dataclasses import dataclass
from typing import Protocol

from t09_sim.common.geometry import Array, Pixels, Pose
from t09_sim.robot.cameras import Camera
from t09_sim.robot.description import RobotDescription
from t09_sim.robot.signals import BodyState, Gains
from t09_sim.task.config import TaskConfig
from t09_sim.task.truth import Scene


@dataclass(frozen=True, eq=False)
class World:
    """All that stays the same from one episode to the next."""

    task: TaskConfig
    robot: RobotDescription
    cameras: list[Camera]
    armature: Array  # rotor inertia of each joint, kg m^2
    effort: Array  # the torque limit of each joint, N m


@dataclass(frozen=True, eq=False)
class SceneReading:
    ball: Pose
    ball_velocity: Array  # both along the world's axes
    ball_spin: Array
    ball_contacts: tuple[str, ...]  # sorted names of links and of `Box.surface`s
    contact_forces: Array  # on each of `FORCE_GROUPS`, N along the world's axes
    physics_ok: bool


class Backend(Protocol):
    name: str
    device: str  # of the physics: "cpu" or "cuda:N"

    def reset(self, scene: Scene, pelvis: Pose, joint_positions: Array) -> None:
        """Put ball, goal and robot in place, at rest."""

    def set_ball_motion(self, velocity: Array, spin: Array) -> None:
        """Along the world's axes. No episode does this; it lets engines be compared."""

    def set_gains(self, gains: Gains) -> None: ...

    def step(self, joint_targets: Array) -> None:
        """Simulate one control period."""

    def read_body(self) -> BodyState: ...

    def read_scene(self) -> SceneReading:
        """Called once after each action step."""

    def link_pose(self, link: str) -> Pose:
        """Where the engine itself has a link."""

    def render(self) -> dict[str, Pixels]:
        """Each camera's RGB image, without noise. Leaves the physics as it was."""

    def refresh_window(self) -> None:
        """Keep the engine's window alive, if it has one. Call it often while nothing steps."""

    def close(self) -> None: ...
