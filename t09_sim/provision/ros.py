"""The environment variables with which ROS 2 and `t09_msgs` can be imported."""

import os
import sys
from collections.abc import Mapping
from pathlib import Path
from tempfile import mkdtemp
from xml.etree import ElementTree

from t09_sim.common.console import say
from t09_sim.common.errors import InputError
from t09_sim.common.paths import share_dir
from t09_sim.provision.assets import ROS
from t09_sim.provision.cache import cached_folder
from t09_sim.provision.mesh_package import mesh_prefix
from t09_sim.provision.variables import ros_can_log

_JAZZYS_RCLPY = "7."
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


def require_jazzy() -> None:
    """Our own tree is no way out: it would hide the packages that the user's agent needs."""
    distro, prefix = os.environ.get("ROS_DISTRO") or "jazzy", sourced_prefix()
    is_sourced = os.environ.get("AMENT_PREFIX_PATH") or os.environ.get("ROS_VERSION") == "1"
    if distro == "jazzy" and prefix and (manifest := prefix / "share/rclpy/package.xml").is_file():
        version = ElementTree.parse(manifest).findtext("version", "")
        if not version.startswith(_JAZZYS_RCLPY):
            distro = f"with rclpy {version}"
    if distro != "jazzy" and is_sourced:
        raise InputError(
            f"ROS {distro} is sourced (ROS_DISTRO, AMENT_PREFIX_PATH), and t09_sim needs jazzy. "
            "Source Jazzy, or no ROS at all: t09 then brings its own. For one command, put this "
            "before it: env -u ROS_DISTRO -u AMENT_PREFIX_PATH -u PYTHONPATH -u LD_LIBRARY_PATH"
        )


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
    require_jazzy()
    environment = {**os.environ, **discovery_settings()}
    if not ros_can_log(environment):
        name = next((each for each in ("ROS_LOG_DIR", "ROS_HOME") if environment.get(each)), "HOME")
        found, spare = environment.get(name, ""), mkdtemp(prefix="t09-ros-log-")
        say(f"t09: ROS cannot write its logs under {name}={found}; using {spare}")
        environment["ROS_LOG_DIR"] = spare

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
    if mesh_prefix().is_dir():
        add("AMENT_PREFIX_PATH", mesh_prefix())
    add("PATH", Path(sys.executable).parent, first=True)
    return environment


def _write_ros2_script(folder: Path) -> None:
    (folder / "ros2").write_text(_ROS2_SCRIPT)
    (folder / "ros2").chmod(0o755)
