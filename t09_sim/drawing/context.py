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

_MESA_THREADS = "LP_NUM_THREADS"
_INHERITED: list[object] = []  # kept alive, since freeing them would hang


def import_opengl() -> ModuleType:
    """MuJoCo's loader, which has to choose the platform before PyOpenGL is imported."""
    name = os.environ.setdefault("MUJOCO_GL", "egl")  # the one that needs no display
    loader = importlib.import_module(f"mujoco.{name}")
    importlib.import_module("OpenGL.GL")
    return loader


def is_lost_to_a_fork() -> bool:
    """Whether this is a copy of a process that has drawn. It lacks the driver's threads."""
    return Context.first_process not in (None, os.getpid())


def draw_without_threads() -> None:
    """Have Mesa draw on the caller's thread, unless the user says otherwise or it has started."""
    Context.mesa_threads = 0


class Context:
    """For one thread at a time. All that is made in it goes with it."""

    first_process: ClassVar[int | None] = None
    mesa_threads: ClassVar[int | None] = None  # by default, one for each core
    _starting = threading.Lock()  # MuJoCo's loader opens its display on first use

    def __init__(self) -> None:
        with self._starting, _telling_mesa(self.mesa_threads):
            Context.first_process = Context.first_process or os.getpid()
            self._loader = import_opengl()
            self._gl = self._loader.GLContext(1, 1)
        self.close = weakref.finalize(self, _free, self._gl)
        atexit.register(self.close)  # before the loader's own handler closes the display

    @contextmanager
    def in_use(self) -> Iterator[None]:
        self._gl.make_current()
        try:
            yield
        finally:
            if self._loader.__name__ == "mujoco.egl":  # no other thread could use it otherwise
                self._loader.EGL.eglReleaseThread()


@contextmanager
def _telling_mesa(threads: int | None) -> Iterator[None]:
    """It reads the variable as it starts. Left there, it would pass to the user's children."""
    is_ours = threads is not None and _MESA_THREADS not in os.environ
    if is_ours:
        os.environ[_MESA_THREADS] = str(threads)
    try:
        yield
    finally:
        if is_ours:
            del os.environ[_MESA_THREADS]


def _free(context: Any) -> None:
    if is_lost_to_a_fork():
        _INHERITED.append(context)
    else:
        context.free()
