"""When images are rendered, and on which thread."""

import math
from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import replace
from functools import cache

from t09_sim.common.geometry import Images
from t09_sim.drawing.renderer import SceneRenderer
from t09_sim.env.episode import Episode, ImageSink
from t09_sim.env.options import SimOptions
from t09_sim.env.simulation import Simulation
from t09_sim.ros.simulator.camera_topics import Look
from t09_sim.ros.simulator.episode_topics import EpisodeTopics
from t09_sim.sensors.cameras import CameraRig
from t09_sim.sensors.protocol import period_for

_REALTIME_RATE = 5.0  # Hz, unless the user says otherwise


class CameraFeed:
    """Renders the cameras when asked and at `camera_rate`, and has the images published."""

    def __init__(self, topics: EpisodeTopics, simulation: Simulation, options: SimOptions) -> None:
        self._topics = topics
        # In real time a thread draws, with OpenGL: Isaac Lab's renderer cannot leave its own.
        self._thread = ThreadPoolExecutor(1) if options.mode == "realtime" else None
        self._renderer = SceneRenderer(simulation.description)
        self._orders: deque[Future[None]] = deque()
        rate = options.camera_rate or (_REALTIME_RATE if self._thread else 0.0)
        action_rate = simulation.config.task.timing.action_rate
        self._period = period_for(rate, action_rate)
        if rate and not math.isclose(rate, action_rate / self._period, rel_tol=0.005):
            topics.logger.warning(
                f"camera_rate {rate:g} is rounded to {action_rate / self._period:.3g}, so that "
                f"frames are evenly spaced: one in {self._period} of the {action_rate} steps a "
                "second"
            )
        self._policy_size = options.image_size if options.has_policy_images else 0
        self._shown: tuple[int, Look] = -1, dict

    @property
    def shortest_period(self) -> int:
        """In steps. Each command ends with images too, and in lockstep one can take a step."""
        return self._period if self._thread else 1

    def begin(self, episode: Episode) -> None:
        self._rig = replace(episode.cameras, period=self._period)
        if self._thread:
            cameras = episode.simulation.cameras
            self._rig = CameraRig.drawn_by(self._renderer, episode.setup, cameras, self._period)

    def show_if_due(self) -> bool:
        is_due = self._rig.is_due(self._topics.episode.step)
        if is_due and self._thread:
            self._stream(self._thread)
        elif is_due:
            self.show()
        return is_due

    def show(self, keep: ImageSink | None = None) -> None:
        """Publish the present images, once for each stamp, and pass them to `keep`."""
        topics, episode = self._topics, self._topics.episode
        time_ns, rig, truth = topics.time_ns, self._rig, episode.truth
        cameras = episode.simulation.cameras

        @cache
        def look() -> Images:
            # An engine draws only the present.
            return rig.read(truth) if self._thread or topics.time_ns == time_ns else {}

        def deliver() -> None:
            if self._shown[0] != time_ns:
                self._shown = time_ns, look
                if self._thread:
                    look()  # on this thread, and never on the one that serves newcomers
                topics.cameras.publish(time_ns, cameras, look)
                if self._policy_size:
                    small = episode.capture_for_policy(self._policy_size)
                    topics.cameras.publish_for_policy(time_ns, small)
            if keep:
                keep(self._shown[1]())

        topics.publish_motion()
        self._collect_orders()
        if self._thread:
            self._orders.append(self._thread.submit(deliver))
        else:
            deliver()

    def wait(self) -> None:
        """Until all that was asked for has been published."""
        wait(self._orders)

    def _stream(self, thread: ThreadPoolExecutor) -> None:
        """In real time: only the cameras that someone watches, and only if the thread keeps up."""
        topics, episode = self._topics, self._topics.episode
        self._collect_orders()
        if len(self._orders) > 1:
            return
        if watched := topics.cameras.choose_watched():
            rig = CameraRig.drawn_by(self._renderer, episode.setup, watched)
            time_ns, truth = topics.time_ns, episode.truth

            def draw() -> None:
                images = rig.read(truth)
                topics.cameras.publish(time_ns, watched, lambda: images)

            self._orders.append(thread.submit(draw))

    def _collect_orders(self) -> None:
        while self._orders and self._orders[0].done():
            self._orders.popleft().result()  # a failure has to end the episode
