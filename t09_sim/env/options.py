"""The options of a run. Launch arguments, node parameters and flags all come from here."""

import re
from collections.abc import Mapping
from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Annotated, Any, Self

from pydantic import BeforeValidator, Field, TypeAdapter, ValidationError
from pydantic.fields import FieldInfo

from t09_sim.backends.catalog import BACKENDS
from t09_sim.common.errors import InputError, describe_unknown, shorten
from t09_sim.common.settings import NonNegative, Number, Positive, Settings, known_keys
from t09_sim.control.policies.catalog import POLICIES, load_policy
from t09_sim.recording.folder import default_output
from t09_sim.robot.policy_inputs import USUAL_IMAGE_SIZE
from t09_sim.tasks.config import Config
from t09_sim.tasks.loading import LoadedTask
from t09_sim.tasks.protocol import DEFAULT_TASK
from t09_sim.tasks.repeatability import require_repeatable
from t09_sim.tasks.variations import VARIATIONS, parse_variation

if TYPE_CHECKING:
    from t09_sim.env.simulation import Simulation


def one_of(what: str, choices: tuple[str, ...]) -> BeforeValidator:
    def check(value: object) -> str:
        if (name := str(value).strip().lower()) not in choices:
            raise InputError(describe_unknown(what, value, choices))
        return name

    return BeforeValidator(check)


def _device(value: object) -> str:
    name = str(value).strip().lower()
    if not re.fullmatch(r"|cpu|cuda(:\d+)?", name):
        raise InputError(describe_unknown("device", value, ("cpu", "cuda:0")))
    return "cuda:0" if name == "cuda" else name


def _task(value: object) -> str:
    """The default task has one spelling, so that runs with and without its name are alike."""
    return "" if str(value).strip().lower() == DEFAULT_TASK else str(value)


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
Text = Annotated[str, BeforeValidator(str)]  # a path or a number will do


class Options(Settings):
    """Named values from flags, launch arguments or parameters."""

    @classmethod
    def public(cls) -> dict[str, FieldInfo]:
        """Those that users give, which are the ones with a description."""
        return {name: field for name, field in cls.model_fields.items() if field.description}

    @classmethod
    def parse(cls, values: Mapping[str, Any]) -> Self:
        try:
            return cls.model_validate(known_keys(dict(values), cls.model_fields, "options"))
        except ValidationError as error:
            first = error.errors()[0]
            problem = (
                first["msg"].removeprefix("Value error, ").removeprefix("Input ").split(",")[0]
            )
            raise InputError(
                f"{first['loc'][0]} {problem}, not {shorten(first['input'])}"
            ) from error

    def changed(self) -> dict[str, Any]:
        return self.model_dump(exclude_defaults=True)


