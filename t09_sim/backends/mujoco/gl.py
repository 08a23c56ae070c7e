"""An off-screen OpenGL surface."""

import importlib
import os
from collections.abc import Sequence
from types import ModuleType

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


class Canvas:
    """An OpenGL context with one model's meshes and textures in it."""

    def __init__(self, model: mujoco.MjModel) -> None:
        size = model.vis.global_.offwidth, model.vis.global_.offheight
        try:
            self._gl = import_opengl().GLContext(*size)
            self._gl.make_current()
            self._context = mujoco.MjrContext(model, mujoco.mjtFontScale.mjFONTSCALE_50.value)
        except Exception as error:  # each GL loader has errors of its own
            raise T09Error(
                f"cannot start OpenGL with MUJOCO_GL={os.environ.get('MUJOCO_GL')}: {error}. "
                f"{GL_CURE}"
            ) from error
        mujoco.mjr_setBuffer(mujoco.mjtFramebuffer.mjFB_OFFSCREEN.value, self._context)

    def draw(
        self, scene: mujoco.MjvScene, shadows: Sequence[Shadow], width: int, height: int
    ) -> Pixels:
        """RGB, with the bottom row first."""
        self._gl.make_current()
        viewport = mujoco.MjrRect(0, 0, width, height)
        pixels = np.empty((height, width, 3), np.uint8)
        mujoco.mjr_render(viewport, scene, self._context)
        _darken(shadows)
        mujoco.mjr_readPixels(pixels, None, viewport, self._context)
        return pixels

    def read_depth(self, width: int, height: int) -> NDArray[np.float32]:
        """Of what was drawn last, bottom row first: 1 at the near plane, and 0 at the far one."""
        depth = np.empty((height, width), np.float32)
        self._context.readDepthMap = mujoco.mjtDepthMap.mjDEPTH_ZEROFAR
        mujoco.mjr_readPixels(None, depth, mujoco.MjrRect(0, 0, width, height), self._context)
        return depth

    def close(self) -> None:
        if self._gl:
            self._gl.make_current()
            self._context.free()
            self._gl.free()
            self._gl = None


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
