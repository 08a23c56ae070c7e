"""The robot and the room as USD files, made once and cached."""

import hashlib
import math
from importlib import metadata
from pathlib import Path

from isaaclab.sim.converters import UrdfConverter, UrdfConverterCfg
from PIL import Image
from pxr import Sdf, Usd, UsdGeom, UsdPhysics, UsdShade

from t09_sim.common.console import say
from t09_sim.provision.cache import cached_folder
from t09_sim.robot.description import RobotDescription
from t09_sim.scene.entities import TRIM, Entity, Point

_RECIPE = 1  # raise it when what this file writes changes


def _cache_name(kind: str, *inputs: object) -> str:
    digest = hashlib.sha256(repr((_RECIPE, metadata.version("isaaclab"), inputs)).encode())
    return f"usd-{kind}-{digest.hexdigest()[:12]}"


def linear_color(color: Point) -> Point:
    """USD's colours are linear, and a scene's are sRGB."""
    red, green, blue = (part**2.2 for part in color)
    return red, green, blue


def robot_usd(robot: RobotDescription) -> Path:
    def convert(folder: Path) -> None:
        say("Converting the robot to USD (once)")
        urdf = folder / "g1.urdf"
        urdf.write_text(robot.urdf_text(f"{robot.mesh_folder}/"))
        gains = UrdfConverterCfg.JointDriveCfg.PDGainsCfg(stiffness=1.0, damping=0.1)
        settings = UrdfConverterCfg(
            asset_path=str(urdf),
            usd_dir=str(folder / "usd"),
            fix_base=False,
            merge_fixed_joints=False,
            joint_drive=UrdfConverterCfg.JointDriveCfg(gains=gains),
        )
        converted = Path(UrdfConverter(settings).usd_path)
        (folder / "entry.txt").write_text(str(converted.relative_to(folder)))

    folder = cached_folder(_cache_name("robot", robot.urdf_path), convert)
    return folder / (folder / "entry.txt").read_text()


def link_paths(usd: Path) -> dict[str, str]:
    """Each rigid link's prim path below the robot's root. The converter nests them."""
    stage = Usd.Stage.Open(str(usd))
    root = stage.GetDefaultPrim().GetPath()
    return {
        prim.GetName(): str(prim.GetPath().MakeRelativePath(root))
        for prim in stage.Traverse()
        if prim.HasAPI(UsdPhysics.RigidBodyAPI)
    }


def room_usd(entities: list[Entity]) -> Path:
    """Fixed entities. Each whole is one kinematic body, so that a contact can name it."""

    def write(folder: Path) -> None:
        stage = Usd.Stage.CreateNew(str(folder / "room.usda"))
        UsdGeom.SetStageUpAxis(stage, UsdGeom.Tokens.z)
        UsdGeom.SetStageMetersPerUnit(stage, 1.0)
        stage.SetDefaultPrim(UsdGeom.Xform.Define(stage, "/Room").GetPrim())
        for entity in entities:
            whole = entity.contact_name if entity.solid else TRIM
            parent = UsdGeom.Xform.Define(stage, f"/Room/{whole}").GetPrim()
            kind = {"box": UsdGeom.Cube, "sphere": UsdGeom.Sphere, "cylinder": UsdGeom.Cylinder}
            shape = kind[entity.shape].Define(stage, parent.GetPath().AppendChild(entity.name))
            if entity.shape == "box":
                shape.CreateSizeAttr(1.0)
            shape.AddTranslateOp().Set(tuple(map(float, entity.position)))
            shape.AddRotateZOp().Set(math.degrees(entity.yaw))
            unit = 1 if entity.shape == "box" else 2  # USD's round shapes are 2 across
            shape.AddScaleOp().Set(tuple(edge / unit for edge in entity.size))
            _paint(shape, entity.name).Set(linear_color(entity.color))
            if entity.solid:
                UsdPhysics.RigidBodyAPI.Apply(parent).CreateKinematicEnabledAttr(True)
                UsdPhysics.CollisionAPI.Apply(shape.GetPrim())
            if texture := entity.texture:
                Image.fromarray(texture.pixels(*entity.face[1:])).save(
                    folder / f"{entity.name}.png"
                )
                _add_textured_face(stage, entity)
        stage.Save()

    return cached_folder(_cache_name("room", entities), write) / "room.usda"


def _paint(shape: UsdGeom.Gprim, name: str) -> UsdShade.Input:
    """Give a shape a matt material of its own, and return that material's colour."""
    stage = shape.GetPrim().GetStage()
    material = UsdShade.Material.Define(stage, f"/Room/Looks/{name}")
    surface = UsdShade.Shader.Define(stage, f"/Room/Looks/{name}/Surface")
    surface.CreateIdAttr("UsdPreviewSurface")
    surface.CreateInput("roughness", Sdf.ValueTypeNames.Float).Set(0.9)
    material.CreateSurfaceOutput().ConnectToSource(surface.ConnectableAPI(), "surface")
    UsdShade.MaterialBindingAPI.Apply(shape.GetPrim()).Bind(material)
    return surface.CreateInput("diffuseColor", Sdf.ValueTypeNames.Color3f)


def _add_textured_face(stage: Usd.Stage, box: Entity) -> None:
    name, corners = f"{box.name}_texture", [(0, 0), (1, 0), (1, 1), (0, 1)]
    pose, length, width = box.face
    quad = UsdGeom.Mesh.Define(stage, f"/Room/trim/{name}")
    points = [((u - 0.5) * length, (v - 0.5) * width, 0.0002) for u, v in corners]
    quad.CreatePointsAttr([tuple(pose.apply(point).tolist()) for point in points])
    quad.CreateFaceVertexCountsAttr([4])
    quad.CreateFaceVertexIndicesAttr([0, 1, 2, 3])
    quad.CreateSubdivisionSchemeAttr(UsdGeom.Tokens.none)
    coordinates = Sdf.ValueTypeNames.TexCoord2fArray
    UsdGeom.PrimvarsAPI(quad).CreatePrimvar("st", coordinates, UsdGeom.Tokens.vertex).Set(corners)
    color = _paint(quad, name)
    reader = UsdShade.Shader.Define(stage, f"/Room/Looks/{name}/Coordinates")
    reader.CreateIdAttr("UsdPrimvarReader_float2")
    reader.CreateInput("varname", Sdf.ValueTypeNames.String).Set("st")
    image = UsdShade.Shader.Define(stage, f"/Room/Looks/{name}/Image")
    image.CreateIdAttr("UsdUVTexture")
    image.CreateInput("file", Sdf.ValueTypeNames.Asset).Set(f"./{box.name}.png")
    image.CreateInput("st", Sdf.ValueTypeNames.Float2).ConnectToSource(
        reader.CreateOutput("result", Sdf.ValueTypeNames.Float2)
    )
    color.ConnectToSource(image.CreateOutput("rgb", Sdf.ValueTypeNames.Float3))
