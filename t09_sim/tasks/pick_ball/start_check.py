"""Whether an episode starts as the rules say that it must."""

import math
from collections.abc import Iterator

import numpy as np

from t09_sim.common.geometry import Pixels, Pose, norm, vector, wrap_angle
from t09_sim.robot.cameras import Camera
from t09_sim.scene.state import SceneState
from t09_sim.tasks.pick_ball.layouts import BALL, GOAL
from t09_sim.tasks.protocol import EpisodeSetup

_SLACK = 0.02  # m and rad: the robot settles a little before step 0
_COLOR_AGREEMENT = 0.98  # the cosine between two colours


def check_start(
    setup: EpisodeSetup, state: SceneState, head: Camera, pose: Pose, image: Pixels
) -> Iterator[tuple[str, bool]]:
    """What was found, and whether that is legal. The last three are the head camera's."""
    task, scene, ball = setup.config.task, setup.scene, state.objects[BALL]
    nearest, farthest = task.layouts[setup.layout].robot_distance
    offset = (ball.pose.position - state.pelvis.position)[:2]
    distance = norm(offset)
    miss = abs(wrap_angle(math.atan2(offset[1], offset[0]) - state.pelvis.yaw))
    is_in_view = "search" not in setup.variation
    if is_in_view:
        yield (
            f"the ball is {distance:.2f} m away",
            nearest - _SLACK <= distance <= farthest + _SLACK,
        )
        legal = miss <= math.radians(task.start.heading_error_deg) + _SLACK
        yield f"the heading misses it by {math.degrees(miss):.0f} degrees", legal
    at_rest = norm(ball.velocity) < task.judge.rest_speed
    yield f"it touches: {', '.join(ball.contacts)}", at_rest and ball.contacts == ("floor",)
    edge, room = scene[GOAL].size[0], -scene["table_top"].outside_by(scene[GOAL].position)
    yield f"the {edge:g} m square lies on the table", room >= edge / 2
    colors = scene.facts["ball_color"], scene.facts["goal_color"]
    yield f"{colors[0]} ball, {colors[1]} square", colors[0] != colors[1]
    height = state.pelvis.position[2]
    stands = not state.fallen and height > task.judge.standing_pelvis_height
    yield f"the pelvis is {height:.2f} m high", stands
    if not is_in_view:
        return
    point = pose.to_local(ball.pose.position)
    column, row = np.rint((head.intrinsics @ point)[:2] / point[2]).astype(int)
    in_image = point[2] > 0 and 0 <= column < head.width and 0 <= row < head.height
    seen, expected = (
        vector(image[row, column] if in_image else [0, 0, 0]),
        vector(scene[BALL].color),
    )
    expected *= scene.light.color
    agrees = seen @ expected > _COLOR_AGREEMENT * norm(seen) * norm(expected)
    yield "the head camera sees the ball", bool(agrees)
