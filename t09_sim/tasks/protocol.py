"""What a task has to provide, and what stays fixed through one of its episodes."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, Protocol

from t09_sim.common.own_code import Code
from t09_sim.robot.limits import MOST_REACH_FORCE, MOST_WALK_FORCE
from t09_sim.scene.scene import Scene
from t09_sim.tasks.config import Config
from t09_sim.tasks.judging import Judge

DEFAULT_TASK = "pick_ball"
OWN_RENDERERS = {"mujoco": "opengl", "isaaclab": "warp", "isaacsim": "rtx"}  # by engine
MAX_SEED = 2**63 - 1  # what a ROS parameter holds


@dataclass(frozen=True)
class Budget:
    """What an agent may spend on one episode: commands, and action steps of 1/25 s."""

    commands: int
    steps: int

    def __post_init__(self) -> None:
        if not all(isinstance(it, int) and 0 < it < 10**9 for it in (self.commands, self.steps)):
            raise ValueError(f"{self} needs whole numbers from 1 up")


@dataclass(frozen=True)
class Forces:
    """The contact forces, N, up to which palms and walks go on, unless a command names its own."""

    reach: float = 12.0
    walk: float = 25.0

    def __post_init__(self) -> None:
        if not (1 <= self.reach <= MOST_REACH_FORCE and 1 <= self.walk <= MOST_WALK_FORCE):
            most = f"{MOST_REACH_FORCE:g} N for a reach, and {MOST_WALK_FORCE:g} for a walk"
            raise ValueError(f"{self} needs forces from 1 N up to {most}")


def declared[T](task_class: object, name: str, kind: type[T]) -> T | None:
    """A class may use the same name for something of its own."""
    value = getattr(task_class, name, None)
    return value if isinstance(value, kind) else None


def own_settings(task_class: object) -> dict[str, Any]:
    """What a task changes in the configuration."""
    settings: dict[str, Any] = {}
    if budget := declared(task_class, "budget", Budget):
        settings["task"] = {"budget": asdict(budget)}
    if forces := declared(task_class, "forces", Forces):
        settings["robot"] = {
            "eef": {"blocked_force": forces.reach},
            "base": {"blocked_force": forces.walk},
        }
    return settings


class Task(Protocol):
    """Gives the scene for a seed and layout, what the agent is told, and the judge.

    It may also have `hints()`, a text for the robot's manual, and `solve(robot)`, which the agent
    `scripted` runs; and in its class, a `budget`, `forces` and a `may_vary`.
    """

    layouts: Sequence[str] = ("standard",)  # the names of layout 0, 1, ...
    noun: str = "object"  # what the robot's manual calls the thing to grasp
    goal_noun: str = "target"  # and the place to put it
    has_usual_grasp: bool = True  # False leaves T09's recipe out of the manual
    variation: Sequence[str] = ()  # that of the run; it is set for a task that has a `may_vary`

    def scene(self, seed: int, layout: int) -> Scene:
        """The same scene whenever it is asked with the same numbers."""

    def instruction(self, scene: Scene) -> str:
        """One sentence."""

    def rules(self) -> str:
        """What holds for every episode. `{budget}` marks the place for a paragraph on that."""

    def judge(self, scene: Scene) -> Judge:
        """A new one, for one episode."""


@dataclass(frozen=True)
class EpisodeSetup:
    """What stays fixed through an episode; see `t09_msgs/EpisodeSetup`."""

    episode_id: str
    seed: int
    layout: int
    scene: Scene
    instruction: str
    backend: str
    policy: str
    commands_max: int
    steps_max: int
    config: Config
    episode_index: int = 1
    agent: str = "external"
    privileged: bool = False
    mode: str = "lockstep"
    task: str = DEFAULT_TASK  # a built-in one's name, or the class of a user's own
    variation: tuple[str, ...] = ()
    end_on_success: bool = False
    bias: float = 0.0  # that the scripted agent was given, m
    renderer: str = "opengl"  # of the cameras
    task_code: Code = field(default_factory=dict)  # empty for a built-in task
    agent_code: Code = field(default_factory=dict)  # empty unless the agent is a file
    judges_contacts: bool = False  # whether its judge reads a state's `robot_contacts`

    @property
    def final_steps(self) -> int:
        return self.config.task.timing.final_steps
