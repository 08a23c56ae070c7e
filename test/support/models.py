"""Model files as users bring them, made on the spot."""

import os
from pathlib import Path

import numpy as np
import pytest
import trimesh
from PIL import Image

GREEN, PURPLE = (20, 200, 40), (150, 20, 200)
SCANNED = Path(os.environ.get("T09_ASSETS", "/nonexistent").split(os.pathsep)[0], "objects")
needs_scans = pytest.mark.skipif(not SCANNED.is_dir(), reason="T09_ASSETS has no objects/")

CABINET_MJCF = """<mujoco>
  <worldbody>
    <geom type="plane" size="1 1 1"/>
    <body name="frame" pos="0 0 0.25">
      <geom type="box" size="0.2 0.25 0.25" rgba="0.9 0.9 0.9 1"/>
      <body name="tray" pos="0 0 0.27">
        <joint name="pull" type="slide" axis="-1 0 0" range="0 0.3" frictionloss="2" damping="4"/>
        <geom type="box" size="0.2 0.25 0.01" mass="1.5"/>
      </body>
      <body name="flap" pos="-0.21 0.25 0">
        <joint axis="0 0 -1" range="0 90" stiffness="2" springref="10"/>
        <geom type="capsule" fromto="0 0 0 0 -0.5 0" size="0.01" mass="0.5"/>
      </body>
    </body>
  </worldbody>
  <actuator><motor joint="pull"/></actuator>
</mujoco>"""
WHEEL_URDF = """<robot name="stand">
  <link name="base_link">
    <collision><origin xyz="0 0 0.1"/><geometry><box size="0.2 0.2 0.2"/></geometry></collision>
  </link>
  <link name="wheel_link">
    <inertial><mass value="0.4"/>
      <inertia ixx="0.01" iyy="0.01" izz="0.01" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><geometry><mesh filename="package://stand/meshes/cup.obj"/></geometry></visual>
    <collision><geometry><cylinder radius="0.05" length="0.02"/></geometry></collision>
  </link>
  <joint name="spin" type="continuous">
    <parent link="base_link"/><child link="wheel_link"/><origin xyz="0 0 0.3"/><axis xyz="0 0 1"/>
  </joint>
</robot>"""


def make_cup():
    """12 cm across and 10 cm high, on its origin; purple below and green above."""
    outline = [(0, 0), (0.06, 0), (0.06, 0.1), (0.052, 0.1), (0.052, 0.008), (0, 0.008)]
    cup = trimesh.creation.revolve(outline, sections=16)
    rows = np.repeat([GREEN, PURPLE], 32, axis=0).astype(np.uint8)
    picture = Image.fromarray(np.repeat(rows[:, None], 64, axis=1))
    uv = np.column_stack([np.full(len(cup.vertices), 0.5), 0.1 + 8 * cup.vertices[:, 2]])
    cup.visual = trimesh.visual.TextureVisuals(uv, image=picture)
    return cup


def write_cup(folder, suffix=".obj"):
    folder.mkdir(parents=True, exist_ok=True)
    cup, file = make_cup(), folder / f"cup{suffix}"
    if suffix == ".glb":  # has y up
        cup.apply_transform(trimesh.transformations.rotation_matrix(-np.pi / 2, [1, 0, 0]))
    cup.export(file)
    return file
