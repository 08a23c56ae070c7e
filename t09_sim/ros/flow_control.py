"""Flow control: the simulator waits for judge and recorder, so that neither can lose a step."""

import threading
import time
from collections.abc import Sequence

from rclpy.node import Node
from t09_msgs.msg import ReaderProgress

from t09_sim.client.interface import latched
from t09_sim.common.errors import T09Error
from t09_sim.common.faults import has_fault
from t09_sim.common.lifetime import StopRequest

QUEUE_DEPTH = 200  # of every topic that carries a message a step
SENSOR_DEPTH = 2 * QUEUE_DEPTH  # of the recorder's copy of one that can carry two
LIDAR_BACKLOGS = {
    "lidar/points": QUEUE_DEPTH // 2,
    "scan": QUEUE_DEPTH,
    "lidar/imu": 8 * QUEUE_DEPTH,
}
LARGE_IMAGE_DEPTH = 30  # of the recorder's copy of raw images, of which 200 would take 550 MB
_WINDOW = 150  # steps by which the simulator may be ahead
_LARGE_IMAGES_AHEAD = 20
_REPORT_EVERY = {"judge": 50, "recorder": 10}
_PATIENCE = 60.0
_PATIENCE_WHEN_STOPPING = 3.0
_TOPIC = "truth/reader_progress"


def recording_topic(topic: str) -> str:
    """The hidden twin of a public topic, whose backlog saves the recorder from gaps."""
    return f"truth/_recording/{topic.lstrip('/')}"


class ReaderLostError(T09Error):
    """The judge or the recorder has stopped reporting its progress."""


class ProgressReporter:
    """Tells the simulator the last step that a judge or recorder has handled."""

    def __init__(self, node: Node, reader: str) -> None:
        self._reader = reader
        self._publisher = node.create_publisher(ReaderProgress, _TOPIC, latched())

    def report(self, episode_id: str, step: int, *, done: bool = False) -> None:
        if done or step < 0 or step % _REPORT_EVERY[self._reader] == 0:
            self._publisher.publish(
                ReaderProgress(reader=self._reader, episode_id=episode_id, step=step, done=done)
            )


class FlowControl:
    """Makes the simulator wait for the judge and the recorder."""

    def __init__(
        self,
        node: Node,
        readers: Sequence[str],
        stop: StopRequest,
        large_image_period: int = 0,
    ) -> None:
        """That period is the steps between two raw images for the recorder, if it gets any."""
        self._readers, self._stop = readers, stop
        self._windows = {}
        if large_image_period:
            self._windows["recorder"] = min(_LARGE_IMAGES_AHEAD * large_image_period, _WINDOW)
        self._latest: dict[str, ReaderProgress] = {}
        self._changed = threading.Condition()
        node.create_subscription(ReaderProgress, _TOPIC, self._keep, latched(10))

    def wait_for_setup(self, episode_id: str) -> None:
        self._wait(episode_id, dict.fromkeys(self._readers, -1))

    def keep_pace(self, episode_id: str, step: int) -> None:
        due = {reader: step - self._windows.get(reader, _WINDOW) for reader in self._readers}
        self._wait(episode_id, {reader: it for reader, it in due.items() if it > 0})

    def wait_until_done(self, episode_id: str) -> None:
        self._wait(episode_id, dict.fromkeys(self._readers, 2**62))

    def _wait(self, episode_id: str, steps: dict[str, int]) -> None:
        """Until each of those readers has read its step."""

        def has_read(reader: str) -> bool:
            progress = self._latest.get(reader)
            return bool(
                progress
                and progress.episode_id == episode_id
                and (progress.done or progress.step >= steps[reader])
            )

        started = time.monotonic()
        with self._changed:
            while late := [reader for reader in steps if not has_read(reader)]:
                if time.monotonic() - started > (
                    _PATIENCE_WHEN_STOPPING if self._stop else _PATIENCE
                ):
                    self._readers = [reader for reader in self._readers if reader not in late]
                    if self._stop and not has_fault():  # it was only quicker to stop than we are
                        raise KeyboardInterrupt
                    raise ReaderLostError(f"the {' and the '.join(late)} stopped answering")
                self._changed.wait(0.1)

    def _keep(self, progress: ReaderProgress) -> None:
        with self._changed:
            self._latest[progress.reader] = progress
            self._changed.notify_all()
