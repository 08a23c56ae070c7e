"""Conditions on a scene's state, from which a task's goal is written.

A thing is named as an entity is, or by the name that several are `part_of`. Metres and radians.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

from t09_sim.common.geometry import norm
from t09_sim.scene.scene import Scene
from t09_sim.scene.state import SceneState, is_robot
from t09_sim.tasks.bodies import DOWN, Body, MovingBody
from t09_sim.tasks.judging import Failure

ROBOT, HAND = "robot", "hand"  # for `near`
Check = Callable[[SceneState], Failure | None]  # None if the condition holds
_AROUND = [(math.cos(turn * math.tau / 8), math.sin(turn * math.tau / 8), 0.0) for turn in range(8)]
_RESTING_GAP = 0.003  # m between two things that touch, at most
_MISSED_CONTACT_GAP = 0.0005  # m; an engine can miss a contact for a step


@dataclass(frozen=True)
class Predicate:
    """`start` gives the check for one episode, which has to be shown every state in order."""

    start: Callable[[Scene], Check]


def on(thing: str, support: str) -> Predicate:
    """It lies on top of the support, or within a painted mark, with its centre over it."""

    def start(scene: Scene) -> Check:
        body, below = MovingBody(scene, thing), Body(scene, support)

        def check(state: SceneState) -> Failure | None:
            placed, contacts = body.at(state), state.objects[thing].contacts
            bearers = [name for name in contacts if not is_robot(name)]
            center = placed.pose.position
            for base in below.placed(state):
                # Negative on a slope, where its lowest point is below what is under its centre.
                gap = placed.bottom - center[2] + base.cast_ray(center, DOWN)
                touches = base.entity.contact_name in bearers if base.entity.solid else bearers
                is_missed = not contacts and abs(gap) < _MISSED_CONTACT_GAP
                if is_missed or (touches and gap < _RESTING_GAP):
                    return None
            return Failure("not_on", f"{body.words} does not lie on {below.words}")

        return check

    return Predicate(start)


def over(thing: str, place: str) -> Predicate:
    """Some of the place is straight below its centre."""

    def start(scene: Scene) -> Check:
        body, below = MovingBody(scene, thing), Body(scene, place)

        def check(state: SceneState) -> Failure | None:
            if below.is_under(body.at(state).pose.position, state):
                return None
            return Failure("not_carried", f"{body.words} is not over {below.words}")

        return check

    return Predicate(start)


def inside(thing: str, container: str) -> Predicate:
    """Its underside has the container below it and all around it. It may stick out at the top."""

    def start(scene: Scene) -> Check:
        body, around = MovingBody(scene, thing), Body(scene, container)

        def check(state: SceneState) -> Failure | None:
            placed = body.at(state)
            x, y, z = placed.pose.position
            floor = z - around.cast_ray((x, y, z), DOWN, state)
            spot = (x, y, max(placed.bottom, floor) + _RESTING_GAP)
            if all(math.isfinite(around.cast_ray(spot, way, state)) for way in (DOWN, *_AROUND)):
                return None
            return Failure("not_inside", f"{body.words} is not inside {around.words}")

        return check

    return Predicate(start)


def opened(thing: str, amount: float) -> Predicate:
    """Its joint is so far from position 0, or farther."""
    return _of_joint(thing, lambda position: abs(position) >= amount, "not_opened", "only ")


def closed(thing: str, within: float = 0.01) -> Predicate:
    """Its joint is so near to position 0."""
    return _of_joint(thing, lambda position: abs(position) <= within, "not_closed", "still ")


def near(thing: str, other: str, distance: float) -> Predicate:
    """Its centre is so near the other's surface. `ROBOT` and `HAND` can be the first.

    The robot's distance is that of its pelvis, seen from above. Of the hands, the nearer counts.
    """
    if other in (ROBOT, HAND):
        raise ValueError(f"near takes {other.upper()} as its first argument")

    def start(scene: Scene) -> Check:
        body = None if thing in (ROBOT, HAND) else MovingBody(scene, thing)
        target = Body(scene, other)

        def measure(state: SceneState) -> float:
            parts = target.placed(state)
            if body:
                return min(it.distance_to(body.at(state).pose.position) for it in parts)
            if thing == HAND:
                palms = state.left_palm.position, state.right_palm.position
                return min(it.distance_to(palm) for it in parts for palm in palms)
            return min(it.entity.at(it.pose).distance_to(state.pelvis.position) for it in parts)

        def check(state: SceneState) -> Failure | None:
            gap = measure(state)
            if gap <= distance:
                return None
            words = body.words if body else {ROBOT: "the robot", HAND: "the nearer hand"}[thing]
            return Failure("not_near", f"{words} is {gap:.2f} m from {target.words}")

        return check

    return Predicate(start)


def held(thing: str) -> Predicate:
    """A hand touches it, and nothing else bears it. It may carry a load of its own."""

    def start(scene: Scene) -> Check:
        body = MovingBody(scene, thing)
        loose = {each.name: MovingBody(scene, each.name) for each in scene.free}

        def is_load(name: str, state: SceneState) -> bool:
            return name in loose and loose[name].at(state).bottom > body.at(state).bottom

        def check(state: SceneState) -> Failure | None:
            now = state.objects[thing]
            others = (name for name in now.contacts if not is_robot(name))
            if now.in_hand and all(is_load(name, state) for name in others):
                return None
            return Failure("not_held", f"{body.words} is not held up by a hand")

        return check

    return Predicate(start)


def lifted(thing: str, height: float = 0.05) -> Predicate:
    """It is held, so much higher than where it started."""

    def start(scene: Scene) -> Check:
        body, is_held = MovingBody(scene, thing), held(thing).start(scene)

        def check(state: SceneState) -> Failure | None:
            rise = body.at(state).pose.position[2] - scene[thing].position[2]
            if rise >= height and is_held(state) is None:
                return None
            return Failure("not_lifted", f"{body.words} was not lifted")

        return check

    return Predicate(start)


def released(thing: str) -> Predicate:
    """No hand touches it."""

    def holds(state: SceneState) -> bool:
        return not state.objects[thing].in_hand

    return _of_one(thing, holds, "still_held", "is still touched by a hand")


def upright(thing: str, tilt: float = 0.1) -> Predicate:
    """The side that was its top at the start points up, to within that angle."""

    def start(scene: Scene) -> Check:
        words, own_up = MovingBody(scene, thing).words, scene[thing].pose.rotation[2]

        def check(state: SceneState) -> Failure | None:
            lean = math.acos(min(max(state.objects[thing].pose.rotation[2] @ own_up, -1), 1))
            if lean <= tilt:
                return None
            return Failure("not_upright", f"{words} leans by {math.degrees(lean):.0f} degrees")

        return check

    return Predicate(start)


def at_rest(thing: str, speed: float = 0.02, spin: float = 0.2) -> Predicate:
    """It is slower than so many m/s and rad/s."""

    def holds(state: SceneState) -> bool:
        moving = state.objects[thing]
        return norm(moving.velocity) < speed and norm(moving.spin) < spin

    return _of_one(thing, holds, "not_at_rest", "still moves")


def standing() -> Predicate:
    """The robot is not crouched."""

    def check(state: SceneState) -> Failure | None:
        is_up = state.crouch_level == 0
        return None if is_up else Failure("not_standing", "the robot is not standing")

    return Predicate(lambda _scene: check)


def all_of(*conditions: Predicate) -> Predicate:
    """The failure is that of the first which does not hold."""
    return _combine(conditions, lambda failures: next(filter(None, failures), None))


def any_of(first: Predicate, *others: Predicate) -> Predicate:
    """The failure has the first one's class, and all their sentences."""

    def choose(failures: list[Failure | None]) -> Failure | None:
        found = [failure for failure in failures if failure]
        if len(found) < len(failures):
            return None
        return Failure(found[0].kind, ", and ".join(failure.detail for failure in found))

    return _combine((first, *others), choose)


