"""All calls to OpenGL. Import this only after `import_opengl`."""

import ctypes
from collections.abc import Callable, Iterable, Sequence
from ctypes import c_float, c_int, c_void_p
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray
from OpenGL import GL
from OpenGL.GL.shaders import compileShader
from OpenGL.platform import PLATFORM

from t09_sim.common.geometry import Array, Pixels
from t09_sim.drawing import triangles
from t09_sim.drawing.pieces import Piece
from t09_sim.drawing.shaders import ATTRIBUTES, PROGRAMS

_COLUMNS = (triangles.POSITION, triangles.NORMAL, triangles.COLOR, triangles.UV)
_BYTES = 4  # of a number, and of an index


def _bare(name: str, *kinds: type) -> Callable[..., None]:
    """For calls that each picture makes many of: PyOpenGL's checks take longer than they do.

    An error in one is raised by the next checked call.
    """
    return ctypes.CFUNCTYPE(None, *kinds)(PLATFORM.getExtensionProcedure(name.encode()))


class Batch:
    """Pieces that OpenGL holds."""

    def __init__(self, pieces: Sequence[Piece]) -> None:
        self.pieces = pieces
        whole = triangles.join([level for piece in pieces for level in piece.levels])
        self.array, self._buffers = GL.glGenVertexArrays(1), GL.glGenBuffers(2)
        GL.glBindVertexArray(self.array)
        targets = GL.GL_ARRAY_BUFFER, GL.GL_ELEMENT_ARRAY_BUFFER
        contents = whole.corners, whole.faces
        for target, buffer, content in zip(targets, self._buffers, contents, strict=True):
            GL.glBindBuffer(target, buffer)
            GL.glBufferData(target, content, GL.GL_STATIC_DRAW)
        for index, columns in enumerate(_COLUMNS):
            size, start = columns.stop - columns.start, c_void_p(_BYTES * columns.start)
            GL.glEnableVertexAttribArray(index)
            GL.glVertexAttribPointer(
                index, size, GL.GL_FLOAT, False, whole.corners.strides[0], start
            )
        self.ranges: list[list[tuple[int, int]]] = []  # of each level's indices
        first = 0
        for piece in pieces:
            self.ranges.append([])
            for level in piece.levels:
                self.ranges[-1].append((level.faces.size, _BYTES * first))
                first += level.faces.size
        self.textures = [0 if it.picture is None else _upload(it.picture) for it in pieces]

    def free(self) -> None:
        GL.glDeleteVertexArrays(1, [self.array])
        GL.glDeleteBuffers(2, self._buffers)
        GL.glDeleteTextures(self.textures)


@dataclass(frozen=True)
class Choice:
    """What a view shows of a batch."""

    batch: Batch
    poses: NDArray[np.float32]  # of all its pieces, N x 3 x 4
    shown: Iterable[tuple[int, int]]  # the index of a piece, and its level


class _Program:
    def __init__(self, corner: str, pixel: str) -> None:
        self.id = GL.glCreateProgram()
        for kind, text in ((GL.GL_VERTEX_SHADER, corner), (GL.GL_FRAGMENT_SHADER, pixel)):
            GL.glAttachShader(self.id, compileShader(f"#version 120\n{text}", kind))
        for index, name in enumerate(ATTRIBUTES):
            GL.glBindAttribLocation(self.id, index, name)
        GL.glLinkProgram(self.id)
        self.piece, self.view, self.gloss = (
            GL.glGetUniformLocation(self.id, name) for name in ("piece", "view", "gloss")
        )


class Sheet:
    """What one picture is drawn on."""

    def __init__(self, size: tuple[int, int]) -> None:
        self.size = size
        self._id, self._layers = GL.glGenFramebuffers(1), GL.glGenRenderbuffers(2)
        self.use()
        formats = GL.GL_RGBA8, GL.GL_DEPTH_COMPONENT32F
        roles = GL.GL_COLOR_ATTACHMENT0, GL.GL_DEPTH_ATTACHMENT
        for layer, kind, role in zip(self._layers, formats, roles, strict=True):
            GL.glBindRenderbuffer(GL.GL_RENDERBUFFER, layer)
            GL.glRenderbufferStorage(GL.GL_RENDERBUFFER, kind, *size)
            GL.glFramebufferRenderbuffer(GL.GL_FRAMEBUFFER, role, GL.GL_RENDERBUFFER, layer)

    def use(self) -> None:
        GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, self._id)
        GL.glViewport(0, 0, *self.size)

    def read_colors(self) -> Pixels:
        """It waits until the picture is finished."""
        self.use()
        pixels = np.empty((*self.size[::-1], 4), np.uint8)  # as it is stored, which is quickest
        GL.glReadPixels(0, 0, *self.size, GL.GL_RGBA, GL.GL_UNSIGNED_BYTE, pixels)
        return np.asarray(cv2.cvtColor(pixels, cv2.COLOR_RGBA2RGB), np.uint8)

    def read_depth(self) -> NDArray[np.float32]:
        """1 at the near plane, and 0 at the far one."""
        self.use()
        depth = np.empty(self.size[::-1], np.float32)
        GL.glReadPixels(0, 0, *self.size, GL.GL_DEPTH_COMPONENT, GL.GL_FLOAT, depth)
        return depth

    def free(self) -> None:
        GL.glDeleteFramebuffers(1, [self._id])
        GL.glDeleteRenderbuffers(2, self._layers)


