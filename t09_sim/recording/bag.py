"""Reads rosbag2 bags: MCAP or sqlite3, compressed or not, and those whose writer was killed."""

import heapq
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, TYPE_CHECKING, Any

import yaml
from mcap import records
from mcap.stream_reader import StreamReader
from mcap.writer import Writer

from t09_sim.common.errors import InputError, describe_error
from t09_sim.common.files import staged

if TYPE_CHECKING:
    from rosbags.rosbag2 import Reader

_SUFFIXES = (".mcap", ".db3", ".zstd")
_MAGIC = b"\x89MCAP0\r\n"
_SETUP_TOPIC = "/truth/episode"


@dataclass(frozen=True)
class Recorded:
    """One message of a bag."""

    topic: str
    type: str
    time_ns: int
    data: bytes  # CDR


def find_bag_files(place: str | Path) -> list[Path]:
    def inside(folder: Path) -> list[Path]:
        return sorted(each for each in folder.glob("[!.]*") if each.suffix in _SUFFIXES)

    path = Path(place)
    files = [path] if path.is_file() else inside(path) or inside(path / "bag")
    if not place or not files:
        raise InputError(
            f"found no .mcap file, nor a .db3 or .zstd one, at {str(place)!r}; give bag:=FOLDER "
            "of a recorded run"
        )
    return files


def repair_all(out: Path) -> None:
    """The bags of a launch whose recorder may have been killed."""
    for file in out.glob("**/bag/[!.]*.mcap"):
        repair(file)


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
    """The topics and messages of an open bag."""

    def __init__(self, place: Path, readers: Sequence["Reader"]) -> None:
        self._place, self._readers = place, readers
        self.types: dict[str, str] = {
            connection.topic: connection.msgtype
            for reader in readers
            for connection in reader.connections
            if connection.msgcount
        }

    def messages(self) -> Iterator[Recorded]:
        """In the order of their recorded times."""
        with _reading(self._place):
            streams = (reader.messages() for reader in self._readers)
            for connection, time_ns, data in heapq.merge(*streams, key=lambda item: item[1]):
                yield Recorded(connection.topic, connection.msgtype, time_ns, bytes(data))


@contextmanager
def open_bag(files: Sequence[Path]) -> Iterator[BagReader]:
    from rosbags.rosbag2 import Reader  # slow to import, and every launch imports this module

    folder = files[0].parent
    with ExitStack() as stack:
        # Links give plain names: `rosbags` puts a database's path into a URI without quoting it.
        scratch = Path(stack.enter_context(TemporaryDirectory(prefix="t09-bag-")))
        with _reading(folder):
            if _is_compressed(folder):
                (scratch / "bag").symlink_to(folder.absolute())
                sources = [scratch / "bag"]
            else:  # file by file, because a killed writer leaves no metadata.yaml, or an old one
                sources = [_readable(file, scratch / str(n)) for n, file in enumerate(files)]
            readers = [stack.enter_context(Reader(source)) for source in sources]
        yield BagReader(folder, readers)


def _is_compressed(folder: Path) -> bool:
    """By rosbag2, which says so only in the metadata. MCAP's own compression does not count."""
    with suppress(OSError, ValueError, yaml.YAMLError, LookupError, TypeError):
        metadata = yaml.safe_load((folder / "metadata.yaml").read_bytes())
        return bool(metadata["rosbag2_bagfile_information"]["compression_format"])
    return False


def _readable(file: Path, stand_in: Path) -> Path:
    if file.suffix == ".zstd":
        raise InputError(f"{file} is compressed, and needs its bag's metadata.yaml beside it")
    stand_in = stand_in.with_suffix(".db3" if file.suffix == ".db3" else ".mcap")
    if file.suffix == ".db3" or not repair(file, stand_in):
        stand_in.symlink_to(file.absolute())
    return stand_in


@contextmanager
def _reading(folder: Path) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # damage can be anywhere, and each layer has its own error for it
        raise InputError(f"cannot read the bag in {folder}: {describe_error(error)}") from error


def first_setup(files: Sequence[Path]) -> tuple[str, bytes]:
    """The topic and the CDR of the first `truth/episode`."""
    with open_bag(files) as bag:
        if any(topic.endswith(_SETUP_TOPIC) for topic in bag.types):
            return next(
                (it.topic, it.data) for it in bag.messages() if it.topic.endswith(_SETUP_TOPIC)
            )
    raise InputError(
        f"{files[0]} has no truth/episode topic, so it cannot be judged. Record on the ground "
        "truth's domain."
    )
