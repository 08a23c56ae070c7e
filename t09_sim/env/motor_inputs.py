"""What a program sends to the motors: it is delayed, stored by tick, and can be played again."""

from collections import deque
from collections.abc import Callable, Iterable
from contextlib import suppress

import numpy as np

from t09_sim.common.geometry import Array
from t09_sim.control.motor_bus import MotorBus, Owner
from t09_sim.env.gantry import Gantry
from t09_sim.env.motor_modes import MotorModes, State
from t09_sim.env.simulation import Simulation
from t09_sim.env.steering_inputs import Row
from t09_sim.robot.joints import JOINT_NAMES
from t09_sim.robot.limits import ARM_SDK, DEX3, LOCO, LOWCMD, MOTOR_RATE, UNITREE_INPUTS
from t09_sim.robot.motors import COLUMNS, PARTS, check_targets
from t09_sim.robot.requests import RejectedError
from t09_sim.sensors.motors import MotorSensors
from t09_sim.sensors.protocol import EpisodeKey, draws_for

SILENCE = 0.2  # simulated s without a `lowcmd`, after which the robot goes to damping
_KINDS = {"body": LOWCMD, "arms": ARM_SDK, "left_hand": DEX3, "right_hand": DEX3}
_CALLS = ("walk", "set_height", "enter", "release", "select")
_SILENT = "silence"


class MotorInputs:
    """Of one episode. `keep` gets each input that has an effect, as a row of `inputs.jsonl`."""

    def __init__(
        self,
        simulation: Simulation,
        key: EpisodeKey,
        control: set[str],
        keep: Callable[[Row], None],
    ) -> None:
        self._simulation, self._control, self._keep = simulation, control, keep
        settings = simulation.config.robot.motors
        self.bus = MotorBus(simulation.controller)
        self.modes = MotorModes(simulation.controller, self.bus)
        self.sensors = MotorSensors(settings, key)
        self._gantry = Gantry(simulation.robot.body) if settings.gantry else None
        delay = draws_for("delay", *key).uniform(min(settings.delay), max(settings.delay))
        self._delay = round(delay * MOTOR_RATE)
        self._on_the_way: deque[tuple[int, str, Array, float]] = deque()
        self.play(())
        self._latest = {
            part: np.zeros((len(JOINT_NAMES[it]), len(COLUMNS))) for part, it in PARTS.items()
        }
        self._heard_at = -1
        self.tick, self._is_closed = 0, False
        #: Called before each tick. It may `send` and `call`.
        self.exchange: Callable[[], None] = lambda: None
        self.on_silence: Callable[[], None] = lambda: None
        simulation.hand_over(self.bus, self._before_tick)

    @property
    def is_claimed(self) -> bool:
        """Whether the robot hangs, or a program has moved something."""
        return self._gantry is not None or not self._control.isdisjoint(UNITREE_INPUTS)

    def send(self, part: str, targets: Array, weight: float = 1.0) -> None:
        """For one of `PARTS`. Raises RejectedError."""
        self._require_open()
        check_targets(targets, PARTS[part])
        if part == "body" and not self.modes.is_released:
            raise RejectedError(
                "not_released", "the robot's own controller runs; call ReleaseMode first"
            )
        balances = self.bus.is_ours and self.modes.state is not State.DAMP
        if part == "arms" and (self.modes.is_released or not balances):
            raise RejectedError("not_balancing", "it needs the robot's own controller to run")
        self._on_the_way.append((self.tick + self._delay, part, targets, weight))

    def call(self, name: str, *values: float) -> None:
        """A method of `MotorModes`. Raises RejectedError."""
        self._require_open()
        if name not in _CALLS:
            raise ValueError(f"{name!r} is no call")
        getattr(self.modes, name)(*values)
        self._note(LOCO, {"call": name, "values": values})

    def play(self, rows: Iterable[Row]) -> None:
        """Another episode's, each at its own tick."""
        self._stored = iter(rows)
        self._next_stored = next(self._stored, None)

    def steer(self, cmd_vel: Array | None) -> Array | None:
        """Before a step between commands: the velocity at which to walk."""
        if not self.bus.is_ours:
            return None
        cmd_vel = None if self.modes.is_released else cmd_vel
        return self.modes.legs.advance(cmd_vel) if LOCO in self._control else cmd_vel

    def close(self) -> None:
        """Before the last second, in which our controller keeps the robot up, if it can."""
        self._is_closed, self._heard_at = True, -1
        self._on_the_way.clear()
        if self._gantry:
            return
        if self.modes.can_take_back:
            self.bus.give_to(Owner.OURS)
        elif self.modes.is_released and LOWCMD in self._control:
            self.bus.aim("body", self._latest["body"], 1.0)

    def _require_open(self) -> None:
        if self._is_closed:
            raise RejectedError("ended", "the episode is over")

    def _before_tick(self) -> None:
        self.exchange()
        while self._next_stored and self._next_stored["tick"] <= self.tick:
            self._repeat(self._next_stored)
            self._next_stored = next(self._stored, None)
        while self._on_the_way and self._on_the_way[0][0] <= self.tick:
            self._arrive(*self._on_the_way.popleft()[1:])
        has_stopped = 0 <= self._heard_at < self.tick - SILENCE * MOTOR_RATE
        if has_stopped and self.bus.owner is Owner.PROGRAM:
            self.bus.give_to(Owner.DAMPING)
            self._keep({"kind": _SILENT, "tick": self.tick})
            self.on_silence()
        if self._gantry:
            pull = self._gantry.pull(self._simulation.body, self.tick / MOTOR_RATE)
            self._simulation.backend.pull_torso(*pull)
        self.tick += 1

    def _arrive(self, part: str, targets: Array, weight: float) -> None:
        """Only the columns that have changed are stored."""
        if part == "body" and not self.modes.is_released:
            return
        is_new = (targets != self._latest[part]).any(axis=0)
        row: Row = {it: targets[:, i].tolist() for i, it in enumerate(COLUMNS) if is_new[i]}
        if part == "body":
            self._heard_at = self.tick
            has_effect = self.bus.owner is not Owner.PROGRAM or LOWCMD not in self._control
        elif part == "arms":
            has_effect = weight != self.bus.arms.weight
        else:
            has_effect = part not in self.bus.hands
        if row or has_effect:
            self._latest[part] = targets
            self.bus.aim(part, targets, weight)
            self._note(_KINDS[part], {"part": part, "weight": weight, **row})

    def _repeat(self, row: Row) -> None:
        if row["kind"] == _SILENT:
            self.bus.give_to(Owner.DAMPING)
        elif row["kind"] == LOCO:
            with suppress(RejectedError):  # the states then differ, and say so
                self.call(row["call"], *row["values"])
        else:
            part = row["part"]
            before = zip(COLUMNS, self._latest[part].T, strict=True)
            self._latest[part] = np.column_stack([row.get(name, it) for name, it in before])
            self.bus.aim(part, self._latest[part], row["weight"])
            self._note(row["kind"], row)

    def _note(self, kind: str, row: Row) -> None:
        self._control.add(kind)
        self._keep({"kind": kind, "tick": self.tick} | row)
