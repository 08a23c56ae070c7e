"""What a user's shell needs, so that a sourced ROS's own tools find `t09_msgs` and `t09_sim`.

Those tools run under the system's Python. Our whole site-packages on its path would replace the
system's NumPy, OpenCV and setuptools in every program of that shell, so it gets only these two.
"""

import hashlib
import os
import sysconfig
from importlib.util import find_spec
from pathlib import Path

from t09_sim.common.errors import T09Error
from t09_sim.common.paths import PACKAGE_DIR
from t09_sim.provision.cache import cached_folder
from t09_sim.provision.ros import ros_environment, sourced_prefix

_PROFILE = "FASTRTPS_DEFAULT_PROFILES_FILE"
_FORWARDER = '''\
"""Stands for t09_sim, and brings its dependencies into the programs that import it."""
import sys

if {packages!r} not in sys.path:
    sys.path.insert(0, {packages!r})
__path__, __file__ = [{package!r}], {package!r} + "/__init__.py"
with open(__file__) as _source:
    exec(_source.read())
'''


def shell_environment() -> dict[str, str]:
    environment = ros_environment()
    if sourced_prefix():  # `python3` stays the one that the user has
        environment["PATH"] = os.environ.get("PATH", "")
    # Our profile suits only LOCALHOST, which the user may yet change. Our nodes add it themselves.
    if _PROFILE not in os.environ:
        environment.pop(_PROFILE, None)
    spec = find_spec("t09_msgs")
    if not spec or not spec.origin:
        raise T09Error("t09_msgs is not installed here; docs/installation.md says how")
    messages = Path(spec.origin).resolve().parent
    forwarder = _FORWARDER.format(packages=sysconfig.get_path("purelib"), package=str(PACKAGE_DIR))

    def build(folder: Path) -> None:
        (folder / "t09_msgs").symlink_to(messages)
        (folder / "t09_sim").mkdir()
        (folder / "t09_sim/__init__.py").write_text(forwarder)

    key = hashlib.sha256(f"{messages}{forwarder}".encode()).hexdigest()[:12]
    paths = [
        *environment.get("PYTHONPATH", "").split(os.pathsep),
        str(cached_folder(f"python-path-{key}", build)),
    ]
    return environment | {"PYTHONPATH": os.pathsep.join(dict.fromkeys(filter(None, paths)))}
