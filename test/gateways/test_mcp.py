import asyncio
import base64
import io
import json
import os
import re
import sys
from contextlib import asynccontextmanager
from dataclasses import fields

import numpy as np
import pytest
from jsonschema import Draft202012Validator
from mcp import ClientSession, StdioServerParameters, stdio_client
from PIL import Image

from support.processes import read_json, t09, wait_for
from t09_sim.cli.mcp import claim_folder
from t09_sim.client import CameraView, Observation, Pose, Robot
from t09_sim.control.commands import KINDS, check_command
from t09_sim.gateways.mcp_server import make_server
from t09_sim.gateways.mcp_views import show
from t09_sim.robot.reports import Budget, Feedback, RobotState
from t09_sim.tasks.config import Config

# What Gemini's Schema object takes, and OpenAI and Anthropic too while `strict` is off.
KEYWORDS = {
    "object": {"properties", "required"},
    "array": {"items", "minItems", "maxItems"},
    "string": {"enum"},
    "number": {"minimum", "maximum"},
    "integer": {"minimum", "maximum"},
}
# What the strict modes of OpenAI and Anthropic both take.
STRICT_KEYWORDS = {
    "object": {"properties", "required", "additionalProperties"},
    "array": {"items"},
    "string": {"enum"},
    "number": set(),
    "integer": set(),
}
BALL = [1.12334, -0.22261, 0.04]  # of seed 0


@asynccontextmanager
async def started(out, *flags):
    arguments = ["-m", "t09_sim", "mcp", "--seed=0", "--policy=holosoma", f"--out={out}"]
    server = StdioServerParameters(
        command=sys.executable, args=[*arguments, *flags], env=dict(os.environ)
    )
    async with (
        stdio_client(server, errlog=sys.__stderr__) as streams,
        ClientSession(*streams) as session,
    ):
        await session.initialize()
        yield session


def decode(content):
    return Image.open(io.BytesIO(base64.b64decode(content.data)))


def schemas(config, strict=False, all_commands=False):
    server = make_server(Robot, config, strict=strict, all_commands=all_commands)
    tools = asyncio.run(server.list_tools())
    assert all(tool.description and re.fullmatch("[a-z_]{1,64}", tool.name) for tool in tools)
    return {tool.name: tool.input_schema for tool in tools}


@pytest.mark.parametrize("strict", [False, True])
@pytest.mark.parametrize("config", [None, Config.load().robot])
def test_the_schemas_keep_to_what_hosted_apis_accept(config, strict):
    def check(schema):
        allowed = (STRICT_KEYWORDS if strict else KEYWORDS)[schema["type"]]
        assert schema.keys() <= {"type", "description"} | allowed
        if schema["type"] == "array":
            check(schema["items"])
        if schema["type"] == "string":
            assert all(isinstance(choice, str) and choice for choice in schema["enum"])

    found = schemas(config, strict, all_commands=True)
    assert len(found) <= 20  # Anthropic's limit for strict tools
    for schema in found.values():
        Draft202012Validator.check_schema(schema)
        check(schema)
        assert set(schema.get("required", ())) <= schema["properties"].keys()
        if strict:
            assert schema["required"] == list(schema["properties"])
            assert schema["additionalProperties"] is False
        for each in schema["properties"].values():
            check(each)
            assert each["description"] and each["type"] != "object"
    assert "m/s, from -0.5 to 0.5" in found["base"]["properties"]["vx"]["description"]


def test_the_schemas_say_what_the_simulator_takes():
    robot = Config.from_dict({"robot": {"base": {"max_speed": [0.3, 0.2, 0.1]}}}).robot
    found = schemas(robot, all_commands=True)
    for kind in KINDS.keys() - {"step", "reach"}:  # whose targets are flat in the tool
        command = KINDS[kind]
        properties = found[kind]["properties"]
        assert list(properties) == [field.name for field in fields(command)]
        needed = [name for name in found[kind].get("required", ()) if "enum" in properties[name]]
        least = {"kind": kind} | dict.fromkeys(needed, "left")
        for name, schema in properties.items():
            for choice in schema.get("enum", ()):
                assert getattr(check_command(least | {name: choice}, robot)[0], name) == choice
            if "maximum" in schema:
                ends = [check_command(least | {name: far}, robot)[0] for far in (-999, 999)]
                assert [getattr(end, name) for end in ends] == [
                    schema["minimum"],
                    schema["maximum"],
                ]


