"""The robot, the room and the things in it as USD files, made once and cached."""

import hashlib
import math
from importlib import metadata
from pathlib import Path

from isaaclab.sim.converters import UrdfConverter, UrdfConverterCfg
from PIL import Image
from pxr import Gf, Usd, UsdGeom, UsdPhysics
from scipy.spatial.transform import Rotation

from t09_sim.backends.isaaclab.usd_shapes import add_entity, paint_picture, place
from t09_sim.common.console import say
from t09_sim.common.geometry import Pose, quat_from_rotation
from t09_sim.provision.cache import cached_folder
from t09_sim.robot.description import RobotDescription
from t09_sim.scene.entities import TRIM, Entity

JOINTED_LINK = "link"
_RECIPE = 1  # raise it when the same inputs give another file
_AT_ORIGIN = Pose.from_list([0, 0, 0, 1, 0, 0, 0])


def _cache_name(kind: str, *inputs: object) -> str:
    digest = hashlib.sha256(repr((_RECIPE, metadata.version("isaaclab"), inputs)).encode())
    return f"usd-{kind}-{digest.hexdigest()[:12]}"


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
        stage = _new_stage(folder / "room.usda", "/Room")
        for entity in entities:
            whole = entity.contact_name if entity.solid else TRIM
            parent = UsdGeom.Xform.Define(stage, f"/Room/{whole}").GetPrim()
            if entity.solid:
                UsdPhysics.RigidBodyAPI.Apply(parent).CreateKinematicEnabledAttr(True)
            add_entity(parent, entity, entity.pose, folder)
            if texture := entity.texture:
                Image.fromarray(texture.pixels(*entity.face[1:])).save(
                    folder / f"{entity.name}.png"
                )
                _add_textured_face(stage, entity)
        stage.Save()

    return cached_folder(_cache_name("room", entities), write) / "room.usda"


def loose_usd(entity: Entity) -> Path:
    """A free entity of several parts, at the origin."""

    def write(folder: Path) -> None:
        stage = _new_stage(folder / "thing.usda", "/Thing")
        _make_body(stage.GetDefaultPrim(), entity.mass)
        add_entity(stage.GetDefaultPrim(), entity, _AT_ORIGIN, folder)
        stage.Save()

    return cached_folder(_cache_name("loose", entity.unplaced()), write) / "thing.usda"


def jointed_usd(entity: Entity) -> Path:
    """In its place: a base without a shape, fixed at the origin, and JOINTED_LINK on its joint."""

    def write(folder: Path) -> None:
        stage = _new_stage(folder / "thing.usda", "/Thing")
        UsdPhysics.ArticulationRootAPI.Apply(stage.GetDefaultPrim())
        base, link = (UsdGeom.Xform.Define(stage, f"/Thing/{it}") for it in ("base", JOINTED_LINK))
        _make_body(base.GetPrim(), 1.0).CreateDiagonalInertiaAttr((1.0, 1.0, 1.0))
        _make_body(link.GetPrim(), entity.mass)
        place(link, entity.pose)
        add_entity(link.GetPrim(), entity, _AT_ORIGIN, folder)
        mount = UsdPhysics.FixedJoint.Define(stage, "/Thing/mount")
        mount.CreateBody1Rel().AddTarget(base.GetPath())
        joint = _add_joint(stage, entity)
        joint.CreateBody0Rel().AddTarget(base.GetPath())
        joint.CreateBody1Rel().AddTarget(link.GetPath())
        stage.Save()

    return cached_folder(_cache_name("jointed", entity), write) / "thing.usda"


def keep_apart(stage: Usd.Stage, path: str, others: list[str]) -> None:
    """Let one body pass through others."""
    pairs = UsdPhysics.FilteredPairsAPI.Apply(stage.GetPrimAtPath(path))
    pairs.CreateFilteredPairsRel().SetTargets(others)


def _new_stage(file: Path, root: str) -> Usd.Stage:
    stage = Usd.Stage.CreateNew(str(file))
    UsdGeom.SetStageUpAxis(stage, UsdGeom.Tokens.z)
    UsdGeom.SetStageMetersPerUnit(stage, 1.0)
    stage.SetDefaultPrim(UsdGeom.Xform.Define(stage, root).GetPrim())
    return stage


def _make_body(prim: Usd.Prim, mass: float) -> UsdPhysics.MassAPI:
    UsdPhysics.RigidBodyAPI.Apply(prim)
    properties = UsdPhysics.MassAPI.Apply(prim)
    properties.CreateMassAttr(mass)
    return properties


def _add_joint(stage: Usd.Stage, entity: Entity) -> UsdPhysics.Joint:
    own = entity.joint
    assert own
    is_slide = own.kind == "slide"
    kind = UsdPhysics.PrismaticJoint if is_slide else UsdPhysics.RevoluteJoint
    joint = kind.Define(stage, "/Thing/joint")
    joint.CreateAxisAttr("X")
    x_to_axis = Rotation.align_vectors([own.direction], [[1, 0, 0]])[0].as_matrix()
    joint.CreateLocalPos0Attr(tuple(entity.pose.apply(own.anchor).tolist()))
    joint.CreateLocalRot0Attr(Gf.Quatf(*quat_from_rotation(entity.pose.rotation @ x_to_axis)))
    joint.CreateLocalPos1Attr(tuple(map(float, own.anchor)))
    joint.CreateLocalRot1Attr(Gf.Quatf(*quat_from_rotation(x_to_axis)))
    if own.limits:
        low, high = own.limits if is_slide else map(math.degrees, own.limits)
        joint.CreateLowerLimitAttr(low)
        joint.CreateUpperLimitAttr(high)
    # Without a drive, an actuator's spring and damping do nothing.
    UsdPhysics.DriveAPI.Apply(joint.GetPrim(), "linear" if is_slide else "angular")
    return joint


def _add_textured_face(stage: Usd.Stage, box: Entity) -> None:
    name, corners = f"{box.name}_texture", [(0, 0), (1, 0), (1, 1), (0, 1)]
    pose, length, width = box.face
    quad = UsdGeom.Mesh.Define(stage, f"/Room/trim/{name}")
    points = [((u - 0.5) * length, (v - 0.5) * width, 0.0002) for u, v in corners]
    quad.CreatePointsAttr([tuple(pose.apply(point).tolist()) for point in points])
    quad.CreateFaceVertexCountsAttr([4])
    quad.CreateFaceVertexIndicesAttr([0, 1, 2, 3])
    quad.CreateSubdivisionSchemeAttr(UsdGeom.Tokens.none)
    paint_picture(quad, corners, f"{box.name}.png")
