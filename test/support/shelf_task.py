"""The robot stands before a shelf, whose board is between its hand and the goal."""

from t09_sim.tasks import Goal, Scene, Stage, Task, make_room, make_shelf
from t09_sim.tasks.predicates import HAND, all_of, near, standing, touching_nothing

SHELF = make_shelf("shelf", (0.5, 0.0), boards=(0.3, 0.95))


class ReachIntoShelf(Task):
    def scene(self, seed, layout):
        return Scene([*make_room(), SHELF], "", "", (0, 0, 0))

    def instruction(self, scene):
        return "Reach over the upper board."

    def rules(self):
        return "Touch nothing."

    def judge(self, scene):
        stages = [Stage("near", 50, near(HAND, "shelf", 0.2))]
        return Goal(scene, stages=stages, done=all_of(standing()), always=[touching_nothing()])
