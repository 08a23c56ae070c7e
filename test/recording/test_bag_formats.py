"""The ways in which rosbag2 stores a bag, made here from a small one of the first release."""

import shutil
from pathlib import Path

import pytest
from rosbags.rosbag2 import CompressionFormat, CompressionMode, Reader, StoragePlugin, Writer

from t09_sim.common.errors import InputError
from t09_sim.recording.bag import find_bag_files, first_setup, open_bag

RELEASED = Path(__file__).with_name("format_1") / "bag"


def read(place):
    with open_bag(find_bag_files(place)) as bag:
        return sorted((each.time_ns, each.topic, each.type, each.data) for each in bag.messages())


def convert(folder, storage, mode="NONE"):
    writer = Writer(folder, version=9, storage_plugin=StoragePlugin[storage])
    writer.set_compression(CompressionMode[mode], CompressionFormat.ZSTD)
    with Reader(RELEASED) as reader, writer:
        copies = {
            each.id: writer.add_connection(
                each.topic, each.msgtype, msgdef=each.msgdef.data, rihs01=each.digest
            )
            for each in reader.connections
        }
        for connection, time_ns, data in reader.messages():
            writer.write(copies[connection.id], time_ns, data)
    return folder


@pytest.mark.parametrize("mode", ["NONE", "FILE", "MESSAGE"])
@pytest.mark.parametrize("storage", ["MCAP", "SQLITE3"])
def test_every_storage_and_compression_gives_the_same_messages(tmp_path, storage, mode):
    made = convert(tmp_path / "bag", storage, mode)
    folder, expected = made.rename(tmp_path / "run #1? 50%"), read(RELEASED)
    assert len(expected) > 150
    assert read(folder) == read(find_bag_files(folder)[0]) == expected
    assert first_setup(find_bag_files(folder))[0] == "/t09/truth/episode"


@pytest.mark.parametrize("storage", ["MCAP", "SQLITE3"])
@pytest.mark.parametrize("metadata", [None, "", "rosbag2_bagfile_information: {vers"])
def test_a_killed_writers_metadata_is_not_needed(tmp_path, storage, metadata):
    file = convert(tmp_path / "bag", storage) / "metadata.yaml"
    file.unlink()
    if metadata is not None:
        file.write_text(metadata)
    assert read(tmp_path) == read(RELEASED)


@pytest.mark.parametrize(("storage", "mode"), [("SQLITE3", "NONE"), ("MCAP", "FILE")])
def test_a_damaged_bag_is_named(tmp_path, storage, mode):
    (file,) = find_bag_files(convert(tmp_path / "bag", storage, mode))
    file.write_bytes(file.read_bytes()[:3000])
    with pytest.raises(InputError, match=f"cannot read the bag in {tmp_path}"):
        read(tmp_path)


def test_a_compressed_file_without_its_metadata_says_so(tmp_path):
    (file,) = find_bag_files(convert(tmp_path / "bag", "MCAP", "FILE"))
    with pytest.raises(InputError, match=r"metadata\.yaml"):
        read(shutil.copy(file, tmp_path))
