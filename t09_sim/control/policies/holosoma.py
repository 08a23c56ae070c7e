"""Amazon FAR's Holosoma policy for the G1."""

import json
import math
from pathlib import Path

import numpy as np

from t09_sim.common.errors import InputError
from t09_sim.common.geometry import Array, vector
from t09_sim.control.gait import Gait
from t09_sim.control.policies.onnx import open_network
from t09_sim.control.policies.protocol import Weights
from t09_sim.provision.assets import HOLOSOMA
from t09_sim.robot.joints import BODY, JOINT_NAMES, LOWER_BODY, lower_body_pose
from t09_sim.robot.signals import BodyState, Gains

_SHA256 = "8346fd90778439395922a8c7256f24125ae84b8dea949128bac9e23c02bc7717"
_STANDING_POSE = lower_body_pose({"hip_pitch": -0.312, "knee": 0.669, "ankle_pitch": -0.363})
_ACTION_SCALE = 0.25
_RATE = 50
_CYCLES_PER_SECOND = (0.85, 1.25)  # it was trained around 1
_LANDING = 0.08  # cycles, and then every half cycle: a foot is about to land
_LAST_SHIFTS = vector([[0.008, 0.017], [-0.004, -0.02]])  # m, by the foot that lands last
_TRIM = vector([0.0, 0.05, 0.0])  # without it, the policy creeps to the right
_STANDING_PHASES = (math.pi, math.pi)


class HolosomaPolicy:
    """A walker that was trained with arms of its own: it is shown those at rest, not the real."""

    name = "holosoma"
    preference = 10
    weights = Weights(HOLOSOMA, _SHA256, fetched_on_use=True, could_be_replaced_by=Path.is_file)
    gait = Gait(
        standing_pose=_STANDING_POSE,
        command_range=vector([0.9, 0.8, 1.0]),
        tracking=vector([0.84, 0.57, 0.95]),
        assumed_arm=vector([0.2, -0.2, 0, 0.6, 0, 0, 0]),
        habits="A walk of 2 s or more, at up to 0.4 m/s forwards and 0.2 m/s sideways, ends within "
        "3 cm + 10 %, and a pure turn within 3 degrees. The robot takes two steps a second, and "
        "the first is slow, so a shorter walk forwards falls short: at 0.4 m/s, 1 s goes about "
        "0.26 m and 0.6 s about 0.07 m, and 0.2 s only shifts the weight. For a small correction, "
        "walk slowly for 2 s.",
    )
    armature = np.full(LOWER_BODY.stop, 0.01)
    effort = np.full(LOWER_BODY.stop, np.inf)

    def __init__(self, file: Path) -> None:
        self.file = file
        try:
            self._session = open_network(file)
            metadata = self._session.get_modelmeta().custom_metadata_map
            names, kp, kd = (json.loads(metadata[key]) for key in ("dof_names", "kp", "kd"))
        except Exception as error:  # onnxruntime's errors share no base class
            raise InputError(
                f"{file} is truncated, or is another file: policy holosoma expects an ONNX file "
                f"like {HOLOSOMA.key_file}"
            ) from error
        if tuple(names) != JOINT_NAMES[BODY] or self._session.get_inputs()[0].shape != [1, 100]:
            raise InputError(f"{file} is not a Holosoma walking policy for the 29-joint G1")
        self.gains = Gains(vector(kp)[LOWER_BODY], vector(kd)[LOWER_BODY])
        self.reset()

    def reset(self) -> None:
        self._input = np.zeros((1, 100), np.float32)
        self._phase, self._phase_step = 0.0, math.tau / _RATE

    def begin_walk(self, duration: float, velocity: Array) -> None:
        footfalls = max(1, round(2 * (duration * 1.05 - _LANDING)))
        pace = np.clip((footfalls / 2 + _LANDING) / duration, *_CYCLES_PER_SECOND)
        self._phase_step = math.tau * float(pace) / _RATE
        leads_left = velocity[1] + 0.2 * velocity[2] > 0
        self._phase = math.pi if leads_left else 0.0

    def stopping_shift(self) -> Array | None:
        landings = (self._phase - math.tau * _LANDING) / math.pi
        if abs(landings - round(landings)) * math.pi > 1.01 * self._phase_step:
            return None
        return _LAST_SHIFTS[round(landings) % 2]

    def step(self, body: BodyState, velocity: Array | None) -> Array:
        values = self._input[0]
        if velocity is None:
            left, right = _STANDING_PHASES
            values[32:35] = 0
        else:
            self._phase += self._phase_step
            left, right = self._phase, self._phase + math.pi
            values[33], values[34], values[32] = velocity + _TRIM
        values[29:32] = 0.25 * body.angular_velocity
        values[35:37] = math.cos(left), math.cos(right)
        values[37:52] = body.joint_positions[LOWER_BODY] - _STANDING_POSE
        values[66:81] = 0.05 * body.joint_velocities[LOWER_BODY]
        values[95:98] = -body.pelvis.rotation[2]
        values[98:100] = math.sin(left), math.sin(right)
        action = self._session.run(None, {"actor_obs": self._input})[0][0, LOWER_BODY]
        values[LOWER_BODY] = action
        return _STANDING_POSE + _ACTION_SCALE * vector(action)


POLICY = HolosomaPolicy
