"""The robot as MCP tools."""

import json
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from mcp.server.mcpserver import Image, MCPServer
from mcp.server.mcpserver.exceptions import ToolError

import t09_sim
from t09_sim.client import Robot, T09Error
from t09_sim.gateways.documents import encode_png, observation_to_json
from t09_sim.robot.reports import Vector, answer_to_json


def make_server(connect: Callable[[], Robot]) -> MCPServer:
    """`connect` is called at the first use, so that the handshake does not wait for a simulator."""
    server = MCPServer(
        "t09",
        version=t09_sim.__version__,
        instructions="You control a humanoid robot. Start with the tool read_manual, then observe.",
        log_level="WARNING",
    )
    connect, turn = cache(connect), threading.Lock()

    @contextmanager
    def the_robot() -> Iterator[Robot]:
        try:
            with turn:  # the SDK runs calls on threads of their own
                yield connect()
        except T09Error as error:
            raise ToolError(str(error)) from error

    def run(**command: object) -> dict[str, Any]:
        with the_robot() as robot:
            return answer_to_json(robot.send(command), robot.state)

    @server.resource("t09://rules", mime_type="text/plain")
    def rules() -> str:
        """The task, its scoring and this episode's instruction."""
        with the_robot() as robot:
            return robot.episode.rules

    @server.resource("t09://manual", mime_type="text/plain")
    def manual() -> str:
        """The robot's frames, commands, reach and grasp."""
        with the_robot() as robot:
            return robot.episode.manual

    @server.tool()
    def read_manual() -> str:
        """The robot's manual, the rules and this episode's instruction. Free."""
        return f"{manual()}\nRULES\n{rules()}"

    @server.tool(structured_output=False)
    def observe() -> list[str | Image]:
        """The three camera images with their intrinsics and poses, and the robot's state. Free."""
        with the_robot() as robot:
            seen = robot.observe()
            facts = observation_to_json(seen, robot.episode.instruction) | seen.state.to_json()
        content: list[str | Image] = [json.dumps(facts)]
        for name, view in seen.cameras.items():
            content += [name, Image(data=encode_png(view.image), format="png")]
        return content

    @server.tool()
    def base(vx: float = 0, vy: float = 0, wz: float = 0, duration: float = 1) -> dict[str, Any]:
        """Walk at vx m/s forwards and vy to the left, turning at wz rad/s, for duration seconds."""
        return run(kind="base", vx=vx, vy=vy, wz=wz, duration=duration)

    @server.tool()
    def squat(level: float = 0, duration: float = 0) -> dict[str, Any]:
        """Go to a crouch level from 0 (standing) to 1 (deepest). Walking needs level 0."""
        return run(kind="squat", level=level, duration=duration)

    @server.tool()
    def eef(
        arm: str,
        dpos: Vector = (0, 0, 0),
        drpy: Vector = (0, 0, 0),
        frame: str = "base",
        duration: float = 0,
        orient: str = "hold",
    ) -> dict[str, Any]:
        """Shift the "left" or "right" palm by dpos m and turn it by drpy rad.

        frame is "base" or "world". orient is "hold", or "free" for the position only.
        """
        return run(
            kind="eef", arm=arm, dpos=dpos, drpy=drpy, frame=frame, duration=duration, orient=orient
        )

    @server.tool()
    def hand(side: str, close: float = 0) -> dict[str, Any]:
        """Set the "left" or "right" hand between 0 (open) and 1 (closed)."""
        return run(kind="hand", side=side, close=close)

    @server.tool()
    def finish() -> str:
        """End the episode. It is then judged; the score is not shown to you."""
        with the_robot() as robot:
            robot.finish()
        return "The episode is over."

    return server
