"""The options of an export."""

from typing import Annotated

from pydantic import BeforeValidator, Field

from t09_sim.common.errors import InputError, describe_unknown
from t09_sim.env.option_base import Options, Text
from t09_sim.env.option_groups import ImageSize, State
from t09_sim.robot.policy_inputs import USUAL_IMAGE_SIZE

_FORMATS = {"3": "v3.0", "3.0": "v3.0", "2.1": "v2.1"}


def _format(value: object) -> str:
    number = str(value).strip().lower().removeprefix("v")
    if number not in _FORMATS:
        raise InputError(describe_unknown("format", value, ("v3.0", "v2.1")))
    return _FORMATS[number]


class ExportOptions(Options):
    """What a dataset holds."""

    image_size: ImageSize = USUAL_IMAGE_SIZE
    state: State = "full"
    cameras: Text = Field("", description="the cameras to draw, such as cam_head; by default all")
    format: Annotated[str, BeforeValidator(_format)] = Field(
        "v3.0", description="LeRobot's format: v3.0, or v2.1 for openpi and GR00T"
    )
    skip_pauses: bool = Field(
        False, description="leave out the frames in which nothing moves and the action stays"
    )
    all: bool = Field(False, description="take the episodes that failed too")
    workers: int = Field(0, ge=0, description="processes to use; by default one for each core")
