"""Draws cameras in a new process, for one in which OpenGL no longer works."""

import pickle
import subprocess
import sys
from contextlib import suppress
from typing import IO, Any, cast

from t09_sim.common.errors import T09Error
from t09_sim.common.geometry import Images

_PROGRAM = "from t09_sim.drawing.renderer import serve_drawings; serve_drawings()"


class DrawingProcess:
    """It ends when its input closes, and so never outlives this process."""

    def __init__(self) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", _PROGRAM], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        self._orders = cast(IO[bytes], self._process.stdin)
        self._answers = cast(IO[bytes], self._process.stdout)

    def draw(self, order: tuple[Any, ...]) -> Images:
        try:
            pickle.dump(order, self._orders)
            self._orders.flush()
            return cast(Images, pickle.load(self._answers))
        except (OSError, EOFError) as error:
            raise T09Error("the process that draws the cameras has ended") from error

    def close(self) -> None:
        self._process.kill()
        with suppress(OSError):
            self._process.communicate()
