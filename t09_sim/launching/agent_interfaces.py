"""What an agent finds in its working folder and environment, for each way of reaching the robot."""

import json
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from t09_sim.common.lifetime import owned_environment
from t09_sim.common.paths import PACKAGE_DIR, share_dir
from t09_sim.env.options import SimOptions
from t09_sim.servers.api_key import KEY_VARIABLE

_FOR_MCP_SERVER = (
    "ROS_",
    "RMW_",
    "FAST",
    "CYCLONE",
    "AMENT_",
    "T09_",
    "XDG_",
    "LD_LIBRARY_PATH",
    "PYTHONPATH",
)


@dataclass
class AgentSetup:
    """An agent's environment, and the gateway that serves it, if it needs one."""

    environment: dict[str, str]
    gateway: subprocess.Popen[bytes] | None = None
    ready_file: Path | None = None

    @property
    def is_ready(self) -> bool:
        return self.ready_file is None or self.ready_file.exists()


def set_up_interface(options: SimOptions, folder: Path, environment: dict[str, str]) -> AgentSetup:
    """`environment` is that of a ROS agent."""
    interface, out = options.interface, options.out
    if interface == "files":
        live, script = folder / "live", folder / "file_agent.py"
        script.write_bytes((PACKAGE_DIR / "gateways/file_agent.py").read_bytes())
        (folder / "prompt.md").write_bytes(
            (share_dir() / "config/file_agent_prompt.md").read_bytes()
        )
        gateway = subprocess.Popen(
            [sys.executable, "-P", "-m", "t09_sim.gateways.files", str(live), str(out)],
            env=environment | owned_environment(),
        )
        return AgentSetup(environment | {"T09_LIVE": str(live)}, gateway, live / "ready.json")
    if interface == "mcp":
        flags = ["--all-commands"] if options.offers_all_commands else []
        server = {
            "command": sys.executable,
            "args": ["-P", "-m", "t09_sim", "mcp", *flags],
            # MCP clients pass on almost none of their own environment.
            "env": {
                name: value
                for name, value in environment.items()
                if name.startswith(_FOR_MCP_SERVER) and name != KEY_VARIABLE
            },
        }
        (folder / "mcp.json").write_text(json.dumps({"mcpServers": {"t09": server}}, indent=2))
        return AgentSetup(environment | {"T09_MCP_CONFIG": str(folder / "mcp.json")})
    return AgentSetup(environment)
