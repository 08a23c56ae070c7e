"""The policy type `pointing`. LeRobot finds the three parts by their names."""

import re
import zlib
from collections import deque
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import torch
from lerobot.configs import PreTrainedConfig
from lerobot.optim import AdamWConfig
from lerobot.policies import PreTrainedPolicy
from lerobot.processor import make_default_pre_post_processors
from torch import Tensor, nn

_WORDS, _FEATURES, _HIDDEN = 1024, 32, 256
_RING = ((3, 0), (2, 2), (0, 3), (-2, 2), (-3, 0), (-2, -2), (0, -3), (2, -2))  # cells of 2 pixels
_CANDIDATES, _SHARPNESS = 64, 2.0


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
    """It looks only at the places that differ most from all around them, as small things do.

    Each is weighed by how well its colour fits the instruction, and the network that acts is told
    where that weight lies. A plain convolutional network, on a few hundred episodes, steers by the
    walls and guesses the button.
    """

    config_class, name = PointingConfig, "pointing"

    def __init__(self, config: PointingConfig, **_unused: Any) -> None:
        super().__init__(config)
        config.validate_features()
        self.colors = _make_network(3, _FEATURES, _FEATURES, _FEATURES)
        self.shapes = _make_network(len(_RING), _FEATURES, 1)
        self.words = nn.EmbeddingBag(_WORDS, _FEATURES, mode="sum")
        nn.init.normal_(self.words.weight, std=0.05)
        (states,), (actions,) = config.robot_state_feature.shape, config.action_feature.shape
        self.head = _make_network(2 + states, *[_HIDDEN] * 3, config.chunk_size * actions)
        self.reset()

    def reset(self) -> None:
        self._waiting: deque[Tensor] = deque()

    def get_optim_params(self) -> Any:
        return self.parameters()

    def predict_action_chunk(self, batch: dict[str, Any]) -> Tensor:
        (scores, places), images = self._weigh(batch, batch["task"]), range(len(batch["task"]))
        return self._act(scores[images, :, images], places, batch)

    @torch.no_grad()
    def select_action(self, batch: dict[str, Any]) -> Tensor:
        if not self._waiting:
            chunk = self.predict_action_chunk(batch)
            self._waiting.extend(chunk[:, : self.config.n_action_steps].unbind(1))
        return self._waiting.popleft()

    def forward(self, batch: dict[str, Any]) -> tuple[Tensor, dict[str, float]]:
        known = sorted(set(batch["task"]))
        scores, places = self._weigh(batch, known)
        own = torch.tensor([known.index(text) for text in batch["task"]], device=scores.device)
        # The colours' names are learned from this alone: an image fits its own instruction best.
        naming = nn.functional.cross_entropy(scores.logsumexp(dim=1), own)
        chunk = self._act(scores[range(len(own)), :, own].detach(), places, batch)
        imitating = nn.functional.smooth_l1_loss(chunk, batch["action"], beta=0.05)
        return naming + imitating, {"naming": naming.item(), "imitating": imitating.item()}

    def _weigh(self, batch: dict[str, Any], instructions: list[str]) -> tuple[Tensor, Tensor]:
        """A score for each image, candidate and instruction; and where the candidates are."""
        (camera,) = self.config.image_features
        colors, contrasts, places = _find_candidates(batch[camera])
        stands_out = 2 * contrasts.amin(dim=2, keepdim=True).clamp(min=0.01).log()
        fits = self.colors(3 * colors) @ self._read(instructions).T
        return stands_out + self.shapes(contrasts) + fits, places

    def _act(self, scores: Tensor, places: Tensor, batch: dict[str, Any]) -> Tensor:
        point = ((_SHARPNESS * scores).softmax(dim=1)[..., None] * places).sum(dim=1)
        chunk = self.head(torch.cat([point, batch["observation.state"]], dim=1))
        return chunk.unflatten(1, (self.config.chunk_size, -1))

    def _read(self, instructions: list[str]) -> Tensor:
        """The colour that each asks for, from its bag of words."""
        bags = [re.findall(r"\w+", text.lower()) for text in instructions]
        words = [zlib.crc32(word.encode()) % _WORDS for bag in bags for word in bag]
        starts = torch.tensor([0, *map(len, bags[:-1])]).cumsum(0)
        device = self.words.weight.device
        return self.words(torch.tensor(words, device=device), starts.to(device))


def _find_candidates(images: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Each one's colour, its contrast to each cell of a ring around it, and its place."""
    cells = (2 * nn.functional.avg_pool2d(images, 2) - 1).contiguous()
    rings = [(cells - cells.roll(step, dims=(2, 3))).abs().sum(dim=1) for step in _RING]
    contrasts = torch.stack(rings, dim=1).flatten(2)
    best = contrasts.amin(dim=1).topk(_CANDIDATES).indices
    sides = (torch.linspace(-4, 4, size, device=images.device) for size in cells.shape[2:])

    def pick(values: Tensor) -> Tensor:
        return values.take_along_dim(best[:, None], dim=2).transpose(1, 2)

    return pick(cells.flatten(2)), pick(contrasts), torch.cartesian_prod(*sides)[best]


def _make_network(*sizes: int) -> nn.Module:
    layers = [it for pair in pairwise(sizes) for it in (nn.Linear(*pair), nn.GELU())]
    return nn.Sequential(*layers[:-1])


def make_pointing_pre_post_processors(config: PointingConfig, dataset_stats: Any = None) -> Any:
    return make_default_pre_post_processors(config, dataset_stats)
