"""T09 as a `Task`."""

from collections.abc import Collection
from dataclasses import replace

from t09_sim.scene.scene import Scene
from t09_sim.tasks.config import Config
from t09_sim.tasks.pick_ball.judge import JUDGE_RULE, BallJudge
from t09_sim.tasks.pick_ball.language import plain_instruction, reworded_instruction
from t09_sim.tasks.pick_ball.layouts import draw_placement
from t09_sim.tasks.pick_ball.placing import make_scene
from t09_sim.tasks.pick_ball.rules import rules_for
from t09_sim.tasks.protocol import Task
from t09_sim.tasks.variations import Draws


class PickBall(Task):
    """Pick a ball up from the floor, and put it in a square on the table."""

    goal_noun = "square"

    def __init__(
        self, config: Config, variation: Collection[str] = (), judge_rule: int = JUDGE_RULE
    ) -> None:
        self._config, self._variation, self._judge_rule = config, variation, judge_rule
        self.layouts = [layout.name for layout in config.task.layouts]
        self.noun = "object" if "objects" in variation else "ball"

    def scene(self, seed: int, layout: int) -> Scene:
        placement = draw_placement(self._config.task, seed, layout)
        scene = make_scene(self._config, placement, self._variation, seed, layout)
        if "language" not in self._variation:
            return scene
        words = reworded_instruction(scene, Draws("language", seed, layout))
        return replace(scene, facts=scene.facts | {"instruction": words})

    def instruction(self, scene: Scene) -> str:
        return scene.facts.get("instruction") or plain_instruction(scene)

    def rules(self) -> str:
        return rules_for(self._config, self._variation)

    def judge(self, scene: Scene) -> BallJudge:
        return BallJudge(self._config.task, scene, self._judge_rule)
