"""What ROS costs, measured on the real launch file."""

import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import pairwise
from pathlib import Path
from statistics import median
from tempfile import mkdtemp

import psutil
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import Image

from t09_sim.benchmark.engine import timed
from t09_sim.client import Robot
from t09_sim.client.connection import Connection
from t09_sim.client.messages import nanoseconds
from t09_sim.env.command_list import ListedCommand, run_commands
from t09_sim.env.episode import make_setup
from t09_sim.env.options import SimOptions
from t09_sim.env.simulation import Simulation
from t09_sim.evaluation.hosted import connect
from t09_sim.launching.launched_episode import RunningEpisode, launch_episode
from t09_sim.robot.reports import CommandRecord, Status

_IDLE_TIME, _REALTIME_TIME = 6.0, 8.0
_LONG_COMMAND = {"vx": 0.1, "wz": 0.5, "duration": 6}  # a small circle


class RosBenchmark:
    """Launches episodes, and measures them from outside."""

    def __init__(self, options: SimOptions, scratch: Path) -> None:
        self._options, self._scratch = options, scratch

    def measure_overhead(
        self, simulation: Simulation, commands: Sequence[str], rounds: int
    ) -> dict[str, float]:
        ratios, launches, peaks = [], [], []
        for _ in range(rounds):
            start = time.perf_counter()
            with self._running() as (episode, robot):
                launches.append(time.perf_counter() - start)
                ratios.append(self._compare(simulation, robot, commands))
                peaks.append(sum(map(_peak_megabytes, episode.processes().values())))
        return {
            "ros_overhead": median(ratios),
            "launch_to_ready_s": median(launches),
            "peak_memory_mb": max(peaks),
        }

    def measure_idle(self) -> dict[str, float]:
        with self._running(record=True) as (episode, robot):
            # A rejected goal takes no step and renders nothing: all that is left is the overhead.
            goal_ms = 1000 * median(timed(lambda: robot.hand("neither", 0)) for _ in range(50))
            time.sleep(1)
            processes = episode.processes()
            for process in processes.values():
                process.cpu_percent()
            time.sleep(_IDLE_TIME)
            idle = {
                f"idle_cpu_percent_{name}": each.cpu_percent() for name, each in processes.items()
            }
        return {"goal_to_result_ms": goal_ms, **idle}

    def measure_creep(self) -> dict[str, float]:
        """The last tenth of 2,000 goals against the first."""
        with self._running() as (_, robot):
            times = [timed(lambda: robot.hand("neither", 0)) for _ in range(2000)]
        return {"goal_latency_creep": median(times[-200:]) / median(times[:200])}

    def measure_realtime(self) -> dict[str, float]:
        frames, clock = set(), []
        with (
            self._running(mode="realtime", camera_rate=25) as (episode, _),
            closing(Connection("bench", None, episode.domain)) as listener,
        ):
            node = listener.node
            node.create_subscription(
                Image,
                "cam_head/image_raw",
                lambda image: frames.add(nanoseconds(image.header.stamp)),
                10,
            )
            node.create_subscription(
                Clock,
                "/clock",
                lambda tick: clock.append((time.perf_counter(), nanoseconds(tick.clock))),
                10,
            )
            listener.wait(lambda: frames and clock)
            listener.wait(lambda: False, 1)  # until what was queued has been read
            del clock[:-1]
            listener.wait(lambda: False, _REALTIME_TIME)
        (start, start_ns), (end, end_ns) = clock[0], clock[-1]
        return {
            "realtime_camera_hz": sum(stamp > start_ns for stamp in frames) / (end - start),
            "realtime_factor_held": (end_ns - start_ns) / 1e9 / (end - start),
        }

    def measure_long_episode(self) -> dict[str, float]:
        """Ten times the budget, against the first tenth of it."""
        marks = []
        with self._running(scale=10) as (episode, robot):
            simulator, start = episode.processes()["simulator"], time.perf_counter()
            for share in (0.1, 1.0):
                while (budget := robot.state.budget).steps_used < share * budget.steps_max:
                    if robot.send(_LONG_COMMAND).status != Status.OK:
                        break
                marks.append(
                    ((time.perf_counter() - start) / budget.steps_used, simulator.memory_info().rss)
                )
        (early_pace, early_memory), (pace, memory) = marks
        return {"tenfold_time_per_step": pace / early_pace, "tenfold_memory": memory / early_memory}

    def _compare(self, simulation: Simulation, robot: Robot, commands: Sequence[str]) -> float:
        """From the first command's end to the last one's. The client takes all the images.

        The two sides take turns, command by command, because a machine's speed drifts.
        """
        turns = []

        def take_turn(record: CommandRecord) -> None:
            start = time.perf_counter()
            robot.send(record.command_json)
            robot.observe()
            turns.append((start, time.perf_counter()))

        setup, out = make_setup(simulation, 0, 0), Path(self._variant().out)
        run_commands(simulation, setup, map(ListedCommand, commands), out, take_turn)
        over_ros = sum(end - start for start, end in turns[1:])
        directly = sum(start - end for (_, end), (start, _) in pairwise(turns))
        return over_ros / directly

    def _variant(self, **changes: object) -> SimOptions:
        return self._options.model_copy(update={"out": mkdtemp(dir=self._scratch), **changes})

    @contextmanager
    def _running(self, **changes: object) -> Iterator[tuple[RunningEpisode, Robot]]:
        with launch_episode(self._variant(**changes)) as episode, connect(episode) as robot:
            yield episode, robot


def _peak_megabytes(process: psutil.Process) -> float:
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) / 1024
