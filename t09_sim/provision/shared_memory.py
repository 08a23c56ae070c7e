"""Fast DDS's shared-memory segments, which a killed process leaves behind."""

import fcntl
import os
import re
import shutil
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from t09_sim.common.paths import share_dir

_FOLDER = Path("/dev/shm")
_OVERHEAD = 2**20  # the most that Fast DDS adds to the size asked for
_LONGEST_START = 60.0  # s between a participant's segments; a busy machine may need several


def segment_size() -> int:
    profile = (share_dir() / "config/fastdds.xml").read_text()
    return int(re.findall(r"<segment_size>(\d+)", profile)[0])


def free_segments() -> int:
    """How many more participants there is room for."""
    with suppress(OSError):
        return shutil.disk_usage(_FOLDER).free // (segment_size() + _OVERHEAD)
    return 0


class _Segment(NamedTuple):
    path: Path
    size: int
    born: float


def sweep_stale_segments() -> None:
    """Remove those that participants with our profile left. Several may sweep at once."""
    size = segment_size()
    ours = [each for each in _stale_segments() if 0 <= each.size - size < _OVERHEAD]
    # ROS then gives each a second one, of the default size, which only its age ties to the first.
    # So it is looked for once the first is known to be stale, and removed while the first is there.
    seconds = [
        each
        for each in _stale_segments()
        if each.size < size and any(0 <= each.born - first.born < _LONGEST_START for first in ours)
    ]
    for segment in seconds + ours:
        segment.path.unlink(missing_ok=True)
        _lock_of(segment.path).unlink(missing_ok=True)


def _stale_segments() -> list[_Segment]:
    """This user's. An owner takes the lock before it makes the segment, and keeps it for life."""
    stale = []
    for path in _FOLDER.glob("fastrtps_" + "[0-9a-f]" * 16):
        with suppress(OSError), _lock_of(path).open("rb") as lock:
            # Shared, or another sweep would take this one for the owner.
            fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
            facts = os.fstat(lock.fileno())
            if facts.st_uid == os.getuid():
                stale.append(_Segment(path, path.stat().st_size, facts.st_mtime))
    return stale


def _lock_of(segment: Path) -> Path:
    return segment.with_name(f"{segment.name}_el")
