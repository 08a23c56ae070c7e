"""The robot's meshes as a ROS package, so that a bag can name them without a local path."""

import re
import shutil
from pathlib import Path

from t09_sim.common.paths import cache_dir
from t09_sim.provision.assets import ROBOT
from t09_sim.provision.cache import cached_folder
from t09_sim.provision.light_robot import light_robot_folder

_PACKAGE = "t09_g1"
PACKAGE_URI = f"package://{_PACKAGE}/meshes"
_MESH_FOLDER = re.compile(rf'(file://[^"]*/meshes|{PACKAGE_URI})(?=/)')


def mesh_prefix() -> Path:
    """What AMENT_PREFIX_PATH needs for the package. It exists after `install_mesh_package`."""
    return cache_dir() / f"{ROBOT.cache_name}-package"


def install_mesh_package() -> Path:
    """Returns its prefix."""

    def fill(prefix: Path) -> None:
        shutil.copytree(light_robot_folder() / "meshes", prefix / "share" / _PACKAGE / "meshes")
        index = prefix / "share/ament_index/resource_index/packages"
        index.mkdir(parents=True)
        (index / _PACKAGE).touch()

    return cached_folder(mesh_prefix().name, fill)


def packaged_mesh_folder() -> Path:
    return install_mesh_package() / "share" / _PACKAGE / "meshes"


def with_meshes_at(urdf: str, folder_uri: str) -> str:
    return _MESH_FOLDER.sub(lambda _: folder_uri, urdf)
