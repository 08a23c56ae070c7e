"""The robot and a scene's entities in the browser's 3D view."""

import numpy as np
import viser

from t09_sim.common.geometry import Pose, vector
from t09_sim.drawing.pieces import SHELL_COLORS
from t09_sim.provision.drawn_meshes import read_levels
from t09_sim.robot.description import RobotDescription
from t09_sim.robot.kinematics import Kinematics
from t09_sim.scene.entities import FLOOR, TRIM, WALL, Entity
from t09_sim.scene.parts import Part
from t09_sim.scene.state import SceneState
from t09_sim.tasks.protocol import EpisodeSetup
from t09_sim.tasks.registry import traits_of
from t09_sim.viewers.mesh_export import to_trimesh

_WALL_OPACITY = 0.12
_ABOVE = vector([0, 0, 0.1])  # from a thing to its name


def _to_bytes(color: object) -> tuple[int, int, int]:
    red, green, blue = (255 * vector(color)[:3]).astype(int).tolist()
    return red, green, blue


def _move(node: viser.SceneNodeHandle, pose: Pose) -> None:
    node.position, node.wxyz = pose.position, pose.quat


class Stage:
    """Shows one state at a time."""

    def __init__(self, api: viser.SceneApi, robot: RobotDescription) -> None:
        self._api, self._kinematics = api, Kinematics(robot)
        self._entities: dict[str, viser.SceneNodeHandle] = {}
        self._links: list[tuple[str, viser.SceneNodeHandle]] = []
        self._labels: dict[str, viser.SceneNodeHandle] = {}
        self._root = api.add_frame("/stage", show_axes=False, visible=False)
        for link, (file, material) in robot.visuals.items():
            mesh = read_levels(robot.drawn_meshes / file)[0]
            node = api.add_mesh_simple(
                f"/stage/robot/{link}",
                mesh.points.astype(np.float32),
                mesh.faces,
                color=_to_bytes(SHELL_COLORS[material]),
                flat_shading=True,
            )
            self._links.append((link, node))

    def set_scene(self, setup: EpisodeSetup) -> None:
        scene = setup.scene
        for node in (*self._entities.values(), *self._labels.values()):
            node.remove()
        self._entities = {
            entity.name: self._add(f"/stage/scene/{index}", entity)
            for index, entity in enumerate(scene.entities)
            if entity.name != "ceiling" and entity.part_of != TRIM
        }
        named = dict.fromkeys(filter(None, [*(it.name for it in scene.moving), scene.destination]))
        self._labels = {
            name: self._api.add_label(
                f"/stage/labels/{index}",
                traits_of(setup.task).name_thing(scene, name),
                position=scene[name].position + _ABOVE,
                anchor="bottom-center",
                depth_test=name != scene.subject,  # or it would seem to name what hides the thing
            )
            for index, name in enumerate(named)
        }
        length, width, _ = scene[FLOOR].size
        self._api.add_grid("/stage/grid", width=length, height=width, position=(0, 0, 0.002))

    def hide(self) -> None:
        self._root.visible = False

    def show(self, state: SceneState) -> None:
        self._root.visible = True
        self._kinematics.set(state.pelvis, state.joint_positions)
        for link, node in self._links:
            _move(node, self._kinematics.pose(link))
        for name, each in state.objects.items():
            _move(self._entities[name], each.pose)
            self._labels[name].position = each.pose.position + _ABOVE

    def _add(self, path: str, entity: Entity) -> viser.SceneNodeHandle:
        node = self._api.add_frame(path, show_axes=False)
        for index, part in enumerate(entity.all_parts):
            if part.visible:
                _move(self._add_part(f"{path}/{index}", part, entity), part.pose)
        _move(node, entity.start_pose)
        return node

    def _add_part(self, path: str, part: Part, entity: Entity) -> viser.SceneNodeHandle:
        color, (width, _, height) = _to_bytes(part.color or entity.color), part.size
        if part.mesh:
            return self._api.add_mesh_trimesh(path, to_trimesh(part, entity))
        if part.shape == "sphere":
            return self._api.add_icosphere(path, radius=width / 2, color=color)
        if part.shape == "cylinder":
            return self._api.add_cylinder(path, radius=width / 2, height=height, color=color)
        is_wall = entity.part_of == WALL
        opacity = _WALL_OPACITY if is_wall else None
        return self._api.add_box(
            path, color=color, dimensions=part.size, opacity=opacity, cast_shadow=not is_wall
        )
