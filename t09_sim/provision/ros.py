"""The environment variables with which ROS 2 and `t09_msgs` can be imported."""

import os
import sys
from collections.abc import Mapping
from pathlib import Path

from t09_sim.common.paths import share_dir
from t09_sim.provision.assets import ROS
from t09_sim.provision.cache import cached_folder

_ROS2_SCRIPT = """\
#!/usr/bin/env python3
import sys
from ros2cli.cli import main
sys.exit(main())
"""


def sourced_prefix(environment: Mapping[str, str] = os.environ) -> Path | None:
    """The prefix of the ROS that is already set up, if there is one."""
    for prefix in filter(None, environment.get("AMENT_PREFIX_PATH", "").split(os.pathsep)):
        if Path(prefix, "share/ament_index/resource_index/packages/rclpy").exists():
            return Path(prefix)
    return None


def discovery_settings(environment: Mapping[str, str] = os.environ) -> dict[str, str]:
    """What has to be added to keep traffic on this machine, unless the user has said otherwise."""
    reach = environment.get("ROS_AUTOMATIC_DISCOVERY_RANGE") or "LOCALHOST"
    settings = {"ROS_AUTOMATIC_DISCOVERY_RANGE": reach}
    own_setup = ("FASTRTPS_DEFAULT_PROFILES_FILE", "ROS_STATIC_PEERS", "ROS_DISCOVERY_SERVER")
    if reach == "LOCALHOST" and not any(environment.get(name) for name in own_setup):
        settings["FASTRTPS_DEFAULT_PROFILES_FILE"] = str(share_dir() / "config/fastdds.xml")
    return settings


def ros_environment() -> dict[str, str]:
    """This process's environment with ROS in it. Applying it twice changes nothing more."""
    environment = {**os.environ, **discovery_settings()}

    def add(name: str, path: Path, *, first: bool = False) -> None:
        paths = [each for each in environment.get(name, "").split(os.pathsep) if each]
        if str(path) not in paths:
            environment[name] = os.pathsep.join(
                [str(path), *paths] if first else [*paths, str(path)]
            )

    if sourced_prefix() is None:
        tree = ROS.fetch()
        add("AMENT_PREFIX_PATH", tree)
        add("LD_LIBRARY_PATH", tree / "lib")
        add("PYTHONPATH", tree / "rclpy")
        add("PATH", cached_folder("ros2-script", _write_ros2_script))
        environment.update(ROS_DISTRO="jazzy", ROS_VERSION="2", ROS_PYTHON_VERSION="3")
    prefix = Path(sys.prefix)
    if (prefix / "share/t09_msgs").is_dir():  # installed as a wheel
        add("AMENT_PREFIX_PATH", prefix)
        add("LD_LIBRARY_PATH", prefix / "lib")
    add("PATH", Path(sys.executable).parent, first=True)
    return environment


def _write_ros2_script(folder: Path) -> None:
    (folder / "ros2").write_text(_ROS2_SCRIPT)
    (folder / "ros2").chmod(0o755)
