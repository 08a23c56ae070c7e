"""What `Robot` needs of its way to a simulator."""

from collections.abc import Callable
from typing import Any, Protocol

from t09_sim.client.observation import EpisodeInfo, Observation
from t09_sim.client.truth import Truth
from t09_sim.common.geometry import Images
from t09_sim.robot.reports import Feedback, RobotState

ProgressListener = Callable[[int, float], bool | None]


class Transport(Protocol):
    """Over ROS, or to a simulation in this process."""

    def read_episode(self) -> EpisodeInfo: ...

    def read_state(self) -> RobotState: ...

    def observe(self, timeout: float) -> Observation: ...

    def read_policy_images(self, size: int, timeout: float) -> Images:
        """As the simulator draws them for a policy server, in squares of `size`."""

    def read_truth(self) -> Truth: ...

    def run(
        self, action: str, fields: dict[str, Any], on_progress: ProgressListener | None
    ) -> Feedback:
        """`fields` are those of the action's goal, in their order, as JSON would hold them."""

    def finish(self) -> None: ...

    def close(self) -> None: ...
