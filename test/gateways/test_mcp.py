import asyncio
import base64
import io
import json
import os
import sys

import pytest
from mcp import ClientSession, StdioServerParameters, stdio_client
from PIL import Image

from support.processes import read_json, t09, wait_for


def test_a_scripted_episode_through_the_sdks_client_scores_as_over_ros(
    tmp_path, demo, scripted_commands
):
    async def drive():
        arguments = ["-m", "t09_sim", "mcp", "--seed=0", "--policy=holosoma", f"--out={tmp_path}"]
        server = StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))
        async with (
            stdio_client(server, errlog=sys.__stderr__) as streams,
            ClientSession(*streams) as session,
        ):
            await session.initialize()
            tools = {tool.name for tool in (await session.list_tools()).tools}
            assert tools == {"read_manual", "observe", "base", "squat", "eef", "hand", "finish"}
            assert (
                "A GRASP THAT WORKS"
                in (await session.read_resource("t09://manual")).contents[0].text
            )
            facts, *rest = (await session.call_tool("observe")).content
            assert len(json.loads(facts.text)["cameras"]["cam_head"]["K"]) == 3
            assert [
                Image.open(io.BytesIO(base64.b64decode(each.data))).size for each in rest[1::2]
            ] == [(640, 480)] * 3
            for command in map(json.loads, scripted_commands):
                answer = await session.call_tool(command.pop("kind"), command)
                assert answer.structured_content["steps"] > 0
            for arguments in (
                {"side": "middle"},
                {"side": "left", "clos": 1},
                {"side": "left", "close": "1"},
            ):
                answer = await session.call_tool("hand", arguments)
                assert answer.structured_content["status"] == "rejected"
            assert "100" not in (await session.call_tool("finish")).content[0].text

    asyncio.run(drive())
    wait_for((tmp_path / "result.json").exists)
    result, over_ros = read_json(tmp_path / "result.json"), read_json(demo[0] / "result.json")
    assert (result["score"], result["milestones"], result["commands"]) == (
        100,
        over_ros["milestones"],
        over_ros["commands"] + 3,
    )


AGENT = """
import asyncio, json, os
from mcp import ClientSession, StdioServerParameters, stdio_client

async def main():
    config = json.load(open(os.environ["T09_MCP_CONFIG"]))
    server = StdioServerParameters(**config["mcpServers"]["t09"])
    async with stdio_client(server) as streams, ClientSession(*streams) as session:
        await session.initialize()
        await session.call_tool("base", {"vx": 0.2})
        await session.call_tool("finish")

asyncio.run(main())
"""


@pytest.mark.slow
def test_an_mcp_agent_under_eval(tmp_path):
    (tmp_path / "agent.py").write_text(AGENT)
    t09(
        "eval",
        "--interface=mcp",
        "--agent=agent.py",
        "--policy=holosoma",
        "--seeds=0",
        "--layouts=0",
        "--out=run",
        cwd=tmp_path,
    )
    result = read_json(tmp_path / "run/s0_l0/result.json")
    assert (result["end_reason"], result["steps"]) == ("done", 30)
