"""The rules as an agent is told them. They say only what holds for every episode."""

from collections.abc import Collection

from t09_sim.tasks.config import Config


def _describe_scene(config: Config, variation: Collection[str]) -> str:
    task, ranges = config.task, config.variations
    thing = f"A ball of radius {task.ball.radius:g} m lies on the floor"
    if "objects" in variation:
        smallest, largest = ranges.objects.size
        thing = f"A ball, cube or can of {smallest:g} to {largest:g} m lies on the floor"
    if "search" not in variation:
        thing += ", where the head camera sees it at the start"
    height, edges = (
        f"{task.table.height:g}",
        "The table's edges run along the world's x and y axes.",
    )
    if "table" in variation:
        height = "{:g} to {:g}".format(*ranges.table.height)
        edges = (
            "The table can stand anywhere, at any heading. The square's edges run along its own."
        )
    edge = " or ".join(sorted({f"{layout.goal_edge:g}" for layout in task.layouts}))
    table = "table" if "appearance" in variation else "wooden table"
    sentences = [
        f"{thing}. A {table}, {height} m high, has a coloured square with an edge of {edge} m on "
        f"its top. {edges}"
    ]
    if "search" in variation:
        sentences.append(
            f"The room is {task.room.size[0]:g} x {task.room.size[1]:g} m, around the world's "
            "origin. You start anywhere in it, facing anywhere, and teal boxes stand in the way."
        )
    if "distractors" in variation:
        sentences.append(
            "Other balls, cubes and cans lie on the floor too, and the table has other squares, "
            "of other sizes. Only the two that the instruction names count."
        )
    return " ".join(sentences)


def rules_for(config: Config, variation: Collection[str]) -> str:
    judge, timing = config.task.judge, config.task.timing
    points, ball = judge.milestone_points, "object" if "objects" in variation else "ball"
    lowest, highest = judge.rest_height_min * 100, judge.rest_height_max * 100
    heights = "" if "objects" in variation else f", {lowest:g} to {highest:g} cm above the top"
    return f"""\
You control a Unitree G1 humanoid in a closed room. {_describe_scene(config, variation)}

Walk to the {ball}, crouch, pick it up, stand, carry it to the table, and put it down in the \
square. Then finish. The manual describes the commands.

{{budget}}

After you finish, {timing.final_duration:g} s more is simulated. Success is worth \
{judge.success_points:g} points, and needs all of these throughout that time:
- the {ball} rests on the table top: it touches the top, and its centre is inside the \
square{heights};
- the {ball} moves below {judge.rest_speed:g} m/s and {judge.rest_spin:g} rad/s;
- the robot is standing, at crouch level 0.

Otherwise you get points for each of these, as long as you reached all before it:
- the pelvis within {judge.near_ball_distance:g} m of the {ball}: {points["walked_to_ball"]:g}
- a palm within {judge.near_hand_distance:g} m of it: {points["hand_near_ball"]:g}
- the {ball} lifted to {judge.lift_height:g} m: {points["lifted"]:g}
- standing with it: {points["standing_with_ball"]:g}
- the {ball} over the table: {points["over_table"]:g}
- the {ball} over the square: {points["in_goal_area"]:g}

If the robot falls or the {ball} leaves the room, the score stops where it is."""
