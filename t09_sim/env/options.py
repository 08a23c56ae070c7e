"""The options of a run. Launch arguments, node parameters and flags all come from here."""

import json
from typing import TYPE_CHECKING, Annotated, Any, Self

from pydantic import Field, ValidatorFunctionWrapHandler, model_validator

from t09_sim.common.errors import InputError
from t09_sim.common.settings import NonNegative, Number
from t09_sim.control.policies.catalog import load_policy
from t09_sim.env.option_base import Options, Text, one_of
from t09_sim.env.option_groups import (
    AgentOptions,
    EngineOptions,
    GraphOptions,
    TaskOptions,
    ViewOptions,
)
from t09_sim.recording.folder import default_output
from t09_sim.tasks.config import Config
from t09_sim.tasks.loading import LoadedTask, settings_of
from t09_sim.tasks.repeatability import require_repeatable
from t09_sim.tasks.variations import parse_variation

if TYPE_CHECKING:
    from t09_sim.env.simulation import Simulation


class RunOptions(ViewOptions, GraphOptions, AgentOptions, TaskOptions, EngineOptions):
    """What one episode and a whole evaluation have in common."""

    out: Text = Field("", description="the folder to write; by default a new one under ./runs")
    prepared_python: Text = ""  # set by `prepare_run`: the interpreter that has engine and policy

    @model_validator(mode="wrap")
    @classmethod
    def _add_what_unitree_needs(cls, values: Any, validate: ValidatorFunctionWrapHandler) -> Any:
        options = validate(values)
        needs_it = options.unitree or options.interface == "unitree"
        if needs_it and not (options.unitree and options.mode == "realtime"):
            return validate(options.changed() | {"unitree": True, "mode": "realtime"})
        return options


class SimOptions(RunOptions):
    """The options of one episode."""

    seed: int = Field(0, description="the number from which places and colours are drawn")
    layout: int = Field(
        0, description="the arrangement of the scene; in T09, 0 baseline, 1 mirror, 2 hard"
    )
    bias: Number = Field(
        0.0, description="make the scripted agent grasp so many metres off, along x"
    )
    dense_tf: bool = Field(False, description="publish TF and the clock at every step, for a bag")
    unitree_domain_id: int = Field(
        1, ge=0, le=232, description="the DDS domain of Unitree's topics"
    )
    unitree_interface: Text = Field(
        "",
        description="serve Unitree's topics on this network interface, where a real robot may "
        "hear their commands too; by default on loopback",
    )
    gantry: bool = Field(
        False, description="with unitree, hang the robot from a band; such a run gets no score"
    )
    has_budget: bool = False  # in real time too; set by `t09 demo` and `t09 eval`

    def with_output(self) -> Self:
        """With `out` filled in."""
        out = self.out or str(default_output(f"s{self.seed}_l{self.layout}"))
        return self.model_copy(update={"out": out})

    @property
    def has_policy_images(self) -> bool:
        """Whether the simulator draws them at the server's size, beside the cameras' own."""
        return self.has_policy_server and self.image_size > 0 and self.mode == "lockstep"

    def load_config(self) -> Config:
        config = Config.load(self.config, settings_of(self.task)).with_budget_scale(self.scale)
        switches = {
            "robot.cameras.depth": self.depth,
            "robot.lidar.enabled": self.lidar,
            "robot.odometry.drifts": self.odometry == "drifting",
            "robot.disturbed": self.disturb,
            "task.gives_map": self.map,
            "robot.motors.gantry": self.gantry,
        }
        for key, is_on in switches.items():
            if is_on:
                config = config.with_value(key, True)
        if self.unitree or config.robot.motors.enabled:
            config = config.with_motors()
        elif config.robot.motors.gantry:
            raise InputError("a robot on the gantry obeys only lowcmd, so it needs unitree:=true")
        limits = self.model_dump(include={"episode_timeout", "idle_timeout"}, exclude_defaults=True)
        timing = config.task.timing.model_copy(update=limits)
        return config.with_value("task.timing", timing)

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
        simulation = Simulation(config, task, policy, engine, has_opengl=self.renderer == "opengl")
        simulation.offers_all_commands = self.offers_all_commands
        return simulation


class SimulatorOptions(SimOptions):
    """What the launch file adds for the simulator node."""

    readers: Text = Field("", description="the nodes to wait for, such as judge,recorder")
    agent_code: Text = "{}"  # set by the launch file: the hashes of the agent's files, as JSON

    def describe_agent(self) -> dict[str, Any]:
        """As fields of an episode's set-up."""
        return {
            "agent": self.label or "external",
            "privileged": self.privileged,
            "end_on_success": self.ends_on_success,
            "bias": self.bias,
            "agent_code": json.loads(self.agent_code),
        }


class RvizOptions(Options):
    """For a window on a running simulator, or on a bag that something else plays."""

    namespace: Text = Field(
        "t09", description="the namespace of the simulator, or of the bag's topics"
    )
    fixed_frame: Text = Field(
        "world", description="the frame to show; odom, if the odometry drifts"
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


class StackOptions(Options):
    """The options of `slam.launch.py` and `moveit.launch.py`."""

    namespace: Text = Field("t09", description="the simulator's namespace")
    params_file: Text = Field("", description="a parameter file whose values replace ours")


class Nav2Options(StackOptions):
    """The options of `nav2.launch.py`."""

    localization: Annotated[str, one_of("localization", ("slam", "amcl", "none"))] = Field(
        "slam",
        description="what links world to odom: slam; amcl, on the simulator's map; or none, if "
        "the odometry is exact or you have a localiser",
    )
