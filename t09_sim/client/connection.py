"""A node in a ROS context of its own, which spins only while its owner waits for something."""

import math
import os
import time
import uuid
from collections.abc import Callable

from rclpy.context import Context
from rclpy.exceptions import InvalidNamespaceException
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node

from t09_sim.client.interface import DEFAULT_NAMESPACE
from t09_sim.client.rclpy_internals import run_ready_callbacks
from t09_sim.client.remappings import inherited_remappings, remapping_arguments
from t09_sim.common.errors import InputError

_DRAINED_AT_MOST = 16


class Connection:
    """A node that leaves the program's own rclpy set-up and signal handlers alone."""

    def __init__(self, name: str, namespace: str | None, domain_id: int | None) -> None:
        source = "" if namespace is not None else "T09_NAMESPACE="
        if namespace is None:
            namespace = os.environ.get("T09_NAMESPACE", DEFAULT_NAMESPACE)
        self._context = Context()
        try:
            arguments = remapping_arguments(inherited_remappings())
            # It logs nothing, so it should not need a folder for logs.
            self._context.init(args=arguments, domain_id=domain_id, initialize_logging=False)
            self.node = Node(
                f"{name}_{uuid.uuid4().hex[:8]}",
                namespace=namespace,
                context=self._context,
                enable_rosout=False,
                start_parameter_services=False,
            )
        except InvalidNamespaceException as error:
            self._context.try_shutdown()
            raise InputError(f"{source}{namespace!r} is not a valid ROS namespace") from error
        self._executor = SingleThreadedExecutor(context=self._context)
        self._executor.add_node(self.node)

    @property
    def address(self) -> str:
        return f"{self.node.get_namespace()} on ROS domain {self._context.get_domain_id()}"

    @property
    def is_open(self) -> bool:
        return self._context.ok()

    def wait(
        self, condition: Callable[[], object], timeout: float = math.inf, poll: float = 0.05
    ) -> bool:
        """The condition is checked after each callback, and at least every `poll` seconds."""
        deadline = time.monotonic() + timeout
        while not condition():
            left = deadline - time.monotonic()
            if left <= 0:
                return False
            self._executor.spin_once(timeout_sec=min(left, poll))
        return True

    def drain(self) -> None:
        """Handle what has arrived so far."""
        run_ready_callbacks(self._executor, _DRAINED_AT_MOST)

    def close(self) -> None:
        if self.is_open:
            self._executor.shutdown()
            self.node.destroy_node()
            self._context.try_shutdown()
