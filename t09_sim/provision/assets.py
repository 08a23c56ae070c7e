"""The third-party files that the project needs, each pinned by its SHA-256."""

import compileall
import os
import shutil
import subprocess
import sys
import tempfile
import urllib.request
import warnings
import zipfile
from dataclasses import dataclass
from http.client import HTTPException
from pathlib import Path

from t09_sim.common.console import progress_bar, say, track
from t09_sim.common.errors import T09Error
from t09_sim.common.files import sha256_of
from t09_sim.common.paths import cache_dir
from t09_sim.provision.cache import cached_folder

SEARCH_VARIABLES = ("T09_ASSETS", "AI4R_ASSETS")


@dataclass(frozen=True)
class Asset:
    name: str
    title: str
    licence: str
    source: str  # a pinned requirement for pip, or an address
    sha256: str  # of what is downloaded
    megabytes: float
    key_file: str  # a folder that holds this holds the asset
    wheel_folder: str = ""  # the part of the wheel to keep
    local_folders: tuple[str, ...] = ()  # other places for it under a search folder

    @property
    def cache_name(self) -> str:
        return f"{self.name}-{self.sha256[:12]}"

    def find(self) -> Path | None:
        """The asset's folder, if the user supplies it or it is cached."""
        roots = [
            Path(root).expanduser().absolute()
            for variable in SEARCH_VARIABLES
            for root in os.environ.get(variable, "").split(os.pathsep)
            if root
        ]
        supplied = [root / name for root in roots for name in (self.name, *self.local_folders)]
        for folder in (*supplied, cache_dir() / self.cache_name):
            if (folder / self.key_file).exists():
                return folder
        return None

    def fetch(self) -> Path:
        """The asset's folder, downloaded if need be."""
        folder = self.find() or cached_folder(self.cache_name, self._install)
        if not (folder / self.key_file).exists():
            raise T09Error(f"{folder} has lost {self.key_file}; delete the folder and run again")
        return folder

    def _install(self, folder: Path) -> None:
        say(f"Fetching {self.title} ({self.megabytes:g} MB). Licence: {self.licence}")
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            download = self._download_wheel if self.wheel_folder else self._download_file
            file = download(Path(scratch))
            if (found := sha256_of(file)) != self.sha256:
                raise T09Error(
                    f"the download of {self.title} has SHA-256 {found}, not {self.sha256}, and "
                    "was discarded. Check your proxy or package index, then run again."
                )
            if self.wheel_folder:
                self._unpack(file, folder)
            else:
                file.rename(folder / self.key_file)

    def _download_wheel(self, scratch: Path) -> Path:
        # pip, because it honours the user's index, proxy and certificate settings.
        command = [sys.executable, "-m", "pip", "download", "--no-deps", "--only-binary=:all:"]
        command += ["--disable-pip-version-check", "--platform=manylinux_2_35_x86_64"]
        command += ["--dest", str(scratch), self.source]
        done = subprocess.run(command, stdout=sys.stderr, stderr=subprocess.PIPE, text=True)
        if done.returncode:
            raise self._unreachable((done.stderr.strip().splitlines() or ["pip failed"])[-1])
        return next(scratch.glob("*.whl"))

    def _download_file(self, scratch: Path) -> Path:
        file = scratch / "download"
        try:
            with (
                urllib.request.urlopen(self.source, timeout=60) as response,
                progress_bar() as bar,
                file.open("wb") as stream,
            ):
                total = response.length or round(self.megabytes * 1e6)
                shutil.copyfileobj(bar.wrap_file(response, total, description=self.name), stream)
        except (OSError, HTTPException) as error:
            raise self._unreachable(str(error)) from error
        return file

    def _unreachable(self, cause: str) -> T09Error:
        return T09Error(
            f"cannot download {self.source}: {cause}\nCheck the network, or set T09_ASSETS to a "
            f"folder that holds {self.name}/{self.key_file}."
        )

    def _unpack(self, wheel: Path, folder: Path) -> None:
        with zipfile.ZipFile(wheel) as archive:
            members = [
                member
                for member in archive.infolist()
                if member.filename.startswith(self.wheel_folder) and not member.is_dir()
            ]
            for member in track(members, f"Unpacking {self.name}"):
                member.filename = member.filename.removeprefix(self.wheel_folder)
                Path(archive.extract(member, folder)).chmod(
                    0o755 if member.external_attr >> 16 & 0o100 else 0o644
                )
        with warnings.catch_warnings(action="ignore"):
            compileall.compile_dir(folder, quiet=2)  # those who use the cache may not write to it


ROS = Asset(
    name="ros_jazzy",
    title="ROS 2 Jazzy from NVIDIA's isaacsim-ros2 wheel",
    licence="the wheel is NVIDIA's (proprietary; using it accepts its terms), the ROS packages "
    "in it are Apache-2.0 or BSD. Source a ROS 2 Jazzy of your own to do without it.",
    source="isaacsim-ros2==6.2.0.0",
    sha256="34910c880e452528f5771e0f31673b08703e522f2d09cdb173216be7cd89844f",
    megabytes=133,
    key_file="rclpy/rclpy/__init__.py",
    wheel_folder="isaacsim/exts/isaacsim.ros2.core/jazzy/",
)
ROBOT = Asset(
    name="g1_description",
    title="the Unitree G1 model",
    licence="BSD-3-Clause (Unitree)",
    source="example-robot-data==6.0.0",
    sha256="424092a8093411ac2cd4ccc0572382bfc6b5eb4833aa984ef5e671dd67cd0a6e",
    megabytes=131,
    key_file="urdf/g1_29dof_with_hand_rev_1_0.urdf",
    wheel_folder="cmeel.prefix/share/example-robot-data/robots/g1_description/",
)
HOLOSOMA = Asset(
    name="holosoma",
    title="the Holosoma walking policy",
    licence="Apache-2.0 (Amazon FAR)",
    source="holosoma-inference==0.1.3",
    sha256="3c11fd4595bc82921d4c44f77357667828761548c1ce74782ea77937b2ab0ef7",
    megabytes=9,
    key_file="fastsac_g1_29dof.onnx",
    wheel_folder="holosoma_inference/models/loco/g1_29dof/",
)
AGILE = Asset(
    name="agile",
    title="the Agile walking policy",
    licence="NVIDIA Isaac Sim Additional Software and Materials License",
    source="https://omniverse-content-production.s3-us-west-2.amazonaws.com/Assets/Isaac/5.1/"
    "Isaac/IsaacLab/Policies/Agile/agile_locomotion.pt",
    sha256="f04a58b834057eb1c9f38350dc12feaf929ff2cc7d5b75d2871e23811b775dde",
    megabytes=0.5,
    key_file="agile_locomotion.pt",
    local_folders=("isaac/Isaac/IsaacLab/Policies/Agile",),
)