def test_large_noisy_images_still_fit_a_hosts_limit():
    noise = np.random.default_rng(0).integers(0, 256, (1200, 1600, 3), np.uint8)
    pose = Pose.from_list([0, 0, 0, 1, 0, 0, 0])
    state = RobotState(pose, pose, {}, {}, 0, False, Budget(0, 0, 0, 0), Feedback())
    seen = Observation(state, dict.fromkeys("abc", CameraView(noise, np.eye(3), pose)))
    facts, *rest = show(seen, "", "all", ())
    images = [each.to_image_content() for each in rest[1::2]]
    assert len(facts) + sum(len(each.data) for each in images) < 500_000
    shrink = json.loads(facts)["cameras"]["a"]["shown"]["shrink"]
    assert decode(images[0]).size == (1600 // shrink, 1200 // shrink)


def test_each_start_gets_a_folder_of_its_own(tmp_path):
    names = [claim_folder(tmp_path / "run").name for _ in range(3)]
    assert names == ["run", "start_0002", "start_0003"]


@pytest.mark.slow
def test_a_second_start_looks_measures_and_is_canceled(tmp_path):
    (tmp_path / "result.json").write_text("{}")

    async def look(session):
        whole = await session.call_tool("observe", {"camera": None, "crop": []})
        assert len(whole.model_dump_json()) < 500_000
        assert {(each.mime_type, decode(each).format) for each in whole.content[2::2]} == {
            ("image/jpeg", "JPEG")
        }
        pixel = (await session.call_tool("point_to_pixel", {"point": BALL})).structured_content
        u, v = pixel["u"], pixel["v"]
        crop = {"camera": "cam_head", "crop": [round(u) - 3, round(v) - 2, 6, 4]}
        _, name, part = (await session.call_tool("observe", crop)).content
        red, _, blue = np.array(decode(part)).mean(axis=(0, 1))
        assert (name.text, decode(part).size, pixel["in_image"]) == ("cam_head", (6, 4), True)
        assert blue > 2 * red
        back = await session.call_tool("pixel_to_point", {"u": u, "v": v, "height": 0.04})
        assert back.structured_content["point"] == pytest.approx(BALL, abs=0.001)
        for tool, arguments, cause in (
            ("observe", {"camera": "head"}, "did you mean 'cam_head'"),
            ("observe", {"crop": [700, 0, 10, 10]}, "640 x 480"),
            ("pixel_to_point", {"u": u, "v": v, "heigth": 1}, "did you mean 'height'"),
            ("pixel_to_point", {"u": u, "v": v, "height": 2}, "never comes"),
            ("pixel_to_point", {"u": 900, "v": v}, "outside"),
            ("point_to_pixel", {"point": [-9, 0, 2]}, "behind"),
            ("base", {"kind": "squat"}, "'kind' is given twice"),
        ):
            answer = await session.call_tool(tool, arguments)
            assert answer.is_error and cause in answer.content[0].text

    async def drive():
        async with started(tmp_path, "--strict-schemas") as session:
            tools = (await session.list_tools()).tools
            assert all(tool.input_schema["additionalProperties"] is False for tool in tools)
            await look(session)
            states = tmp_path / "start_0002/states.jsonl"
            size = states.stat().st_size
            turn = asyncio.create_task(session.call_tool("base", {"wz": 0.3, "duration": 100}))
            await asyncio.to_thread(wait_for, lambda: states.stat().st_size > size)
            turn.cancel()
            await asyncio.wait([turn])
            state = json.loads((await session.call_tool("observe")).content[0].text)
            assert state["feedback"]["status"] == "canceled"
            assert 0 < state["budget"]["steps_used"] < 2500
            await session.call_tool("finish")
            assert (await session.call_tool("squat")).is_error

    asyncio.run(drive())
    wait_for((tmp_path / "start_0002/result.json").exists)
    assert read_json(tmp_path / "start_0002/result.json")["commands"] == 2
    assert read_json(tmp_path / "result.json") == {}


@pytest.mark.slow
def test_a_scripted_episode_through_the_sdks_client_scores_as_over_ros(
    tmp_path, demo, scripted_commands
):
    async def drive():
        async with started(tmp_path) as session:
            tools = {tool.name for tool in (await session.list_tools()).tools}
            assert tools == {
                *("read_manual", "observe", "base", "squat", "eef", "hand", "finish"),
                *("pixel_to_point", "point_to_pixel"),
            }
            assert (
                "A GRASP THAT WORKS"
                in (await session.read_resource("t09://manual")).contents[0].text
            )
            facts, *rest = (await session.call_tool("observe")).content
            assert len(json.loads(facts.text)["cameras"]["cam_head"]["K"]) == 3
            assert [decode(each).size for each in rest[1::2]] == [(640, 480)] * 3
            for command in map(json.loads, scripted_commands):
                answer = await session.call_tool(command.pop("kind"), command)
                assert answer.structured_content["steps"] > 0 and not answer.is_error
            for arguments in (
                {"side": "middle"},
                {"side": "left", "clos": 1},
                {"side": "left", "close": "1"},
            ):
                answer = await session.call_tool("hand", arguments)
                assert answer.structured_content["status"] == "rejected" and answer.is_error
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


@pytest.mark.slow
def test_another_task_has_the_newer_tools(tmp_path):
    async def play():
        async with started(tmp_path, "--task=press_button") as session:
            tools = {tool.name for tool in (await session.list_tools()).tools}
            fields = {"right_position": [0.3, -0.2, 0.95], "right_rpy": [], "left_position": []}
            return tools, (await session.call_tool("reach", fields)).structured_content

    tools, answer = asyncio.run(play())
    assert tools - set(schemas(None)) == {"go_to", "reach", "look"}
    assert answer["status"] == "ok"
    assert answer["state"]["palms"]["right"]["pos_w"][2] == pytest.approx(0.95, abs=0.005)
