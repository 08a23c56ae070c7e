"""What users stored with a release has to open in every later one.

The stored bag has a stand-in for the URDF, which is not ours to commit.
"""

import shutil
from pathlib import Path

from support.processes import read_json, t09
from t09_sim.common.leases import leased_domain
from t09_sim.evidence.folder import StoredEpisode


def test_a_run_of_format_1_opens_whole(tmp_path):
    folder = shutil.copytree(Path(__file__).with_name("format_1"), tmp_path / "run")
    stored = StoredEpisode(folder)
    assert (len(stored.states), stored.config.robot.cameras.width) == (31, 32)
    assert [record.feedback.status for record in stored.commands] == ["ok", "rejected"]
    t09("audit", folder)
    t09("report", folder)
    with leased_domain() as domain:
        replay = ("launch", "replay", f"bag:={folder}", "rate:=0", f"out:={tmp_path / 'again'}")
        t09(*replay, env={"ROS_DOMAIN_ID": str(domain)})
    again = read_json(tmp_path / "again/result.json")
    assert again | stored.result == again
