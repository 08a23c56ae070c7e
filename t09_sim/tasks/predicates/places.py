"""Where a thing or the robot is."""

import math

from t09_sim.common.geometry import norm
from t09_sim.scene.scene import Scene
from t09_sim.scene.state import SceneState, is_robot
from t09_sim.tasks.bodies import DOWN, Body, MovingBody
from t09_sim.tasks.judging import Failure
from t09_sim.tasks.predicates.logic import Check, Predicate, of_one

ROBOT, HAND = "robot", "hand"  # for `near`
_AROUND = [(math.cos(turn * math.tau / 8), math.sin(turn * math.tau / 8), 0.0) for turn in range(8)]
_RESTING_GAP = 0.003  # m between two things that touch, at most
_MISSED_CONTACT_GAP = 0.0005  # m; an engine can miss a contact for a step


def on(thing: str, support: str) -> Predicate:
    """It lies on top of the support, or within a painted mark, with its centre over it."""

    def start(scene: Scene) -> Check:
        body, below = MovingBody(scene, thing), Body(scene, support)

        def check(state: SceneState) -> Failure | None:
            placed, contacts = body.at(state), state.objects[thing].contacts
            bearers = [name for name in contacts if not is_robot(name)]
            center = placed.pose.position
            for base in below.placed(state):
                touches = base.entity.contact_name in bearers if base.entity.solid else bearers
                if contacts and not touches:
                    continue
                # Negative on a slope, where its lowest point is below what is under its centre.
                gap = placed.bottom - center[2] + base.cast_ray(center, DOWN)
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
            return min(it.outline.distance_to(state.pelvis.position) for it in parts)

        def check(state: SceneState) -> Failure | None:
            gap = measure(state)
            if gap <= distance:
                return None
            words = body.words if body else {ROBOT: "the robot", HAND: "the nearer hand"}[thing]
            return Failure("not_near", f"{words} is {gap:.2f} m from {target.words}")

        return check

    return Predicate(start)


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

    return of_one(thing, holds, "not_at_rest", "still moves")


def standing() -> Predicate:
    """The robot is not crouched."""

    def check(state: SceneState) -> Failure | None:
        is_up = state.crouch_level == 0
        return None if is_up else Failure("not_standing", "the robot is not standing")

    return Predicate(lambda _scene: check)


def within(thing: str, mark: str) -> Predicate:
    """Seen from above, all of it is inside the mark's outline."""

    def start(scene: Scene) -> Check:
        body, area = MovingBody(scene, thing), Body(scene, mark)

        def check(state: SceneState) -> Failure | None:
            placed = body.at(state)
            corners = placed.outline.corners
            beyond = max(area.entities[0].outside_by(corner) for corner in corners)
            if beyond <= 0:
                return None
            detail = f"{body.words} reaches {beyond * 100:.0f} cm beyond {area.words}"
            return Failure("not_within", detail)

        return check

    return Predicate(start)
