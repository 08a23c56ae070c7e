"""A changed field changes a type's hash, and breaks compiled clients and old bags."""

from pathlib import Path

from ament_index_python import get_package_share_path

from support.processes import read_json


def test_type_hashes_are_those_of_the_first_release():
    built = {
        entry["type_name"]: entry["hash_string"]
        for file in get_package_share_path("t09_msgs").glob("*/*.json")
        for entry in read_json(file)["type_hashes"][:1]
    }
    pinned = read_json(Path(__file__).with_name("type_hashes.json"))
    assert len(pinned) == 18
    assert {name: built.get(name) for name in pinned} == pinned
