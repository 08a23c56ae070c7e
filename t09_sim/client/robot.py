"""The simulated robot, with the action plumbing hidden."""

import json
from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from t09_sim.client.observation import EpisodeInfo, Observation
from t09_sim.client.ros_transport import RosTransport
from t09_sim.client.ros_transport import SimulatorUnavailableError as SimulatorUnavailableError
from t09_sim.client.transport import ProgressListener, Transport
from t09_sim.client.truth import Truth
from t09_sim.common.errors import InputError
from t09_sim.common.geometry import Images, vector
from t09_sim.robot.reports import ZERO, Feedback, RobotState, Status
from t09_sim.robot.requests import RejectedError, read_setpoints


class Robot:
    """The simulated robot, for one thread. Each command blocks until it has ended, and says how.

    `namespace` defaults to $T09_NAMESPACE or "t09", and `domain_id` to $ROS_DOMAIN_ID.
    `timeout` is how many seconds to wait for the simulator, and for images.

    Set `on_progress` to a function, and it is called with the steps so far and the progress
    (0 to 1) of a running command. It cancels that command by returning True.
    """

    def __init__(
        self,
        namespace: str | None = None,
        *,
        domain_id: int | None = None,
        timeout: float = 60.0,
        transport: Transport | None = None,
    ) -> None:
        self.on_progress: ProgressListener | None = None
        self.timeout = timeout
        self._transport = transport or RosTransport(namespace, domain_id, timeout)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Disconnect. The episode goes on; `finish` ends it."""
        self._transport.close()

    @property
    def episode(self) -> EpisodeInfo:
        return self._transport.read_episode()

    @property
    def state(self) -> RobotState:
        return self._transport.read_state()

    def observe(self) -> Observation:
        """The state, and the images that show it."""
        return self._transport.observe(self.timeout)

    def policy_images(self, size: int) -> Images:
        """Each camera's image in a square of `size` pixels, with the view that a dataset has."""
        return self._transport.read_policy_images(size, self.timeout)

    def truth(self) -> Truth:
        """The scene and its true state. Raises T09Error unless the run is `--privileged`."""
        return self._transport.read_truth()

    def base(self, vx: float = 0, vy: float = 0, wz: float = 0, duration: float = 1) -> Feedback:
        """Walk at `vx` m/s forwards and `vy` to the left, turning at `wz` rad/s."""
        return self._run("base", vx=float(vx), vy=float(vy), wz=float(wz), duration=float(duration))

    def squat(self, level: float, duration: float = 0) -> Feedback:
        """Go to a crouch level from 0 (standing) to 1."""
        return self._run("squat", level=float(level), duration=float(duration))

    def eef(
        self,
        arm: str,
        dpos: ArrayLike = ZERO,
        drpy: ArrayLike = ZERO,
        *,
        frame: str = "base",
        duration: float = 0,
        orient: str = "hold",
    ) -> Feedback:
        """Shift the "left" or "right" palm by `dpos` m, and turn it by `drpy` rad."""
        return self._run(
            "eef",
            arm=arm,
            dpos=_three_numbers("dpos", dpos),
            drpy=_three_numbers("drpy", drpy),
            frame=frame,
            duration=float(duration),
            orient=orient,
        )

    def hand(self, side: str, close: float) -> Feedback:
        """Set the "left" or "right" hand between 0 (open) and 1 (closed)."""
        return self._run("hand", side=side, close=float(close))

    def go_to(
        self, x: float, y: float, yaw: float, *, frame: str = "world", force: float = 0
    ) -> Feedback:
        """Walk straight to a pose of `base_footprint`, and through contacts of up to `force` N."""
        place = {"x": float(x), "y": float(y), "yaw": float(yaw)}
        return self._run("go_to", **place, frame=frame, force=float(force))

    def reach(
        self,
        left: Mapping[str, ArrayLike] | None = None,
        right: Mapping[str, ArrayLike] | None = None,
        *,
        frame: str = "base",
        point: str = "palm",
        torso: str = "free",
        force: float = 0,
        duration: float = 0,
    ) -> Feedback:
        """Move palms to absolute poses, each as {"position": ..., "rpy": ...}; rpy is optional."""
        return self._run(
            "reach",
            left=_palm_target("left", left),
            right=_palm_target("right", right),
            frame=frame,
            point=point,
            torso=torso,
            force=float(force),
            duration=float(duration),
        )

    def look(self, pitch: float = 0, yaw: float = 0) -> Feedback:
        """Turn the head camera from its usual view, by rad downwards and to the left."""
        return self._run("look", pitch=float(pitch), yaw=float(yaw))

    def step(self, setpoints: ArrayLike) -> Feedback:
        """Follow N x 20 setpoints, one for each action step. It costs steps, and no command."""
        try:
            chunk = read_setpoints(setpoints).tolist()
        except RejectedError as rejection:  # as the simulator would, but not all fits in a goal
            return Feedback(Status.REJECTED, rejection.reason, str(rejection))
        return self._run("step", setpoints=chunk)

    def send(self, command: str | Mapping[str, Any]) -> Feedback:
        """Run a command given as JSON text or as a dictionary; {"done": true} finishes."""
        text = command if isinstance(command, str) else json.dumps(dict(command))
        # A ROS string can hold neither; as escapes they still reach the command's checks.
        return self._run(
            "command", json=text.replace("\0", "\\0").encode(errors="replace").decode()
        )

    def finish(self) -> None:
        """End the episode. Returns once its last second has been simulated."""
        self._transport.finish()

    def _run(self, action: str, **fields: object) -> Feedback:
        return self._transport.run(action, fields, self.on_progress)


def _palm_target(side: str, target: Mapping[str, ArrayLike] | None) -> dict[str, Any] | None:
    if target is None:
        return None
    if not isinstance(target, Mapping) or set(target) - {"rpy"} != {"position"}:
        raise InputError(f'{side} must be {{"position": ...}}, with "rpy" or not, not {target!r}')
    keys = ["position"] if target.get("rpy") is None else ["position", "rpy"]
    return {key: _three_numbers(f"{side}.{key}", target[key]) for key in keys}


def _three_numbers(name: str, values: ArrayLike) -> list[float]:
    if np.shape(values) != (3,):
        raise InputError(f"{name} must be 3 numbers, not {values!r}")
    return vector(values).tolist()
