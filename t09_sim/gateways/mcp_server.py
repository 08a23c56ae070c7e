"""The robot as MCP tools."""

import asyncio
import json
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from typing import Any

from mcp.server.mcpserver import Image, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult, TextContent, Tool
from pydantic import FiniteFloat

import t09_sim
from t09_sim.client import Robot, T09Error
from t09_sim.common.errors import describe_unknown
from t09_sim.gateways.mcp_schemas import (
    ALL_CAMERAS,
    Schema,
    input_schemas,
    make_strict,
    nest_palm_targets,
)
from t09_sim.gateways.mcp_views import locate_pixel, pick_view, project_point, show
from t09_sim.robot.config import RobotConfig
from t09_sim.robot.reports import answer_to_json
from t09_sim.robot.requests import object_to_text

_COMMANDS = {
    "base": "Walk and turn at these speeds for a time. It needs crouch level 0.",
    "squat": "Go to a crouch level. At level 1 a hand reaches the floor; walking needs level 0.",
    "eef": "Shift and turn a palm from where it is now. The feet stay.",
    "hand": "Open or close a hand.",
    "go_to": "Walk in a straight line to a pose. It plans no path, and needs crouch level 0.",
    "reach": "Move one palm or both to absolute poses. The feet stay.",
    "look": "Turn the head camera with the waist, until the next walk or reach.",
}
_NOT_RUN = ("rejected", "busy", "ended", "error")  # a blocked move, say, did run


class _Server(MCPServer):
    """Hands a command's arguments to the simulator as they came.

    The SDK would drop a mistyped key and turn "1" into 1, where the rules reject and count both.
    """

    def __init__(self, connect: Callable[[], Robot], schemas: Mapping[str, Schema]) -> None:
        super().__init__(
            "t09",
            version=t09_sim.__version__,
            instructions="You control a humanoid robot. Start with the tool read_manual, then "
            "observe.",
            log_level="WARNING",
        )
        self._connect, self._turn = cache(connect), threading.Lock()
        self._schemas = schemas

    @contextmanager
    def robot(self) -> Iterator[Robot]:
        try:
            with self._turn:  # calls run on threads of their own
                yield self._connect()
        except T09Error as error:
            raise ToolError(str(error)) from error

    async def list_tools(self) -> list[Tool]:
        tools = {tool.name: tool for tool in await super().list_tools()}
        for name, description in _COMMANDS.items():
            tools[name] = Tool(name=name, description=description, input_schema={})
        return [
            tools[name].model_copy(update={"input_schema": schema})
            for name, schema in self._schemas.items()
        ]

    async def call_tool(self, name: str, arguments: dict[str, Any], context: Any = None) -> Any:
        if name in _COMMANDS and name in self._schemas:
            fields = nest_palm_targets(arguments) if name == "reach" else arguments
            return await self._call_command(name, fields)
        # Some hosts send null for what is left out, and a dummy to a tool that takes nothing.
        given = {key: value for key, value in arguments.items() if value is not None}
        known = self._schemas.get(name, {}).get("properties")
        if known and (unknown := given.keys() - known):
            raise ToolError(describe_unknown(f"{name} argument", min(unknown), known))
        return await super().call_tool(name, given, context)

    async def _call_command(self, kind: str, arguments: Mapping[str, Any]) -> CallToolResult:
        pairs = [pair for pair in arguments.items() if pair != ("kind", kind)]
        text, canceled = object_to_text([*pairs, ("kind", kind)]), threading.Event()

        def run() -> dict[str, Any]:
            with self.robot() as robot:
                if canceled.is_set():  # while it waited for its turn
                    return {}
                robot.on_progress = lambda _steps, _progress: canceled.is_set()
                return answer_to_json(robot.send(text), robot.state)

        try:
            answer = await asyncio.to_thread(run)
        except asyncio.CancelledError:
            canceled.set()
            raise
        return CallToolResult(
            content=[TextContent(type="text", text=json.dumps(answer))],
            structured_content=answer,
            is_error=answer["status"] in _NOT_RUN,
        )


def make_server(
    connect: Callable[[], Robot],
    config: RobotConfig | None = None,
    *,
    strict: bool = False,
    all_commands: bool = False,
) -> MCPServer:
    """`connect` is called at the first use, so that the handshake does not wait for a simulator.

    `config` is the simulator's, if that is known beforehand. `strict` schemas are for hosts that
    hand them unchanged to an API's strict mode.
    """
    schemas = input_schemas(config, all_commands=all_commands)
    if strict:
        schemas = {name: make_strict(schema) for name, schema in schemas.items()}
    server = _Server(connect, schemas)

    @server.resource("t09://rules", mime_type="text/plain")
    def rules() -> str:
        """The task, its scoring and this episode's instruction."""
        with server.robot() as robot:
            return robot.episode.rules

    @server.resource("t09://manual", mime_type="text/plain")
    def manual() -> str:
        """The robot's frames, commands, reach and grasp."""
        with server.robot() as robot:
            return robot.episode.manual

    @server.tool()
    def read_manual() -> str:
        """The robot's manual, the rules and this episode's instruction. Free."""
        return f"{manual()}\nRULES\n{rules()}"

    @server.tool(structured_output=False)
    def observe(camera: str = ALL_CAMERAS, crop: tuple[int, ...] = ()) -> list[str | Image]:
        """The camera images with their intrinsics and poses, and the robot's state. Free."""
        with server.robot() as robot:
            return show(robot.observe(), robot.episode.instruction, camera, crop)

    @server.tool()
    def pixel_to_point(
        u: FiniteFloat, v: FiniteFloat, height: FiniteFloat = 0, camera: str = "cam_head"
    ) -> dict[str, Any]:
        """The world point (m) at a known height that a pixel shows; `by_depth` needs none. Free."""
        with server.robot() as robot:
            return locate_pixel(pick_view(robot.observe(), camera), u, v, height)

    @server.tool()
    def point_to_pixel(
        point: tuple[FiniteFloat, FiniteFloat, FiniteFloat], camera: str = "cam_head"
    ) -> dict[str, Any]:
        """The pixel (column u, row v) at which a camera now sees a world point. Free."""
        with server.robot() as robot:
            return project_point(pick_view(robot.observe(), camera), point)

    @server.tool()
    def finish() -> str:
        """End the episode. It is then judged; the score is not shown to you."""
        with server.robot() as robot:
            robot.finish()
        return "The episode is over."

    return server
