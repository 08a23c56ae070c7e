"""What a user's shell may hold is named before anything starts."""

import os
import shutil
import sys
from pathlib import Path
from unittest.mock import patch

import pytest

from support.processes import ROOT, T09, run, t09
from t09_sim.common.errors import InputError
from t09_sim.provision.ros import ros_environment
from t09_sim.provision.variables import (
    anchored_paths,
    check_folders,
    check_ros_variables,
    check_run_variables,
)

CYCLONE = {"RMW_IMPLEMENTATION": "rmw_cyclonedds_cpp"}


@pytest.fixture
def check():
    def with_variables(variables):
        os.environ.update({"DISPLAY": "", **variables})
        check_run_variables(splits_domains=True)
        check_ros_variables(environment := ros_environment())
        return environment

    with patch.dict(os.environ):
        yield with_variables


@pytest.mark.parametrize(
    ("variables", "cause"),
    [
        ({"RMW_IMPLEMENTATION": "rmw_connextdds"}, "from rmw_cyclonedds_cpp, rmw_fastrtps_cpp"),
        ({"ROS_DOMAIN_ID": "robot"}, "0 to 232"),
        ({"ROS_DOMAIN_ID": "233"}, "0 to 232"),
        ({"ROS_DOMAIN_ID": "010"}, "leading zeros"),
        ({"ROS_AUTOMATIC_DISCOVERY_RANGE": "OFF"}, "LOCALHOST, SUBNET"),
        ({"ROS_LOCALHOST_ONLY": "yes"}, "0, 1"),
        ({"RCUTILS_COLORIZED_OUTPUT": "true"}, "0, 1"),
        ({"ROS_DISCOVERY_SERVER": "127.0.0.1:11811"}, "see the ground truth"),
        ({"FASTRTPS_DEFAULT_PROFILES_FILE": "none.xml"}, "No such file"),
        ({"FASTRTPS_DEFAULT_PROFILES_FILE": __file__}, "not an XML file"),
        ({"CYCLONEDDS_URI": "file:///none.xml", **CYCLONE}, "No such file"),
        ({"ROS_SECURITY_ENABLE": "true", "ROS_SECURITY_STRATEGY": "Enforce"}, "KEYSTORE"),
        ({"T09_REMAPS": "/tf=tf"}, "not a rule"),
        ({"ROS_DISTRO": "humble"}, "humble is sourced"),
        ({"ROS_DISTRO": "kilted"}, "needs jazzy"),
        ({"MUJOCO_GL": "vulkan"}, "egl, osmesa, glfw"),
        ({"MUJOCO_GL": "glfw", "WAYLAND_DISPLAY": ""}, "needs a DISPLAY"),
        ({"PYOPENGL_PLATFORM": "osmesa", "MUJOCO_GL": ""}, "MUJOCO_GL=egl"),
        ({"MUJOCO_EGL_DEVICE_ID": "cuda:0"}, "not a number"),
    ],
)
def test_a_bad_variable_is_named_with_its_choices(check, variables, cause):
    with pytest.raises(InputError, match=cause) as refusal:
        check(variables)
    assert next(iter(variables)) in str(refusal.value)


def test_harmless_spellings_pass(check):
    empty = dict.fromkeys(("ROS_DOMAIN_ID", "RMW_IMPLEMENTATION", "PYOPENGL_PLATFORM"), "")
    assert check({"MUJOCO_GL": "EGL ", "CYCLONEDDS_URI": "none", **empty})["MUJOCO_GL"] == "egl"


@pytest.mark.parametrize("name", ["ROS_LOG_DIR", "ROS_HOME", "TMPDIR", "T09_ASSETS"])
def test_a_folder_that_we_can_do_without_gets_a_notice(check, capsys, name):
    environment = check({"ROS_LOG_DIR": "", name: "/proc/none"})
    assert name in capsys.readouterr().err
    assert name == "ROS_HOME" or environment[name] != "/proc/none"
    if spare := environment["ROS_LOG_DIR"]:
        Path(spare).rmdir()


