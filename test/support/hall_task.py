"""An empty hall, for long walks."""

from t09_sim.tasks import Goal, Scene, Stage, Task, make_room, paint_area
from t09_sim.tasks.predicates import ROBOT, near, standing


class CrossTheHall(Task):
    def scene(self, seed, layout):
        far_end = paint_area("far_end", (13.0, 0), (6.0, 12.0), (0.1, 0.6, 0.1))
        return Scene([*make_room((34, 14, 2.8)), far_end], "", "far_end", (0, 0, 0))

    def instruction(self, scene):
        return "Walk 10 m ahead."

    def rules(self):
        return "Do not fall."

    def judge(self, scene):
        stages = [Stage("crossed", 50, near(ROBOT, "far_end", 0.01))]
        return Goal(scene, stages=stages, done=standing())
