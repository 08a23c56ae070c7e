"""The environment type `t09`, which importing this module registers."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AsyncVectorEnv, AutoresetMode, SyncVectorEnv, VectorEnv
from lerobot.configs import FeatureType, PolicyFeature, PreTrainedConfig, parser
from lerobot.envs.configs import EnvConfig
from lerobot.envs.utils import NEW_ROLLOUT_OPTION, FreezeAfterEpisodeEnd
from lerobot.policies import make_pre_post_processors

from t09_sim.common.words import split_names
from t09_sim.env.env_process import EnvProcess
from t09_sim.env.gymnasium_env import T09Env
from t09_sim.env.options import SimOptions
from t09_sim.lerobot_plugin.checkpoints import require_fit
from t09_sim.provision.environments import python_for
from t09_sim.robot.policy_inputs import IMAGE_PREFIX, STATE_KEY, STATES, USUAL_IMAGE_SIZE
from t09_sim.robot.setpoints import SETPOINT_NAMES
from t09_sim.tasks.loading import settings_of
from t09_sim.tasks.registry import BUILT_IN_TASKS

_SHARED = ("backend", "renderer", "policy", "variation", "config", "image_size", "state")


@EnvConfig.register_subclass("t09")
@dataclass
class T09EnvConfig(EnvConfig):
    """The fields are named as the flags of `t09 eval`. `task` can be a list, or `suite`."""

    task: str = "pick_ball"
    fps: int = 25
    layout: int = 0
    variation: str = ""
    backend: str = "mujoco"
    renderer: str = "engine"
    policy: str = "auto"
    config: str = ""
    image_size: int = USUAL_IMAGE_SIZE
    state: str = "full"
    cameras: str = ""
    out: str = ""  # for our own episode files, in TASK/env_N

    def __post_init__(self) -> None:
        options = SimOptions.parse({name: getattr(self, name) for name in _SHARED})
        config = options.load_config()
        cameras, self.fps = config.robot.cameras, config.task.timing.action_rate
        self.features = {
            "action": PolicyFeature(FeatureType.ACTION, (len(SETPOINT_NAMES),)),
            "agent_pos": PolicyFeature(FeatureType.STATE, (len(STATES[options.state]),)),
        }
        self.features_map = {"action": "action", "agent_pos": STATE_KEY}
        for name in cameras.choose(self._camera_names):
            key = IMAGE_PREFIX + name
            self.features[key] = PolicyFeature(
                FeatureType.VISUAL, cameras.shape_at(self.image_size)
            )
            self.features_map[key] = key

    @property
    def gym_kwargs(self) -> dict[str, Any]:
        own = {"label": "lerobot", "layout": self.layout, "cameras": self._camera_names}
        return {name: getattr(self, name) for name in _SHARED} | own

    @property
    def _camera_names(self) -> list[str] | None:
        return split_names(self.cameras) or None

    def create_envs(self, n_envs: int, use_async_envs: bool = False) -> dict[str, dict[int, Any]]:
        self._check_checkpoint()
        tasks = BUILT_IN_TASKS if self.task == "suite" else [*map(str.strip, self.task.split(","))]
        for task in tasks:  # a wrong name shows now, and not when its turn comes
            settings_of(task)
        # A finished one repeats its last step until all have finished.
        kind: Any = partial(SyncVectorEnv, autoreset_mode=AutoresetMode.NEXT_STEP)
        if use_async_envs and n_envs > 1:
            kind = partial(AsyncVectorEnv, context="spawn", autoreset_mode=AutoresetMode.NEXT_STEP)
        return {it: {0: _OnDemand(partial(kind, self._list_makers(it, n_envs)))} for it in tasks}

    def _list_makers(self, task: str, count: int) -> list[Callable[[], gymnasium.Env[Any, Any]]]:
        folders = (self.out and Path(self.out, Path(task).name, f"env_{it}") for it in range(count))
        return [partial(_make_env, task, self.gym_kwargs | {"out": it}) for it in folders]

    def _check_checkpoint(self) -> None:
        """Only `lerobot-eval`'s: one that is being trained takes its shapes from its dataset."""
        path = parser.get_path_arg("policy")
        if not path or parser.parse_arg("dataset.repo_id") or parser.parse_arg("rename_map"):
            return
        config = PreTrainedConfig.from_pretrained(path)
        on_cpu = {"device_processor": {"device": "cpu"}}
        preprocessor, _ = make_pre_post_processors(config, path, preprocessor_overrides=on_cpu)
        given = {self.features_map[key]: tuple(it.shape) for key, it in self.features.items()}
        require_fit(config, preprocessor, given)


class _OnDemand:
    """A vector of environments that exists from its first use until it is closed.

    LeRobot asks for those of all tasks at once, and each environment takes about 600 MB.
    """

    def __init__(self, make: Callable[[], VectorEnv[Any, Any, Any]]) -> None:
        self._make = make
        self._env: VectorEnv[Any, Any, Any] | None = None

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        self._env = self._env or self._make()
        return getattr(self._env, name)

    def close(self) -> None:
        if env := self._env:
            self._env = None
            env.close()


class _ForLerobot(gymnasium.Wrapper[Any, Any, Any, Any]):
    """With the names that LeRobot asks for. Its videos show what the policy saw."""

    render_mode = "rgb_array"

    def __init__(self, env: T09Env | EnvProcess, task: str) -> None:
        super().__init__(env)
        self.task, self.task_description, self._max_episode_steps = task, "", env.budget_steps

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> Any:
        own = {key: value for key, value in (options or {}).items() if key != NEW_ROLLOUT_OPTION}
        self._seen, info = self.env.reset(seed=seed, options=own)
        self.task_description = info["instruction"]
        return self._seen, info

    def step(self, action: Any) -> Any:
        self._seen, *rest = self.env.step(action)
        return self._seen, *rest

    def render(self) -> Any:
        return np.hstack(list(self._seen["pixels"].values()))


def _make_env(task: str, arguments: dict[str, Any]) -> gymnasium.Env[Any, Any]:
    arguments = arguments | {"task": task}
    if arguments["backend"] == "mujoco":
        return FreezeAfterEpisodeEnd(_ForLerobot(T09Env(**arguments), task))
    # Isaac Lab has a Python of its own, and allows one environment in a process.
    process = EnvProcess(python_for(arguments["backend"]), arguments)
    return FreezeAfterEpisodeEnd(_ForLerobot(process, task))
