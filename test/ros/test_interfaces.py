"""A changed field changes a type's hash, and breaks compiled clients and old bags."""

import sys
from pathlib import Path

from ament_index_python import get_package_share_path

from support.processes import read_json, run


def test_every_type_keeps_the_hash_that_it_was_released_with():
    built = {
        entry["type_name"]: entry["hash_string"]
        for file in get_package_share_path("t09_msgs").glob("*/*.json")
        for entry in read_json(file)["type_hashes"][:1]
    }
    first, later = (
        read_json(Path(__file__).with_name(name))
        for name in ("type_hashes.json", "later_type_hashes.json")
    )
    assert len(first) == 18
    assert built == later | first


def test_a_cv_bridge_that_cannot_be_imported_harms_neither_client_nor_nodes():
    """As a system's, which is built for NumPy 1, beside NumPy 2."""
    modules = ("client.robot", "ros.simulator.__main__", "ros.player", "ros.image_decoder")
    imports = ", ".join(f"t09_sim.{each}" for each in modules)
    run([sys.executable, "-c", f"import sys; sys.modules['cv_bridge'] = None; import {imports}"])
