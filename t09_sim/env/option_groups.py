"""The options of a run, by their job."""

import re
from typing import Annotated

from pydantic import BeforeValidator, Field, TypeAdapter, ValidationError

from t09_sim.backends.catalog import BACKENDS
from t09_sim.common.errors import InputError, describe_unknown
from t09_sim.common.settings import NonNegative, Positive
from t09_sim.control.policies.catalog import POLICIES
from t09_sim.env.option_base import Options, Text, one_of
from t09_sim.robot.policy_inputs import SERVER_SCHEMES, STATES, USUAL_IMAGE_SIZE
from t09_sim.tasks.protocol import DEFAULT_TASK
from t09_sim.tasks.registry import BUILT_IN_TASKS
from t09_sim.tasks.variations import VARIATIONS, parse_variation

_INTERFACES = ("ros", "files", "mcp", "unitree", "direct")


def _device(value: object) -> str:
    name = str(value).strip().lower()
    if not re.fullmatch(r"|cpu|cuda(:\d+)?", name):
        raise InputError(describe_unknown("device", value, ("cpu", "cuda:0")))
    return "cuda:0" if name == "cuda" else name


def _task(value: object) -> str:
    """The default task has one spelling, so that runs with and without its name are alike."""
    name = str(value).strip().lower().replace("-", "_")
    if name == DEFAULT_TASK:
        return ""
    return name if name in BUILT_IN_TASKS else str(value)


def _switch_or_auto(value: object) -> str:
    word = str(value).strip().lower()
    if word in ("auto", ""):
        return "auto"
    try:
        return str(TypeAdapter(bool).validate_python(word)).lower()
    except ValidationError:
        choices = ("true", "false", "auto")
        raise InputError(describe_unknown("end_on_success", value, choices)) from None


Variation = Annotated[str, BeforeValidator(lambda names: ",".join(parse_variation(str(names))))]

ImageSize = Annotated[
    int,
    Field(
        ge=0,
        le=4096,
        description="the side of a learned policy's square images; 0 keeps the cameras' size",
    ),
]
State = Annotated[
    str,
    one_of("state", tuple(STATES)),
    Field(
        description="the numbers that a learned policy is told: full, which are 63, or setpoint, "
        "the first 20 of them",
    ),
]


class EngineOptions(Options):
    """What simulates, draws and walks."""

    backend: Annotated[str, one_of("backend", tuple(BACKENDS))] = Field(
        "mujoco", description="the physics engine: mujoco, isaaclab or isaacsim"
    )
    device: Annotated[str, BeforeValidator(_device)] = Field(
        "",
        description="where Isaac Lab runs: cpu or cuda:N; by default cpu, or cuda:0 for isaacsim",
    )
    renderer: Annotated[str, one_of("renderer", ("engine", "opengl"))] = Field(
        "engine",
        description="what draws the cameras: the engine, or opengl, which is much faster for "
        "Isaac Lab on a CPU",
    )
    window: bool = Field(False, description="show Isaac Sim's window")
    policy: Annotated[str, one_of("policy", POLICIES)] = Field(
        "auto",
        description=f"the walking policy: {', '.join(POLICIES[1:])}; auto takes the first of "
        "these that is on this machine",
    )
    policy_path: Text = Field("", description="your own file of weights for the walking policy")

    @property
    def on_gpu(self) -> bool:
        return self.device.startswith("cuda") if self.device else self.backend == "isaacsim"


