"""What an engine has to provide."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Protocol

from t09_sim.common.geometry import Array, Images, Pose
from t09_sim.robot.cameras import Camera
from t09_sim.robot.description import RobotDescription
from t09_sim.robot.joints import FOOT_LINK
from t09_sim.robot.signals import BodyState, JointCommand
from t09_sim.scene.entities import FLOOR
from t09_sim.scene.scene import Scene
from t09_sim.scene.state import Contact, ObjectState


@dataclass(frozen=True, eq=False)
class EngineSetup:
    """The choice of engine, and all that it keeps from one scene to the next."""

    name: str
    device: str  # "" for the engine's default
    window: bool
    physics_rate: int  # Hz, as the next
    action_rate: int
    robot: RobotDescription
    armature: Array  # rotor inertia of each joint, kg m^2
    effort: Array  # the torque limit of each joint, N m
    payload: float = 0.0  # kg more at the torso's centre of mass


@dataclass(frozen=True, eq=False)
class SceneReading:
    """The moving entities by name, and the contact forces on the robot."""

    objects: dict[str, ObjectState]
    contact_forces: Array  # on each of `FORCE_GROUPS`, N along the world's axes
    robot_contacts: tuple[Contact, ...]  # as in `SceneState`
    physics_ok: bool


class Backend(Protocol):
    """Simulates and draws the robot among a list of entities."""

    name: str
    device: str  # of the physics: "cpu" or "cuda:N"

    def reset(
        self, scene: Scene, cameras: list[Camera], pelvis: Pose, joint_positions: Array
    ) -> None:
        """Build the scene, unless the last one will do, and put all in place, at rest."""

    def set_motion(self, name: str, velocity: Array, spin: Array) -> None:
        """Of a moving entity, along the world's axes. It lets engines be compared."""

    def pull_torso(self, force: Array, torque: Array) -> None:
        """At its centre of mass and along the world's axes, until the next call or reset."""

    def step(self, command: JointCommand, physics_steps: int) -> None:
        """Simulate so many periods of the physics rate under one command."""

    def read_body(self) -> BodyState: ...

    def read_scene(self) -> SceneReading:
        """Called once after each action step."""

    def link_pose(self, link: str) -> Pose:
        """Where the engine itself has a link."""

    def render(self) -> Images:
        """Each camera's images, without noise. Leaves the physics as it was."""

    def refresh_window(self) -> None:
        """Keep the engine's window alive, if it has one. Call it often while nothing steps."""

    def close(self) -> None: ...


def list_contacts(found: Iterable[Contact]) -> tuple[Contact, ...]:
    """Each once, in order, and without the feet on the floor."""
    kept = {it for it in found if it.entity != FLOOR or it.link not in FOOT_LINK.values()}
    return tuple(sorted(kept))
