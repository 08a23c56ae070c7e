"""The manual's commands and snippets, run as they are written, one section at a time."""

import asyncio
import json
import re
import socket
from contextlib import ExitStack

import pytest
from mcp import Client, StdioServerParameters

from support.processes import ROOT, Started, read_json, run, wait_for
from t09_sim.common.leases import leased_domain

BLOCK = re.compile(r"(<!-- not run[^\n]*\n)?```(\w+)\n(.*?)```", re.DOTALL)
PAGES = [ROOT / "README.md", *ROOT.glob("docs/**/*.md")]
# A section, and the score of each episode that it leaves.
WALKTHROUGHS = {
    "README.md#if-you-have-a-ros-2-stack": {"first": 0, "stack/s0_l0": 0, "stack/s0_l1": 0},
    "README.md#if-you-have-a-language-model-agent": {"mcp": 0, "files": 0},
    "README.md#if-you-have-a-learned-policy": {"*": 5},
    "docs/agents.md#the-python-client": {"client": 0},
    "docs/policy-interface.md#setpoints": {"*": 0},
    "docs/your-own-task.md#your-own-task": {"cube/s0_l0": 100},
}


def sections(page):
    """By the anchor of their heading."""
    parts = re.split(r"^#+ (.*)\n(?=\n)", page.read_text(), flags=re.MULTILINE)
    anchors = (re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in parts[1::2])
    return dict(zip(anchors, parts[2::2], strict=True))


async def be_a_host(server):
    async with Client(StdioServerParameters(**server)) as client:
        for tool in ("read_manual", "finish"):
            assert not (await client.call_tool(tool, {})).is_error


@pytest.mark.slow
@pytest.mark.parametrize(("section", "scores"), WALKTHROUGHS.items(), ids=WALKTHROUGHS)
def test_a_walkthrough_leads_to_its_result(section, scores, tmp_path, monkeypatch):
    page, anchor = section.split("#")
    with socket.create_server(("127.0.0.1", 0)) as free:
        text = sections(ROOT / page)[anchor].replace("8000", str(free.getsockname()[1]))
    for name in ("t09", "examples"):
        (tmp_path / name).symlink_to(ROOT / name)
    monkeypatch.chdir(tmp_path)
    with ExitStack() as terminals:
        monkeypatch.setenv("ROS_DOMAIN_ID", str(terminals.enter_context(leased_domain())))
        for block in BLOCK.finditer(text):
            is_left_out, language, code = block.groups()
            if is_left_out:
                continue
            if language == "python":
                name = re.findall(r"this\s+as\s+`(\S+)`", text[: block.start()])[-1]
                (tmp_path / name).write_text(code)
            elif language == "json":
                settings = json.loads(code.replace("/path/to/t09_sim", str(tmp_path)))
                asyncio.run(be_a_host(settings["mcpServers"]["t09"]))
            elif "# leave it running" in code:
                output = terminals.enter_context(Started(["bash", "-c", code])).process.stdout
                assert any("Ready" in line or "ws://" in line for line in output)
            else:
                shell = terminals.enter_context(Started(["bash", "-ec", code])).finish()
                assert "Traceback" not in shell.stderr
        for folder, score in scores.items():
            (file,) = wait_for(lambda: list(tmp_path.glob(f"runs/{folder}/result.json")))  # noqa: B023
            assert read_json(file)["score"] == score


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists() and (not anchor or anchor in sections(target)), f"{path}#{anchor}"


@pytest.mark.slow
def test_every_flag_in_the_manual_exists():
    flags = {}
    for page in PAGES:
        for command, rest in re.findall(r"t09 (\w+)([^#`&\n]*)", page.read_text()):
            if command != "exec" and (used := re.findall(r" (--[\w-]+)", rest.split(' "')[0])):
                flags.setdefault(command, set()).update(used)
    for command, used in flags.items():
        known = run([ROOT / "t09", command, "--help"]).stdout
        assert {flag for flag in used if not re.search(rf"{flag}\b", known)} == set(), command
