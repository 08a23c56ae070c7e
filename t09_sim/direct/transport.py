"""The client's way to an episode runner in its own process."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from copy import deepcopy
from functools import cached_property
from typing import Any, cast

from t09_sim.client import CameraView, EpisodeInfo, Observation, Truth
from t09_sim.client.transport import ProgressListener
from t09_sim.client.truth import NOT_ALLOWED
from t09_sim.common.errors import T09Error
from t09_sim.common.geometry import Images
from t09_sim.env.episode import Episode
from t09_sim.env.manual import manual_for, rules_for
from t09_sim.robot.reports import DEPTH, Feedback, RobotState
from t09_sim.robot.requests import Request
from t09_sim.scene.state import EndReason
from t09_sim.sensors.cameras import CameraRig


class _Views(Mapping[str, CameraView]):
    """Of one moment. Drawing is slow, so it waits until a camera is asked for."""

    def __init__(self, episode: Episode) -> None:
        self._episode, self._truth = episode, episode.truth
        self._cameras = {camera.name: camera for camera in episode.simulation.cameras}
        self._poses = episode.camera_poses()
        can_wait = episode.simulation.renderer == "opengl"  # which draws any saved state
        self._images = {} if can_wait else episode.capture()

    def __getitem__(self, name: str) -> CameraView:
        camera, episode, images = self._cameras[name], self._episode, self._images
        if name not in images:
            rig = CameraRig.drawn_by(episode.simulation.viewer, episode.setup, [camera])
            images |= rig.read(self._truth)
        depth = images.get(name + DEPTH)
        return CameraView(images[name], camera.intrinsics, self._poses[name], depth)

    def __iter__(self) -> Iterator[str]:
        return iter(self._cameras)

    def __len__(self) -> int:
        return len(self._cameras)


class DirectTransport:
    """For an episode that has begun. `before_command` may raise, to stop the agent."""

    def __init__(self, episode: Episode, before_command: Callable[[], None] = lambda: None) -> None:
        self._episode, self._before_command = episode, before_command
        self.is_busy = False
        self.failure: Exception | None = None  # one that came out of the simulation

    def read_episode(self) -> EpisodeInfo:
        setup, end_reason = self._episode.setup, self._episode.end_reason
        cameras = tuple(camera.name for camera in self._episode.simulation.cameras)
        texts = setup.instruction, *self._rules_and_manual
        return EpisodeInfo(
            setup.episode_id, *texts, setup.mode, cameras, bool(end_reason), end_reason
        )

    def read_state(self) -> RobotState:
        return self._episode.robot_state()

    def observe(self, timeout: float) -> Observation:  # noqa: ARG002
        return Observation(self.read_state(), cast(dict[str, CameraView], _Views(self._episode)))

    def read_policy_images(self, size: int, timeout: float) -> Images:  # noqa: ARG002
        with self._simulating():
            return self._episode.capture_for_policy(size)

    def read_truth(self) -> Truth:
        setup = self._episode.setup
        if not setup.privileged:
            raise T09Error(NOT_ALLOWED)
        # A copy, as over ROS: the judge is shown the same state.
        state = deepcopy(self._episode.scene_state)
        return Truth(setup.seed, setup.layout, setup.variation, setup.scene, state)

    def run(
        self, action: str, fields: dict[str, Any], on_progress: ProgressListener | None
    ) -> Feedback:
        self._before_command()
        if action == "command":
            request = Request.from_text(fields["json"])
        else:
            request = Request.from_fields({"kind": action, **fields})
        with self._simulating():
            for steps, progress in self._episode.run(request):
                if steps and on_progress and on_progress(steps, progress.fraction):
                    self._episode.cancel()
        return self._episode.record.feedback

    def finish(self) -> None:
        with self._simulating():
            self._episode.end(EndReason.DONE)

    def close(self) -> None:
        """There is no connection."""

    @contextmanager
    def _simulating(self) -> Iterator[None]:
        self.is_busy = True
        try:
            yield
        except Exception as error:
            self.failure = error
            raise
        finally:
            self.is_busy = False

    @cached_property
    def _rules_and_manual(self) -> tuple[str, str]:
        simulation, setup = self._episode.simulation, self._episode.setup
        gait = simulation.policy.gait
        return rules_for(simulation.task, setup), manual_for(
            simulation.task, setup.config, gait, simulation.offers_all_commands
        )
