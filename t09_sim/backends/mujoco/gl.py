"""An off-screen OpenGL surface."""

import importlib
import os

import mujoco
import numpy as np
from numpy.typing import NDArray

from t09_sim.common.errors import T09Error
from t09_sim.common.geometry import Pixels
from t09_sim.provision.system import GL_CURE


class Canvas:
    """An OpenGL context with one model's meshes and textures in it."""

    def __init__(self, model: mujoco.MjModel) -> None:
        size = model.vis.global_.offwidth, model.vis.global_.offheight
        try:
            loader = os.environ.setdefault("MUJOCO_GL", "egl")  # the one that needs no display
            self._gl = importlib.import_module(f"mujoco.{loader}").GLContext(*size)
            self._gl.make_current()
            self._context = mujoco.MjrContext(model, mujoco.mjtFontScale.mjFONTSCALE_50.value)
        except Exception as error:  # each GL loader has errors of its own
            raise T09Error(
                f"cannot start OpenGL with MUJOCO_GL={os.environ.get('MUJOCO_GL')}: {error}. "
                f"{GL_CURE}"
            ) from error
        mujoco.mjr_setBuffer(mujoco.mjtFramebuffer.mjFB_OFFSCREEN.value, self._context)

    def draw(self, scene: mujoco.MjvScene, width: int, height: int) -> Pixels:
        """RGB, with the bottom row first."""
        self._gl.make_current()
        viewport = mujoco.MjrRect(0, 0, width, height)
        pixels = np.empty((height, width, 3), np.uint8)
        mujoco.mjr_render(viewport, scene, self._context)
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
