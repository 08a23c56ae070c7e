"""The lights, and the programs that colour a piece or a shadow."""

import numpy as np

from t09_sim.common.geometry import Array, norm, vector
from t09_sim.scene.scene import Light

AMBIENT, MAIN_STRENGTH, FILL_STRENGTH = 0.62, 0.42, 0.25
FILL_DIRECTION = (-0.5, -0.7, 0.25)
# A pixel's alpha is the share of its light that a shadow leaves. A shadow sets it to 1, so that a
# second one takes nothing more. A stencil would do that too, but doubles the size of the depths.
_LEFT_IN_SHADE = 0.73
ATTRIBUTES = ("position", "normal", "color", "uv")

# Light is worked out for each corner and not for each pixel, which a CPU could not afford.
_CORNER = f"""
uniform vec4 piece[3];  // the rows of its pose
uniform vec4 view[8];  // the rows of the projection; the eye; the way to each light; their colour
uniform float gloss;
attribute vec3 position, normal, color;
attribute vec2 uv;
varying vec3 lit;
varying vec2 spot;

vec3 shine(vec3 outwards, vec3 to_eye, vec3 to_light) {{
    float facing = max(dot(outwards, to_light), 0.0);
    float glint = max(dot(outwards, normalize(to_eye + to_light)), 0.0);
    glint *= glint; glint *= glint; glint *= glint; glint *= glint; glint *= glint;
    return color * facing + sign(facing) * gloss * glint;
}}

void main() {{
    vec4 own = vec4(position, 1.0);
    vec4 point = vec4(dot(piece[0], own), dot(piece[1], own), dot(piece[2], own), 1.0);
    vec3 outwards = normal * mat3(piece[0].xyz, piece[1].xyz, piece[2].xyz);
    vec3 to_eye = normalize(view[4].xyz - point.xyz);
    vec3 light = {AMBIENT} * color + {MAIN_STRENGTH} * shine(outwards, to_eye, view[5].xyz)
        + {FILL_STRENGTH} * shine(outwards, to_eye, view[6].xyz);
    lit = normal == vec3(0.0) ? color : min(light * view[7].xyz, 1.0);
    spot = vec2(uv.x, 1.0 - uv.y);
    gl_Position = point * mat4(view[0], view[1], view[2], view[3]);
}}
"""
_SHADOW_CORNER = """
uniform vec4 view[8];
attribute vec3 position;

void main() {
    gl_Position = vec4(position, 1.0) * mat4(view[0], view[1], view[2], view[3]);
}
"""
_PLAIN_PIXEL = f"""
varying vec3 lit;

void main() {{ gl_FragColor = vec4(lit, {_LEFT_IN_SHADE}); }}
"""
_PICTURE_PIXEL = f"""
uniform sampler2D picture;
varying vec3 lit;
varying vec2 spot;

void main() {{ gl_FragColor = vec4(lit * texture2D(picture, spot).rgb, {_LEFT_IN_SHADE}); }}
"""
# By name: the program for each corner, and that for each pixel.
PROGRAMS = {
    "plain": (_CORNER, _PLAIN_PIXEL),
    "picture": (_CORNER, _PICTURE_PIXEL),
    "shadow": (_SHADOW_CORNER, "void main() { gl_FragColor = vec4(0, 0, 0, 1); }"),
}


def describe_view(projection: Array, eye: Array, light: Light) -> Array:
    """The programs' `view`."""
    view = np.zeros((8, 4))
    view[:4], view[4, :3], view[7, :3] = projection, eye, light.color
    for row, direction in ((5, vector(light.direction)), (6, vector(FILL_DIRECTION))):
        view[row, :3] = -direction / norm(direction)
    return view