class RunOptions(Options):
    """What one episode and a whole evaluation have in common."""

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
    config: Text = Field("", description="a YAML file with changes to those in config/")
    task: Annotated[str, BeforeValidator(_task)] = Field(
        "", description="a task that `t09 tasks` lists, or your own as FILE_OR_MODULE:CLASS"
    )
    variation: Variation = Field(
        "", description=f"make the scene harder: all, or any of {', '.join(VARIATIONS)}"
    )
    depth: bool = Field(
        False, description="add a depth image to each camera; this makes the run unranked"
    )
    scale: Positive = Field(
        1.0, description="multiply the commands and steps that an agent may use"
    )
    agent: Text = Field(
        "",
        description="what drives the robot: scripted, vision, null, a launch file, a command, or "
        "a policy server's ws://HOST:PORT",
    )
    interface: Annotated[str, one_of("interface", ("ros", "files", "mcp"))] = Field(
        "ros", description="how the agent reaches the robot: ros, files or mcp"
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
    image_size: int = Field(
        USUAL_IMAGE_SIZE,
        ge=0,
        le=4096,
        description="the side of a learned policy's square images; 0 keeps the cameras' size",
    )
    chunk_steps: int = Field(
        0, ge=0, description="how many rows of each answer of a policy server to run; 0 runs all"
    )
    episode_timeout: NonNegative = Field(
        0.0, description="end the episode after so many real seconds; by default 3600"
    )
    idle_timeout: NonNegative = Field(
        0.0, description="end it after so many real seconds with no command; by default 7200"
    )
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
    record: bool = Field(False, description="write a rosbag2 bag")
    record_images: Annotated[str, one_of("record_images", ("jpeg", "raw"))] = Field(
        "jpeg", description="how the bag stores images: jpeg or raw"
    )
    rviz: bool = Field(False, description="start rviz2")
    view: bool = Field(False, description="show the episode in 3D in the browser, in real time")
    view_port: int = Field(
        0, ge=0, le=65535, description="the port of that view; by default a free one"
    )
    view_host: Text = Field(
        "127.0.0.1", description="its address; 0.0.0.0 lets other machines watch"
    )
    out: Text = Field("", description="the folder to write; by default a new one under ./runs")
    prepared_python: Text = ""  # set by `prepare_run`: the interpreter that has engine and policy

    @property
    def on_gpu(self) -> bool:
        return self.device.startswith("cuda") if self.device else self.backend == "isaacsim"

    @property
    def has_policy_server(self) -> bool:
        return self.agent.strip().lower().startswith(("ws://", "wss://"))

    @property
    def is_privileged(self) -> bool:
        return self.privileged or self.agent == "scripted"

    @property
    def ends_on_success(self) -> bool:
        choice = self.end_on_success
        return self.has_policy_server if choice == "auto" else choice == "true"


class SimOptions(RunOptions):
    """The options of one episode."""

    seed: int = Field(0, description="the number from which places and colours are drawn")
    layout: int = Field(0, description="the arrangement of the scene: 0 baseline, 1 mirror, 2 hard")
    mode: Annotated[str, one_of("mode", ("lockstep", "realtime"))] = Field(
        "lockstep",
        description="lockstep: time passes only during a command; realtime: it runs freely, and "
        "the run is unranked",
    )
    bias: Number = Field(
        0.0, description="make the scripted agent grasp so many metres off, along x"
    )
    dense_tf: bool = Field(False, description="publish TF and the clock at every step, for a bag")
    enable_stamped_cmd_vel: bool = Field(
        False, description="take cmd_vel as a TwistStamped, and not as a Twist"
    )

    def with_output(self) -> Self:
        """With `out` filled in."""
        out = self.out or str(default_output(f"s{self.seed}_l{self.layout}"))
        return self.model_copy(update={"out": out})

    def load_config(self) -> Config:
        own = LoadedTask(Config.from_dict(), (), self.task).budget if self.task else None
        config = Config.load(self.config, asdict(own) if own else None).with_budget_scale(
            self.scale
        )
        if self.depth:
            cameras = config.robot.cameras.model_copy(update={"depth": True})
            config = replace(config, robot=config.robot.model_copy(update={"cameras": cameras}))
        limits = self.model_dump(include={"episode_timeout", "idle_timeout"}, exclude_defaults=True)
        timing = config.task.timing.model_copy(update=limits)
        return replace(config, task=config.task.model_copy(update={"timing": timing}))

    def load_task(self, config: Config) -> LoadedTask:
        return LoadedTask(config, parse_variation(self.variation), self.task)

    def open_simulation(self, config: Config | None = None) -> "Simulation":
        # Not at the top, because the launcher and the judge need no engine.
        from t09_sim.env.simulation import Simulation

        config, policy = config or self.load_config(), load_policy(self.policy, self.policy_path)
        engine = self.backend, self.device, self.window
        task = self.load_task(config)
        if not self.prepared_python:
            require_repeatable(task)
        return Simulation(config, task, policy, engine, has_opengl=self.renderer == "opengl")


class SimulatorOptions(SimOptions):
    """What the launch file adds for the simulator node."""

    readers: Text = Field("", description="the nodes to wait for, such as judge,recorder")
    agent_code: Text = "{}"  # set by the launch file: the hashes of the agent's files, as JSON


class RvizOptions(Options):
    """For a window on a running simulator, or on a bag that something else plays."""

    namespace: Text = Field(
        "t09", description="the namespace of the simulator, or of the bag's topics"
    )


class ReplayOptions(Options):
    """The options of playing a bag."""

    bag: Text = Field("", description="an episode folder, a bag folder or an .mcap or .db3 file")
    rate: NonNegative = Field(
        1.0, description="play so many times as fast as recorded; 0 has no limit"
    )
    start: NonNegative = Field(0.0, description="seconds to skip; the judge still gets every step")
    hold: bool = Field(False, description="keep showing the last moment, until stopped")
    rviz: bool = Field(False, description="start rviz2, and hold")
    task: Text = Field("", description="the user's task that the bag was recorded with, if any")
    out: Text = Field("", description="a folder for the new judge's result")
