"""Whether an episode starts as the rules say that it must."""

import math
from collections.abc import Iterator

import numpy as np

from t09_sim.common.geometry import Array, Pixels, norm, vector, wrap_angle
from t09_sim.episode.episode import Episode
from t09_sim.robot.cameras import Camera

_SLACK = 0.02  # m and rad: the robot settles a little before step 0
_COLOR_AGREEMENT = 0.98  # the cosine between two colours


def check_start(episode: Episode) -> Iterator[tuple[str, bool]]:
    """What was found, and whether that is legal."""
    task, scene, state = episode.simulation.config.task, episode.setup.scene, episode.scene_state
    layout, offset = task.layouts[scene.layout], (state.ball.position - state.pelvis.position)[:2]
    nearest, farthest = layout.robot_distance
    yield (
        f"the ball is {norm(offset):.2f} m away",
        nearest - _SLACK <= norm(offset) <= farthest + _SLACK,
    )
    miss = abs(wrap_angle(math.atan2(offset[1], offset[0]) - state.pelvis.yaw))
    legal = miss <= math.radians(task.start.heading_error_deg) + _SLACK
    yield f"the heading misses it by {math.degrees(miss):.0f} degrees", legal
    at_rest = norm(state.ball_velocity) < task.judge.rest_speed
    yield (
        f"it touches: {', '.join(state.ball_contacts)}",
        at_rest and state.ball_contacts == ("floor",),
    )
    room = (
        vector(scene.table_size[:2]) / 2
        - np.abs(vector(scene.goal_center) - scene.table_center)[:2]
    )
    yield (
        f"the {scene.goal_edge:g} m square lies on the table",
        bool(room.min() >= scene.goal_edge / 2),
    )
    yield (
        f"{scene.ball_color} ball, {scene.goal_color} square",
        scene.ball_color != scene.goal_color,
    )
    height = state.pelvis.position[2]
    yield (
        f"the pelvis is {height:.2f} m high",
        not state.fallen and height > task.judge.standing_pelvis_height,
    )
    head = episode.simulation.cameras[0]
    image = episode.simulation.backend.render()[head.name]
    seen = _color_at(image, head, episode.camera_poses()[head.name].to_local(state.ball.position))
    expected = vector(task.colors[scene.ball_color])
    yield (
        "the head camera sees the ball",
        bool(seen @ expected > _COLOR_AGREEMENT * norm(seen) * norm(expected)),
    )


def _color_at(image: Pixels, camera: Camera, point: Array) -> Array:
    column, row = np.rint((camera.intrinsics @ point)[:2] / point[2]).astype(int)
    in_view = point[2] > 0 and 0 <= column < camera.width and 0 <= row < camera.height
    return vector(image[row, column]) if in_view else np.zeros(3)
