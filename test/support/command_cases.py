"""Each kind of rejected, uncounted and clipped command in the rules, as JSON text."""

REJECTED = {
    '{"kind": "jump"}': "unknown_kind",
    '{"kind": 3}': "unknown_kind",
    '{"vz": 1}': "unknown_key",
    '{"kind": "squat", "vx": 1}': "unknown_key",
    '{"done": false}': "unknown_key",
    '{"vx": 0.3, "duration": 1, "vx": -0.3}': "repeated_key",
    '{"done": false, "done": true}': "repeated_key",
    '{"vx": "0.3"}': "not_a_number",
    '{"vx": true}': "not_a_number",
    '{"vx": null}': "not_a_number",
    '{"vx": NaN}': "not_finite",
    '{"duration": Infinity}': "not_finite",
    '{"wz": -1e999}': "not_finite",
    '{"vx": 1' + "0" * 5000 + "}": "not_finite",
    '{"duration": -0.1}': "negative_duration",
    '{"kind": "eef", "arm": "left", "dpos": [0, 0]}': "not_a_vector",
    '{"kind": "eef", "arm": "left", "drpy": 1}': "not_a_vector",
    '{"kind": "eef", "arm": "left", "dpos": [0, "1", 0]}': "not_a_number",
    '{"kind": "eef", "arm": "both"}': "unknown_arm",
    '{"kind": "eef"}': "unknown_arm",
    '{"kind": "eef", "arm": "left", "frame": "palm"}': "unknown_frame",
    '{"kind": "eef", "arm": "left", "orient": "down"}': "unknown_orient",
    '{"kind": "hand", "side": ["left"]}': "unknown_side",
}
NOT_COUNTED = {
    "walk": "not_json",
    '{"vx": }': "not_json",
    "[1, 2]": "not_an_object",
    "3": "not_an_object",
    "[" * 20_000: "too_deep",
    '{"a":' * 40 + "1" + "}" * 40: "too_deep",
    '{"vx": 0' + " " * 70_000 + "}": "too_large",
}
CLIPPED = {
    '{"vx": 9, "duration": 0}': "vx clipped from 9 to 0.5",
    '{"vy": -9, "duration": 0}': "vy clipped from -9 to -0.4",
    '{"wz": 9, "duration": 0}': "wz clipped from 9 to 0.8",
    '{"kind": "squat", "level": -1}': "level clipped from -1 to 0",
    '{"kind": "hand", "side": "left", "close": 2}': "close clipped from 2 to 1",
}
BEYOND_ANY_REACH = (
    '{"kind": "eef", "arm": "left", "dpos": [0.8, 0.8, 0]}',
    '{"kind": "eef", "arm": "left", "dpos": [1e308, 1e308, 0]}',
    '{"kind": "eef", "arm": "left", "drpy": [0, 3.2, 0]}',
)
