"""Entities and their parts as USD's shapes and materials."""

from pathlib import Path
from typing import Any

import numpy as np
from pxr import Gf, Sdf, Usd, UsdGeom, UsdPhysics, UsdShade

from t09_sim.common.geometry import Pose
from t09_sim.scene.entities import Entity, Point
from t09_sim.scene.meshes import Surface
from t09_sim.scene.parts import Part

_KINDS = {"box": UsdGeom.Cube, "sphere": UsdGeom.Sphere, "cylinder": UsdGeom.Cylinder}


def linear_color(color: Point) -> Point:
    """USD's colours are linear, and a scene's are sRGB."""
    red, green, blue = (part**2.2 for part in color)
    return red, green, blue


def add_entity(parent: Usd.Prim, entity: Entity, pose: Pose, folder: Path) -> None:
    """At that pose in the parent. Its pictures are saved in `folder`, beside the stage's file."""
    if not entity.parts:
        path = parent.GetPath().AppendChild(entity.name)
        shape = _add_plain(parent.GetStage(), path, entity.all_parts[0], pose)
        return _dress(shape, entity.all_parts[0], entity)
    frame = UsdGeom.Xform.Define(parent.GetStage(), parent.GetPath().AppendChild(entity.name))
    place(frame, pose)
    for index, part in enumerate(entity.parts):
        path = f"{frame.GetPath()}/part_{index}"
        if not part.mesh:
            _dress(_add_plain(parent.GetStage(), path, part, part.pose), part, entity)
        for number, surface in enumerate(part.surfaces):
            mesh = _add_mesh(parent.GetStage(), f"{path}_{number}", surface, part)
            _dress(mesh, part, entity)
            if part.visible and surface.picture:
                name = f"{entity.name}.{index}.{number}.png"
                surface.picture.save(folder / name)
                paint_picture(mesh, surface.uv, name)
    return None


def place(thing: UsdGeom.Xformable, pose: Pose) -> None:
    thing.AddTranslateOp().Set(tuple(pose.position.tolist()))
    thing.AddOrientOp().Set(Gf.Quatf(*pose.quat.tolist()))


def paint_picture(mesh: UsdGeom.Mesh, uv: Any, file_name: str) -> None:
    coordinates = Sdf.ValueTypeNames.TexCoord2fArray
    primvar = UsdGeom.PrimvarsAPI(mesh).CreatePrimvar("st", coordinates, UsdGeom.Tokens.vertex)
    primvar.Set(np.array(uv, np.float32))
    stage, look, color = mesh.GetPrim().GetStage(), _look_of(mesh), _paint(mesh)
    color.GetAttr().Clear()
    reader = UsdShade.Shader.Define(stage, f"{look}/Coordinates")
    reader.CreateIdAttr("UsdPrimvarReader_float2")
    reader.CreateInput("varname", Sdf.ValueTypeNames.String).Set("st")
    image = UsdShade.Shader.Define(stage, f"{look}/Image")
    image.CreateIdAttr("UsdUVTexture")
    image.CreateInput("file", Sdf.ValueTypeNames.Asset).Set(f"./{file_name}")
    image.CreateInput("st", Sdf.ValueTypeNames.Float2).ConnectToSource(
        reader.CreateOutput("result", Sdf.ValueTypeNames.Float2)
    )
    color.ConnectToSource(image.CreateOutput("rgb", Sdf.ValueTypeNames.Float3))


def _add_plain(stage: Usd.Stage, path: Any, part: Part, pose: Pose) -> UsdGeom.Gprim:
    shape = _KINDS[part.shape].Define(stage, path)
    if part.shape == "box":
        shape.CreateSizeAttr(1.0)
    place(shape, pose)
    unit = 1 if part.shape == "box" else 2  # USD's round shapes are 2 across
    shape.AddScaleOp().Set(tuple(edge / unit for edge in part.size))
    return shape


def _add_mesh(stage: Usd.Stage, path: str, surface: Surface, part: Part) -> UsdGeom.Mesh:
    mesh = UsdGeom.Mesh.Define(stage, path)
    mesh.CreatePointsAttr(surface.vertices.astype(np.float32))
    mesh.CreateFaceVertexCountsAttr([3] * len(surface.faces))
    mesh.CreateFaceVertexIndicesAttr(surface.faces.ravel())
    mesh.CreateSubdivisionSchemeAttr(UsdGeom.Tokens.none)
    place(mesh, part.pose)
    if part.solid:
        UsdPhysics.MeshCollisionAPI.Apply(mesh.GetPrim()).CreateApproximationAttr("convexHull")
    return mesh


def _dress(shape: UsdGeom.Gprim, part: Part, entity: Entity) -> None:
    if part.solid and entity.solid:
        UsdPhysics.CollisionAPI.Apply(shape.GetPrim())
    if part.visible:
        _paint(shape).Set(linear_color(part.color or entity.color))
    else:
        shape.CreatePurposeAttr(UsdGeom.Tokens.guide)
        shape.MakeInvisible()


def _look_of(shape: UsdGeom.Gprim) -> str:
    root, *rest = str(shape.GetPath()).strip("/").split("/")
    return f"/{root}/Looks/{'/'.join(rest)}"


def _paint(shape: UsdGeom.Gprim) -> UsdShade.Input:
    """Give a shape a matt material of its own, and return that material's colour."""
    stage, look = shape.GetPrim().GetStage(), _look_of(shape)
    material = UsdShade.Material.Define(stage, look)
    surface = UsdShade.Shader.Define(stage, f"{look}/Surface")
    surface.CreateIdAttr("UsdPreviewSurface")
    surface.CreateInput("roughness", Sdf.ValueTypeNames.Float).Set(0.9)
    material.CreateSurfaceOutput().ConnectToSource(surface.ConnectableAPI(), "surface")
    UsdShade.MaterialBindingAPI.Apply(shape.GetPrim()).Bind(material)
    return surface.CreateInput("diffuseColor", Sdf.ValueTypeNames.Color3f)
