"""Which of the robot's links collide with each other."""

from functools import cache

from t09_sim.robot.joints import TRUNK, limb_of

# Thigh and knee are among them: to bring a palm to the floor, the torso sinks into those.
_SUNK_IN_THE_TRUNK = ("shoulder_pitch", "shoulder_roll", "hip", "knee")


@cache
def may_touch(link: str, other: str) -> bool:
    """Engines collide convex hulls, and those overlap within a limb, and where it is mounted."""
    limbs = limb_of(link), limb_of(other)
    if limbs[0] == limbs[1]:
        return False
    is_at_the_mount = any(part in name for name in (link, other) for part in _SUNK_IN_THE_TRUNK)
    return not (TRUNK in limbs and is_at_the_mount)
