"""Reads rosbag2 bags in MCAP files, also those whose writer was killed."""

import heapq
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any

from mcap import records
from mcap.reader import McapReader, make_reader
from mcap.stream_reader import StreamReader
from mcap.writer import Writer

from t09_sim.common.errors import InputError
from t09_sim.common.files import staged

_MAGIC = b"\x89MCAP0\r\n"
_SETUP_TOPIC = "/truth/episode"


@dataclass(frozen=True)
class Recorded:
    topic: str
    type: str
    time_ns: int
    data: bytes  # CDR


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
