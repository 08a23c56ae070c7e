"""The policy type `pointing`. LeRobot finds the three parts by their names."""

import re
import zlib
from collections import deque
from dataclasses import dataclass
from typing import Any

import torch
from lerobot.configs import PreTrainedConfig
from lerobot.optim import AdamWConfig
from lerobot.policies import PreTrainedPolicy
from lerobot.processor import make_default_pre_post_processors
from torch import Tensor, nn

_WORDS, _CHANNELS, _POINTS, _HIDDEN = 1024, 32, 4, 256


@PreTrainedConfig.register_subclass("pointing")
@dataclass
class PointingConfig(PreTrainedConfig):
    """It predicts `chunk_size` setpoints, of which the first `n_action_steps` are run."""

    chunk_size: int = 8
    n_action_steps: int = 4

    def __post_init__(self) -> None:
        super().__post_init__()
        self.normalization_mapping = {}  # metres and m/s are all of a size already

    @property
    def observation_delta_indices(self) -> None:
        return None

    @property
    def action_delta_indices(self) -> list[int]:
        return list(range(self.chunk_size))

    @property
    def reward_delta_indices(self) -> None:
        return None

    def get_optimizer_preset(self) -> AdamWConfig:
        return AdamWConfig(lr=3e-3, weight_decay=0.01)

    def get_scheduler_preset(self) -> None:
        return None

    def validate_features(self) -> None:
        if len(self.image_features) != 1:
            raise ValueError("this policy takes one camera; export with --cameras cam_head")


class PointingPolicy(PreTrainedPolicy):
    """The instruction weighs each place of the image, and the network is told only where they are.

    So it cannot learn a scene by heart, and a few hundred episodes are enough.
    """

    config_class, name = PointingConfig, "pointing"

    def __init__(self, config: PointingConfig, **_unused: Any) -> None:
        super().__init__(config)
        config.validate_features()
        self.eye = nn.Sequential(
            *_convolution(3, _CHANNELS // 2, 4, 2),
            *_convolution(_CHANNELS // 2, _CHANNELS, 4, 2),
            *_convolution(_CHANNELS, _CHANNELS, 3, 1),
            nn.Conv2d(_CHANNELS, _CHANNELS, 1),
        )
        self.words = nn.EmbeddingBag(_WORDS, _POINTS * _CHANNELS, mode="sum")
        nn.init.normal_(self.words.weight, std=0.05)
        (states,), (actions,) = config.robot_state_feature.shape, config.action_feature.shape
        self.head = nn.Sequential(
            nn.Linear(2 * _POINTS + states, _HIDDEN),
            nn.GELU(),
            nn.Linear(_HIDDEN, _HIDDEN),
            nn.GELU(),
            nn.Linear(_HIDDEN, _HIDDEN),
            nn.GELU(),
            nn.Linear(_HIDDEN, config.chunk_size * actions),
        )
        self.reset()

    def reset(self) -> None:
        self._waiting: deque[Tensor] = deque()

    def get_optim_params(self) -> Any:
        return self.parameters()

    def predict_action_chunk(self, batch: dict[str, Any]) -> Tensor:
        (camera,) = self.config.image_features
        features = self.eye(2 * batch[camera] - 1)
        wanted = self._read(batch["task"]).unflatten(1, (_POINTS, _CHANNELS))
        weights = (wanted @ features.flatten(2)).softmax(dim=2)
        sides = (torch.linspace(-4, 4, size, device=weights.device) for size in features.shape[2:])
        points = weights @ torch.cartesian_prod(*sides)
        chunk = self.head(torch.cat([points.flatten(1), batch["observation.state"]], dim=1))
        return chunk.unflatten(1, (self.config.chunk_size, -1))

    @torch.no_grad()
    def select_action(self, batch: dict[str, Any]) -> Tensor:
        if not self._waiting:
            chunk = self.predict_action_chunk(batch)
            self._waiting.extend(chunk[:, : self.config.n_action_steps].unbind(1))
        return self._waiting.popleft()

    def forward(self, batch: dict[str, Any]) -> tuple[Tensor, None]:
        chunk = self.predict_action_chunk(batch)
        return nn.functional.smooth_l1_loss(chunk, batch["action"], beta=0.05), None

    def _read(self, instructions: list[str]) -> Tensor:
        """Each as a bag of words."""
        bags = [re.findall(r"\w+", text.lower()) for text in instructions]
        words = [zlib.crc32(word.encode()) % _WORDS for bag in bags for word in bag]
        starts = torch.tensor([0, *map(len, bags[:-1])]).cumsum(0)
        device = self.words.weight.device
        return self.words(torch.tensor(words, device=device), starts.to(device))


def _convolution(inputs: int, outputs: int, size: int, stride: int) -> list[nn.Module]:
    layer = nn.Conv2d(inputs, outputs, size, stride, padding=1, bias=False)
    return [layer, nn.BatchNorm2d(outputs), nn.ReLU()]


def make_pointing_pre_post_processors(config: PointingConfig, dataset_stats: Any = None) -> Any:
    return make_default_pre_post_processors(config, dataset_stats)
