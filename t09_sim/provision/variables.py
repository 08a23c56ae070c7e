"""Checks the environment variables that ROS, OpenGL and we read, before anything starts.

A bad one would otherwise end some other process, often with a message that does not name it.
"""

import ctypes
import os
import re
import tempfile
from collections.abc import Collection, Mapping
from pathlib import Path
from xml.etree import ElementTree

from t09_sim.common.console import say
from t09_sim.common.errors import InputError, describe_unknown, shorten

_SWITCH = ("0", "1")
_ROS_CHOICES = {
    "ROS_AUTOMATIC_DISCOVERY_RANGE": ("LOCALHOST", "SUBNET", "SYSTEM_DEFAULT"),
    "ROS_LOCALHOST_ONLY": _SWITCH,
    "RCUTILS_COLORIZED_OUTPUT": _SWITCH,
    "RCUTILS_LOGGING_BUFFERED_STREAM": _SWITCH,
    "RCUTILS_LOGGING_USE_STDOUT": _SWITCH,
    "RCL_LOGGING_SPDLOG_EXPERIMENTAL_OLD_FLUSHING_BEHAVIOR": _SWITCH,
}
_PROFILES = ("FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE")
_PATHS = (*_PROFILES, "CYCLONEDDS_URI", "ROS_SECURITY_KEYSTORE", "ROS_HOME", "TMPDIR", "T09_CACHE")
_SEARCH_PATHS = (
    *("PATH", "PYTHONPATH", "LD_LIBRARY_PATH", "AMENT_PREFIX_PATH"),
    *("T09_ASSETS", "AI4R_ASSETS"),
)
GRAPHICS_VARIABLES = r"LD_PRELOAD|MUJOCO_|PYOPENGL_|__EGL_|__GLX_|EGL_|LIBGL_|MESA_|GALLIUM_"
MIDDLEWARE_VARIABLES = (
    r"RMW_|ROS_(DISCOVERY_SERVER|SECURITY|STATIC|SUPER)|FAST(DDS|RTPS)_|CYCLONEDDS_"
)
_OUR_PROFILE = "config/fastdds.xml"
_LAST_DOMAIN = 232


def check_folders() -> None:
    """What every command needs. A folder that we can do without gets a notice."""
    try:
        Path.cwd()
    except OSError:
        raise InputError("the working folder has been deleted; change to one that exists") from None
    chosen = os.environ.get("TMPDIR")
    if chosen and not (Path(chosen).is_dir() and _can_write(chosen)):
        os.environ["TMPDIR"] = tempfile.gettempdir()
        say(f"t09: TMPDIR={chosen} is not a writable folder; using {tempfile.gettempdir()}")
    for name in ("T09_ASSETS", "AI4R_ASSETS"):
        folders = [each for each in os.environ.get(name, "").split(os.pathsep) if each]
        missing = [each for each in folders if not os.path.isdir(os.path.expanduser(each))]  # noqa: PTH111, PTH112
        if missing:
            say(f"t09: {name} names {missing[0]}, which is not a folder; ignoring it")
            os.environ[name] = os.pathsep.join(each for each in folders if each not in missing)


def check_graphics() -> None:
    """Also writes MUJOCO_GL and PYOPENGL_PLATFORM as their readers want them."""
    for name in ("MUJOCO_GL", "PYOPENGL_PLATFORM"):
        if value := os.environ.get(name, "").strip().lower():
            os.environ[name] = value
        else:
            os.environ.pop(name, None)
    _require_choice(os.environ, "MUJOCO_GL", ("egl", "osmesa", "glfw"))
    loader = os.environ.get("MUJOCO_GL", "egl")
    platform = os.environ.get("PYOPENGL_PLATFORM", loader)
    if loader != "glfw" and platform != loader:
        raise InputError(
            f"PYOPENGL_PLATFORM={platform} does not go with MUJOCO_GL={loader}; unset it, or set "
            "both to egl or to osmesa"
        )
    if loader == "glfw" and not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
        raise InputError("MUJOCO_GL=glfw needs a DISPLAY; without one, choose egl or osmesa")
    if loader == "osmesa":
        try:
            ctypes.CDLL("libOSMesa.so.8")
        except OSError:
            raise InputError(
                "MUJOCO_GL=osmesa needs libosmesa6; install it, or choose egl"
            ) from None
    device = os.environ.get("MUJOCO_EGL_DEVICE_ID", "0")
    if not device.strip().isdecimal():
        raise InputError(f"MUJOCO_EGL_DEVICE_ID={shorten(device)} is not a number from 0 up")


