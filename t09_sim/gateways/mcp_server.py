"""The robot as MCP tools."""

import asyncio
import json
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from mcp.server.mcpserver import Image, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult, TextContent

import t09_sim
from t09_sim.client import Robot, T09Error
from t09_sim.gateways.documents import encode_png, observation_to_json
from t09_sim.robot.commands import KINDS
from t09_sim.robot.reports import Vector, answer_to_json


def base(vx: float = 0, vy: float = 0, wz: float = 0, duration: float = 1) -> None:
    """Walk at vx m/s forwards and vy to the left, turning at wz rad/s, for duration seconds."""


def squat(level: float = 0, duration: float = 0) -> None:
    """Go to a crouch level from 0 (standing) to 1 (deepest). Walking needs level 0."""


def eef(
    arm: str,
    dpos: Vector = (0, 0, 0),
    drpy: Vector = (0, 0, 0),
    frame: str = "base",
    duration: float = 0,
    orient: str = "hold",
) -> None:
    """Shift the "left" or "right" palm by dpos m and turn it by drpy rad.

    frame is "base" or "world". orient is "hold", or "free" for the position only.
    """


def hand(side: str, close: float = 0) -> None:
    """Set the "left" or "right" hand between 0 (open) and 1 (closed)."""


class _Server(MCPServer):
    """Hands a command's arguments to the simulator as they came.

    The SDK would drop a mistyped key and turn "1" into 1, where the rules reject both. So the four
    functions above give the tools their schemas, and the simulator does the checking.
    """

    run_command: Callable[..., dict[str, Any]]

    async def call_tool(self, name: str, arguments: dict[str, Any], context: Any = None) -> Any:
        if name not in KINDS:
            return await super().call_tool(name, arguments, context)
        answer = await asyncio.to_thread(self.run_command, {**arguments, "kind": name})
        return CallToolResult(
            content=[TextContent(type="text", text=json.dumps(answer))], structured_content=answer
        )


def make_server(connect: Callable[[], Robot]) -> MCPServer:
    """`connect` is called at the first use, so that the handshake does not wait for a simulator."""
    connect, turn = cache(connect), threading.Lock()

    @contextmanager
    def the_robot() -> Iterator[Robot]:
        try:
            with turn:  # the SDK runs calls on threads of their own
                yield connect()
        except T09Error as error:
            raise ToolError(str(error)) from error

    def run(command: dict[str, Any]) -> dict[str, Any]:
        with the_robot() as robot:
            return answer_to_json(robot.send(command), robot.state)

    server = _Server(
        "t09",
        version=t09_sim.__version__,
        instructions="You control a humanoid robot. Start with the tool read_manual, then observe.",
        log_level="WARNING",
    )
    server.run_command = run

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

    for signature in (base, squat, eef, hand):
        server.add_tool(signature, structured_output=False)

    @server.tool()
    def finish() -> str:
        """End the episode. It is then judged; the score is not shown to you."""
        with the_robot() as robot:
            robot.finish()
        return "The episode is over."

    return server
