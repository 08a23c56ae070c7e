"""The rules and the manual that an agent is given. Their numbers come from the configuration."""

import math
from collections.abc import Iterable, Mapping

import numpy as np

from t09_sim.control.gait import Gait
from t09_sim.robot.config import CameraMount, RobotConfig
from t09_sim.robot.limits import LOOK_PITCH, LOOK_YAW, MOST_REACH_FORCE, MOST_WALK_FORCE
from t09_sim.robot.reports import DEPTH_NOTICE
from t09_sim.tasks.config import Config
from t09_sim.tasks.loading import LoadedTask
from t09_sim.tasks.protocol import EpisodeSetup

_TORSO_HEIGHT = 0.79  # m, of the standing robot's `torso_link`
_DRIFT = """ The odometry drifts. Every pose that you get or send as "world" is the robot's own \
estimate, the frame odom: right at the start, and further off with each step of a walk."""
_OTHER_SHAPES = """\
That is for a ball or can of about 0.08 m. The fingers close along the palm's x axis, so turn that \
square to a cube's faces. Keep the spot at least 0.035 m above the floor, or the fingers meet it.
"""


def _listed(values: Iterable[float]) -> str:
    return "(" + ", ".join(f"{value + 0.0:g}" for value in values) + ")"


def _describe_top_speeds(gait: Gait, allowed: Iterable[float]) -> str:
    limits = list(allowed)
    forwards, backwards = (np.minimum(gait.top_speed(way * np.ones(3)), limits) for way in (1, -1))
    speeds = {
        "m/s forwards": (forwards[0], limits[0]),
        "m/s backwards": (backwards[0], limits[0]),
        "m/s sideways": (forwards[1], limits[1]),
        "rad/s": (forwards[2], limits[2]),
    }
    lower = [f"{top:.2f} {unit}" for unit, (top, limit) in speeds.items() if top < limit]
    return f" However fast you ask, this walker reaches only {', '.join(lower)}." if lower else ""


def _describe_head_view(mounts: Mapping[str, CameraMount]) -> str:
    head = mounts.get("cam_head")
    if head is None or head.link != "torso_link":
        return ""
    pitch = math.degrees(head.rpy[1])
    top, bottom = pitch - head.fovy_deg / 2, pitch + head.fovy_deg / 2
    upper = f"{abs(top):.0f} degrees {'below' if top > 0 else 'above'} the horizon"
    height = _TORSO_HEIGHT + head.position[2]
    blind = ", and so nothing that is higher than itself" if top > 0 else ""
    return (
        f"Standing, the head camera is about {height:.1f} m high. It sees from {upper} to "
        f"{bottom:.0f} below{blind}. It leans with the torso. "
    )


def rules_for(task: LoadedTask, setup: EpisodeSetup) -> str:
    budget = "There is no budget in this run, and it is not ranked."
    if setup.steps_max:
        time = "Simulated time stands still between commands, so think for as long as you need."
        if setup.mode == "realtime":
            time = (
                "Time runs freely, so steps pass while you think. The episode ends with the last."
            )
        budget = (
            f"You have {setup.commands_max} commands and {setup.steps_max} action steps of "
            f"1/{setup.config.task.timing.action_rate} s. A rejected command counts as a command. "
            f"{time}"
        )
    rules = task.rules().strip()
    rules = rules.replace("{budget}", budget) if "{budget}" in rules else f"{rules}\n\n{budget}"
    return f"{rules}\n\nInstruction for this episode: {setup.instruction}"


