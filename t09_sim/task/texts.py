"""The rules as an agent is told them."""

from t09_sim.task.config import TaskConfig
from t09_sim.task.truth import Scene


def instruction_for(scene: Scene) -> str:
    return (
        f"Pick up the {scene.ball_color} ball from the floor and put it in the "
        f"{scene.goal_color} square on the table."
    )


def rules_for(task: TaskConfig, instruction: str, *, budgeted: bool = True) -> str:
    """The text names nothing that depends on seed or layout, apart from the instruction."""
    judge, timing, points = task.judge, task.timing, task.judge.milestone_points
    edges = " or ".join(sorted({f"{layout.goal_edge:g}" for layout in task.layouts}))
    budget = "There is no budget in this run, and it is not ranked."
    if budgeted:
        budget = (
            f"You have {task.budget.commands} commands and {task.budget.steps} action steps of "
            f"1/{timing.action_rate} s. A rejected command counts as a command. Simulated time "
            "stands still between commands, so think for as long as you need."
        )
    return f"""\
You control a Unitree G1 humanoid in a closed room. A ball of radius {task.ball.radius:g} m lies \
on the floor, where the head camera sees it at the start. A wooden table, {task.table.height:g} m \
high, has a coloured square with an edge of {edges} m on its top. The table's edges run along the \
world's x and y axes.

Walk to the ball, crouch, pick it up, stand, carry it to the table, and put it down in the \
square. Then finish. The manual describes the commands.

{budget}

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

If the robot falls or the ball leaves the room, the score stops where it is.

Instruction for this episode: {instruction}"""
