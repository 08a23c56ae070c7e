"""Tasks that use all that a task can say of itself."""

from t09_sim.tasks import (
    Budget,
    Entity,
    Goal,
    MayVary,
    Scene,
    Task,
    make_bin,
    make_room,
    make_table,
)
from t09_sim.tasks.predicates import ROBOT, inside, near


class Varied(Task):
    noun, goal_noun = "can", "tray"
    budget = Budget(commands=7, steps=400)
    may_vary = MayVary(
        objects="can",
        table="desk",
        distractors="desk",
        search=True,
        language=["Fetch the {color} can.", "The {color} can, please."],
    )

    def scene(self, seed, layout):
        desk, tray = make_table((2, 0), name="desk"), make_bin("tray", (2, 0.3, 0.7))
        can = Entity("can", "cylinder", (0.06, 0.06, 0.1), (1.8, -0.2, 0.75), (1, 0, 0), mass=0.1)
        entities = [*make_room(shaded_by=desk[0]), *desk, tray, can]
        return Scene(entities, "can", "tray", (0, 0, 0), facts={"color": "red"})

    def instruction(self, scene):
        return "Put the can into the tray."

    def rules(self):
        return "The desk can be anywhere." if "table" in self.variation else "The desk is ahead."

    def hints(self):
        return "Hold the can from above."

    def judge(self, scene):
        return Goal(scene, inside("can", "tray"))


class Walk(Task):
    """Nothing in it moves."""

    def scene(self, seed, layout):
        post = Entity("post", "cylinder", (0.1, 0.1, 1), (1.5, 0, 0.5), (0, 0, 1))
        return Scene([*make_room(), post], "", "post", (0, 0, 0))

    def instruction(self, scene):
        return "Walk to the post."

    def rules(self):
        return "Stop within a metre of it."

    def judge(self, scene):
        return Goal(scene, near(ROBOT, "post", 1.0))

    def solve(self, robot):
        robot.base(vx=(robot.truth().scene["post"].position[0] - 0.8) / 2, duration=2)
