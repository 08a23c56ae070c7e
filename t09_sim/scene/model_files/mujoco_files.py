"""MJCF and URDF, through MuJoCo's own loader. Actuators, sensors and lights are left out."""

import re
from collections import defaultdict
from dataclasses import replace
from functools import cache, partial
from itertools import product
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import mujoco
import numpy as np
import trimesh
from PIL import Image

from t09_sim.common.errors import InputError
from t09_sim.common.geometry import Array, rotation_from_quat, rpy_from_rotation, vector
from t09_sim.scene.meshes import Surface
from t09_sim.scene.model_files.bodies import Body, drawn_part, solid_part
from t09_sim.scene.model_files.mesh_files import read_mesh_file
from t09_sim.scene.model_files.sources import MOST_SHAPES, Sources, require_few_faces
from t09_sim.scene.parts import Joint, Part, Point, Shape, as_point

_GEOM, _JOINT = mujoco.mjtGeom, mujoco.mjtJoint
_FIRST_HIDDEN_GROUP = 3
_THIN = 1e-4  # m
_URDF_OPTIONS = {
    "discardvisual": "false",
    "fusestatic": "false",
    "strippath": "false",
    "balanceinertia": "true",
}


def read_mujoco_file(file: Path, scale: float, sources: Sources) -> list[Body]:
    """The base first, if it has any shape, and then each body on a joint."""
    return _Model(file, scale, sources).bodies()


