import math
import re

import numpy as np
import pytest
import trimesh

from support.models import CABINET_MJCF, SCANNED, WHEEL_URDF, make_cup, needs_scans, write_cup
from t09_sim.common.errors import InputError
from t09_sim.scene.fingerprint import scene_sha256
from t09_sim.scene.model_files.sources import MOST_BYTES, MOST_FACES
from t09_sim.tasks import Entity, Scene, make_room
from t09_sim.tasks.scene_checks import find_scene_problems

DOWN = (0, 0, -1)


def scene_of(*entities):
    scene = Scene([*make_room(), *entities], "", "", (-2, 0, 0))
    assert next(find_scene_problems(scene), None) is None
    return scene


def pictures_of(entity):
    return [it.picture for part in entity.parts for it in part.surfaces if it.picture]


@pytest.mark.parametrize("suffix", [".obj", ".stl", ".glb"])
def test_a_mesh_keeps_its_size_its_hollow_and_its_picture(tmp_path, suffix):
    cup = Entity.from_file("cup", write_cup(tmp_path, suffix), (1, 2, 0.5), mass=0.1)
    cup = scene_of(cup).as_stored()["cup"]
    assert cup.size == pytest.approx((0.12, 0.12, 0.1), abs=1e-5)
    assert cup.position == pytest.approx((1, 2, 0.55), abs=1e-5) and cup.is_free
    assert cup.solids.cast_ray(cup.pose, (1, 2, 1), DOWN) == pytest.approx(0.492, abs=0.005)
    assert cup.solids.cast_ray(cup.pose, (1.055, 2, 1), DOWN) == pytest.approx(0.4, abs=0.003)
    assert len(pictures_of(cup)) == (suffix != ".stl")


@needs_scans
@pytest.mark.parametrize("name", ["mug/textured.obj", "mug.xml", "mug.urdf"])
def test_each_format_of_a_scan_gives_the_same_thing(name):
    mug = Entity.from_file("mug", SCANNED / name, (0, 0, 1))
    assert mug.size == pytest.approx((0.117, 0.093, 0.081), abs=0.004)
    assert mug.mass == pytest.approx(0 if name.endswith(".obj") else 0.118)
    (surface,) = [it for part in mug.parts if part.visible for it in part.surfaces]
    pixels, (u, v) = np.asarray(surface.picture), surface.uv.T
    red, green, blue = pixels[((1 - v) * 1023).astype(int), (u * 1023).astype(int)].mean(axis=0)
    assert red > 2 * green and red > 2 * blue


def test_a_model_with_joints_and_actuators_gives_an_entity_for_each_body(tmp_path):
    (file := tmp_path / "cabinet.xml").write_text(CABINET_MJCF)
    scene = scene_of(Entity.from_file("unit", file, (1, 1, 0), yaw=math.pi / 2))
    unit, tray, flap = (scene[name] for name in ("unit", "unit_tray", "unit_flap"))
    assert (unit.mass, tray.mass, flap.mass) == pytest.approx((0, 1.5, 0.5))
    assert (tray.joint.limits, tray.joint.friction, tray.joint.damping) == ((0, 0.3), 2, 4)
    assert tray.pose_at(0.3).position == pytest.approx((1, 0.7, 0.52))
    assert (flap.joint.stiffness, flap.joint.rest) == pytest.approx((2, math.radians(10)))
    assert flap.pose_at(math.pi / 2).position == pytest.approx((0.75, 0.54, 0.25), abs=1e-5)


def test_a_urdf_finds_its_package_and_a_joint_needs_no_limits(tmp_path):
    write_cup(tmp_path / "meshes")
    (tmp_path / "urdf").mkdir()
    (file := tmp_path / "urdf/stand.urdf").write_text(WHEEL_URDF)
    scene = scene_of(Entity.from_file("stand", file, (1, 0, 0)))
    wheel = scene["stand_wheel"]
    assert (scene["stand"].mass, wheel.mass, wheel.joint.limits) == (0, 0.4, None)
    assert len(pictures_of(wheel)) == 1