class TaskOptions(Options):
    """What the agent has to do, and with how much."""

    config: Text = Field("", description="a YAML file with changes to those in config/")
    task: Annotated[str, BeforeValidator(_task)] = Field(
        "", description="a task that `t09 tasks` lists, or your own as FILE_OR_MODULE:CLASS"
    )
    variation: Variation = Field(
        "", description=f"make the scene harder: all, or any of {', '.join(VARIATIONS)}"
    )
    depth: bool = Field(
        False, description="add a depth image to each camera; this makes a run of T09 unranked"
    )
    lidar: bool = Field(
        False,
        description="publish the Mid-360's points and IMU, and a level scan; this makes a run of "
        "T09 unranked",
    )
    odometry: Annotated[str, one_of("odometry", ("exact", "drifting"))] = Field(
        "exact",
        description="exact; or drifting, as a legged robot's is, which makes the run unranked",
    )
    map: bool = Field(
        False, description="give the agent a map and its named places; this makes the run unranked"
    )
    disturb: bool = Field(
        False,
        description="push walks and arms off course at seeded times; this makes the run unranked",
    )
    unitree: bool = Field(
        False, description="serve the real G1's DDS topics; this sets the mode to realtime"
    )
    mode: Annotated[str, one_of("mode", ("lockstep", "realtime"))] = Field(
        "lockstep",
        description="lockstep: time passes only during a command; realtime: it runs freely, and "
        "the run is unranked",
    )
    all_commands: bool = Field(
        False,
        description="offer go_to, reach and look in T09's manual and MCP tools too, as in other "
        "tasks; using one makes a run of T09 unranked",
    )
    scale: Positive = Field(
        1.0, description="multiply the commands and steps that an agent may use"
    )
    episode_timeout: NonNegative = Field(
        0.0, description="end the episode after so many real seconds; by default 3600"
    )
    idle_timeout: NonNegative = Field(
        0.0, description="end it after so many real seconds with no command; by default 7200"
    )

    @property
    def offers_all_commands(self) -> bool:
        return self.all_commands or bool(self.task)


class AgentOptions(Options):
    """What drives the robot, and how it is run."""

    agent: Text = Field(
        "",
        description="what drives the robot: scripted, vision, null, a launch file, a command, or "
        "a policy server's ws://HOST:PORT or groot://HOST:PORT",
    )
    interface: Annotated[str, one_of("interface", _INTERFACES)] = Field(
        "ros",
        description="how the agent reaches the robot: ros, files, mcp or unitree; or direct, in "
        "one process, for built-in agents and policy servers",
    )
    privileged: bool = Field(
        False, description="let the agent read the ground truth, and mark the result"
    )
    label: Text = Field("", description="the agent's name in the results")
    noise: NonNegative = Field(
        0.005, description="the error in what the scripted agent is told, in metres"
    )
    end_on_success: Annotated[str, BeforeValidator(_switch_or_auto)] = Field(
        "auto",
        description="end the episode once success has held for a second; auto does so only for "
        "a policy server",
        json_schema_extra={"is_switch": True},
    )
    image_size: ImageSize = USUAL_IMAGE_SIZE
    state: State = "full"
    server_wait: NonNegative = Field(
        180.0, description="seconds to wait for a policy server that does not listen yet"
    )
    chunk_steps: int = Field(
        0, ge=0, description="how many rows of each answer of a policy server to run; 0 runs all"
    )

    @property
    def has_policy_server(self) -> bool:
        return self.agent.strip().lower().startswith(SERVER_SCHEMES)

    @property
    def is_privileged(self) -> bool:
        return self.privileged or self.agent == "scripted"

    @property
    def ends_on_success(self) -> bool:
        choice = self.end_on_success
        return self.has_policy_server if choice == "auto" else choice == "true"


class GraphOptions(Options):
    """What is published and recorded."""

    camera_rate: NonNegative = Field(
        0.0,
        description="also publish images during a command, so many in a simulated second; by "
        "default none, or 5 in real-time mode",
    )
    max_speed: NonNegative = Field(
        0.0,
        description="run at most so many times as fast as real time; by default 1 with rviz or "
        "view, and otherwise no limit",
    )
    namespace: Text = Field(
        "t09", description="the ROS namespace of all but /clock, /tf and /tf_static"
    )
    truth_domain_id: int = Field(
        -1, ge=-1, le=232, description="put the judge and the true state on this ROS domain"
    )
    enable_stamped_cmd_vel: bool = Field(
        False, description="take cmd_vel as a TwistStamped, and not as a Twist"
    )
    record: bool = Field(False, description="write a rosbag2 bag")
    record_images: Annotated[str, one_of("record_images", ("jpeg", "raw"))] = Field(
        "jpeg", description="how the bag stores images: jpeg or raw"
    )


class ViewOptions(Options):
    """How people watch."""

    rviz: bool = Field(False, description="start rviz2")
    view: bool = Field(False, description="show the episode in 3D in the browser, in real time")
    view_port: int = Field(
        0, ge=0, le=65535, description="the port of that view; by default a free one"
    )
    view_host: Text = Field(
        "127.0.0.1", description="its address; 0.0.0.0 lets other machines watch"
    )
