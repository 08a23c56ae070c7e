"""The Gymnasium adapter over `Episode`; see docs/reinforcement-learning.md."""

from collections.abc import Mapping, Sequence
from importlib.util import find_spec
from os import PathLike
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.utils import EzPickle
from numpy.typing import ArrayLike

from t09_sim.common.errors import InputError, T09Error, describe_unknown
from t09_sim.common.geometry import Images, Pixels, vector
from t09_sim.common.settings import known_keys
from t09_sim.env.episode import Episode, make_setup
from t09_sim.env.ground_truth import describe_truth, make_truth_space
from t09_sim.env.joint_control import JointControl, configure_for_joints
from t09_sim.env.options import SimOptions
from t09_sim.recording.benchmark_result import RunningTotals
from t09_sim.recording.folder import discard_episode, prepare_output
from t09_sim.recording.results import LoggedJudge
from t09_sim.robot.policy_inputs import STATES
from t09_sim.robot.reports import Status
from t09_sim.robot.requests import RejectedError, Request, has_zero_quaternion, read_row
from t09_sim.robot.setpoints import PALM, setpoint_bounds
from t09_sim.scene.state import EndReason
from t09_sim.tasks.config import Config
from t09_sim.tasks.loading import settings_of

Observation = dict[str, Any]
_LARGEST_STATE = 10.0  # m or rad
_DRAWN_SEEDS = 2**31
_CONTROLS = ("setpoints", "joints")


class BadActionError(InputError, ValueError):
    """An action that the robot cannot take. Nothing has moved, and the episode goes on."""


