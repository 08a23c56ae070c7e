"""When images are rendered, and on which thread."""

import math
import queue
import threading
from collections.abc import Callable
from dataclasses import dataclass

from t09_sim.backends.mujoco.renderer import SceneRenderer, Snapshot
from t09_sim.common.geometry import Pixels
from t09_sim.episode.episode import Episode
from t09_sim.episode.simulation import Simulation
from t09_sim.evidence.episode_log import EpisodeLog
from t09_sim.nodes.broadcast import Broadcast
from t09_sim.nodes.options import SimOptions

_REALTIME_RATE = 5.0  # Hz, unless the user says otherwise


def steps_between_frames(rate: float, action_rate: int) -> int:
    return max(1, math.floor(min(action_rate / rate, 1e9) + 0.5))


class CameraFeed:
    """Renders the cameras when asked and at `camera_rate`, and has the images published."""

    def __init__(self, broadcast: Broadcast, simulation: Simulation, options: SimOptions) -> None:
        self._broadcast = broadcast
        self._thread = _CameraThread(simulation) if options.mode == "realtime" else None
        rate = options.camera_rate or (_REALTIME_RATE if self._thread else 0.0)
        action_rate = simulation.config.task.timing.action_rate
        self._period = steps_between_frames(rate, action_rate) if rate else 0
        if rate and not math.isclose(rate, actual := action_rate / self._period, rel_tol=0.005):
            broadcast.logger.warning(
                f"camera_rate {rate:g} is rounded to {actual:.3g}, so that frames are evenly "
                f"spaced: one in {self._period} of the {action_rate} steps a second"
            )
        self._shown: tuple[int, dict[str, Pixels]] = -1, {}

    def show_if_due(self) -> bool:
        if due := bool(self._period) and self._broadcast.episode.step % self._period == 0:
            self.show(droppable=True)
        return due

    def show(
        self, log: EpisodeLog | None = None, keyframe: int | None = None, *, droppable: bool = False
    ) -> None:
        """Publish the present images, once for each stamp, and keep them as a key frame."""
        broadcast = self._broadcast
        time_ns = broadcast.time_ns

        def deliver(images: dict[str, Pixels]) -> None:
            if self._shown[0] != time_ns:
                self._shown = time_ns, images
                broadcast.cameras.publish(time_ns, images)
            if log and keyframe is not None:
                log.add_keyframe(keyframe, images)

        broadcast.publish_motion()
        if self._thread:
            self._thread.order(broadcast.episode, deliver, droppable=droppable)
        else:
            deliver(self._shown[1] if self._shown[0] == time_ns else broadcast.episode.capture())

    def wait(self) -> None:
        """Until all that was asked for has been published."""
        if self._thread:
            self._thread.wait()


@dataclass(frozen=True)
class _Order:
    episode: Episode
    step: int
    snapshot: Snapshot
    deliver: Callable[[dict[str, Pixels]], None]


class _CameraThread:
    """Draws with MuJoCo for every engine: Isaac Lab's renderer cannot leave its thread."""

    def __init__(self, simulation: Simulation) -> None:
        self._orders: queue.Queue[_Order] = queue.Queue()
        self._error: BaseException | None = None
        threading.Thread(target=self._serve, args=(simulation,), daemon=True).start()

    def order(
        self, episode: Episode, deliver: Callable[[dict[str, Pixels]], None], *, droppable: bool
    ) -> None:
        """Images of the present state, later. A droppable one is skipped if others are waiting."""
        if self._error:
            raise self._error
        if not (droppable and self._orders.qsize()):
            state = episode.scene_state
            snapshot = Snapshot(state.pelvis, state.joint_positions, state.ball)
            self._orders.put(_Order(episode, state.step, snapshot, deliver))

    def wait(self) -> None:
        self._orders.join()

    def _serve(self, simulation: Simulation) -> None:
        renderer = None
        while order := self._orders.get():
            try:
                renderer = renderer or SceneRenderer(
                    simulation.config.task, simulation.description, simulation.cameras
                )
                renderer.show(order.episode.setup.scene, order.snapshot)
                order.deliver(order.episode.add_noise(renderer.render_cameras(), order.step))
            except Exception as error:
                self._error = error  # for the simulator's thread, which can end the episode
            self._orders.task_done()
