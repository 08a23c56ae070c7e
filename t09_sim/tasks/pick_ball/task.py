"""T09 as a `Task`."""

from t09_sim.scene.entities import Scene
from t09_sim.tasks.config import Config
from t09_sim.tasks.pick_ball.judge import JUDGE_RULE, BallJudge
from t09_sim.tasks.pick_ball.layouts import draw_placement, furnish
from t09_sim.tasks.protocol import Task


class PickBall(Task):
    """Pick a ball up from the floor, and put it in a square on the table."""

    noun = "ball"

    def __init__(self, config: Config, judge_rule: int = JUDGE_RULE) -> None:
        self._config, self._judge_rule = config.task, judge_rule
        self.layouts = [layout.name for layout in config.task.layouts]

    def scene(self, seed: int, layout: int) -> Scene:
        return furnish(self._config, draw_placement(self._config, seed, layout))

    def instruction(self, scene: Scene) -> str:
        ball, goal = scene.facts["ball_color"], scene.facts["goal_color"]
        return (
            f"Pick up the {ball} ball from the floor and put it in the {goal} square on the table."
        )

    def rules(self) -> str:
        task = self._config
        judge, timing, points = task.judge, task.timing, task.judge.milestone_points
        edges = " or ".join(sorted({f"{layout.goal_edge:g}" for layout in task.layouts}))
        return f"""\
You control a Unitree G1 humanoid in a closed room. A ball of radius {task.ball.radius:g} m lies \
on the floor, where the head camera sees it at the start. A wooden table, {task.table.height:g} m \
high, has a coloured square with an edge of {edges} m on its top. The table's edges run along the \
world's x and y axes.

Walk to the ball, crouch, pick it up, stand, carry it to the table, and put it down in the \
square. Then finish. The manual describes the commands.

{{budget}}

After you finish, {timing.final_duration:g} s more is simulated. Success is worth \
{judge.success_points:g} points, and needs all of these throughout that time:
- the ball rests on the table top: it touches the top, and its centre is inside the square, \
{judge.rest_height_min * 100:g} to {judge.rest_height_max * 100:g} cm above the top;
- the ball moves below {judge.rest_speed:g} m/s and {judge.rest_spin:g} rad/s;
- the robot is standing, at crouch level 0.

Otherwise you get points for each of these, as long as you reached all before it:
- the pelvis within {judge.near_ball_distance:g} m of the ball: {points["walked_to_ball"]:g}
- a palm within {judge.near_hand_distance:g} m of it: {points["hand_near_ball"]:g}
- the ball lifted to {judge.lift_height:g} m: {points["lifted"]:g}
- standing with it: {points["standing_with_ball"]:g}
- the ball over the table: {points["over_table"]:g}
- the ball over the square: {points["in_goal_area"]:g}

If the robot falls or the ball leaves the room, the score stops where it is."""

    def judge(self, scene: Scene) -> BallJudge:
        return BallJudge(self._config.judge, scene, self._judge_rule)