def _describe_newer_commands(config: RobotConfig, gait: Gait) -> str:
    distance, degrees = gait.arrival
    return f"""\
{{"kind": "go_to", "x": 1.5, "y": 0, "yaw": 0, "frame": "world", "force": 0}}
  Walks the point between the ankles in a straight line to (x, y), turns to yaw as early as it \
can, and comes to rest within {distance:g} m and {degrees:g} degrees. It plans no path, so go \
round things in several legs, and back away from furniture before you turn. It is fastest \
forwards: about 60 steps a metre, and 70 more to start and stop. With frame "base", the pose is \
relative to where it stands. Rejected unless the crouch level is 0.
{{"kind": "reach", "right": {{"position": [0.35, -0.2, 0.85], "rpy": [0, 0, 0]}}, "frame": "base", \
"point": "palm", "torso": "free", "force": 0, "duration": 0}}
  As eef, but to an absolute pose, and for "left", "right" or both at once. rpy is the palm's \
orientation, about the frame's fixed x, then y, then z axis: (0, 0, 0) has the fingers forwards \
and the palm facing inwards. Without rpy, the palm stays turned as it is. frame is "world", or \
"base", whose origin is here on the floor between the ankles. With point "grasp", the position \
is that of the spot in which the hand holds a thing. With torso "still", the body does not lean.
  force is the contact, in N, up to which go_to or reach goes on: at most {MOST_WALK_FORCE:g} and \
{MOST_REACH_FORCE:g}. With 0 it is {config.base.blocked_force:g} and {config.eef.blocked_force:g}. \
Whatever the limit, a standing robot stops a push or pull of over about 25 N, which would tip it; \
more serves only to squeeze or to press down. The weight of what the hands carry, up to 1 kg, is \
no contact. A reach that is meant to press on something ends as "blocked", and has pressed all the \
same; the reason "holding" means that both hands squeeze a thing.
{{"kind": "look", "pitch": -0.4, "yaw": 0}}
  Turns the head camera with the waist: pitch from {LOOK_PITCH[0]:g} (up) to {LOOK_PITCH[1]:g} \
(down), and yaw from {LOOK_YAW[0]:g} (right) to {LOOK_YAW[1]:g} (left). The arms turn along. \
It takes about 55 steps for each radian, and 15 more. The next walk or reach undoes it.
"""


def _describe_grasp(task: LoadedTask, config: RobotConfig, gait: Gait) -> str:
    grasp, thing = config.grasp, task.noun
    x, y, z = grasp.point
    spot = np.array(grasp.ball_from_pelvis)
    pick_spot = _listed(spot + np.copysign(gait.foot_room, spot))
    roll, pitch, yaw = grasp.palm_rpy
    other_shapes = "" if thing == "ball" else _OTHER_SHAPES
    return f"""\

A GRASP THAT WORKS (for the left hand, negate y, roll and yaw)
1. Stand so that the {thing} is at {pick_spot} in the base frame. Squat to \
level 1.
2. Turn the open palm to roll, pitch, yaw = {_listed((roll, pitch, yaw))} in the base frame, so \
that it faces down with the fingers sloping to the floor. drpy is the rotation from the palm's \
present orientation to that one.
3. A grasped {thing}'s centre sits at {_listed((x, y, z))} in the palm's frame. Bring that spot \
0.09 m above the {thing}, check with the wrist camera, and lower it onto the {thing}'s centre, \
to within 0.015 m.
4. Close the hand, raise it 0.1 m, and check that the {thing} came along. Squat to level 0.
5. Carry the {thing} 0.13 m above the table top. Stand so that the {task.goal_noun} is at \
{_listed(grasp.goal_from_pelvis)} in the base frame, facing the table.
6. Lower the {thing} until it touches the table, open the hand, and raise it. A dropped {thing} \
rolls or tips.
{other_shapes}"""


