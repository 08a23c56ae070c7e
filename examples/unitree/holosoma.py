"""Amazon FAR's Holosoma policy, as a whole-body controller for the G1's 29 joints."""

import json

import numpy as np
import onnxruntime

from t09_sim.provision.assets import HOLOSOMA

PERIOD = 0.02  # s
_LEG, _ARM = [-0.312, 0, 0, 0.669, -0.363, 0], np.array([0.2, 0.2, 0, 0.6, 0, 0, 0])
_STANDING = np.array([*_LEG, *_LEG, 0, 0, 0, *_ARM, *_ARM * [1, -1, 1, 1, 1, 1, 1]])


class Holosoma:
    """Call `act` once in each `PERIOD`."""

    def __init__(self):
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._network = onnxruntime.InferenceSession(HOLOSOMA.fetch() / HOLOSOMA.key_file, options)
        facts = self._network.get_modelmeta().custom_metadata_map
        self.kp, self.kd = json.loads(facts["kp"]), json.loads(facts["kd"])
        self._action, self._phase = np.zeros(29), 0.0

    def act(self, angles, speeds, quaternion, gyroscope, velocity):
        """The joints' targets, to walk at (vx, vy, wz), or with None to stand."""
        w, x, y, z = quaternion
        down = [2 * (w * y - x * z), -2 * (y * z + w * x), 2 * (x * x + y * y) - 1]
        self._phase += 2 * np.pi * PERIOD
        phases = [np.pi, np.pi] if velocity is None else [self._phase, self._phase + np.pi]
        forward, left, turn = (0, 0, 0) if velocity is None else velocity
        seen = np.concatenate(
            [
                self._action,
                0.25 * gyroscope,
                [turn, forward, left],
                np.cos(phases),
                angles - _STANDING,
                0.05 * speeds,
                down,
                np.sin(phases),
            ]
        )
        self._action = self._network.run(None, {"actor_obs": np.float32([seen])})[0][0]
        return _STANDING + 0.25 * self._action
