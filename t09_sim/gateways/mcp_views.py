"""Images for a language model, and the way from their pixels to the world and back."""

import json
from collections.abc import Sequence
from typing import Any

import numpy as np
from mcp.server.mcpserver import Image

from t09_sim.client import CameraView, Observation
from t09_sim.common.errors import InputError, describe_unknown
from t09_sim.gateways.documents import encode_jpeg, observation_to_json
from t09_sim.gateways.mcp_schemas import ALL_CAMERAS

_IMAGE_BYTES = 345_000  # for all images of an answer, which stays under 500 KB as base64


def show(
    seen: Observation, instruction: str, camera: str, crop: Sequence[int]
) -> list[str | Image]:
    """The facts as JSON, then each camera's name and image."""
    views = seen.cameras if camera == ALL_CAMERAS else {camera: pick_view(seen, camera)}
    facts = observation_to_json(seen, instruction) | seen.state.to_json()
    images: list[str | Image] = []
    for name, view in views.items():
        left, top, width, height = _fit_crop(view, crop)
        part = view.image[top : top + height, left : left + width]
        data, shrink = encode_jpeg(part, _IMAGE_BYTES // len(views))
        images += [name, Image(data=data, format="jpeg")]
        if crop or shrink > 1:
            facts["cameras"][name]["shown"] = {
                "crop": [left, top, width, height],
                "shrink": shrink,
                "note": f"K and the pixel tools use the whole image: the pixel (x, y) shown here "
                f"is u = {left} + {shrink} * x, v = {top} + {shrink} * y",
            }
    return [json.dumps(facts), *images]


def pick_view(seen: Observation, camera: str) -> CameraView:
    if camera not in seen.cameras:
        raise InputError(describe_unknown("camera", camera, seen.cameras))
    return seen.cameras[camera]


def locate_pixel(view: CameraView, u: float, v: float, height: float) -> dict[str, Any]:
    if not _is_inside(view, u, v):
        raise InputError(f"the pixel ({u:g}, {v:g}) is outside the {_describe_size(view)}")
    point = view.on_plane((u, v), height)
    seen = {}
    if view.depth is not None:
        nearest = np.clip((u, v), 0, np.subtract(view.depth.shape[::-1], 1))
        surface = view.points(nearest)
        if np.isfinite(surface).all():
            seen["by_depth"] = surface.round(4).tolist()
    if not np.isfinite(point).all():
        if seen:
            return seen
        raise InputError(
            f"the ray through ({u:g}, {v:g}) never comes to a height of {height:g} m; "
            f"the camera is {view.pose.position[2]:.2f} m high"
        )
    return {"point": point.round(4).tolist(), **seen}


def project_point(view: CameraView, point: Sequence[float]) -> dict[str, Any]:
    pixel = view.project(point)
    if pixel is None or not np.isfinite(pixel).all():
        raise InputError(f"the point {list(point)} is behind this camera")
    u, v = pixel.round(2).tolist()
    return {"u": u, "v": v, "in_image": _is_inside(view, u, v)}


def _fit_crop(view: CameraView, crop: Sequence[int]) -> tuple[int, int, int, int]:
    """Left, top, width and height of what the crop has in common with the image."""
    rows, columns, _ = view.image.shape
    if not crop:
        return 0, 0, columns, rows
    if len(crop) != 4:
        raise InputError(f"crop must be [left, top, width, height], not {len(crop)} numbers")
    left, top = max(crop[0], 0), max(crop[1], 0)
    right, bottom = min(crop[0] + crop[2], columns), min(crop[1] + crop[3], rows)
    if right <= left or bottom <= top:
        raise InputError(f"the crop {list(crop)} holds nothing of the {_describe_size(view)}")
    return left, top, right - left, bottom - top


def _is_inside(view: CameraView, u: float, v: float) -> bool:
    rows, columns, _ = view.image.shape
    return bool(-0.5 <= u <= columns and -0.5 <= v <= rows)


def _describe_size(view: CameraView) -> str:
    return f"image of {view.image.shape[1]} x {view.image.shape[0]} pixels"
