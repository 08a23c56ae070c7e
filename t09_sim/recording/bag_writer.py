"""Writes rosbag2 bags in MCAP files."""

# Not the writer of `rosbags`: it cannot flush, so a kill loses the last megabyte and the metadata.

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml
from mcap.writer import Writer

from t09_sim.common.files import write_bytes

_FOREVER = {"sec": 9223372036, "nsec": 854775807}  # how rosbag2 writes an unlimited duration


@dataclass(frozen=True)
class Topic:
    """A topic's name, message type and queue depth, as a bag records them."""

    name: str
    type: str
    type_hash: str
    definition: str
    depth: int

    @property
    def profiles(self) -> list[dict[str, Any]]:
        profile = {
            "history": "keep_last",
            "depth": self.depth,
            "reliability": "reliable",
            "durability": "transient_local",
            "deadline": dict(_FOREVER),
            "lifespan": dict(_FOREVER),
            "liveliness": "automatic",
            "liveliness_lease_duration": dict(_FOREVER),
            "avoid_ros_namespace_conventions": False,
        }
        return [profile]


class BagWriter:
    """Writes one bag, and keeps it readable while it does."""

    def __init__(self, folder: Path, topics: Sequence[Topic], start_ns: int) -> None:
        folder.mkdir(parents=True)
        self._folder, self._topics = folder, topics
        self._file = (folder / f"{folder.name}_0.mcap").open("xb")
        self._writer = Writer(self._file)
        self._writer.start(profile="ros2")
        schemas = {
            kind: self._writer.register_schema(kind, "ros2msg", definition.encode())
            for kind, definition in {topic.type: topic.definition for topic in topics}.items()
        }
        self._channels = {
            topic.name: self._writer.register_channel(
                topic.name,
                "cdr",
                schemas[topic.type],
                {
                    "offered_qos_profiles": yaml.safe_dump(topic.profiles, sort_keys=False),
                    "topic_type_hash": topic.type_hash,
                },
            )
            for topic in topics
        }
        self._counts: Counter[str] = Counter()
        self._start_ns = self._end_ns = start_ns
        self._is_dirty = False

    def write(self, topic: str, time_ns: int, data: bytes) -> None:
        self._writer.add_message(self._channels[topic], time_ns, data, time_ns, self._counts[topic])
        self._counts[topic] += 1
        self._end_ns, self._is_dirty = max(self._end_ns, time_ns), True

    def flush(self) -> None:
        """All that was written so far survives the death of this process."""
        if self._is_dirty:
            self._is_dirty = False
            self._writer.flush()
            self._write_metadata()

    def close(self) -> None:
        with self._file:
            self._writer.finish()
        self._write_metadata()

    def _write_metadata(self) -> None:
        name = Path(self._file.name).name

        def span() -> dict[str, Any]:
            return {
                "starting_time": {"nanoseconds_since_epoch": self._start_ns},
                "duration": {"nanoseconds": self._end_ns - self._start_ns},
                "message_count": self._counts.total(),
            }

        topics = [
            {
                "topic_metadata": {
                    "name": topic.name,
                    "type": topic.type,
                    "serialization_format": "cdr",
                    "offered_qos_profiles": topic.profiles,
                    "type_description_hash": topic.type_hash,
                },
                "message_count": self._counts[topic.name],
            }
            for topic in self._topics
        ]
        information = {
            "version": 9,
            "storage_identifier": "mcap",
            **span(),
            "topics_with_message_count": topics,
            "compression_format": "",
            "compression_mode": "",
            "relative_file_paths": [name],
            "files": [{"path": name, **span()}],
            "custom_data": None,
            "ros_distro": "jazzy",
        }
        dumper = getattr(yaml, "CSafeDumper", yaml.SafeDumper)
        text = yaml.dump(
            {"rosbag2_bagfile_information": information}, Dumper=dumper, sort_keys=False
        )
        write_bytes(self._folder / "metadata.yaml", text.encode())
