"""Each way to install, outside the checkout, ending in a judged episode."""

import os
import re
import shutil
import subprocess
import sys
import xml.etree.ElementTree as ET
import zipfile
from pathlib import Path

import pytest

from support.processes import ROOT, read_json, run
from t09_sim.common.leases import leased_domain
from t09_sim.common.paths import cache_dir
from t09_sim.provision.assets import ROS

pytestmark = pytest.mark.timeout(1500)
OUR_ENVIRONMENT = (
    "AMENT_PREFIX_PATH",
    "LD_LIBRARY_PATH",
    "PYTHONPATH",
    "FASTRTPS_DEFAULT_PROFILES_FILE",
)
LOCKS = ROOT / "requirements"
ONE_GYMNASIUM_STEP = """
import gymnasium
with gymnasium.make("t09_sim.env:T09-v0", policy="holosoma") as env:
    assert env.step(env.reset(seed=0)[0]["agent_pos"][:20])[0]["pixels"]["cam_head"].any()
"""


@pytest.fixture
def source(tmp_path, monkeypatch):
    """A repository of the working tree's files, in a shell that knows nothing of the checkout."""
    for name in OUR_ENVIRONMENT:
        monkeypatch.delenv(name, raising=False)
    paths = os.environ["PATH"].split(os.pathsep)
    monkeypatch.setenv(
        "PATH", os.pathsep.join(each for each in paths if not each.startswith(sys.prefix))
    )
    monkeypatch.chdir(tmp_path)
    copy = tmp_path / "src/t09_sim"
    for name in run(
        ["git", "-C", ROOT, "ls-files", "-co", "--exclude-standard"]
    ).stdout.splitlines():
        if (ROOT / name).exists():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, copy / name)
    for step in (
        "init -q",
        "add -A",
        "-c user.name=test -c user.email=test@example.org commit -qm test",
    ):
        run(["git", "-C", copy, *step.split()])
    return copy


def uv(*words):
    found = shutil.which("uv") or next(cache_dir().glob("uv-*/bin/uv"))
    return subprocess.run([found, *words], check=True, capture_output=True, text=True)


def new_environment(folder):
    uv("venv", "--python", sys.executable, folder)
    return folder / "bin/python"


def built_messages():
    """./t09 has built this wheel from the same files, which takes minutes."""
    record = next(Path(sys.prefix).glob("lib/*/site-packages/t09_msgs-*/direct_url.json"))
    return f"t09-msgs @ {read_json(record)['url']}"


def assert_judged(out):
    result = read_json(out / "result.json")
    assert (result["outcome"], result["score"]) == ("judged", 100)


@pytest.mark.slow
def test_built_wheels(source, tmp_path):
    uv("build", "--python", sys.executable, "--out-dir", tmp_path / "dist", source)
    (wheel,) = tmp_path.glob("dist/*.whl")
    assert b"Requires-Dist: t09" not in zipfile.ZipFile(wheel).read(
        "t09_sim-0.3.0.dist-info/METADATA"
    )
    shutil.rmtree(source)
    python = new_environment(tmp_path / "env")
    install = ("pip", "install", "--python", python, "-c", LOCKS / "base.txt")
    uv(*install, "--only-binary=:all:", wheel)
    run([python, "-c", ONE_GYMNASIUM_STEP])
    uv(*install, built_messages())
    run([python.with_name("t09"), "demo", "--policy=holosoma", "--record", "--out=run"])
    assert_judged(tmp_path / "run")
    run([python.with_name("t09"), "report", "run"])


@pytest.mark.slow
def test_a_git_url(source, tmp_path):
    python, address = new_environment(tmp_path / "env"), f"git+{source.as_uri()}"
    install = ("pip", "install", "--python", python, "-c", LOCKS / "base.txt")
    both = address, f"{address}#subdirectory=t09_msgs"
    log = uv("-v", *install, "-b", LOCKS / "msgs-build.txt", "--dry-run", *both).stderr
    assert "+ t09-msgs @ git+" in log
    uv(*install, address, built_messages())
    assert re.search(r"https?://\S+/mujoco/", log) and not re.search(
        r"https?://\S+/t09[-_](sim|msgs)/", log
    )
    shutil.rmtree(source)
    run([python.with_name("t09"), "demo", "--policy=holosoma", "--out=run"])
    assert_judged(tmp_path / "run")


