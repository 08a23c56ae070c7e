"""When images are rendered, and on which thread."""

import math
from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor, wait

from t09_sim.backends.mujoco.renderer import SceneRenderer
from t09_sim.common.geometry import Images
from t09_sim.env.episode import ImageSink
from t09_sim.env.options import SimOptions
from t09_sim.env.simulation import Simulation
from t09_sim.ros.simulator.episode_topics import EpisodeTopics

_REALTIME_RATE = 5.0  # Hz, unless the user says otherwise


def steps_between_frames(rate: float, action_rate: int) -> int:
    return max(1, math.floor(min(action_rate / rate, 1e9) + 0.5))


class CameraFeed:
    """Renders the cameras when asked and at `camera_rate`, and has the images published."""

    def __init__(self, topics: EpisodeTopics, simulation: Simulation, options: SimOptions) -> None:
        self._topics = topics
        # In real time a thread draws, with MuJoCo: Isaac Lab's renderer cannot leave its own.
        self._thread = ThreadPoolExecutor(1) if options.mode == "realtime" else None
        self._renderer = SceneRenderer(simulation.description)
        self._orders: deque[Future[None]] = deque()
        rate = options.camera_rate or (_REALTIME_RATE if self._thread else 0.0)
        action_rate = simulation.config.task.timing.action_rate
        self._period = steps_between_frames(rate, action_rate) if rate else 0
        if rate and not math.isclose(rate, actual := action_rate / self._period, rel_tol=0.005):
            topics.logger.warning(
                f"camera_rate {rate:g} is rounded to {actual:.3g}, so that frames are evenly "
                f"spaced: one in {self._period} of the {action_rate} steps a second"
            )
        self._shown: tuple[int, Images] = -1, {}

    def show_if_due(self) -> bool:
        if due := bool(self._period) and self._topics.episode.step % self._period == 0:
            self.show(droppable=True)
        return due

    def show(self, keep: ImageSink | None = None, *, droppable: bool = False) -> None:
        """Publish the present images, once for each stamp, and pass them to `keep`."""
        topics, episode = self._topics, self._topics.episode
        time_ns, state = topics.time_ns, episode.scene_state

        def deliver(images: Images) -> None:
            if self._shown[0] != time_ns:
                self._shown = time_ns, images
                topics.cameras.publish(time_ns, images)
            if keep:
                keep(images)

        def draw() -> None:
            self._renderer.show(episode.setup.scene, state)
            deliver(
                episode.add_noise(
                    self._renderer.render_cameras(episode.simulation.cameras), state.step
                )
            )

        topics.publish_motion()
        while self._orders and self._orders[0].done():
            self._orders.popleft().result()  # a failure has to end the episode
        if not self._thread:
            deliver(self._shown[1] if self._shown[0] == time_ns else episode.capture())
        elif not (droppable and len(self._orders) > 1):
            self._orders.append(self._thread.submit(draw))

    def wait(self) -> None:
        """Until all that was asked for has been published."""
        wait(self._orders)