def check_ros_variables(environment: Mapping[str, str]) -> None:
    """`environment` has ROS in it."""
    for name, choices in _ROS_CHOICES.items():
        _require_choice(environment, name, choices)
    if installed := _installed_middlewares(environment):
        _require_choice(environment, "RMW_IMPLEMENTATION", installed)
    middleware = environment.get("RMW_IMPLEMENTATION") or "rmw_fastrtps_cpp"
    _require_choice(environment, "RCL_ASSERT_RMW_ID_MATCHES", (middleware,))
    domain = environment.get("ROS_DOMAIN_ID") or "0"
    # ROS would read 010 as 8.
    if not re.fullmatch(r" *(0*[0-7]|[1-9][0-9]{0,2})", domain) or int(domain) > _LAST_DOMAIN:
        raise InputError(
            f"ROS_DOMAIN_ID={shorten(domain)} is not a number from 0 to {_LAST_DOMAIN} without "
            "leading zeros"
        )
    if "fastrtps" in middleware:
        for name in _PROFILES:
            _require_xml(name, environment.get(name, ""))
    elif "cyclonedds" in middleware and "<" not in (uris := environment.get("CYCLONEDDS_URI", "")):
        for uri in uris.split(","):
            _require_xml("CYCLONEDDS_URI", uri.strip().removeprefix("file://"))
    _check_security(environment)
    bad = [rule for rule in environment.get("T09_REMAPS", "").split() if ":=" not in rule]
    if bad:
        raise InputError(f"T09_REMAPS holds {shorten(bad[0])}, not a rule such as /tf:=/t09/tf")


def check_run_variables(*, splits_domains: bool) -> None:
    """What a simulator with its ROS nodes needs, beyond what any ROS program does."""
    check_folders()
    check_graphics()
    uses_fast_dds = "fastrtps" in (os.environ.get("RMW_IMPLEMENTATION") or "fastrtps")
    if splits_domains and uses_fast_dds and os.environ.get("ROS_DISCOVERY_SERVER"):
        raise InputError(
            "ROS_DISCOVERY_SERVER is set, and a discovery server joins all ROS domains, so the "
            "agent would see the ground truth. Unset it for this run"
        )


def ros_can_log(environment: Mapping[str, str]) -> bool:
    """Without a folder for its log, no ROS node starts."""
    folder = environment.get("ROS_LOG_DIR") or f"{environment.get('ROS_HOME') or '~/.ros'}/log"
    if not folder.startswith("~"):
        return _can_write(folder)
    home = environment.get("HOME")  # ROS looks nowhere else
    return bool(home and _can_write(home + folder[1:]))


def anchored_paths(environment: Mapping[str, str]) -> dict[str, str]:
    """The variables that hold a relative path, as a process in another folder needs them."""
    paths = {name: environment.get(name, "").removeprefix("file://") for name in _PATHS}
    anchored = {
        name: str(Path(path).absolute())
        for name, path in paths.items()
        if not path.startswith("/") and os.path.exists(path)  # noqa: PTH110 (it can be long XML)
    }
    for name in filter(environment.get, _SEARCH_PATHS):
        # An empty entry, as `PYTHONPATH=x:$PYTHONPATH` leaves, stays the agent's own folder.
        anchored[name] = os.pathsep.join(
            each if each[:1] in ("", "~") else str(Path(each).absolute())
            for each in environment[name].split(os.pathsep)
        )
    return anchored


def describe_suspects(pattern: str = f"{MIDDLEWARE_VARIABLES}|{GRAPHICS_VARIABLES}") -> str:
    """For a process that failed to start: the settings that no check here can vouch for."""
    names = sorted(
        name
        for name, value in os.environ.items()
        if re.match(pattern, name) and value not in ("", "egl") and not value.endswith(_OUR_PROFILE)
    )
    return f". These variables are set, and may be the cause: {', '.join(names)}" if names else ""


def _require_choice(environment: Mapping[str, str], name: str, choices: Collection[str]) -> None:
    value = environment.get(name)
    if value and value not in choices:
        raise InputError(f"{describe_unknown(name, value, choices)}, or unset it")


def _installed_middlewares(environment: Mapping[str, str]) -> list[str]:
    prefixes = filter(None, environment.get("AMENT_PREFIX_PATH", "").split(os.pathsep))
    index = "share/ament_index/resource_index/rmw_typesupport"
    names = {entry.name for prefix in prefixes for entry in Path(prefix, index).glob("rmw_*")}
    return sorted(names - {"rmw_implementation"})


def _require_xml(name: str, file: str) -> None:
    try:
        if file:
            ElementTree.fromstring(Path(file).read_bytes().lstrip())
    except (OSError, ElementTree.ParseError) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        raise InputError(f"{name}={file} is not an XML file ({cause}); fix or unset it") from error


def _check_security(environment: Mapping[str, str]) -> None:
    settings = environment.get("ROS_SECURITY_ENABLE"), environment.get("ROS_SECURITY_STRATEGY")
    if settings == ("true", "Enforce"):
        keystore = environment.get("ROS_SECURITY_KEYSTORE", "")
        enclave = environment.get("ROS_SECURITY_ENCLAVE_OVERRIDE", "").strip("/")
        if not keystore or not Path(keystore, "enclaves", enclave, "cert.pem").is_file():
            raise InputError(
                "ROS_SECURITY_ENABLE=true with ROS_SECURITY_STRATEGY=Enforce needs the enclave "
                f"/{enclave} in ROS_SECURITY_KEYSTORE ({keystore or 'not set'}). Create it, name "
                "another in ROS_SECURITY_ENCLAVE_OVERRIDE, or unset ROS_SECURITY_ENABLE"
            )


def _can_write(folder: str) -> bool:
    """Tries it, since root passes any test of permissions."""
    try:
        Path(folder).mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryFile(dir=folder):
            return True
    except OSError:
        return False