def test_a_urdf_tells_files_of_one_name_apart_and_keeps_each_object_of_a_file(tmp_path):
    pair = [trimesh.creation.box((0.1,) * 3).apply_translation((x, 0, 0)) for x in (0, 0.4)]
    for use, model in (
        ("visual", trimesh.creation.box((0.1,) * 3)),
        ("collision", trimesh.Scene(pair)),
    ):
        (tmp_path / use).mkdir()
        model.export(tmp_path / use / "base.obj")
    shape = (
        '<origin xyz="0 0 1" rpy="0 0 1.5708"/>'
        '<geometry><mesh filename="{0}/base.obj" scale="2 1 1"/></geometry>'
    )
    link = "".join(f"<{use}>{shape.format(use)}</{use}>" for use in ("visual", "collision"))
    (file := tmp_path / "pair.urdf").write_text(
        f'<robot name="r"><link name="a">{link}</link></robot>'
    )
    thing = Entity.from_file("pair", file, (0, 0, 0))
    ways = [thing.solids.cast_ray(thing.pose, (0, y, 2), DOWN) for y in (0, 0.4, 0.8)]
    assert ways == pytest.approx([0.95, math.inf, 0.95], abs=0.005)


@pytest.mark.parametrize("suffix", [".obj", ".glb"])
def test_the_colours_of_vertices_are_kept(tmp_path, suffix):
    sphere = trimesh.creation.icosphere(2, 0.05)
    sphere.visual.vertex_colors = np.where(sphere.vertices[:, :1] > 0, (255, 0, 0), (0, 255, 0))
    sphere.export(file := tmp_path / f"sphere{suffix}")
    (surface,) = Entity.from_file("sphere", file, (0, 0, 0)).parts[0].surfaces
    (u, v), x = surface.uv.T, surface.vertices[:, 0]
    colors = np.asarray(surface.picture)[((1 - v) * 256).astype(int), (u * 256).astype(int)]
    assert colors[x > 0.02, 0].min() > 230 and colors[x < -0.02, 1].min() > 230


def test_an_open_mesh_works_and_millimetres_work_with_their_scale(tmp_path):
    cup = make_cup()
    cup.update_faces(cup.face_normals[:, 2] > -0.9)
    cup.apply_scale(1000).export(file := tmp_path / "cup.stl")
    with pytest.raises(InputError, match=r"cup.stl: a mesh is 120 m long.*scale=0.001"):
        Entity.from_file("cup", file, (0, 0, 0))
    thing = Entity.from_file("cup", file, (0, 0, 0), scale=0.001)
    assert thing.solids.cast_ray(thing.pose, (0, 0, 1), DOWN) == pytest.approx(0.992, abs=0.005)


def remove_picture(folder):
    file = write_cup(folder)
    next(folder.glob("*.png")).unlink()
    return file


def write_flat(folder):
    trimesh.Trimesh([(0, 0, 0), (1, 0, 1), (0, 1, 0)], [(0, 1, 2)]).export(folder / "flat.stl")
    return folder / "flat.stl"


def writing(name, content):
    def write(folder):
        (folder / name).write_bytes(content() if callable(content) else content.encode())
        return folder / name

    return write


@pytest.mark.parametrize(
    ("write", "cure"),
    [
        (remove_picture, r"\.png is missing; put it there"),
        (write_flat, "flat or tiny.*give it a thickness"),
        (lambda folder: folder / "gone.obj", "is missing"),
        (writing("empty.obj", ""), "no triangles"),
        (writing("broken.glb", "glTF?"), "export it again"),
        (writing("model.dae", "<COLLADA/>"), "save it as OBJ"),
        (writing("broken.xml", "<mujoco><worldbody>"), "cannot be read"),
        (writing("ball.xml", CABINET_MJCF.replace('axis="0 0 -1"', 'type="ball"')), "one hinge"),
        (writing("lost.urdf", WHEEL_URDF), "cup.obj is missing"),
        (writing("faces.obj", lambda: b"\nf 1 2 3" * (MOST_FACES + 1)), "faces.*simplify"),
        (writing("large.stl", lambda: bytes(MOST_BYTES + 1)), "MB.*simplify"),
    ],
)
def test_a_bad_file_gets_one_line_with_its_name_and_the_cure(tmp_path, write, cure):
    file = write(tmp_path)
    with pytest.raises(InputError) as refusal:
        Entity.from_file("thing", file, (0, 0, 1))
    said = str(refusal.value)
    assert said.startswith(str(file)) and re.search(cure, said) and "\n" not in said


def test_an_edited_picture_gives_another_scene_and_a_moved_file_the_same(tmp_path):
    def digest(file):
        return scene_sha256(scene_of(Entity.from_file("cup", file, (0, 0, 0))))

    here, there = write_cup(tmp_path / "here"), write_cup(tmp_path / "there")
    assert digest(here) == digest(there)
    make_cup().visual.material.image.rotate(90).save(next(there.parent.glob("*.png")))
    assert digest(here) != digest(there)
