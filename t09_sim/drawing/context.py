"""An OpenGL context without a window."""

import atexit
import importlib
import os
import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType
from typing import Any, ClassVar

_INHERITED: list[object] = []  # kept alive, since freeing them would hang
# Mesa 22 on a CPU looks into all contexts of a process without a lock, and now and then crashes.
_ONE_AT_A_TIME = threading.RLock()


def import_opengl() -> ModuleType:
    """MuJoCo's loader, which has to choose the platform before PyOpenGL is imported."""
    name = os.environ.setdefault("MUJOCO_GL", "egl")  # the one that needs no display
    loader = importlib.import_module(f"mujoco.{name}")
    importlib.import_module("OpenGL.GL")
    return loader


def is_lost_to_a_fork() -> bool:
    """Whether this is a copy of a process that has drawn. It lacks the driver's threads."""
    return Context.first_process not in (None, os.getpid())


class Context:
    """The threads of a process take turns with all of them. What is made in one goes with it."""

    first_process: ClassVar[int | None] = None

    def __init__(self) -> None:
        with _ONE_AT_A_TIME:
            Context.first_process = Context.first_process or os.getpid()
            self._loader = import_opengl()
            self._gl = self._loader.GLContext(1, 1)
        self.close = weakref.finalize(self, _free, self._gl)
        atexit.register(self.close)  # before the loader's own handler closes the display

    @contextmanager
    def in_use(self) -> Iterator[None]:
        with _ONE_AT_A_TIME:
            self._gl.make_current()
            try:
                yield
            finally:
                if self._loader.__name__ == "mujoco.egl":  # no other thread could use it otherwise
                    self._loader.EGL.eglReleaseThread()


def _free(context: Any) -> None:
    if is_lost_to_a_fork():
        _INHERITED.append(context)
    else:
        with _ONE_AT_A_TIME:
            context.free()
