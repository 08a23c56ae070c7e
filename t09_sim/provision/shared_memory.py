"""Fast DDS's shared-memory segments, which a killed process leaves behind."""

import fcntl
import os
import re
import time
from contextlib import suppress
from pathlib import Path

from t09_sim.common.paths import share_dir

_FOLDER = Path("/dev/shm")
_OVERHEAD = 2**20  # the most that Fast DDS adds to the size asked for
_YOUNGEST = 2.0  # s; a new segment may not be locked yet


def segment_size() -> int:
    profile = (share_dir() / "config/fastdds.xml").read_text()
    return int(re.findall(r"<segment_size>(\d+)", profile)[0])


def sweep_stale_segments() -> None:
    """Remove those that have our profile's size and whose owner, who holds a lock, is gone."""
    size = segment_size()
    for lock in _FOLDER.glob("fastrtps_" + "[0-9a-f]" * 16 + "_el"):
        segment = lock.with_name(lock.name.removesuffix("_el"))
        with suppress(OSError), lock.open("rb") as held:
            facts = segment.stat()
            is_ours = facts.st_uid == os.getuid() and 0 <= facts.st_size - size < _OVERHEAD
            if is_ours and time.time() - lock.stat().st_mtime > _YOUNGEST:
                fcntl.flock(held, fcntl.LOCK_EX | fcntl.LOCK_NB)
                segment.unlink()
                lock.unlink()
