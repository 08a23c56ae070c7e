"""A stored episode as a learned policy would have seen it: frames, each with its action."""

from collections.abc import Iterator
from contextlib import closing
from importlib.util import find_spec
from typing import Any

import numpy as np
from numpy.typing import NDArray

from t09_sim.backends.mujoco.renderer import SceneRenderer
from t09_sim.common.errors import InputError
from t09_sim.common.geometry import Array
from t09_sim.env.options import SimOptions
from t09_sim.env.resimulation import resimulate
from t09_sim.recording.folder import StoredEpisode
from t09_sim.recording.stored_json import understanding
from t09_sim.robot.cameras import make_cameras, with_noise
from t09_sim.robot.description import RobotDescription
from t09_sim.robot.fingers import Fingers
from t09_sim.robot.joints import JOINT_NAMES, SIDES
from t09_sim.robot.kinematics import Kinematics
from t09_sim.robot.policy_inputs import IMAGE_PREFIX, STATE_KEY, policy_inputs
from t09_sim.robot.reports import Budget, Feedback, RobotState
from t09_sim.robot.setpoints import SETPOINT_NAMES, STATE_NAMES


def describe_features(stored: StoredEpisode, image_size: int) -> dict[str, Any]:
    """In LeRobot's terms."""
    cameras = stored.config.robot.cameras
    shape = [image_size or cameras.height, image_size or cameras.width, 3]
    video = {"dtype": "video", "shape": shape, "names": ["height", "width", "channels"]}
    return {IMAGE_PREFIX + name: video for name in cameras.mounts} | {
        key: {"dtype": "float32", "shape": [len(names)], "names": list(names)}
        for key, names in ((STATE_KEY, STATE_NAMES), ("action", SETPOINT_NAMES))
    }


def read_actions(stored: StoredEpisode) -> NDArray[np.float32]:
    """One for each state but the last. Raises InputError with the reason if there are none."""
    file = stored.path / "setpoints.jsonl"
    with understanding(file):
        rows = stored.rows(file.name) if file.exists() else _recover_setpoints(stored)
        return np.array(rows, np.float32).reshape(len(stored.states) - 1, len(SETPOINT_NAMES))


def _recover_setpoints(stored: StoredEpisode) -> list[Any]:
    setup, rows, lack = stored.setup, list[Array](), "it was stored without setpoints, and"
    if setup.mode != "lockstep":
        raise InputError(f"{lack} a real-time run cannot be simulated again")
    if setup.backend != "mujoco" and not find_spec("isaaclab"):
        raise InputError(
            f"{lack} simulating it again needs Isaac Lab: use .venv-isaaclab/bin/t09 export"
        )
    options = SimOptions.parse({"backend": setup.backend, "policy": setup.policy})
    with closing(options.open_simulation(stored.config)) as simulation:
        comparison = resimulate(stored, simulation, rows.append)
    if comparison.status != "reproduced":
        raise InputError(f"{lack} does not repeat when simulated again: {comparison.detail}")
    return rows


def draw_frames(
    stored: StoredEpisode, actions: NDArray[np.float32], robot: RobotDescription, image_size: int
) -> Iterator[dict[str, Any]]:
    setup, config = stored.setup, stored.config.robot
    settings = config.cameras.model_copy(update={"depth": False})
    cameras = make_cameras(settings, robot.links, setup.scene.cameras)
    kinematics, hands = Kinematics(robot), {side: Fingers(config, side) for side in SIDES}
    with closing(SceneRenderer(robot)) as renderer:
        for state, action in zip(stored.states, actions, strict=False):
            renderer.show(setup.scene, state)
            key = setup.seed, setup.layout, state.step
            images = with_noise(renderer.render_cameras(cameras), settings, setup.scene, key)
            kinematics.set(state.pelvis, joints := state.joint_positions)
            known = RobotState(
                pelvis=state.pelvis,
                start=stored.states[0].pelvis,
                palms={"left": state.left_palm, "right": state.right_palm},
                closures={side: hand.closure(joints) for side, hand in hands.items()},
                crouch_level=state.crouch_level,
                fallen=state.fallen,
                budget=Budget(
                    state.commands_used, setup.commands_max, state.steps_used, setup.steps_max
                ),
                feedback=Feedback(),
                footprint=kinematics.footprint,
                joint_positions=dict(zip(JOINT_NAMES, joints.tolist(), strict=True)),
            )
            inputs = policy_inputs(known, images, image_size)
            yield inputs | {"action": action, "task": setup.instruction}
