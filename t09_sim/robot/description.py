"""The G1's URDF: the one robot that engines, IK and rviz all load."""

import xml.etree.ElementTree as ET
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import mujoco

from t09_sim.common.geometry import Array, Pose, rotation_from_rpy, rpy_from_rotation, vector
from t09_sim.provision.assets import ROBOT
from t09_sim.provision.drawn_meshes import drawn_mesh_folder
from t09_sim.provision.light_robot import light_robot_folder
from t09_sim.robot.joints import BODY, JOINT_NAMES

_LIMIT_MARGIN = 0.03


@dataclass(frozen=True)
class Joint:
    """A joint of the URDF. Its origin is in the parent link's frame, and its axis in its own."""

    name: str
    parent: str
    child: str
    origin: Pose
    axis: Array | None  # None for a fixed joint


class RobotDescription:
    """The links, the joints and their limits, rad and N m, in the order of `JOINT_NAMES`."""

    def __init__(self, urdf_path: Path, drawn_meshes: Path | None = None) -> None:
        self.urdf_path, self.drawn_meshes = (
            urdf_path,
            drawn_meshes or urdf_path.parents[1] / "meshes",
        )
        root = ET.parse(urdf_path).getroot()
        elements = {joint.attrib["name"]: joint for joint in root.findall("joint")}
        self.joints = {name: _read_joint(element) for name, element in elements.items()}
        self.links = [link.attrib["name"] for link in root.findall("link")]
        # The file of each link's mesh, which is in that link's frame, and its material.
        self.visuals = {
            link.attrib["name"]: (
                Path(_attribute(visual, "geometry/mesh", "filename")).name,
                _attribute(visual, "material", "name"),
            )
            for link in root.findall("link")
            for visual in link.findall("visual")
        }
        self.lower, self.upper, self.effort = (
            vector([_attribute(elements[name], "limit", key) for name in JOINT_NAMES])
            for key in ("lower", "upper", "effort")
        )
        # For IK, which should not drive the body's joints into their stops.
        self.safe_lower = self.lower[BODY] + _LIMIT_MARGIN
        self.safe_upper = self.upper[BODY] - _LIMIT_MARGIN

    def urdf_text(self, mesh_prefix: str, moved: Mapping[str, Pose] | None = None) -> str:
        """The URDF, with each mesh's file name after `mesh_prefix`, and those joints `moved`."""
        root = ET.parse(self.urdf_path).getroot()
        for joint, pose in (moved or {}).items():
            for origin in root.iterfind(f"joint[@name='{joint}']/origin"):
                origin.set("xyz", " ".join(map(str, pose.position)))
                origin.set("rpy", " ".join(map(str, rpy_from_rotation(pose.rotation))))
        for mesh in root.iter("mesh"):
            mesh.set("filename", mesh_prefix + Path(mesh.attrib["filename"]).name)
        return ET.tostring(root, encoding="unicode")

    @property
    def mesh_folder(self) -> Path:
        return self.urdf_path.parent.parent / "meshes"

    def mujoco_spec(self, keep: str | None) -> mujoco.MjSpec:
        """The free-floating robot with its "visual" or its "collision" shapes, or with neither."""
        root = ET.fromstring(self.urdf_text(""))
        for link in root.iter("link"):
            for shape in [*link.findall("visual"), *link.findall("collision")]:
                if shape.tag != keep:
                    link.remove(shape)
        options = {
            "meshdir": str(self.drawn_meshes if keep == "visual" else self.mesh_folder),
            "discardvisual": "false",
            "fusestatic": "false",
        }
        ET.SubElement(ET.SubElement(root, "mujoco"), "compiler", options)
        spec = mujoco.MjSpec.from_string(ET.tostring(root, encoding="unicode"))
        spec.body("pelvis").add_freejoint(name="pelvis")
        return spec


@cache
def load_description() -> RobotDescription:
    return RobotDescription(light_robot_folder() / ROBOT.key_file, drawn_mesh_folder())


def _attribute(element: ET.Element, child: str, key: str, default: str = "0 0 0") -> str:
    found = element.find(child)
    return default if found is None else found.get(key, default)


def _read_joint(element: ET.Element) -> Joint:
    xyz, rpy = (vector(_attribute(element, "origin", key).split()) for key in ("xyz", "rpy"))
    fixed = element.get("type") == "fixed"
    return Joint(
        name=element.attrib["name"],
        parent=_attribute(element, "parent", "link"),
        child=_attribute(element, "child", "link"),
        origin=Pose.from_rotation(xyz, rotation_from_rpy(rpy)),
        axis=None if fixed else vector(_attribute(element, "axis", "xyz").split()),
    )
