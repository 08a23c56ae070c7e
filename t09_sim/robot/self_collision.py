"""Which of the robot's links collide with each other."""

_LIMBS = {"arm": ("shoulder", "elbow", "wrist", "hand"), "leg": ("hip", "knee", "ankle")}
# Thigh and knee are among them: to bring a palm to the floor, the torso sinks into those.
_SUNK_IN_THE_TRUNK = ("shoulder_pitch", "shoulder_roll", "hip", "knee")
TRUNK = "trunk"


def may_touch(link: str, other: str) -> bool:
    """Engines collide convex hulls, and those overlap within a limb, and where it is mounted."""
    limbs = limb_of(link), limb_of(other)
    if limbs[0] == limbs[1]:
        return False
    is_at_the_mount = any(part in name for name in (link, other) for part in _SUNK_IN_THE_TRUNK)
    return not (TRUNK in limbs and is_at_the_mount)


def limb_of(link: str) -> str:
    """Such as "left_arm", or TRUNK."""
    for limb, parts in _LIMBS.items():
        if any(part in link for part in parts):
            return f"{link.partition('_')[0]}_{limb}"
    return TRUNK
