"""rosbag2 bags in MCAP files: writing, and reading also those whose writer was killed."""

import heapq
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any

import yaml
from mcap import records
from mcap.reader import McapReader, make_reader
from mcap.stream_reader import StreamReader
from mcap.writer import Writer

from t09_sim.common.errors import InputError
from t09_sim.common.files import staged, write_bytes

_MAGIC = b"\x89MCAP0\r\n"
_SETUP_TOPIC = "/truth/episode"
_FOREVER = {"sec": 9223372036, "nsec": 854775807}  # how rosbag2 writes an unlimited duration


@dataclass(frozen=True)
class Topic:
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


@dataclass(frozen=True)
class Recorded:
    topic: str
    type: str
    time_ns: int
    data: bytes  # CDR


class BagWriter:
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


def find_bag_files(place: str | Path) -> list[Path]:
    path = Path(place)
    files = (
        [path]
        if path.is_file()
        else sorted(path.glob("[!.]*.mcap")) or sorted(path.glob("bag/[!.]*.mcap"))
    )
    if not place or not files:
        raise InputError(
            f"found no .mcap file at {str(place)!r}; give bag:=FOLDER of a recorded run"
        )
    return files


def repair(file: Path, repaired: Path | None = None) -> bool:
    """Give an unfinished file its index, with all the messages that can be read. False if whole."""
    with file.open("rb") as stream:
        if stream.read(len(_MAGIC)) != _MAGIC:
            raise InputError(f"{file} is not an MCAP file")
        stream.seek(-len(_MAGIC), 2)
        if stream.tell() and stream.read() == _MAGIC:
            return False
        stream.seek(0)
        with staged(repaired or file) as temporary, temporary.open("wb") as copy:
            _copy_records(stream, copy)
    return True


def _copy_records(stream: IO[bytes], copy: IO[bytes]) -> None:
    writer, schemas, channels = Writer(copy), {}, {}
    writer.start(profile="ros2")
    for record in _until_broken(StreamReader(stream).records):
        if isinstance(record, records.Schema) and record.id not in schemas:
            schemas[record.id] = writer.register_schema(record.name, record.encoding, record.data)
        elif isinstance(record, records.Channel) and record.id not in channels:
            channels[record.id] = writer.register_channel(
                record.topic, record.message_encoding, schemas[record.schema_id], record.metadata
            )
        elif isinstance(record, records.Message):
            writer.add_message(
                channels[record.channel_id],
                record.log_time,
                record.data,
                record.publish_time,
                record.sequence,
            )
    writer.finish()


def _until_broken(source: Iterator[Any]) -> Iterator[Any]:
    with suppress(Exception):  # a cut can fall anywhere, and each layer has its own error for it
        yield from source


class BagReader:
    def __init__(self, readers: Sequence[McapReader]) -> None:
        self._readers = readers
        self.types: dict[str, str] = {
            channel.topic: summary.schemas[channel.schema_id].name
            for reader in readers
            if (summary := reader.get_summary())
            for channel in summary.channels.values()
        }

    def messages(self) -> Iterator[Recorded]:
        """In the order of their recorded times."""
        streams = (reader.iter_messages() for reader in self._readers)
        for _, channel, message in heapq.merge(*streams, key=lambda item: item[2].log_time):
            yield Recorded(channel.topic, self.types[channel.topic], message.log_time, message.data)


@contextmanager
def open_bag(files: Sequence[Path]) -> Iterator[BagReader]:
    with ExitStack() as stack:
        scratch, readers = Path(stack.enter_context(TemporaryDirectory(prefix="t09-bag-"))), []
        for file in files:
            whole = scratch / file.name if repair(file, scratch / file.name) else file
            readers.append(make_reader(stack.enter_context(whole.open("rb"))))
        yield BagReader(readers)


def recorded_namespace(files: Sequence[Path]) -> str:
    with open_bag(files) as bag:
        for topic in bag.types:
            if topic.endswith(_SETUP_TOPIC):
                return topic.removesuffix(_SETUP_TOPIC) or "/"
    raise InputError(
        f"{files[0]} has no truth/episode topic, so it cannot be judged. Record on the ground "
        "truth's domain."
    )
