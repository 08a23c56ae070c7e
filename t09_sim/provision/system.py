"""What the project needs of the machine itself, and the cure for each lack."""

import os
import platform
import shutil
import subprocess
import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial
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

_USES_A_DISPLAY = os.environ.get("MUJOCO_GL") == "glfw"
GL_CURE = (
    "If Mesa's EGL is missing: sudo apt-get install libegl1 libegl-mesa0 libgl1 libgl1-mesa-dri"
    + describe_suspects(f"{GRAPHICS_VARIABLES}|DISPLAY" if _USES_A_DISPLAY else GRAPHICS_VARIABLES)
)
_GL_PROBE = """
import importlib, os
loader = importlib.import_module("mujoco." + os.environ.setdefault("MUJOCO_GL", "egl"))
context = loader.GLContext(16, 16)
context.make_current()
from OpenGL import GL
assert GL.glClipControl, "this OpenGL is older than 4.5"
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
class CheckResult:
    """One line of `t09 doctor`."""

    level: str  # "ok", "note" or "FAIL"
    subject: str
    text: str


def examine_machine(*, offline: bool = False) -> Iterator[CheckResult]:
    system, python = f"{platform.system()} {platform.machine()}", platform.python_version()
    yield _need("system", system == "Linux x86_64", system, "Only Linux on x86-64 is supported")
    yield _need("Python", python.startswith("3.12."), python, "Use Python 3.12, as Jazzy does")
    compiler = shutil.which(os.environ.get("CXX") or "c++")
    cure = "Building t09_msgs needs one: sudo apt-get install build-essential"
    yield _need("compiler", compiler, compiler or "none", cure)
    for subject, examine in (("OpenGL", _examine_graphics), ("ROS", _examine_ros)):
        try:
            yield from examine()
        except T09Error as error:
            yield CheckResult("FAIL", subject, str(error))
    yield from _examine_engines()
    missing = ", ".join(each.name for each in (assets.ROBOT, assets.HOLOSOMA) if not each.find())
    found = f"missing: {missing}" if missing else f"in {cache_dir()}"
    yield _want("assets", not missing, found, "The first run fetches them")
    if not offline:
        query = ["-m", "pip", "index", "versions", "--retries=0", "--timeout=10"]
        works, text = _probe([*query, assets.HOLOSOMA.source.partition("=")[0]], os.environ)
        cure = "Check the network and pip's settings, or supply the files in T09_ASSETS"
        check = _need if missing else _want
        yield check("package index", works, "reachable" if works else text, cure)


def _examine_graphics() -> Iterator[CheckResult]:
    check_graphics()
    yield _need("OpenGL", *_probe(["-c", _GL_PROBE], os.environ), GL_CURE)


def _examine_ros() -> Iterator[CheckResult]:
    require_jazzy()
    if prefix := sourced_prefix():
        yield CheckResult("ok", "ROS", f"jazzy, in {prefix}")
    else:
        glibc = platform.libc_ver()[1]
        is_new = tuple(map(int, (glibc or "0").split("."))) >= _OLDEST_GLIBC
        text = f"jazzy, in {assets.ROS.find() or 'the cache after the first run'}; glibc {glibc}"
        cure = "It needs glibc 2.35; source a Jazzy built for this system"
        yield _need("ROS", is_new, text, cure)
    if prefix or assets.ROS.find():
        environment = ros_environment()
        check_ros_variables(environment)
        works, text = _probe(["-c", _ROS_PROBE], environment)
        cure = "Build it with ./t09 or with colcon"
        yield _need("t09_msgs", works, text or "imports, with rclpy", cure)
        works, text = _probe(["-c", _CV_BRIDGE_PROBE], environment)
        numpy = metadata.version("numpy")
        found = text if works else f"cannot convert an image with NumPy {numpy}: {text}"
        cure = "t09 does not use it. If your agent does, pip install 'numpy<2'"
        yield _want("cv_bridge", works, found, cure)
    if os.environ.get("ROS_DISCOVERY_SERVER"):
        text = "ROS_DISCOVERY_SERVER joins all domains, so demo and eval refuse it"
        yield CheckResult("note", "discovery", text)
    variable = "ROS_AUTOMATIC_DISCOVERY_RANGE"
    reach = discovery_settings()[variable]
    cure = f"Other hosts can reach the robot; set {variable}=LOCALHOST to stop that"
    yield _want("discovery", reach == "LOCALHOST", reach, cure)
    free = shutil.disk_usage("/dev/shm").free
    cure = "Images will be slow; in Docker, pass --shm-size=512m"
    yield _want("/dev/shm", free > _PARTICIPANTS * segment_size(), f"{free // 2**20} MB free", cure)
    rviz = shutil.which("rviz2")
    yield _want("rviz2", rviz, rviz or "none", "rviz:=true needs a sourced ROS that has it")


def _examine_engines() -> Iterator[CheckResult]:
    version = metadata.version("mujoco")
    yield _want("MuJoCo", version.startswith("3.12."), version, "Results are those of 3.12")
    try:
        version = metadata.version("isaaclab")
        yield _need("Isaac Lab", version.startswith("3.0"), version, "Only 3.0 is supported")
    except metadata.PackageNotFoundError:
        cure = "A checkout keeps it apart: t09 assets fetch isaaclab"
        yield _want("Isaac Lab", False, "not in this Python", cure)
    gpu = has_nvidia_gpu()
    yield _want("NVIDIA GPU", gpu, "found" if gpu else "none", "Only backend isaacsim needs one")


def _need(subject: str, is_good: object, found: str, cure: str, level: str = "FAIL") -> CheckResult:
    return (
        CheckResult("ok", subject, found)
        if is_good
        else CheckResult(level, subject, f"{found}. {cure}")
    )


_want = partial(_need, level="note")


def _probe(arguments: list[str], environment: Mapping[str, str]) -> tuple[bool, str]:
    """In another process, since a broken library can crash the one that loads it."""
    done = subprocess.run(
        [sys.executable, "-P", *arguments], env=environment, capture_output=True, text=True
    )
    output = done.stderr if done.returncode else done.stdout
    return not done.returncode, (output.strip().splitlines() or [""])[-1]
