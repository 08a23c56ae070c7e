"""What each MCP tool takes, in the part of JSON Schema that hosted models' APIs all accept.

That leaves out `prefixItems`, `$ref`, `anyOf`, `default` and `title`. No one form suits all modes:
strict modes demand `additionalProperties`, which Gemini's `parameters` refuse. So there are two.
"""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from t09_sim.robot.config import RobotConfig
from t09_sim.robot.joints import SIDES
from t09_sim.robot.limits import LOOK_PITCH, LOOK_YAW, MOST_REACH_FORCE, MOST_WALK_FORCE

Schema = dict[str, Any]
ALL_CAMERAS = "all"
_BOUNDS = ("minimum", "maximum", "minItems", "maxItems")


def input_schemas(config: RobotConfig | None, *, all_commands: bool = False) -> dict[str, Schema]:
    """By tool name. `config` is None if only the simulator knows it."""
    standard = config or RobotConfig.from_defaults("robot")
    cameras, walk = list(standard.cameras.mounts), standard.base

    def speed(meaning: str, axis: int) -> Schema:
        most = walk.max_speed[axis]
        text = f"{meaning}, from {-most:g} to {most:g}"
        if config is None:
            return _number(f"{text} unless the manual says otherwise. Default 0.")
        return _number(f"{text}. Default 0.", minimum=-most, maximum=most)

    camera = _choice("The camera. Default cam_head.", cameras)
    least_time = _number("The least time to take, in s, 0 or more. Default 0.", minimum=0)
    return {
        "read_manual": _object(),
        "observe": _object(
            camera=_choice("Whose image to show. Default all.", [ALL_CAMERAS, *cameras]),
            crop=_array(
                "The part of the image to show, in pixels: [left, top, width, height]. "
                "Default [], the whole image.",
                "integer",
                maxItems=4,
            ),
        ),
        "pixel_to_point": _object(
            ("u", "v"),
            camera=camera,
            u=_number("The column in the whole image, in pixels from 0 at the left.", minimum=0),
            v=_number("The row in the whole image, in pixels from 0 at the top.", minimum=0),
            height=_number(
                "The point's height above the floor, in m: the radius for the centre of a "
                "ball on the floor, the table's height for its top. Default 0."
            ),
        ),
        "point_to_pixel": _object(
            ("point",), camera=camera, point=_vector("[x, y, z] in the world frame, in m.")
        ),
        "base": _object(
            vx=speed("Speed forwards, in m/s", 0),
            vy=speed("Speed to the left, in m/s", 1),
            wz=speed("Turning speed, anticlockwise, in rad/s", 2),
            duration=_number(f"In s, 0 or more. Default {walk.default_duration:g}.", minimum=0),
        ),
        "squat": _object(
            level=_number("From 0 (standing) to 1 (deepest). Default 0.", minimum=0, maximum=1),
            duration=least_time,
        ),
        "eef": _object(
            ("arm",),
            arm=_choice("The arm to move.", SIDES),
            dpos=_vector(
                "The shift [x, y, z] along the frame's axes, in m. One longer than "
                f"{standard.eef.max_distance:g} m is out of reach. Default [0, 0, 0]."
            ),
            drpy=_vector(
                "The turn [roll, pitch, yaw] about the frame's fixed x, y and z axes, in rad, "
                "each from -3.14 to 3.14. Default [0, 0, 0]."
            ),
            frame=_choice(
                "base: x forwards, y left, z up, turning with the robot. world: the room's axes. "
                "Default base.",
                ("base", "world"),
            ),
            duration=least_time,
            orient=_choice(
                "hold: end in the orientation that drpy gives. free: only the position counts. "
                "Default hold.",
                ("hold", "free"),
            ),
        ),
        "hand": _object(
            ("side",),
            side=_choice("The hand to move.", SIDES),
            close=_number("From 0 (open) to 1 (closed). Default 0.", minimum=0, maximum=1),
        ),
        **(_newer_schemas(least_time) if all_commands else {}),
        "finish": _object(),
    }


def _newer_schemas(least_time: Schema) -> dict[str, Schema]:
    def force(most: float) -> Schema:
        text = f"The contact, in N, up to which it goes on, from 0 to {most:g}."
        return _number(f"{text} Default 0, which is the task's limit.", minimum=0, maximum=most)

    def angle(meaning: str, low: float, high: float) -> Schema:
        text = f"{meaning}, in rad, from {low:g} to {high:g}. Default 0."
        return _number(text, minimum=low, maximum=high)

    # Flat, with [] for what is left out: strict modes have no optional object.
    targets = {}
    for side in SIDES:
        targets[f"{side}_position"] = _array(
            f"[x, y, z] of the {side} palm, in m. Default [], which leaves it.",
            "number",
            maxItems=3,
        )
        targets[f"{side}_rpy"] = _array(
            f"[roll, pitch, yaw] of the {side} palm about the frame's fixed axes, in rad. "
            "Default [], which keeps its orientation.",
            "number",
            maxItems=3,
        )
    frames = "base: from the floor between the ankles, x forwards. world: the room's."
    return {
        "go_to": _object(
            ("x", "y", "yaw"),
            x=_number("Where to stand, in m."),
            y=_number("Where to stand, in m."),
            yaw=_number("The heading, anticlockwise, in rad."),
            frame=_choice(f"{frames} Default world.", ("world", "base")),
            force=force(MOST_WALK_FORCE),
        ),
        "reach": _object(
            (),
            **targets,
            frame=_choice(f"{frames} Default base.", ("base", "world")),
            point=_choice(
                "What goes there: the palm, or the spot that holds a thing. Default palm.",
                ("palm", "grasp"),
            ),
            torso=_choice(
                "free: it leans to help. still: it does not. Default free.", ("free", "still")
            ),
            force=force(MOST_REACH_FORCE),
            duration=least_time,
        ),
        "look": _object(pitch=angle("Downwards", *LOOK_PITCH), yaw=angle("To the left", *LOOK_YAW)),
    }


def nest_palm_targets(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """The tool `reach`'s arguments as that command's fields."""
    fields = dict(arguments)
    for side in SIDES:
        given = {key: fields.pop(f"{side}_{key}", None) for key in ("position", "rpy")}
        target = {key: value for key, value in given.items() if value not in (None, [])}
        if target:
            fields[side] = target
    return fields


def make_strict(schema: Schema) -> Schema:
    """For OpenAI's strict mode, which has no optional field, and Anthropic's, which has no bound.

    The descriptions still give the bounds and the defaults.
    """
    properties = {
        name: {keyword: value for keyword, value in each.items() if keyword not in _BOUNDS}
        for name, each in schema["properties"].items()
    }
    closed = {"required": list(properties), "additionalProperties": False}
    return {"type": "object", "properties": properties, **closed}


def _object(required: Collection[str] = (), **properties: Schema) -> Schema:
    schema = {"type": "object", "properties": properties}
    return {**schema, "required": list(required)} if required else schema


def _number(description: str, **bounds: float) -> Schema:
    return {"type": "number", "description": description, **bounds}


def _choice(description: str, choices: Sequence[str]) -> Schema:
    return {"type": "string", "description": description, "enum": list(choices)}


def _array(description: str, kind: str, **bounds: int) -> Schema:
    return {"type": "array", "description": description, "items": {"type": kind}, **bounds}


def _vector(description: str) -> Schema:
    return _array(description, "number", minItems=3, maxItems=3)
