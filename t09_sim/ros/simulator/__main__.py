"""The simulator node."""

import time
import traceback
from functools import partial
from importlib.util import find_spec
from typing import Any

from rclpy.callback_groups import ReentrantCallbackGroup
from std_srvs.srv import Trigger
from t09_msgs.msg import CommandResult
from t09_msgs.srv import EndEpisode, Reset

from t09_sim.common.errors import InputError, T09Error, describe_error
from t09_sim.common.faults import report_fault, with_cause
from t09_sim.common.leases import try_lease
from t09_sim.common.lifetime import StopRequest
from t09_sim.env.options import SimulatorOptions
from t09_sim.provision.variables import MIDDLEWARE_VARIABLES, describe_suspects
from t09_sim.robot.reports import CommandRecord, Feedback, Status
from t09_sim.ros.flow_control import ReaderLostError
from t09_sim.ros.node_context import NodeContext, run_node
from t09_sim.ros.simulator.command_servers import CommandServers, Goal, JobQueue
from t09_sim.ros.simulator.controller_servers import ControllerServers
from t09_sim.ros.simulator.domain_split import SplitCheck
from t09_sim.ros.simulator.episode_server import EpisodeServer
from t09_sim.ros.supervised_run import run_around
from t09_sim.scene.state import EndReason

_IDLE_POLL = 0.1
_BUSY = Feedback(
    Status.BUSY, "busy", "another command is running; wait for its result, or cancel it"
)


class Simulator:
    """The process: its nodes on one or two domains, its services, and its main loop."""

    def __init__(self, stop: StopRequest) -> None:
        self._stop, self._jobs = stop, JobQueue()
        # The node with the parameters shows the seed, so it belongs on the ground truth's domain.
        self._public = NodeContext("simulator", silent=True, threaded=True)
        truth_domain = self._public.peek_option(SimulatorOptions, "truth_domain_id")
        public_domain = self._public.context.get_domain_id()
        if run_around(public_domain):
            raise InputError(
                "the agent has started a second simulator. Leave that node out, or include "
                "sim.launch.py, which joins the running one"
            )
        self._split: SplitCheck | None = None
        if truth_domain in (-1, public_domain):
            self._public.close()
            self._public = self._truth = NodeContext("simulator", threaded=True)
        else:
            self._truth = NodeContext("simulator", truth_domain, threaded=True)
            self._split = SplitCheck(self._public.node, self._truth.node)
        self._domains = list(dict.fromkeys([self._public, self._truth]))
        self._options = options = self._truth.read_options(SimulatorOptions)
        namespace = self._public.node.get_namespace()
        self._lease = try_lease(f"simulator {public_domain} {namespace}")
        if self._lease is None:
            raise InputError(
                f"a simulator already runs under {namespace} on ROS domain {public_domain}; "
                "stop it, or choose another ROS_DOMAIN_ID"
            )
        simulation = options.open_simulation()
        nodes = [ros.node for ros in self._domains]
        self._server = EpisodeServer(simulation, options, nodes, self._truth.node, stop)
        self._idle_timeout = simulation.config.task.timing.idle_timeout

    def run(self) -> None:
        server = self._server
        try:
            for ros in self._domains:
                ros.spin_in_background()
            self._start_first_episode()
            self._offer_controllers()
            self._offer_services()
            self._serve_until_stopped()
            raise KeyboardInterrupt
        except KeyboardInterrupt:
            server.fail(
                EndReason.INTERRUPTED, with_cause("the run was stopped before the episode ended")
            )
        except Exception as error:
            trace = "" if isinstance(error, T09Error | OSError) else f"\n{traceback.format_exc()}"
            report_fault(describe_error(error), getattr(error, "exit_status", 1))
            server.fail(
                EndReason.SIMULATOR_ERROR, f"the simulator failed: {describe_error(error)}{trace}"
            )
            raise
        finally:
            for ros in self._domains:
                ros.close()

    def _serve_until_stopped(self) -> None:
        server, controllers = self._server, self._controllers
        try:
            while not self._stop:
                self._require_split()
                self._jobs.run_next(0 if server.runs_freely else _IDLE_POLL)
                controllers.start_goals()
                server.idle()
                controllers.report()
                if time.monotonic() - server.active_at > self._idle_timeout:
                    server.end(EndReason.IDLE_TIMEOUT)
                server.close_if_over()
        finally:
            controllers.give_up()

    def _start_first_episode(self) -> None:
        try:
            self._server.start(self._options.seed, self._options.layout)
        except ReaderLostError as error:
            if self._stop:
                raise
            cause = f"{error} at the start, so ROS nodes may not find each other here"
            raise ReaderLostError(cause + describe_suspects(MIDDLEWARE_VARIABLES)) from error

    def _require_split(self) -> None:
        if self._split:
            self._split.require_split()

    def _offer_controllers(self) -> None:
        # On a thread of their own: an executor takes longer for each action that it serves.
        node = self._public.add_node("controllers")
        self._controllers = ControllerServers(node, self._jobs, self._server)

    def _offer_services(self) -> None:
        self._servers = CommandServers(self._public.node, self._jobs, self._run_goal, self._refuse)
        if find_spec("simulation_interfaces"):  # not part of a minimal ROS
            from t09_sim.ros.simulator.standard_services import StandardServices

            StandardServices(self._truth.node, self._server, self._reset)
        for ros, kind, name, callback in (
            (self._truth, Reset, "truth/reset", self._on_reset),
            (self._truth, EndEpisode, "truth/end", self._on_end),
            (self._public, Trigger, "finish", self._on_finish),
        ):
            ros.node.create_service(kind, name, callback, callback_group=ReentrantCallbackGroup())

    def _run_goal(self, goal: Goal) -> CommandResult:
        if self._controllers.has_goals and not goal.request.means_done:
            self._servers.release()
            return self._refuse(goal)
        record = self._server.run(goal)
        self._servers.release()
        return self._server.topics.publish_record(goal.id, record)

    def _refuse(self, goal: Goal) -> CommandResult:
        record = CommandRecord(0, goal.request.text, self._server.episode.step, None, _BUSY)
        return self._server.topics.publish_record(goal.id, record)

    async def _end(self, ros: NodeContext, reason: str, error: str = "") -> bool:
        self._server.ending_soon = reason
        return bool(await self._jobs.submit(ros.executor, lambda: self._server.end(reason, error)))

    async def _on_finish(self, _request: Trigger.Request, response: Trigger.Response) -> Any:
        response.success = await self._end(self._public, "done")
        response.message = "the episode is over" if response.success else "it was over already"
        return response

    async def _on_end(self, request: EndEpisode.Request, response: EndEpisode.Response) -> Any:
        response.success = await self._end(self._truth, request.reason or "ended", request.error)
        return response

    async def _on_reset(self, request: Reset.Request, response: Reset.Response) -> Any:
        server = self._server
        try:
            server.simulation.task.check_episode(request.seed, request.layout)
        except InputError as error:
            response.message = str(error)
            return response
        response.episode_id = await self._reset(request.seed, request.layout)
        response.success = bool(response.episode_id)
        return response

    async def _reset(self, seed: int, layout: int) -> str:
        self._server.ending_soon = EndReason.RESET
        job = partial(self._server.start, seed, layout)
        return await self._jobs.submit(self._truth.executor, job) or ""


def main(stop: StopRequest) -> None:
    Simulator(stop).run()


if __name__ == "__main__":
    run_node(main)
