"""What every node's process has: options, signals, errors and an executor."""

import math
import sys
import threading
import time
import traceback
from collections.abc import Callable
from typing import Any, NoReturn

from rcl_interfaces.msg import ParameterDescriptor, SetParametersResult
from rclpy.action import ActionServer
from rclpy.context import Context
from rclpy.executors import Executor, ExternalShutdownException, SingleThreadedExecutor
from rclpy.node import Node
from rclpy.parameter import Parameter

from t09_sim.common.capacity import keep_freed_memory
from t09_sim.common.errors import exit_at_once, report_errors
from t09_sim.common.lifetime import StopRequest
from t09_sim.env.option_base import Options
from t09_sim.ros.parameters import arguments_as_text, choose_options, launched_with

try:  # it takes a fraction of the CPU, but early releases of Jazzy do not have it
    from rclpy.experimental import EventsExecutor as _EventsExecutor
except ImportError:
    _EventsExecutor = SingleThreadedExecutor

_ROS_PARAMETERS = ("use_sim_time", "start_type_description_service")


class NodeContext:
    """A node in a ROS context of its own, with its executor."""

    def __init__(
        self,
        name: str,
        domain_id: int | None = None,
        *,
        silent: bool = False,
        threaded: bool = False,
    ) -> None:
        """A `silent` node shows no parameters and no logs on its domain.

        A `threaded` one spins beside other threads, for which it takes the classic executor.
        """
        self.context = Context()
        with arguments_as_text(sys.argv) as arguments:
            self.context.init(args=arguments, domain_id=domain_id)
        self.node = Node(
            name,
            context=self.context,
            enable_rosout=not silent,
            start_parameter_services=not silent,
            # Our nodes make the clock, and their timers have to run while it stands still.
            parameter_overrides=[Parameter("use_sim_time", value=False)],
            automatically_declare_parameters_from_overrides=not silent,
        )
        kind = SingleThreadedExecutor if threaded else _EventsExecutor
        self.executor = kind(context=self.context)
        self.executor.add_node(self.node)
        self._threads: dict[Executor, threading.Thread] = {}
        self._closing = False

    def read_options[T: Options](self, kind: type[T]) -> T:
        """The node's parameters, which are fixed from now on."""
        node = self.node
        given = {
            name: parameter.value
            for name, parameter in node.get_parameters_by_prefix("").items()
            if name not in _ROS_PARAMETERS
        }
        options = choose_options(kind, given, launched_with(sys.argv), node.get_logger().warning)
        for name in given:
            node.undeclare_parameter(name)
        for name, field in kind.model_fields.items():
            description = ParameterDescriptor(description=field.description or "")
            node.declare_parameter(name, getattr(options, name), description, ignore_override=True)
        refusal = SetParametersResult(
            reason="parameters are read once; truth/reset changes the scene"
        )
        node.add_on_set_parameters_callback(lambda _parameters: refusal)
        return options

    def peek_option(self, kind: type[Options], name: str) -> Any:
        """One option of a silent node, which shows no other."""
        value = self.node.declare_parameter(name, None, ParameterDescriptor(dynamic_typing=True))
        given = {} if value.value is None else {name: value.value}
        return getattr(choose_options(kind, given, launched_with(sys.argv), lambda _: None), name)

    def spin_in_background(self) -> None:
        self._start_thread(self.executor)

    def add_node(self, name: str) -> Node:
        """A further one, without parameters or logs. It spins in the background."""
        node = Node(
            name,
            context=self.context,
            cli_args=["--ros-args", "--remap", f"__node:={name}"],  # whatever ours is renamed to
            enable_rosout=False,
            start_parameter_services=False,
            parameter_overrides=[Parameter("use_sim_time", value=False)],
        )
        executor = SingleThreadedExecutor(context=self.context)
        executor.add_node(node)
        self._start_thread(executor)
        return node

    def _start_thread(self, executor: Executor) -> None:
        self._threads[executor] = threading.Thread(target=self._spin, args=[executor], daemon=True)
        self._threads[executor].start()

    def spin_until(self, condition: Callable[[], object], timeout: float = math.inf) -> bool:
        deadline = time.monotonic() + timeout
        while not condition():
            if time.monotonic() > deadline:
                return False
            self.executor.spin_once(timeout_sec=0.1)
        return True

    def close(self) -> None:
        self._closing = True
        for executor, thread in self._threads.items():
            executor.create_task(lambda: None)  # spin_once returns only after some work
            thread.join(1)
        further = [executor for executor in self._threads if executor is not self.executor]
        nodes = [*(node for executor in further for node in executor.get_nodes()), self.node]
        for executor in (*further, self.executor):
            executor.shutdown(timeout_sec=1)
        for node in nodes:
            # destroy_node leaves these, and they would keep the participant and its memory alive.
            for waitable in list(node.waitables):
                if isinstance(waitable, ActionServer):
                    waitable.destroy()
            node.destroy_node()
        self.context.try_shutdown()

    def _spin(self, executor: Executor) -> None:
        while not self._closing:
            try:
                executor.spin_once()
            except ExternalShutdownException:
                return
            except Exception:  # such as a response to a client that has gone; serve the others
                traceback.print_exc()


def run_node(main: Callable[[StopRequest], None]) -> NoReturn:
    keep_freed_memory()
    exit_at_once(report_errors(lambda: main(StopRequest())))