def manual_for(task: LoadedTask, settings: Config, gait: Gait, all_commands: bool = False) -> str:
    config, action_rate, thing = settings.robot, settings.task.timing.action_rate, task.noun
    base, squat, eef, grasp = config.base, config.squat, config.eef, config.grasp
    carry_box = ", ".join(f"{low:g} to {high:g}" for low, high in base.carry_box)
    about = "about " if "camera" in task.variation else ""
    mounts = "\n".join(
        f"  {name}: on {mount.link}, {about}{mount.fovy_deg:g} degrees from top to bottom"
        for name, mount in config.cameras.mounts.items()
    )
    if about:
        mounts += "\nMounts and fields of view differ between episodes; K and the poses are exact."
    depth = "There is no depth: meet that ray with a known height."
    if config.cameras.depth:
        depth = f"{DEPTH_NOTICE}: for each pixel, the metres along the camera's z to what it shows."
    drift = _DRIFT if config.odometry.drifts else ""
    newer = _describe_newer_commands(config, gait) if all_commands else ""
    recipe = _describe_grasp(task, config, gait) if task.has_usual_grasp else ""
    held = f"the {thing}" if task.has_usual_grasp else "a small thing"
    hints = f"\nHINTS FOR THIS TASK\n{task.hints().strip()}\n" if task.hints() else ""
    return f"""\
MANUAL OF THE UNITREE G1

Units are metres, seconds and radians. One action step is 1/{action_rate} s.

FRAMES
world: z is up, and the floor is at z = 0. All poses that you get are in this frame. Quaternions \
are w, x, y, z in files and in the Python client, and x, y, z, w in ROS messages.{drift}
base: level, at the pelvis, turning with its heading: x forwards, y left, z up.
palm: x along the open fingers, z towards the index finger. The right palm faces its +y, the left \
palm its -y. The origin is at the wrist end.
camera: x right, y down, z forwards. Pixel (u, v) sees along R * inverse(K) * (u, v, 1) from the \
camera's position, where R is its orientation. {depth}

CAMERAS ({config.cameras.width} x {config.cameras.height})
{mounts}
{_describe_head_view(config.cameras.mounts)}Each wrist camera looks past the fingers.

COMMANDS (omitted numbers are 0)
{{"kind": "base", "vx": 0.3, "vy": 0, "wz": 0, "duration": 2}}
  Walks forwards, left and anticlockwise, at up to {_listed(base.max_speed)}, for \
{base.default_duration:g} s unless told. Takes the duration plus {base.braking_steps} steps, a \
pure turn up to {base.turn_extra_steps} more. Rejected unless the crouch level is 0.
  {gait.habits}{_describe_top_speeds(gait, base.max_speed)}
  The robot still sways by a few centimetres when the command ends; a squat to level 0 waits that \
out. A turn on the spot can shift it by up to 0.07 m.
{{"kind": "squat", "level": 1, "duration": 0}}
  Level 0 is standing and 1 is deepest, from which a hand reaches the floor. Waits up to \
{squat.stillness_timeout:g} s for stillness, takes at least {squat.full_travel_time:g} s from 0 \
to 1, then {squat.settling_steps} steps. The palms keep their orientation and travel with the \
shoulders.
{{"kind": "eef", "arm": "right", "dpos": [0.1, 0, 0], "drpy": [0, 0, 0], "frame": "base", \
"duration": 0, "orient": "hold"}}
  Moves a palm in a straight line by dpos from where you last saw it, and turns it by drpy about \
the frame's fixed x, then y, then z axis. frame is "base" or "world". With orient "free", only \
the position counts. The body leans to help, and the feet stay. Takes at least a step per \
{eef.step_distance:g} m or {eef.step_angle:g} rad, plus {eef.settling_steps}, and first waits for \
stillness after a walk.
  "ok" means within {eef.position_tolerance * 1000:g} mm. "blocked" means that it pressed on \
something with {eef.blocked_force:g} N and backed off. "unreachable" means that it stopped as \
near as it could get.
{{"kind": "hand", "side": "right", "close": 1}}
  0 is open and 1 is closed. Takes {config.hand.steps} steps. The closure that you get back is \
measured: it stays below {grasp.empty_closure:g} with {held} in the hand.
{newer}{{"kind": "step", "setpoints": [[20 numbers], ...]}}
  For programs that steer continuously: one row for each action step. A row is vx, vy, wz, the \
crouch level, the left and then the right palm (x, y, z, qw, qx, qy, qz, from the floor between \
the ankles, x forwards), and the left and right closure. It costs steps, and no command.
{{"done": true}}
  Ends the episode.
Feedback says how far a command ended from its target. A wrong key or value is rejected, and counts.

REACH
Standing, the spot in which a hand holds {held} reaches about 0.55 m ahead of the pelvis at \
a height of 0.7 m. At level 1 it reaches the floor 0.15 to 0.4 m ahead of where the pelvis \
stood, and 0.1 to 0.35 m to its own side. Arms keep clear of the body by themselves. While \
walking, the palms keep their place in the base frame to within a few centimetres, so raise a \
hand well above the table before you walk up to it. A walk from a deep lean, or with a right palm \
outside x, y, z = {carry_box} (the left mirrors it), first spends up to a second of its duration \
on straightening up. Feet kick whatever lies in their way, and can trip over a low box. Keep the \
pelvis 0.25 m from a table's edge to turn, and 0.4 m to squat to level 1 facing it.
{recipe}{hints}"""
