"""Commands and results in one line, for terminals, pictures and pages."""

import json
import re
from typing import Any

_LINE_LENGTH = 200
_USUAL = (None, 0, [0, 0, 0], "hold", "base")
_STEP = re.compile(r'"kind"\s*:\s*"step"')


def is_step(command_json: str) -> bool:
    return _STEP.search(command_json) is not None


def describe_command(command_json: str) -> str:
    """Such as `base vx=0.3 duration=2`."""
    if is_step(command_json):
        return "step"
    try:
        fields = json.loads(command_json, parse_float=lambda text: round(float(text), 2) + 0.0)
        words = [str(fields.pop("kind", "base"))]
        words += [
            f"{name}={value}".replace(" ", "").replace("'", "")
            for name, value in fields.items()
            if value not in _USUAL
            or (words[0], name) == ("go_to", "frame")
            or name in ("level", "close", "x", "y", "yaw")
            if (name, value) not in (("point", "palm"), ("torso", "free"))
        ]
    except (ValueError, TypeError, AttributeError, RecursionError):
        words = [command_json]
    return printable(" ".join(words))[:_LINE_LENGTH]


def printable(text: str) -> str:
    """Without what could steer a terminal."""
    return "".join(filter(str.isprintable, text))


def describe_result(result: dict[str, Any]) -> str:
    parts = describe_verdict(result), describe_ranking(result["changed"]), _describe_pace(result)
    return " ".join(filter(None, parts))


def _describe_pace(result: dict[str, Any]) -> str:
    if "real_time_factor" not in result:
        return ""
    late = "" if result["kept_up"] else ": the machine could not keep up"
    digits = 2 if result["kept_up"] else 3  # 0.979 must not read as the 0.98 that is enough
    return f"[real-time factor {result['real_time_factor']:.{digits}f}{late}]"


def describe_ranking(changed: list[str]) -> str:
    """Nothing for the standard task."""
    return f"[unranked; changed: {', '.join(changed)}]" if changed else ""


def describe_verdict(result: dict[str, Any]) -> str:
    if result["outcome"] != "judged":
        return f"ERROR, no score: {result['detail']}"
    if result["success"]:
        strict = " (strict)" if result["strict"] else ""
        return f"SUCCESS{strict}, score {result['score']:g}"
    return f"FAILURE ({result['failure']}), score {result['score']:g}: {result['detail']}"
