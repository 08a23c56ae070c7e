"""What a result depends on besides its options. `compare` and `--resume` both ask this record."""

from dataclasses import asdict, dataclass
from typing import Any

from t09_sim.common.own_code import Code, list_changed_files
from t09_sim.scene.fingerprint import scene_sha256
from t09_sim.tasks.protocol import EpisodeSetup


@dataclass(frozen=True)
class Dependencies:
    """A part is empty if it is built in, or if the release that wrote it did not keep it."""

    scene_sha256: str
    task_code: Code
    agent_code: Code

    @classmethod
    def of(cls, setup: EpisodeSetup) -> "Dependencies":
        return cls(scene_sha256(setup.scene), setup.task_code, setup.agent_code)

    @classmethod
    def from_json(cls, values: dict[str, Any]) -> "Dependencies":
        """From a result, or from an evaluation's protocol."""
        scene = values.get("scene_sha256", "")
        return cls(scene, values.get("task_code", {}), values.get("agent_code", {}))

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    def changed_task_files(self, other: "Dependencies") -> list[str]:
        return list_changed_files(self.task_code, other.task_code)

    def changed_agent_files(self, other: "Dependencies") -> list[str]:
        return list_changed_files(self.agent_code, other.agent_code)

    def describe_changed_code(self, now: "Dependencies") -> str:
        """Nothing if the code is the same."""
        if files := self.changed_task_files(now):
            return f"the task's code has changed ({', '.join(files)})"
        if files := self.changed_agent_files(now):
            return f"the agent's code has changed ({', '.join(files)})"
        return ""

    def has_scene_of(self, other: "Dependencies") -> bool:
        is_known = self.scene_sha256 and other.scene_sha256
        return not is_known or self.scene_sha256 == other.scene_sha256
