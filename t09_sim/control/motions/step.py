"""The `step` command."""

from collections import Counter
from collections.abc import Callable

from t09_sim.common.geometry import Array, norm
from t09_sim.control.commands import Step
from t09_sim.control.controller import Controller
from t09_sim.control.motions.common import CANCELED, Job, Motion, Phase, Progress, as_vector
from t09_sim.control.motions.following import HELD_BACK
from t09_sim.robot.joints import SIDES
from t09_sim.robot.reports import Feedback, Status
from t09_sim.robot.setpoints import PALM, seen_from


def follow_setpoints(
    robot: Controller, command: Step, job: Job, follow: Callable[[Array], set[str]]
) -> Motion:
    rows, held = command.setpoints[: job.duration_steps], Counter[str]()
    for step, row in enumerate(rows, 1):
        if job.canceled:
            return CANCELED
        held.update(follow(row))
        yield Progress(Phase.MOVING, step / len(rows))
    reasons, ground = [name for name in HELD_BACK if name in held], robot.sensed.measured.footprint
    misses = (
        rows[-1][PALM[side]][:3] - seen_from(ground, robot.sensed.palm(side)).position
        for side in SIDES
    )
    return Feedback(
        Status.OK,
        "".join(reasons[:1]),
        "; ".join(f"in {held[it]} of {len(rows)} steps, {HELD_BACK[it]}" for it in reasons),
        remaining_translation=as_vector(max(misses, key=norm)),
    )
