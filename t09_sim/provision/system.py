"""What the project needs of the machine itself, and the cure for each lack."""

import os
import platform
import shutil
import subprocess
import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from importlib import metadata

from t09_sim.common.errors import T09Error
from t09_sim.common.paths import cache_dir
from t09_sim.provision import assets
from t09_sim.provision.environments import has_nvidia_gpu
from t09_sim.provision.ros import discovery_settings, require_jazzy, ros_environment, sourced_prefix
from t09_sim.provision.shared_memory import segment_size
from t09_sim.provision.variables import (
    GRAPHICS_VARIABLES,
    check_graphics,
    check_ros_variables,
    describe_suspects,
)

GL_CURE = (
    "If Mesa's EGL is missing: sudo apt-get install libegl1 libegl-mesa0 libgl1 libgl1-mesa-dri"
    + describe_suspects(GRAPHICS_VARIABLES + "|DISPLAY" * (os.environ.get("MUJOCO_GL") == "glfw"))
)
_GL_PROBE = """
import importlib, os
loader = importlib.import_module("mujoco." + os.environ.setdefault("MUJOCO_GL", "egl"))
context = loader.GLContext(16, 16)
context.make_current()
from OpenGL import GL
print(GL.glGetString(GL.GL_RENDERER).decode())
context.free()
"""
_ROS_PROBE = """
import launch_ros, rclpy.type_support, t09_msgs.action, tf2_ros
rclpy.type_support.check_for_type_support(t09_msgs.action.Base)
"""
_CV_BRIDGE_PROBE = """
import cv_bridge, numpy
bridge = cv_bridge.CvBridge()
bridge.imgmsg_to_cv2(bridge.cv2_to_imgmsg(numpy.zeros((2, 2, 3), "uint8"), "rgb8"), "rgb8")
print(cv_bridge.__path__[0])
"""
_OLDEST_GLIBC = (2, 35)  # of the ROS that we provision
_PARTICIPANTS = 8  # in one recorded episode


@dataclass(frozen=True)
class Finding:
    level: str  # "ok", "note" or "FAIL"
    subject: str
    text: str


def examine_machine(*, offline: bool = False) -> Iterator[Finding]:
    system = f"{platform.system()} {platform.machine()}"
    yield _judge("system", system == "Linux x86_64", system, "Only Linux on x86-64 is supported")
    python = platform.python_version()
    yield _judge(
        "Python", python.startswith("3.12."), python, "Use Python 3.12, as ROS 2 Jazzy does"
    )
    compiler = shutil.which(os.environ.get("CXX") or "c++")
    cure = "Building t09_msgs needs one: sudo apt-get install build-essential"
    yield _judge("compiler", bool(compiler), compiler or "none", cure)
    try:
        check_graphics()
        works, text = _probe(["-c", _GL_PROBE], os.environ)
        yield _judge("OpenGL", works, text, GL_CURE)
    except T09Error as error:
        yield Finding("FAIL", "OpenGL", str(error))
    try:
        yield from _examine_ros()
    except T09Error as error:
        yield Finding("FAIL", "ROS", str(error))
    yield from _examine_engines()
    missing = [asset for asset in (assets.ROBOT, assets.HOLOSOMA) if not asset.find()]
    names = ", ".join(asset.name for asset in missing)
    yield _judge(
        "assets",
        not missing,
        f"missing: {names}" if missing else f"in {cache_dir()}",
        "The first run fetches them",
        "note",
    )
    if not offline:
        query = [
            "-m",
            "pip",
            "index",
            "versions",
            "--retries=0",
            "--timeout=10",
            assets.HOLOSOMA.source.partition("=")[0],
        ]
        works, text = _probe(query, os.environ)
        cure = "Check the network and pip's settings, or supply the files in T09_ASSETS"
        yield _judge(
            "package index",
            works,
            "reachable" if works else text,
            cure,
            "FAIL" if missing else "note",
        )


def _examine_ros() -> Iterator[Finding]:
    require_jazzy()
    if prefix := sourced_prefix():
        yield Finding("ok", "ROS", f"jazzy, in {prefix}")
    else:
        glibc = platform.libc_ver()[1]
        new_enough = tuple(map(int, (glibc or "0").split("."))) >= _OLDEST_GLIBC
        text = f"jazzy, in {assets.ROS.find() or 'the cache after the first run'}; glibc {glibc}"
        yield _judge(
            "ROS", new_enough, text, "It needs glibc 2.35; source a Jazzy built for this system"
        )
    if prefix or assets.ROS.find():
        check_ros_variables(environment := ros_environment())
        works, text = _probe(["-c", _ROS_PROBE], environment)
        yield _judge(
            "t09_msgs", works, text or "imports, with rclpy", "Build it with ./t09 or with colcon"
        )
        works, text = _probe(["-c", _CV_BRIDGE_PROBE], environment)
        numpy = metadata.version("numpy")
        found = text if works else f"cannot convert an image with NumPy {numpy}: {text}"
        cure = "t09 does not use it. If your agent does, pip install 'numpy<2'"
        yield _judge("cv_bridge", works, found, cure, "note")
    if os.environ.get("ROS_DISCOVERY_SERVER"):
        text = "ROS_DISCOVERY_SERVER joins all domains, so demo and eval refuse it"
        yield Finding("note", "discovery", text)
    reach = discovery_settings()["ROS_AUTOMATIC_DISCOVERY_RANGE"]
    cure = (
        "Other hosts can reach the robot; set ROS_AUTOMATIC_DISCOVERY_RANGE=LOCALHOST to stop that"
    )
    yield _judge("discovery", reach == "LOCALHOST", reach, cure, "note")
    free = shutil.disk_usage("/dev/shm").free
    cure = "Images will be slow; in Docker, pass --shm-size=512m"
    yield _judge(
        "/dev/shm", free > _PARTICIPANTS * segment_size(), f"{free // 2**20} MB free", cure, "note"
    )
    rviz = shutil.which("rviz2")
    yield _judge(
        "rviz2", bool(rviz), rviz or "none", "rviz:=true needs a sourced ROS that has it", "note"
    )


def _examine_engines() -> Iterator[Finding]:
    version = metadata.version("mujoco")
    yield _judge(
        "MuJoCo", version.startswith("3.12."), version, "Results are those of 3.12", "note"
    )
    try:
        version = metadata.version("isaaclab")
        yield _judge("Isaac Lab", version.startswith("3.0"), version, "Only 3.0 is supported")
    except metadata.PackageNotFoundError:
        yield Finding(
            "note",
            "Isaac Lab",
            "not in this Python. A checkout keeps it apart: t09 assets fetch isaaclab",
        )
    yield _judge(
        "NVIDIA GPU",
        gpu := has_nvidia_gpu(),
        "found" if gpu else "none",
        "Only backend isaacsim needs one",
        "note",
    )


def _judge(subject: str, good: bool, found: str, cure: str, otherwise: str = "FAIL") -> Finding:
    return (
        Finding("ok", subject, found) if good else Finding(otherwise, subject, f"{found}. {cure}")
    )


def _probe(arguments: list[str], environment: Mapping[str, str]) -> tuple[bool, str]:
    """In another process, since a broken library can crash the one that loads it."""
    done = subprocess.run(
        [sys.executable, "-P", *arguments], env=environment, capture_output=True, text=True
    )
    output = done.stderr if done.returncode else done.stdout
    return not done.returncode, (output.strip().splitlines() or [""])[-1]
