"""An off-screen OpenGL surface."""

import importlib
import os
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from types import ModuleType
from typing import ClassVar

import mujoco
import numpy as np
from numpy.typing import NDArray

from t09_sim.backends.mujoco.shadows import Shadow
from t09_sim.common.errors import T09Error
from t09_sim.common.geometry import Pixels
from t09_sim.provision.system import GL_CURE

_SHADE = 0.27  # the share of the light that a shadow takes


def import_opengl() -> ModuleType:
    """MuJoCo's loader, which has to choose the platform before PyOpenGL is imported."""
    name = os.environ.setdefault("MUJOCO_GL", "egl")  # the one that needs no display
    loader = importlib.import_module(f"mujoco.{name}")
    importlib.import_module("OpenGL.GL")
    return loader


def is_lost_to_a_fork() -> bool:
    """Whether this is a copy of a process that has drawn. It lacks the driver's threads."""
    return Canvas.first_process not in (None, os.getpid())


class Canvas:
    """An OpenGL context with one model's meshes and textures in it, for one thread at a time."""

    first_process: ClassVar[int | None] = None
    _starting = threading.Lock()  # MuJoCo's loader opens its display on first use
    _inherited: ClassVar[list["Canvas"]] = []  # kept alive, since freeing them would hang

    def __init__(self, model: mujoco.MjModel) -> None:
        size = model.vis.global_.offwidth, model.vis.global_.offheight
        try:
            with self._starting:
                Canvas.first_process = Canvas.first_process or os.getpid()
                self._loader = import_opengl()
                self._gl = self._loader.GLContext(*size)
            with self._in_use():
                self._context = mujoco.MjrContext(model, mujoco.mjtFontScale.mjFONTSCALE_50.value)
                mujoco.mjr_setBuffer(mujoco.mjtFramebuffer.mjFB_OFFSCREEN.value, self._context)
        except Exception as error:  # each GL loader has errors of its own
            raise T09Error(
                f"cannot start OpenGL with MUJOCO_GL={os.environ.get('MUJOCO_GL')}: {error}. "
                f"{GL_CURE}"
            ) from error

    def draw(
        self, scene: mujoco.MjvScene, shadows: Sequence[Shadow], width: int, height: int
    ) -> Pixels:
        """RGB, with the bottom row first."""
        viewport = mujoco.MjrRect(0, 0, width, height)
        pixels = np.empty((height, width, 3), np.uint8)
        with self._in_use():
            mujoco.mjr_render(viewport, scene, self._context)
            _darken(shadows)
            mujoco.mjr_readPixels(pixels, None, viewport, self._context)
        return pixels

    def read_depth(self, width: int, height: int) -> NDArray[np.float32]:
        """Of what was drawn last, bottom row first: 1 at the near plane, and 0 at the far one."""
        depth = np.empty((height, width), np.float32)
        self._context.readDepthMap = mujoco.mjtDepthMap.mjDEPTH_ZEROFAR
        with self._in_use():
            mujoco.mjr_readPixels(None, depth, mujoco.MjrRect(0, 0, width, height), self._context)
        return depth

    def close(self) -> None:
        if is_lost_to_a_fork():
            self._inherited.append(self)
        elif self._gl:
            with self._in_use():
                self._context.free()
            self._gl.free()
            self._gl = None

    def __del__(self) -> None:
        """MuJoCo's context would free its buffers in whichever OpenGL context is current."""
        if hasattr(self, "_context") and not sys.is_finalizing():
            self.close()

    @contextmanager
    def _in_use(self) -> Iterator[None]:
        self._gl.make_current()
        try:
            yield
        finally:
            if self._loader.__name__ == "mujoco.egl":  # no other thread could use it otherwise
                self._loader.EGL.eglReleaseThread()


def _darken(shadows: Sequence[Shadow]) -> None:
    """In the view that MuJoCo has just drawn, once for each pixel, and without touching depth."""
    from OpenGL import GL  # only after import_opengl

    GL.glPushAttrib(GL.GL_ALL_ATTRIB_BITS)
    for switch in (GL.GL_LIGHTING, GL.GL_TEXTURE_2D):
        GL.glDisable(switch)
    for switch in (GL.GL_BLEND, GL.GL_CULL_FACE, GL.GL_STENCIL_TEST, GL.GL_DEPTH_TEST):
        GL.glEnable(switch)
    GL.glDepthMask(False)
    GL.glBlendFunc(GL.GL_SRC_ALPHA, GL.GL_ONE_MINUS_SRC_ALPHA)
    GL.glColor4f(0, 0, 0, _SHADE)
    GL.glStencilMask(255)
    GL.glClear(GL.GL_STENCIL_BUFFER_BIT)
    GL.glStencilFunc(GL.GL_EQUAL, 0, 255)
    GL.glStencilOp(GL.GL_KEEP, GL.GL_KEEP, GL.GL_INCR)
    GL.glEnableClientState(GL.GL_VERTEX_ARRAY)
    for shadow in shadows:
        for index, plane in enumerate(shadow.bounds):
            GL.glClipPlane(GL.GL_CLIP_PLANE0 + index, plane)
            GL.glEnable(GL.GL_CLIP_PLANE0 + index)
        GL.glVertexPointer(3, GL.GL_DOUBLE, 0, shadow.corners)
        GL.glDrawArrays(GL.GL_TRIANGLES, 0, len(shadow.corners))
    GL.glDisableClientState(GL.GL_VERTEX_ARRAY)
    GL.glPopAttrib()
