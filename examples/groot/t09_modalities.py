"""For GR00T's --modality-config-path, with `t09 export --format v2.1 --state setpoint`.

The names are those in the dataset's meta/modality.json. With the full state, it also has `joints`.
"""

from gr00t.configs.data.embodiment_configs import register_modality_config
from gr00t.data.embodiment_tags import EmbodimentTag
from gr00t.data.types import (
    ActionConfig,
    ActionFormat,
    ActionRepresentation,
    ActionType,
    ModalityConfig,
)

CAMERAS = ["cam_head", "cam_left_wrist", "cam_right_wrist"]
SETPOINT = ["velocity", "crouch", "left_palm", "right_palm", "hands"]
HORIZON = 16
# GR00T's own formats for a hand's pose have no quaternions, so palms go in as plain numbers.
AS_GIVEN = ActionConfig(ActionRepresentation.ABSOLUTE, ActionType.NON_EEF, ActionFormat.DEFAULT)

MODALITIES = {
    "video": ModalityConfig([0], CAMERAS),
    "state": ModalityConfig([0], SETPOINT[1:]),  # a state's velocity is always 0
    "action": ModalityConfig(
        list(range(HORIZON)), SETPOINT, action_configs=[AS_GIVEN] * len(SETPOINT)
    ),
    "language": ModalityConfig([0], ["annotation.human.task_description"]),
}
register_modality_config(MODALITIES, EmbodimentTag.NEW_EMBODIMENT)
