"""What a learned policy would be shown in a given state, with no simulation running."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from t09_sim.common.geometry import Pose, rotation_z, vector
from t09_sim.drawing.renderer import SceneRenderer
from t09_sim.robot.cameras import make_cameras
from t09_sim.robot.description import load_description
from t09_sim.robot.fingers import Fingers
from t09_sim.robot.joints import FOOT_LINK, JOINT_NAMES, LOWER_BODY, PALM_LINK, SIDES, arm_for
from t09_sim.robot.kinematics import ANKLE_HEIGHT, Kinematics
from t09_sim.robot.policy_inputs import policy_inputs
from t09_sim.robot.reports import Budget, Feedback, RobotState
from t09_sim.scene.scene import Scene
from t09_sim.scene.state import ObjectState, SceneState
from t09_sim.sensors.cameras import draw_for_policy
from t09_sim.tasks.config import Config


class Observer:
    """For the states of one scene after another. Without `cameras`, it draws all."""

    def __init__(self, image_size: int, state: str, cameras: Sequence[str] = ()) -> None:
        self._image_size, self._state, self._names = image_size, state, cameras
        robot = load_description()
        self._kinematics, self._renderer = Kinematics(robot), SceneRenderer(robot)

    def begin(self, config: Config, scene: Scene) -> None:
        self._scene, self._settings = scene, config.robot.cameras
        cameras = make_cameras(self._settings, load_description().links, scene.cameras)
        self._cameras = [it for it in cameras if it.name in self._names or not self._names]
        self._hands = {side: Fingers(config.robot, side) for side in SIDES}

    def policy_inputs(self, state: SceneState, noise_key: tuple[int, int, int]) -> dict[str, Any]:
        """`noise_key` is the seed, the layout and the step."""
        self._renderer.show(self._scene, state)
        images = draw_for_policy(
            self._renderer, self._cameras, self._image_size, self._settings, self._scene, noise_key
        )
        joints = state.joint_positions
        self._kinematics.set(state.pelvis, joints)
        known = RobotState(
            pelvis=state.pelvis,
            palms={"left": state.left_palm, "right": state.right_palm},
            closures={side: hand.closure(joints) for side, hand in self._hands.items()},
            crouch_level=state.crouch_level,
            fallen=state.fallen,
            footprint=self._kinematics.footprint,
            joint_positions=dict(zip(JOINT_NAMES, joints.tolist(), strict=True)),
            # A policy is not told these.
            start=state.pelvis,
            budget=Budget(0, 0, 0, 0),
            feedback=Feedback(),
        )
        return policy_inputs(known, images, self._state)

    def close(self) -> None:
        self._renderer.close()


def state_at_rest(config: Config, scene: Scene) -> SceneState:
    """Much as at the start of an episode, but on straight legs, which need no walking policy."""
    legs = np.zeros(len(JOINT_NAMES))[LOWER_BODY]
    arms = [arm_for(side, config.robot.arm_rest) for side in SIDES]
    hands = [Fingers(config.robot, side).angles(0) for side in SIDES]
    joints = np.concatenate([legs, *arms, *hands])
    body, heading = Kinematics(load_description()), rotation_z(scene.robot_start_yaw)
    body.set(Pose.from_rotation(np.zeros(3), heading), joints)
    height = ANKLE_HEIGHT - body.pose(FOOT_LINK["left"]).position[2]
    body.set(Pose.from_rotation(vector([*scene.robot_start[:2], height]), heading), joints)
    still = np.zeros(3)
    return SceneState(
        step=0,
        end=False,
        end_reason="",
        error="",
        objects={it.name: ObjectState(it.start_pose, still, still, ()) for it in scene.moving},
        pelvis=body.pelvis,
        left_palm=body.pose(PALM_LINK["left"]),
        right_palm=body.pose(PALM_LINK["right"]),
        joint_positions=joints,
        crouch_level=0.0,
        fallen=False,
        physics_ok=True,
        commands_used=0,
        steps_used=0,
    )
