"""Draws docs/images/suite.jpg: each task's solver on seed 0, shortly after one of its stages."""

import math
from multiprocessing import Pool

import numpy as np
from PIL import Image

from support.processes import ROOT
from support.solving import open_task, run_solver
from t09_sim.common.geometry import rotation_z
from t09_sim.viewers.views import looking_at, stamp

SIZE = (400, 300)
# The stage, the steps after it, and the camera's bearing from the robot's heading.
MOMENTS = {
    "pick_ball": ("lifted", 0, -1.0),
    "press_button": ("pressed", 0, -2.2),
    "go_to_place": ("at_doorway", 110, 2.6),
    "place_object": ("over_tray", 30, 0.5),
    "stack_blocks": ("three_high", 0, 0.5),
    "fetch_from_shelf": ("taken", 30, -2.2),
    "tidy_up": ("two_in", -25, 0.8),
    "carry_box": ("carried", -40, -1.0),
    "push_cart": ("near_bay", -20, -2.0),
    "open_door": ("open", 0, -2.7),
    "store_in_drawer": ("inside", -20, -1.8),
    "serve_drink": ("taken", 0, 2.3),
}


def draw(task):
    simulation, states, (stage, later, bearing) = open_task(task), [], MOMENTS[task]
    verdict, episode = run_solver(simulation, 0, 0, listeners=[states.append])
    state = states[min(verdict.milestones[stage] + later, len(states) - 1)]
    axes = rotation_z(state.pelvis.yaw)
    target = state.pelvis.position * [1, 1, 0.35] + axes @ [0.3, 0, 0.42]
    offset = axes @ rotation_z(bearing) @ [2.0, 0, 0.85]
    simulation.viewer.show(episode.setup.scene, state)
    pixels = simulation.viewer.render_view(
        looking_at(target, offset), math.radians(42), *SIZE
    ).copy()
    stamp(pixels, (0, 0), f" {task}", 18)
    return pixels


if __name__ == "__main__":
    with Pool() as pool:
        pictures = pool.map(draw, MOMENTS, 1)
    rows = [np.hstack(pictures[start : start + 4]) for start in range(0, len(pictures), 4)]
    Image.fromarray(np.vstack(rows)).save(ROOT / "docs/images/suite.jpg", quality=85)