def in_order(*conditions: Predicate) -> Predicate:
    """Each has held at some time, and none before the one ahead of it. They need not hold on."""

    def start(scene: Scene) -> Check:
        waiting = [condition.start(scene) for condition in conditions]

        def check(state: SceneState) -> Failure | None:
            while waiting:
                if failure := waiting[0](state):
                    return failure
                waiting.pop(0)
            return None

        return check

    return Predicate(start)


def _of_one(thing: str, holds: Callable[[SceneState], bool], kind: str, what: str) -> Predicate:
    def start(scene: Scene) -> Check:
        failure = Failure(kind, f"{MovingBody(scene, thing).words} {what}")
        return lambda state: None if holds(state) else failure

    return Predicate(start)


def _of_joint(thing: str, holds: Callable[[float], bool], kind: str, adverb: str) -> Predicate:
    def start(scene: Scene) -> Check:
        body = Body(scene, thing)
        joint = body.entities[0].joint
        if not joint:
            raise ValueError(f"{thing!r} is on no joint")

        def check(state: SceneState) -> Failure | None:
            position = state.joints[thing].position
            if holds(position):
                return None
            amount = f"{abs(position) * 100:.1f} cm"
            if joint.kind == "hinge":
                amount = f"{math.degrees(abs(position)):.0f} degrees"
            is_shut = abs(position) < _MISSED_CONTACT_GAP
            return Failure(
                kind, f"{body.words} is {'shut' if is_shut else f'{adverb}{amount} open'}"
            )

        return check

    return Predicate(start)


def _combine(
    conditions: tuple[Predicate, ...], choose: Callable[[list[Failure | None]], Failure | None]
) -> Predicate:
    def start(scene: Scene) -> Check:
        checks = [condition.start(scene) for condition in conditions]
        # All are asked, since one that remembers must not miss a state.
        return lambda state: choose([check(state) for check in checks])

    return Predicate(start)