class Canvas:
    """Draws on sheets. Its context has to be in use."""

    def __init__(self) -> None:
        self._programs = {name: _Program(*texts) for name, texts in PROGRAMS.items()}
        self._use_program = _bare("glUseProgram", c_int)
        self._set_rows = _bare("glUniform4fv", c_int, c_int, c_void_p)
        self._set_number = _bare("glUniform1f", c_int, c_float)
        self._bind_texture = _bare("glBindTexture", c_int, c_int)
        self._draw_faces = _bare("glDrawElements", c_int, c_int, c_int, c_void_p)
        self._point_to = _bare("glVertexAttribPointer", *[c_int] * 5, c_void_p)
        # Depth falls from 1 to 0 with distance, where floats are finest; rows run downwards.
        GL.glClipControl(GL.GL_UPPER_LEFT, GL.GL_ZERO_TO_ONE)
        GL.glClearDepth(0)
        GL.glDepthFunc(GL.GL_GEQUAL)
        GL.glEnable(GL.GL_DEPTH_TEST)
        GL.glEnable(GL.GL_CULL_FACE)
        GL.glBlendFuncSeparate(GL.GL_ZERO, GL.GL_DST_ALPHA, GL.GL_ONE, GL.GL_ZERO)  # for shadows
        GL.glPixelStorei(GL.GL_UNPACK_ALIGNMENT, 1)

    def draw(self, sheet: Sheet, view: Array, choices: Iterable[Choice], shadows: Array) -> None:
        """`shadows` are the corners of triangles in the world. Pixels are filled meanwhile."""
        sheet.use()
        GL.glClear(GL.GL_COLOR_BUFFER_BIT | GL.GL_DEPTH_BUFFER_BIT)
        numbers = view.astype(np.float32)
        for program in self._programs.values():
            self._use_program(program.id)
            self._set_rows(program.view, len(numbers), numbers.ctypes.data)
        for choice in choices:
            self._draw_pieces(choice)
        if len(shadows):
            self._darken(shadows)
        GL.glFlush()

    def _draw_pieces(self, choice: Choice) -> None:
        batch, in_use, gloss = choice.batch, None, None
        poses, pose_size = choice.poses.ctypes.data, choice.poses.strides[0]
        GL.glBindVertexArray(batch.array)
        for index, level in choice.shown:
            texture = batch.textures[index]
            program = self._programs["picture" if texture else "plain"]
            if program is not in_use:
                self._use_program(program.id)
                in_use, gloss = program, None
            if texture:
                self._bind_texture(GL.GL_TEXTURE_2D, texture)
            if batch.pieces[index].gloss != gloss:
                gloss = batch.pieces[index].gloss
                self._set_number(program.gloss, gloss)
            self._set_rows(program.piece, 3, poses + index * pose_size)
            count, start = batch.ranges[index][level]
            self._draw_faces(GL.GL_TRIANGLES, count, GL.GL_UNSIGNED_INT, start)

    def _darken(self, corners: Array) -> None:
        """Once for each pixel, and without touching depth."""
        self._use_program(self._programs["shadow"].id)
        GL.glBindVertexArray(0)
        GL.glBindBuffer(GL.GL_ARRAY_BUFFER, 0)
        GL.glEnableVertexAttribArray(0)
        numbers = corners.astype(np.float32)
        self._point_to(0, 3, GL.GL_FLOAT, False, 0, numbers.ctypes.data)
        GL.glEnable(GL.GL_BLEND)
        GL.glDepthMask(False)
        GL.glDrawArrays(GL.GL_TRIANGLES, 0, len(numbers))
        GL.glDepthMask(True)
        GL.glDisable(GL.GL_BLEND)


def _upload(picture: Pixels) -> int:
    texture, (height, width, _) = int(GL.glGenTextures(1)), picture.shape
    GL.glBindTexture(GL.GL_TEXTURE_2D, texture)
    level = 0
    while True:  # OpenGL could shrink it too, but a CPU has to compile a program for that first
        pixels = cv2.cvtColor(picture, cv2.COLOR_RGB2RGBA)
        shape = GL.GL_RGBA8, width, height, 0, GL.GL_RGBA, GL.GL_UNSIGNED_BYTE
        GL.glTexImage2D(GL.GL_TEXTURE_2D, level, *shape, pixels)
        if width == height == 1:
            break
        level, width, height = level + 1, max(width // 2, 1), max(height // 2, 1)
        picture = np.asarray(cv2.resize(picture, (width, height), interpolation=cv2.INTER_AREA))
    GL.glTexParameteri(GL.GL_TEXTURE_2D, GL.GL_TEXTURE_MIN_FILTER, GL.GL_LINEAR_MIPMAP_LINEAR)
    return texture
