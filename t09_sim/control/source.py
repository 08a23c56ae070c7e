"""What drives the joints: our controller, or one that has taken over from it."""

from typing import Protocol

from t09_sim.robot.signals import BodyState, JointCommand


class JointSource(Protocol):
    """In each action step it is asked to `prepare`, and then for a `command` at its own rate."""

    @property
    def rate(self) -> int:
        """Hz: a multiple of the action rate, and a divisor of the physics rate."""

    @property
    def level(self) -> float | None:
        """The crouch level that it asks for, or None if it knows no such thing."""

    def prepare(self) -> None: ...

    def command(self, body: BodyState, fraction: float) -> JointCommand:
        """For the tick that ends at this fraction of the action step."""
