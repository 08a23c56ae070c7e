"""Small tasks that could be judged wrongly. The `null` agent must win none of them."""

import random

from t09_sim.tasks import (
    Entity,
    Failure,
    Finding,
    Judge,
    Milestone,
    Scene,
    Task,
    make_room,
    make_table,
)

RED = (0.85, 0.08, 0.08)
DONE, NOT_DONE = Finding(None), Finding(Failure("not_done", "it is not done"))


class JudgeOf(Judge):
    def __init__(self, find, milestones=()):
        self.find, self.milestones = find, milestones

    def observe(self, state):
        return self.find(state)


def room_with_cube(at=(2, 0, 0.03), more=(), start=(0, 0, 0), **rest):
    cube = Entity("cube", "box", (0.06,) * 3, at, RED, mass=0.05)
    return Scene([*make_room(), *more, cube], "cube", "floor", start, **rest)


class Empty(Task):
    def scene(self, seed, layout):
        return room_with_cube((-3, -3, 0.03))

    def instruction(self, scene):
        return "Do it."

    def rules(self):
        return "There are no rules."

    def judge(self, scene):
        return JudgeOf(lambda state: NOT_DONE)


class TupleInFacts(Empty):
    """Every red thing has to be at x < 0. The cube is red, and at x = 2."""

    def scene(self, seed, layout):
        return room_with_cube(facts={"wanted": RED})

    def judge(self, scene):
        names = [each.name for each in scene.free if each.color == scene.facts["wanted"]]
        return JudgeOf(
            lambda s: DONE if all(s.objects[n].pose.position[0] < 0 for n in names) else NOT_DONE
        )


class GoalOnSelf(Empty):
    """`scene` keeps the goal on the task, far from the cube."""

    goal_x = 2.0

    def scene(self, seed, layout):
        self.goal_x = random.Random(seed).uniform(-3, -2)
        return room_with_cube()

    def judge(self, scene):
        return JudgeOf(
            lambda s: (
                DONE if abs(s.objects["cube"].pose.position[0] - self.goal_x) < 0.1 else NOT_DONE
            )
        )


class UnseededOnSelf(Empty):
    def scene(self, seed, layout):
        self.goal_x = random.random()
        return room_with_cube()


class SetOnSelf(Empty):
    def scene(self, seed, layout):
        self.spots = set("abcdef")
        self.goal = random.Random(seed).choice(list(self.spots))
        return room_with_cube()


class DrawsFromSet(Empty):
    """Seeded, but a set of strings has another order in each process."""

    def scene(self, seed, layout):
        spot = random.Random(seed).choice(list(set("abcdef")))
        return room_with_cube((2, "abcdef".index(spot) * 0.3, 0.03))


class TooManyPoints(Empty):
    def judge(self, scene):
        finding = Finding(NOT_DONE.failure, ["a", "b"])
        return JudgeOf(
            lambda state: finding, [Milestone("a", 80, "no_a"), Milestone("b", 70, "no_b")]
        )


class HandsInTable(Empty):
    def scene(self, seed, layout):
        return room_with_cube((2, 0, 0.88), make_table((2, 0), height=0.85), start=(1.45, 0, 0))


class PointsAreNoNumber(Empty):
    def judge(self, scene):
        return JudgeOf(lambda state: NOT_DONE, [Milestone("a", float("nan"), "no_a")])


class MilestoneTwice(Empty):
    def judge(self, scene):
        return JudgeOf(lambda state: NOT_DONE, [Milestone("a", 5, "no_a")] * 2)


class WordsFromSet(Empty):
    def instruction(self, scene):
        return f"Do it: {' '.join(set('abcdef'))}."


class Meddles(Empty):
    """Its subject is not its first free entity, and its judge writes into the state."""

    def scene(self, seed, layout):
        return room_with_cube(more=[Entity("first", "box", (0.06,) * 3, (1, 1, 0.03), RED, mass=1)])

    def judge(self, scene):
        def find(state):
            state.pelvis.position[:] = 0
            return NOT_DONE if list(state.objects) == ["first", "cube"] else DONE

        return JudgeOf(find)


class WonForAMoment(Empty):
    """Done for a little over a second, from the start."""

    def judge(self, scene):
        return JudgeOf(lambda state: DONE if 3 <= state.step < 30 else NOT_DONE)
