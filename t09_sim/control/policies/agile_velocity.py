"""NVIDIA's open Agile velocity policy for the G1."""

from pathlib import Path

import numpy as np

from t09_sim.common.geometry import Array, vector
from t09_sim.control.gait import Gait
from t09_sim.control.policies.onnx import open_network
from t09_sim.control.policies.protocol import Weights
from t09_sim.provision.assets import Asset
from t09_sim.robot.joints import JOINT_NAMES, LOWER_BODY, PHYSX_ORDER, lower_body_pose
from t09_sim.robot.signals import BodyState, Gains

_REPOSITORY = "https://github.com/nvidia-isaac/WBC-AGILE/raw"
AGILE_VELOCITY = Asset(
    name="agile_velocity",
    title="the open Agile velocity policy",
    licence="Apache-2.0 (NVIDIA)",
    source=f"{_REPOSITORY}/ad4ff6ee6b38da207592b3e71dcee4c118049f6d/agile/data/policy/"
    "velocity_g1/unitree_g1_velocity_e2e.onnx",
    sha256="8995f2462ba2d0d83afe08905148f6373990d50018610663a539225d268ef33b",
    megabytes=0.7,
    key_file="unitree_g1_velocity_e2e.onnx",
    local_folders=("agile-velocity",),
    licence_source=f"{_REPOSITORY}/db4be41c3996305df355c79593ee57deeccca354/LICENCE",
    licence_sha256="06aff3f5d965a76d6f5fb138fe7f9fe0ffbc87e42eef11b8d09582492f7e88e2",
)

_WAIST_YAW = JOINT_NAMES.index("waist_yaw_joint")  # not the network's to drive
_WAIST_YAW_GAINS = 300.0, 5.0
_DRIVEN = [joint for joint in PHYSX_ORDER if joint < LOWER_BODY.stop and joint != _WAIST_YAW]
_HISTORY = 5  # inferences that the network remembers
_STANDING = np.zeros(3)


class AgileVelocityPolicy:
    """A walker that drives the legs and tilts the waist. It sees no arms, and has no gait clock."""

    name = "agile-velocity"
    preference = 20
    weights = Weights(AGILE_VELOCITY, AGILE_VELOCITY.sha256)
    gait = Gait(
        standing_pose=lower_body_pose({"hip_pitch": -0.444, "knee": 0.884, "ankle_pitch": -0.47}),
        command_range=vector([0.5, 0.5, 1.0]),
        tracking=vector([0.76, 0.7, 1.0]),
        backward_share=0.87,
        dead_zone=vector([0.16, 0.19, 0.03]),
        lead=0.05,
        stopping_time=0.5,
        lag=0.25,
        trailing=0.35,
        steering_gains=vector([3.0, 3.0, 2.4]),
        feet_share=0.4,  # at 0.6, these gains make a sideways walk swing
        look_ahead=0.14,
        setpoint_feet_share=0.4,  # steered by its feet alone, it swings about the goal for good
        last_step=0.02,
        widest_stance=0.46,
        flat_foot=0.16,
        max_lean=0.35,
        arrival=(0.08, 5.0),
        foot_room=(0.07, 0.03),
        habits="A walk of 2 s or more, at 0.15 to 0.3 m/s, mostly ends within 3 cm + 10 %, and a "
        "pure turn within 3 degrees. The robot takes no tiny steps, so a walk of less than 0.1 m "
        "can miss by its own length: reach the rest with the arm.",
    )
    armature = np.full(LOWER_BODY.stop, 0.02)
    effort = vector([88, 88, 88, 139, 50, 50] * 2 + [88, 50, 50])

    def __init__(self, file: Path) -> None:
        self.file, self._network = file, open_network(file)
        shapes = {each.name: each.shape for each in self._network.get_inputs()}
        self._inputs = {name: np.zeros(shape, np.float32) for name, shape in shapes.items()}
        self._memory = [
            each.name.removesuffix("_out")
            for each in self._network.get_outputs()
            if each.name.endswith("_out")
        ]
        self._outputs = ["action_joint_pos", *(f"{name}_out" for name in self._memory)]
        gains = np.tile(_WAIST_YAW_GAINS, (LOWER_BODY.stop, 1)).T.copy()
        names = ["action_joint_pos_kp_gains", "action_joint_pos_kd_gains"]
        gains[:, _DRIVEN] = np.vstack(self._network.run(names, self._inputs))
        self.gains = Gains(*gains)
        self.reset()

    def reset(self) -> None:
        self._is_primed = False
        for name in self._memory:
            self._inputs[name] = np.zeros_like(self._inputs[name])

    def begin_walk(self, duration: float, velocity: Array) -> None:
        """It has no gait clock."""

    def stopping_shift(self) -> Array | None:
        return np.zeros(2)

    def step(self, body: BodyState, velocity: Array | None) -> Array:
        inputs = self._inputs
        inputs["root_link_quat_w"][0] = body.pelvis.quat
        inputs["root_ang_vel_b"][0] = body.angular_velocity
        inputs["velocity_commands"][0] = _STANDING if velocity is None else velocity
        inputs["joint_pos"][0] = body.joint_positions[PHYSX_ORDER]
        inputs["joint_vel"][0] = body.joint_velocities[PHYSX_ORDER]
        for _ in range(1 if self._is_primed else _HISTORY):
            action, *memory = self._network.run(self._outputs, inputs)
            inputs.update(zip(self._memory, memory, strict=True))
        self._is_primed = True
        targets = np.zeros(LOWER_BODY.stop)
        targets[_DRIVEN] = action[0]
        return targets


POLICY = AgileVelocityPolicy