def test_a_deleted_working_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tmp_path.rmdir()
    with pytest.raises(InputError, match="has been deleted"):
        check_folders()


def test_relative_paths_survive_the_agents_change_of_folder(monkeypatch):
    monkeypatch.chdir(ROOT)
    found = anchored_paths({"CYCLONEDDS_URI": "file://package.xml", "ROS_HOME": "/tmp"})
    assert found == {"CYCLONEDDS_URI": str(ROOT / "package.xml")}
    assert anchored_paths({"PYTHONPATH": ".:/a:b:"}) == {"PYTHONPATH": f"{ROOT}:/a:{ROOT}/b:"}


def test_doctor_names_what_breaks_opengl_and_a_cv_bridge_for_another_numpy(tmp_path):
    (tmp_path / "cv_bridge.py").write_text("raise ImportError('compiled using NumPy 1.x')")
    env = {"__EGL_VENDOR_LIBRARY_FILENAMES": "/none.json", "MUJOCO_GL": "egl"}
    env["PYTHONPATH"] = f"{tmp_path}:{os.environ['PYTHONPATH']}"
    lines = t09("doctor", "--offline", status=1, env=env).stdout.splitlines()
    found = {line.split()[1]: line for line in lines}
    assert "__EGL_VENDOR_LIBRARY_FILENAMES" in found["OpenGL"].partition("may be the cause")[2]
    assert "NumPy 1.x" in found["cv_bridge"] and "numpy<2" in found["cv_bridge"]


@pytest.mark.parametrize("words", [["demo"], ["launch", "sim"], ["eval", "--agent=null"]])
def test_nothing_starts_with_a_bad_variable(tmp_path, words):
    done = t09(*words, status=2, cwd=tmp_path, env={"RMW_IMPLEMENTATION": "rmw_connextdds"})
    assert "unknown RMW_IMPLEMENTATION" in done.stderr and list(tmp_path.iterdir()) == []


def test_env_lets_a_python_without_our_packages_import_ours(tmp_path):
    """As a sourced ROS's own tools are run by the system's Python."""
    program = "import t09_msgs.msg, t09_sim.client, pydantic; print(pydantic.VERSION)"
    script = f'source <("$@" env) && {sys.executable} -S -c "{program}"'
    assert run(["bash", "-c", script, "-", *T09], cwd=tmp_path).stdout[0].isdigit()


def test_ros2_launch_can_walk_to_the_launch_files():
    """It follows no linked folder."""
    found = {name for _, _, names in os.walk(f"{sys.prefix}/share/t09_sim") for name in names}
    assert {file.name for file in ROOT.glob("launch/*.launch.py")} <= found


@pytest.fixture
def script(tmp_path):
    """Of a checkout that has never been set up."""
    shutil.copy(ROOT / "t09", tmp_path)
    for name in ("t09_sim", "t09_msgs", "requirements", "launch", "setup.py"):
        (tmp_path / name).symlink_to(ROOT / name)
    yield tmp_path / "t09"
    assert not (tmp_path / ".venv").exists()


@pytest.mark.parametrize(
    ("words", "text"),
    [
        ("test --help", "--isaaclab"),
        ("--help", "demo"),
        ("--version", "0."),
        ("exec -h", "program"),
    ],
)
def test_help_installs_nothing(script, words, text):
    assert text in run(["env", "-u", "HOME", script, *words.split()]).stdout


def test_a_home_that_cannot_be_written_gets_one_line(script):
    env = {"HOME": "/proc/none", "T09_CACHE": "", "XDG_CACHE_HOME": ""}
    (line,) = run([script, "demo"], 1, env=env).stderr.splitlines()
    assert "Set T09_CACHE" in line


def test_another_system_gets_one_line(script):
    on_other_machine = ["setarch", "i686", script, "demo"]
    assert run(on_other_machine, 1).stderr == "t09: this needs Linux on x86-64, not Linux i686\n"
