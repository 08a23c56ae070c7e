"""Fast DDS's shared-memory segments, which a killed process leaves behind."""

import fcntl
import os
import re
import shutil
import time
from contextlib import suppress
from pathlib import Path

from t09_sim.common.paths import share_dir

_FOLDER = Path("/dev/shm")
_OVERHEAD = 2**20  # the most that Fast DDS adds to the size asked for
_TWINS = 1.0  # s
_YOUNGEST = 2.0  # s; a new segment may not be locked yet


def segment_size() -> int:
    profile = (share_dir() / "config/fastdds.xml").read_text()
    return int(re.findall(r"<segment_size>(\d+)", profile)[0])


def free_segments() -> int:
    """How many more participants there is room for."""
    with suppress(OSError):
        return shutil.disk_usage(_FOLDER).free // (segment_size() + _OVERHEAD)
    return 0


def sweep_stale_segments() -> None:
    """Remove those of participants with our profile, once the owner of their lock is gone."""
    size, stale = segment_size(), {}
    for lock in _FOLDER.glob("fastrtps_" + "[0-9a-f]" * 16 + "_el"):
        with suppress(OSError), lock.open("rb") as held:
            facts = os.fstat(held.fileno())
            if facts.st_uid == os.getuid() and time.time() - facts.st_mtime > _YOUNGEST:
                fcntl.flock(held, fcntl.LOCK_EX | fcntl.LOCK_NB)
                stale[lock] = (
                    facts.st_mtime,
                    0 <= _segment_of(lock).stat().st_size - size < _OVERHEAD,
                )
    # ROS gives each participant a second segment, of the default size, at the same moment.
    births = [born for born, has_our_size in stale.values() if has_our_size]
    for lock, (born, _) in stale.items():
        if any(abs(born - other) < _TWINS for other in births):
            _segment_of(lock).unlink(missing_ok=True)
            lock.unlink(missing_ok=True)


def _segment_of(lock: Path) -> Path:
    return lock.with_name(lock.name.removesuffix("_el"))
