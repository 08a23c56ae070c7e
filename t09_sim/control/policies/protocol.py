"""What a walking policy has to provide."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Protocol

from t09_sim.common.geometry import Array
from t09_sim.control.gait import Gait
from t09_sim.provision.assets import Asset
from t09_sim.robot.signals import BodyState, Gains


@dataclass(frozen=True)
class Weights:
    """Where a policy's weights come from, and what it takes to run them."""

    asset: Asset
    sha256: str  # of the pinned file
    fetched_on_use: bool = False  # otherwise only `t09 assets fetch` downloads it
    # Whether another file is worth loading in its place. By default none is.
    could_be_replaced_by: Callable[[Path], bool] = lambda _file: False
    needs: tuple[str, ...] = ()  # Python packages beyond the default environment's


class WalkingPolicy(Protocol):
    """A network that walks the G1. The catalog finds each module's `POLICY` in this package."""

    name: ClassVar[str]
    preference: ClassVar[int]  # `auto` takes the highest whose weights are here
    weights: ClassVar[Weights]
    gait: Gait
    file: Path
    gains: Gains  # for legs and waist, as are the next two
    armature: Array  # rotor inertia, kg m^2
    effort: Array  # the torque limits that it was trained with, N m; the URDF's hold as well

    def __init__(self, file: Path) -> None:
        """Raises InputError if the file is not what the policy needs."""

    def reset(self) -> None:
        """The policy is about to take over from a robot that stands still."""

    def begin_walk(self, duration: float, velocity: Array) -> None:
        """Announce a walk, so that a policy with a gait clock can end it on both feet."""

    def stopping_shift(self) -> Array | None:
        """How far the feet would yet move if it stopped now, m; None in the middle of a step."""

    def step(self, body: BodyState, velocity: Array | None) -> Array:
        """Targets for legs and waist, to walk at (vx, vy, wz), or with None to stand. At 50 Hz."""
