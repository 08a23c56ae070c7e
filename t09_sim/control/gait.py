"""How one walking policy walks: all that the shared controller has to know of it."""

from dataclasses import dataclass, field

import numpy as np

from t09_sim.common.geometry import Array, vector


@dataclass(frozen=True, eq=False, kw_only=True)
class Gait:
    """A walker's measured habits. Triples are vx, vy (m/s) and wz (rad/s) in the base frame.

    The defaults suit a walker that marks time to a gait clock, and stops with its feet together.
    """

    standing_pose: Array  # of legs and waist, rad

    # What it makes of a command.
    command_range: Array  # the most that it may be asked for
    tracking: Array  # the share of a command that it achieves
    backward_share: float = 1.0  # of what it achieves forwards
    dead_zone: Array = field(default_factory=lambda: np.zeros(3))  # below this, it takes no step
    turns_on_the_spot: bool = True

    # When it does so, s.
    lead: float = 0.43  # a change of speed is asked for so long before it is wanted
    stopping_time: float = 0.57  # a route arrives so long before its walk ends
    lag: float = 0.0  # steering counts on motion that it asked for this recently, and has not seen
    trailing: float = 0.4  # the same for setpoints, which give no notice of a change

    # How it is steered.
    steering_gains: Array = field(default_factory=lambda: vector([1.6, 2.0, 2.4]))  # 1/s
    feet_share: float = 0.0  # 0 steers the pelvis, and 1 the point between the feet
    look_ahead: float = 0.0  # s of the pelvis's velocity that are added to that point
    setpoint_feet_share: float = 1.0  # as `feet_share`, for setpoints

    # How it stands when it has stopped, and from what it can set off.
    last_step: float = 0.0  # m that it goes on forwards as it stops, whichever way it walked
    widest_stance: float = 0.36  # m between the ankles
    flat_foot: float = 0.05  # rad that a sole may be tilted
    max_lean: float = 0.2  # rad that a joint may be off `standing_pose`
    assumed_arm: Array | None = None  # the right arm's pose, if it cannot cope with another

    arrival: tuple[float, float] = (0.05, 3.0)  # m and degrees within which `go_to` ends
    # For the agent's manual.
    foot_room: tuple[float, float] = (0, 0)  # m ahead and aside, beyond the manual's usual stand
    habits: str = "A walk of less than 2 s tends to fall short. Its feedback says by how much."

    def tracking_at(self, velocity: Array) -> Array:
        return self.tracking * [self.backward_share if velocity[0] < 0 else 1.0, 1, 1]

    def top_speed(self, velocity: Array) -> Array:
        """What it achieves at the end of its command range, in that velocity's directions."""
        return self.tracking_at(velocity) * self.command_range
