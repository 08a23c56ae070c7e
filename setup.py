"""Package metadata. It is here, not in pyproject.toml, because this is where colcon reads it."""

from pathlib import Path

from setuptools import find_packages, setup

# `colcon build --symlink-install` runs this file through a link, in another folder.
ROOT = Path(__file__).resolve().parent


def requirements(name: str) -> list[str]:
    lines = (ROOT / f"requirements/{name}.in").read_text().splitlines()
    return [line.partition("#")[0].strip() for line in lines if line[:1].isalpha()]


def files(pattern: str) -> list[str]:
    return sorted(str(path.relative_to(ROOT)) for path in ROOT.glob(pattern))


setup(
    name="t09_sim",
    version="0.3.0",
    description="A simulated Unitree G1 for ROS 2: pick up a ball, put it on a table, get judged.",
    license="Apache-2.0",
    packages=find_packages(include=["t09_sim*"]),
    package_data={"t09_sim": ["py.typed", "viewers/templates/*"]},
    data_files=[
        ("share/ament_index/resource_index/packages", ["resource/t09_sim"]),
        ("share/t09_sim", ["package.xml"]),
        ("lib/t09_sim", files("scripts/*")),  # for `ros2 run` and users' own launch files
        ("share/t09_sim/config", files("config/*")),
        ("share/t09_sim/launch", files("launch/*.launch.py")),
    ],
    install_requires=requirements("base"),
    extras_require={name: requirements(name) for name in ("ray", "unitree", "isaaclab")},
    entry_points={"console_scripts": ["t09 = t09_sim.cli.main:main"]},
)