class T09Env(gymnasium.Env[Observation, ArrayLike], EzPickle):
    """One action for each step. The reward is the score gained, over 100."""

    metadata = {"render_modes": ["rgb_array"], "render_fps": 25}  # noqa: RUF012 (Gymnasium's own)

    def __init__(
        self,
        *,
        backend: str = "mujoco",
        device: str = "",
        renderer: str = "engine",
        policy: str = "auto",
        variation: str | Sequence[str] | None = None,
        task: str | None = None,
        config: str | PathLike[str] | Mapping[str, Any] | None = None,
        layout: int = 0,
        cameras: Sequence[str] | None = None,
        image_size: int = 0,
        out: str | PathLike[str] | None = None,
        label: str = "gymnasium",
        render_mode: str | None = None,
        control: str = "setpoints",
        state: str = "full",
        disturb: bool = False,
        privileged: bool = False,
    ) -> None:
        # A copy for another process is made anew from these arguments.
        arguments = {name: it for name, it in locals().items() if name not in ("self", "__class__")}
        EzPickle.__init__(self, **arguments)
        names = variation if isinstance(variation, str) else ",".join(variation or ())
        engine = {"backend": backend, "device": device, "renderer": renderer, "policy": policy}
        scene = {"variation": names, "task": task or "", "disturb": disturb}
        shown = {"image_size": image_size, "state": state, "privileged": privileged}
        self._options = SimOptions.parse(engine | scene | shown)
        if self._options.backend != "mujoco" and not find_spec("isaaclab"):
            raise T09Error(
                f"backend {backend} needs Isaac Lab, which this Python does not have. In a "
                "checkout, `./t09 --prepare isaaclab` prints one that does."
            )
        own = settings_of(self._options.task)
        if isinstance(config, Mapping):
            settings = Config.checked(config, "config", own)
        else:
            settings = Config.load(str(config or ""), own)
        if self._options.disturb:
            settings = settings.with_value("robot.disturbed", True)
        if control not in _CONTROLS:
            raise InputError(describe_unknown("control", control, _CONTROLS))
        if control == "joints":
            settings = configure_for_joints(settings)
        if settings.robot.motors.gantry:
            raise InputError("a robot on the gantry gets no score, so it could get no reward")
        rig = settings.robot.cameras
        self._cameras = rig.choose([cameras] if isinstance(cameras, str) else cameras)
        self.simulation = self._options.open_simulation(settings)
        self.simulation.drawn_cameras = self._cameras or list(rig.mounts)
        self._out, self._label, self.render_mode = Path(out) if out else None, label, render_mode
        self._totals = RunningTotals(self._out) if self._out else None
        self._episode: Episode | None = None
        self._judge: LoggedJudge | None = None
        self._episodes, self._is_open, self._layout = 0, False, layout
        self.metadata = self.metadata | {"render_fps": settings.task.timing.action_rate}
        low, high = setpoint_bounds(vector(settings.robot.base.max_speed))
        self.action_space = spaces.Box(low.astype(np.float32), high.astype(np.float32))
        self._joints = JointControl(self.simulation) if control == "joints" else None
        if self._joints:
            self.action_space = self._joints.action_space
        self.observation_space = self._make_observation_space(settings)

    @property
    def budget_steps(self) -> int:
        """The most steps that an episode has."""
        return self.simulation.config.task.budget.steps

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """`seed` is the scene's. Without one, the next is drawn from the last that was given.

        A layout holds for later resets too, since a vector of environments resets without options.
        """
        seed = int(seed) if isinstance(seed, np.integer) else seed
        super().reset(seed=seed)
        layout = known_keys(options or {}, {"layout": 0}, "options").get("layout", self._layout)
        seed = int(self.np_random.integers(_DRAWN_SEEDS)) if seed is None else seed
        numbers = SimOptions.parse({"seed": seed, "layout": layout})
        self.simulation.task.check_episode(numbers.seed, numbers.layout)
        self._layout = numbers.layout
        self._finish(EndReason.RESET)
        if self._out and not self._episodes:
            prepare_output(self._out)
        self._episodes += 1
        given = {"agent": self._label, "episode_index": self._episodes, "end_on_success": True}
        given["privileged"] = self._options.privileged
        setup = make_setup(self.simulation, numbers.seed, numbers.layout, **given)
        self._judge = judge = LoggedJudge(self.simulation.task, setup, self._totals)
        photograph = None if self._cameras else lambda _keep: None
        self._episode = Episode(self.simulation, setup, [judge.observe], self._out, photograph)
        judge.control = self._episode.control
        self._episode.begin()
        self._is_open, self._score = True, 0.0
        return self._observe(self._episode), self._describe(self._episode, judge)

    def step(self, action: ArrayLike) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        episode, judge = self._episode, self._judge
        if not (episode and episode.scorer and judge and self._is_open):
            raise gymnasium.error.ResetNeeded("no episode is running; call reset")
        try:
            (self._joints.step if self._joints else _follow_setpoint)(episode, action)
        except RejectedError as error:
            raise BadActionError(str(error)) from None
        terminated = episode.is_over or episode.scorer.is_frozen
        truncated = not terminated and episode.spent.steps >= episode.setup.steps_max
        if terminated or truncated:
            self._finish(EndReason.DONE)
        score = judge.verdict.score
        if score is None:
            raise T09Error(f"the episode has no score: {judge.verdict.detail}")
        reward, self._score = (score - self._score) / 100, score
        return self._observe(episode), reward, terminated, truncated, self._describe(episode, judge)

    def render(self) -> Pixels | None:
        """The cameras, side by side."""
        if self.render_mode is None or self._episode is None:
            return None
        images = self.draw()
        return np.hstack([images[name] for name in self.simulation.drawn_cameras])

    def draw(self) -> Images:
        """The cameras' images now, at their own size."""
        if self._episode is None:
            raise gymnasium.error.ResetNeeded("no episode is running; call reset")
        return self._episode.capture()

    def close(self) -> None:
        self._finish(EndReason.DONE)
        if self._totals:
            self._totals.close()
        self.simulation.close()

    def _finish(self, reason: str) -> None:
        if self._is_open and self._episode and self._judge:
            self._is_open = False
            episode = self._episode
            # Nobody would see the last second of one that is given up, and is not stored.
            if episode.step and (self._out or reason == "done"):
                episode.end(reason)
            episode.close(self._judge.verdict)
            if episode.log and not episode.step:  # a loop ends with a reset, which is no failure
                discard_episode(episode.log.folder)
                self._episodes -= 1

    def _observe(self, episode: Episode) -> Observation:
        state = episode.robot_state().as_vector()[: len(STATES[self._options.state])]
        state[np.isnan(state)] = 0
        observation: Observation = {"agent_pos": state.clip(-_LARGEST_STATE, _LARGEST_STATE)}
        if self._joints:
            observation |= self._joints.observe(episode)
        if self._cameras:
            if not episode.is_broken:  # that would leave no scene to draw
                self._images = episode.capture_for_policy(self._options.image_size)
            observation["pixels"] = {name: self._images[name] for name in self._cameras}
        if self._options.privileged:
            observation["ground_truth"] = describe_truth(episode)
        return observation

    @staticmethod
    def _describe(episode: Episode, judge: LoggedJudge) -> dict[str, Any]:
        verdict = judge.verdict
        return {
            "instruction": episode.setup.instruction,
            "seed": episode.setup.seed,
            "layout": episode.setup.layout,
            "privileged": episode.setup.privileged,
            "score": verdict.score,
            "is_success": verdict.success,
            "failure": verdict.failure or "",
            "held_back": "" if episode.feedback.status == Status.ENDED else episode.feedback.reason,
        }

    def _make_observation_space(self, config: Config) -> spaces.Dict:
        shape = config.robot.cameras.shape_at(self._options.image_size)
        parts: dict[str, spaces.Space[Any]] = {
            "agent_pos": spaces.Box(
                -_LARGEST_STATE, _LARGEST_STATE, (len(STATES[self._options.state]),)
            )
        }
        if self._joints:
            parts |= self._joints.spaces
        if self._options.privileged:
            parts["ground_truth"] = make_truth_space()
        if self._cameras:  # Gymnasium allows no empty Dict
            images = {name: spaces.Box(0, 255, shape, np.uint8) for name in self._cameras}
            parts["pixels"] = spaces.Dict(dict(images))
        return spaces.Dict(parts)


def _follow_setpoint(episode: Episode, action: ArrayLike) -> None:
    row = read_row(action, "action")
    for side, part in PALM.items():  # the action space is a box, and so holds zero quaternions
        if has_zero_quaternion(row, side):
            row[part][3:] = episode.robot_state().as_setpoint()[part][3:]
    for _ in episode.run(Request.from_fields({"kind": "step", "setpoints": [row.tolist()]})):
        pass