@pytest.mark.slow
def test_colcon(source, tmp_path):
    """No ROS here has both headers and a runtime: it builds against one, and runs on the other."""
    builder = new_environment(tmp_path / "ros")
    for lock in ("msgs-build.txt", "colcon.txt"):
        uv("pip", "install", "--python", builder, "--no-deps", "-r", LOCKS / lock)
    prefix = str(tmp_path / "ros")
    build = [
        builder.with_name("colcon"),
        "build",
        "--base-paths",
        source,
        source / "t09_msgs",
        "--cmake-args",
    ]
    build += [
        f"-DCMAKE_PROJECT_INCLUDE={source}/t09_msgs/wheel_fixups.cmake",
        "-DBUILD_TESTING=OFF",
    ]
    build += [f"-D{name}_EXECUTABLE={builder}" for name in ("Python", "Python3")]
    settings = {
        "AMENT_PREFIX_PATH": prefix,
        "CMAKE_PREFIX_PATH": prefix,
        "PATH": f"{builder.parent}:{os.environ['PATH']}",
    }
    subprocess.run(build, env=os.environ | settings, check=True)
    for built_with in (source, tmp_path / "ros", tmp_path / "build"):
        shutil.rmtree(built_with)

    python, tree = new_environment(tmp_path / "env"), ROS.fetch()
    uv("pip", "install", "--python", python, "-r", LOCKS / "base.txt")
    (tmp_path / "mine.launch.py").write_text(
        "from launch import LaunchDescription\n"
        "from launch.actions import IncludeLaunchDescription\n"
        "from launch_ros.substitutions import FindPackageShare\n"
        "def generate_launch_description():\n"
        "    file = [FindPackageShare('t09_sim'), '/launch/sim.launch.py']\n"
        "    values = dict(agent='scripted', policy='holosoma', out='run').items()\n"
        "    return LaunchDescription([IncludeLaunchDescription(file, launch_arguments=values)])\n"
    )
    sourced = {
        "AMENT_PREFIX_PATH": str(tree),
        "LD_LIBRARY_PATH": str(tree / "lib"),
        "PYTHONPATH": str(tree / "rclpy"),
        "COLCON_PYTHON_EXECUTABLE": str(python),
        "COLCON_CURRENT_PREFIX": str(tmp_path / "install"),
    }
    with leased_domain() as domain:
        script = f". install/local_setup.sh && {python} -m t09_sim launch mine.launch.py"
        run(["sh", "-c", script], env=sourced | {"ROS_DOMAIN_ID": str(domain)})
    assert_judged(tmp_path / "run")
    assert os.access(tmp_path / "install/t09_sim/lib/t09_sim/simulator", os.X_OK)


@pytest.mark.slow
def test_colcon_with_links(source, tmp_path):
    """With the setuptools that the documented route installs."""
    python = new_environment(tmp_path / "env")
    (setuptools,) = re.findall(r"^setuptools==\S+", (LOCKS / "base.txt").read_text(), re.MULTILINE)
    uv("pip", "install", "--python", python, "-r", LOCKS / "colcon.txt")
    uv("pip", "install", "--python", python, setuptools)
    run([python.with_name("colcon"), "build", "--symlink-install", "--base-paths", source])
    launch_file = tmp_path / "install/t09_sim/share/t09_sim/launch/sim.launch.py"
    assert launch_file.resolve() == source / "launch/sim.launch.py"
    script = f". install/local_setup.sh && {python} -m t09_sim --version"
    assert run(["sh", "-c", script]).stdout.strip()


def test_package_xml_names_the_ros_packages_that_the_source_imports():
    sources = "".join(
        file.read_text()
        for folder in ("t09_sim", "launch")
        for file in (ROOT / folder).rglob("*.py")
    )
    imported = set(re.findall(r"^\s*(?:from|import) (\w+)", sources, re.MULTILINE))
    in_ros = {name for name in imported if (ROS.fetch() / "rclpy" / name).is_dir()} | {
        "t09_msgs",
        "cv_bridge",
    }
    declared = {
        each.text.replace("tf2_ros_py", "tf2_ros")
        for each in ET.parse(ROOT / "package.xml").iter("exec_depend")
    }
    assert in_ros <= declared
