"""The sweep's timing. Real participants are swept in `launching/test_failures.py`."""

import fcntl
import os
import time
import uuid

import pytest

from t09_sim.provision import shared_memory
from t09_sim.provision.shared_memory import segment_size, sweep_stale_segments

OURS, DEFAULT = segment_size() + 800_000, 549_408


@pytest.fixture
def leave(tmp_path, monkeypatch):
    """Makes a segment of that size and age in seconds. Returns its lock."""
    monkeypatch.setattr(shared_memory, "_FOLDER", tmp_path)
    now = time.time()

    def make(size, age):
        segment = tmp_path / f"fastrtps_{uuid.uuid4().hex[:16]}"
        lock = segment.with_name(f"{segment.name}_el")
        for path in (segment, lock):
            path.touch()
        os.truncate(segment, size)
        os.utime(lock, (now - age, now - age))
        return lock

    return make


@pytest.mark.parametrize(
    ("first", "second"),
    [(100, 100), (100, 95), (2.2, 1.5), (0, 0)],
    ids=["together", "after a stall", "killed soon", "killed at once"],
)
def test_one_sweep_takes_both_segments_of_a_participant(tmp_path, leave, first, second):
    leave(OURS, first)
    leave(DEFAULT, second)
    sweep_stale_segments()
    assert not list(tmp_path.iterdir())


def test_another_sweep_hides_nothing(tmp_path, leave):
    leave(OURS, 100)
    with leave(DEFAULT, 100).open("rb") as lock:
        fcntl.flock(lock, fcntl.LOCK_SH)
        sweep_stale_segments()
    assert not list(tmp_path.iterdir())


def test_what_is_in_use_or_not_ours_stays(leave):
    stale, in_use = leave(OURS, 100), leave(DEFAULT, 100)
    others = [leave(DEFAULT, 101), leave(DEFAULT, 10), leave(4 * OURS, 100)]
    with in_use.open("rb") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        sweep_stale_segments()
    assert not stale.exists()
    assert all(lock.exists() for lock in [in_use, *others])