class _Model:
    def __init__(self, file: Path, scale: float, sources: Sources) -> None:
        self._file, self._scale, self._sources = file, scale, sources
        root = ElementTree.fromstring(sources.read(file))
        self._is_urdf = root.tag == "robot"
        self._urdf_meshes: dict[str, list[tuple[Surface, Point | None]]] = {}
        spec = self._open_urdf(root) if self._is_urdf else self._open_mjcf(root)
        if len(spec.geoms) > MOST_SHAPES:
            raise InputError(
                f"it has {len(spec.geoms)} shapes, and the limit is {MOST_SHAPES}; join some"
            )
        self._model = spec.compile()
        require_few_faces(file, int(self._model.mesh_facenum.max(initial=0)))
        self._data = mujoco.MjData(self._model)
        mujoco.mj_kinematics(self._model, self._data)

    def bodies(self) -> list[Body]:
        model, groups = self._model, defaultdict[int, list[int]](list)
        for geom in range(model.ngeom):
            if model.geom_type[geom] != _GEOM.mjGEOM_PLANE.value:  # the room has a floor
                groups[int(model.body_weldid[model.geom_bodyid[geom]])].append(geom)
        if not groups:
            raise InputError("it has no shapes; give it a geom, or a visual or collision element")
        bodies = [self._read_body(body, geoms) for body, geoms in sorted(groups.items())]
        if len(bodies) > 1 and (bodies[0].joint or not all(it.joint for it in bodies[1:])):
            if all(it.joint for it in bodies):
                raise InputError("its jointed bodies have no base; give the base a shape")
            raise InputError(
                "it has a free body and more; give each thing a file, and no free joint to a "
                "base with hinges or slides"
            )
        return bodies

    def _open_mjcf(self, root: ElementTree.Element) -> Any:
        if self._file.suffix != ".xml":
            raise InputError("MuJoCo opens MJCF only under a name that ends in .xml; rename it")
        spec, folder = mujoco.MjSpec.from_file(str(self._file)), self._file.parent
        self._read_includes(root, folder)
        for texture in (each for each in spec.textures if each.file):
            self._sources.read(folder / spec.texturedir / texture.file)
        for mesh in (each for each in spec.meshes if each.file):
            self._sources.read(folder / spec.meshdir / mesh.file)
        return spec

    def _read_includes(self, root: ElementTree.Element, folder: Path) -> None:
        for included in root.iter("include"):
            name = included.attrib["file"]
            file = folder / name if (folder / name).exists() else self._file.parent / name
            self._read_includes(ElementTree.fromstring(self._sources.read(file)), file.parent)

    def _open_urdf(self, root: ElementTree.Element) -> Any:
        """MuJoCo gets a box for each mesh: it would confuse files of one name, and drop colours."""
        read = cache(partial(read_mesh_file, sources=self._sources))
        for index, mesh in enumerate(root.iter("mesh")):
            found = read(_find_mesh(mesh.attrib["filename"], self._file))
            stretch = vector(mesh.attrib.pop("scale", "1 1 1").split())
            self._urdf_meshes[f"mesh_{index}"] = [
                (_stretch(it, stretch), tint) for it, tint in found
            ]
            mesh.set("filename", f"mesh_{index}.stl")
        for own_options in root.findall("mujoco"):
            root.remove(own_options)
        ElementTree.SubElement(ElementTree.SubElement(root, "mujoco"), "compiler", _URDF_OPTIONS)
        spec = mujoco.MjSpec.from_string(ElementTree.tostring(root, encoding="unicode"))
        for mesh in spec.meshes:
            mesh.name, mesh.file = Path(mesh.file).stem, ""
            points = np.concatenate([it.vertices for it, _ in self._urdf_meshes[mesh.name]])
            spans = zip(points.min(axis=0), points.max(axis=0) + _THIN, strict=True)
            mesh.uservert = np.ravel(list(product(*spans)))
        return spec

    def _read_body(self, body: int, geoms: list[int]) -> Body:
        model = self._model
        solid = [it for it in geoms if model.geom_contype[it] or model.geom_conaffinity[it]]
        drawn = [it for it in geoms if self._is_drawn(it, solid)]
        parts = [part for geom in drawn or geoms for part in self._read_drawn(geom)]
        parts += [self._read_solid(geom) for geom in solid or geoms]
        name = re.sub(r"\W|_link$", "_", model.body(body).name, flags=re.ASCII).strip("_")
        mass = float(model.body_mass[model.body_weldid == body].sum())
        if body == 0:  # in a URDF, a base without joints is a loose thing
            is_loose = self._is_urdf and not model.njnt
            return Body(name, parts, self._urdf_mass() if is_loose else 0.0)
        return Body(name or f"body_{body}", parts, mass, self._read_joint(body))

    def _is_drawn(self, geom: int, solid: list[int]) -> bool:
        if self._is_urdf:
            return geom not in solid
        is_clear = self._model.geom_rgba[geom, 3] == 0
        return bool(self._model.geom_group[geom] < _FIRST_HIDDEN_GROUP and not is_clear)

    def _urdf_mass(self) -> float:
        """From the file: MuJoCo gives none to a root that it has made part of the world."""
        masses = ElementTree.fromstring(self._sources.read(self._file)).iter("mass")
        return sum(float(each.attrib["value"]) for each in masses)

    def _read_joint(self, body: int) -> Joint | None:
        model, index = self._model, int(self._model.body_jntadr[body])
        name, kind = model.body(body).name, model.jnt_type[index]
        if kind == _JOINT.mjJNT_FREE.value:
            return None
        parent = model.body_weldid[model.body_parentid[body]]
        is_slide, is_hinge = kind == _JOINT.mjJNT_SLIDE.value, kind == _JOINT.mjJNT_HINGE.value
        if model.body_jntnum[body] > 1 or not (is_slide or is_hinge) or parent:
            raise InputError(
                f"its body {name!r} can move in several ways, or hangs on a body that moves; "
                "keep one hinge or slide for each body, on a fixed base"
            )
        unit, place = self._scale if is_slide else 1.0, model.jnt_qposadr[index]
        low, high = ((model.jnt_range[index] - model.qpos0[place]) * unit).tolist()
        return Joint(
            kind="slide" if is_slide else "hinge",
            axis=as_point(self._data.xaxis[index]),
            limits=(low, high) if model.jnt_limited[index] else None,
            anchor=as_point(self._data.xanchor[index] * self._scale),
            friction=float(model.dof_frictionloss[model.jnt_dofadr[index]]),
            damping=float(model.dof_damping[model.jnt_dofadr[index]]),
            stiffness=float(model.jnt_stiffness[index]),
            rest=float(model.qpos_spring[place] - model.qpos0[place]) * unit,
            start=min(max(0.0, low), high) if model.jnt_limited[index] else 0.0,
        )

    def _read_drawn(self, geom: int) -> list[Part]:
        color, source = self._color_of(geom), self._name_source("drawn", geom)
        if plain := self._read_plain(geom):
            return [replace(plain, color=color, solid=False)]
        return [
            drawn_part(surface, own_color or color, f"{source} {index}")
            for index, (surface, own_color) in enumerate(self._read_surfaces(geom))
        ]

    def _read_solid(self, geom: int) -> Part:
        if plain := self._read_plain(geom):
            return replace(plain, visible=False)
        source = self._name_source("solid", geom)
        return solid_part([it for it, _ in self._read_surfaces(geom)], source, self._file.name)

    def _name_source(self, use: str, geom: int) -> str:
        return f"{self._sources.digest} {self._scale} {use} {geom}"

    def _read_plain(self, geom: int) -> Part | None:
        x, y, z = 2 * self._scale * self._model.geom_size[geom]
        shapes: dict[int, tuple[Shape, Point]] = {
            _GEOM.mjGEOM_BOX.value: ("box", (x, y, z)),
            _GEOM.mjGEOM_SPHERE.value: ("sphere", (x, x, x)),
            _GEOM.mjGEOM_CYLINDER.value: ("cylinder", (x, x, y)),
        }
        if self._model.geom_type[geom] not in shapes:
            return None
        shape, size = shapes[self._model.geom_type[geom]]
        position = as_point(self._data.geom_xpos[geom] * self._scale)
        rpy = as_point(rpy_from_rotation(self._data.geom_xmat[geom].reshape(3, 3)))
        return Part(shape, as_point(size), position, rpy=rpy)

    def _read_surfaces(self, geom: int) -> list[tuple[Surface, Point | None]]:
        """In the model's frame, each with its own colour if it has one."""
        model, position = self._model, self._data.geom_xpos[geom]
        rotation = self._data.geom_xmat[geom].reshape(3, 3)
        if self._is_urdf and model.geom_type[geom] == _GEOM.mjGEOM_MESH.value:
            mesh = model.geom_dataid[geom]  # whose geom MuJoCo has moved to the box's middle
            rotation = rotation @ rotation_from_quat(model.mesh_quat[mesh]).T
            position = position - rotation @ model.mesh_pos[mesh]
            found = self._urdf_meshes[model.mesh(mesh).name]
        else:
            found = [(self._read_surface(geom), None)]
        return [
            (replace(it, vertices=(it.vertices @ rotation.T + position) * self._scale), color)
            for it, color in found
        ]

    def _read_surface(self, geom: int) -> Surface:
        kind, size = self._model.geom_type[geom], self._model.geom_size[geom]
        if kind == _GEOM.mjGEOM_MESH.value:
            return self._read_mesh(geom)
        if kind == _GEOM.mjGEOM_CAPSULE.value:
            capsule = trimesh.creation.capsule(2 * size[1], size[0], count=(8, 5))
            return Surface(capsule.vertices - capsule.bounds.mean(axis=0), capsule.faces)
        if kind == _GEOM.mjGEOM_ELLIPSOID.value:
            sphere = trimesh.creation.icosphere(1)
            return Surface(sphere.vertices * size, sphere.faces)
        raise InputError("it has a height field or another special shape; use a mesh")

    def _read_mesh(self, geom: int) -> Surface:
        model, mesh = self._model, self._model.geom_dataid[geom]
        rows = slice(model.mesh_faceadr[mesh], model.mesh_faceadr[mesh] + model.mesh_facenum[mesh])
        vertices = vector(model.mesh_vert[model.mesh_vertadr[mesh] :][: model.mesh_vertnum[mesh]])
        picture = self._picture_of(geom)
        if not picture or model.mesh_texcoordadr[mesh] < 0:
            return Surface(vertices, np.array(model.mesh_face[rows]))
        # MuJoCo gives each corner two indices; a surface has one for position and picture alike.
        pairs = np.stack([model.mesh_face[rows], model.mesh_facetexcoord[rows]], axis=-1)
        corners, faces = np.unique(pairs.reshape(-1, 2), axis=0, return_inverse=True)
        uv = vector(model.mesh_texcoord[model.mesh_texcoordadr[mesh] + corners[:, 1]])
        uv[:, 1] = 1 - uv[:, 1]
        return Surface(vertices[corners[:, 0]], faces.reshape(-1, 3).astype(np.int32), uv, picture)

    def _picture_of(self, geom: int) -> Image.Image | None:
        model, material = self._model, self._model.geom_matid[geom]
        role = mujoco.mjtTextureRole.mjTEXROLE_RGB.value
        texture = model.mat_texid[material, role] if material >= 0 else -1
        if texture < 0:
            return None
        shape = model.tex_height[texture], model.tex_width[texture], model.tex_nchannel[texture]
        pixels = model.tex_data[model.tex_adr[texture] :][: np.prod(shape)].reshape(shape)
        return Image.fromarray(pixels[..., 0] if shape[2] < 3 else pixels)

    def _color_of(self, geom: int) -> Point:
        material = self._model.geom_matid[geom]
        rgba = self._model.mat_rgba[material] if material >= 0 else self._model.geom_rgba[geom]
        return as_point(vector(rgba[:3]).round(4).clip(0, 1))


def _stretch(surface: Surface, factors: Array) -> Surface:
    faces = surface.faces[:, ::-1] if factors.prod() < 0 else surface.faces
    return replace(surface, vertices=surface.vertices * factors, faces=faces)


def _find_mesh(address: str, urdf: Path) -> Path:
    """A ROS package is looked for among the folders that hold the URDF."""
    if not address.startswith("package://"):
        return urdf.parent / address.removeprefix("file://")
    _, _, inside = address.removeprefix("package://").partition("/")
    found = (folder / inside for folder in urdf.parents if (folder / inside).is_file())
    return next(found, urdf.parent / inside)
