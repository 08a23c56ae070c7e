"""What a walking policy has to provide."""

from pathlib import Path
from typing import Protocol

from t09_sim.common.geometry import Array
from t09_sim.robot.signals import BodyState, Gains


class WalkingPolicy(Protocol):
    name: str
    file: Path  # of its weights
    gains: Gains  # for legs and waist, as are the next two
    armature: Array
    standing_pose: Array
    assumed_arm: Array | None  # the right arm's pose, if the policy is not shown the real one
    turns_on_the_spot: bool
    tracking: Array  # the share of a commanded vx, vy and wz that it achieves

    def reset(self) -> None: ...

    def begin_walk(self, duration: float, velocity: Array) -> None:
        """Announce a walk, so that a policy with a gait clock can end it on both feet."""

    def step(self, body: BodyState, velocity: Array | None) -> Array:
        """Targets for legs and waist, to walk at (vx, vy, wz), or with None to stand. At 50 Hz."""
