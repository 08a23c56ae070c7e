"""What the robot does, or has done, to a thing."""

from t09_sim.scene.scene import Scene
from t09_sim.scene.state import Contact, SceneState, is_robot
from t09_sim.tasks.bodies import Body, MovingBody
from t09_sim.tasks.judging import Failure
from t09_sim.tasks.predicates.logic import Check, Predicate, of_one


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

    return of_one(thing, holds, "still_held", "is still touched by a hand")


def put_down(thing: str, drop: float = 0.03) -> Predicate:
    """A hand has held it, and it is at most `drop` lower than when that let go."""

    def start(scene: Scene) -> Check:
        body, is_held = MovingBody(scene, thing), held(thing).start(scene)
        last_height: float | None = None
        is_gripped = False

        def check(state: SceneState) -> Failure | None:
            nonlocal last_height, is_gripped
            height = body.at(state).bottom
            # A grip goes on while the thing brushes something on its way down.
            is_gripped = is_held(state) is None or (is_gripped and state.objects[thing].in_hand)
            if is_gripped:
                last_height = height
            if last_height is None:
                return Failure("not_lifted", f"{body.words} was never held")
            fall = last_height - height
            if fall <= drop:
                return None
            return Failure("dropped", f"{body.words} fell {fall * 100:.0f} cm from the hand")

        return check

    return Predicate(start)


def touched(thing: str, hands: int = 1) -> Predicate:
    """So many hands touch it: 1 or 2."""

    def start(scene: Scene) -> Check:
        words = Body(scene, thing).words
        detail = f"no hand touches {words}" if hands == 1 else f"{words} is not in both hands"

        def check(state: SceneState) -> Failure | None:
            links = (it.link for it in _contacts(state) if it.entity == thing)
            sides = {side for side, found, _ in (it.partition("_hand_") for it in links) if found}
            return None if len(sides) >= hands else Failure("not_touched", detail)

        return check

    return Predicate(start)


def touching_nothing(*allowed: str) -> Predicate:
    """The robot touches only the floor, with its feet, and those things."""

    def start(scene: Scene) -> Check:
        names = [Body(scene, name).entities[0].contact_name for name in allowed]

        def check(state: SceneState) -> Failure | None:
            for contact in _contacts(state):
                if contact.entity not in names:
                    words = contact.entity.replace("_", " ")
                    return Failure("touched", f"the robot touched the {words} at step {state.step}")
            return None

        return check

    return Predicate(start)


def off(thing: str, other: str) -> Predicate:
    """It does not touch the other, such as the floor."""

    def start(scene: Scene) -> Check:
        body, avoided = MovingBody(scene, thing), Body(scene, other)
        name = avoided.entities[0].contact_name
        failure = Failure("dropped", f"{body.words} touched {avoided.words}")
        return lambda state: failure if name in state.objects[thing].contacts else None

    return Predicate(start)


def _contacts(state: SceneState) -> tuple[Contact, ...]:
    if state.robot_contacts is None:
        raise ValueError("this run has not recorded what the robot touches")
    return state.robot_contacts
