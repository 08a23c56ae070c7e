import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from t09_sim.control.commands import Base, Eef, Squat, check_command
from t09_sim.robot.requests import RejectedError, Request, parse_object
from t09_sim.tasks.config import Config

ROBOT = Config.load().robot
KEYS = "kind vx vy wz duration level arm dpos drpy frame orient side close".split()  # noqa: SIM905
words = st.sampled_from(["base", "squat", "eef", "hand", "left", "world", "free"])
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | words,
    lambda inner: st.lists(inner, max_size=3),
)


def test_omitted_fields_have_the_rules_defaults():
    assert check_command({}, ROBOT) == (Base(0, 0, 0, 1), [])
    assert check_command({"kind": "squat"}, ROBOT) == (Squat(0, 0), [])
    assert check_command({"kind": "eef", "arm": "left"}, ROBOT)[0] == Eef(
        "left", (0, 0, 0), (0, 0, 0), "base", 0, "hold"
    )


def test_a_mistyped_key_is_named_with_the_choices():
    with pytest.raises(
        RejectedError, match=r"'levle'.*did you mean 'level'.*kind, level, duration"
    ):
        check_command({"kind": "squat", "levle": 1}, ROBOT)


def test_a_repeated_key_is_named():
    with pytest.raises(RejectedError, match="'vx' is given twice"):
        check_command(parse_object('{"duration": 1, "vx": 0.3, "v\\u0078": -0.3}'), ROBOT)


@pytest.mark.parametrize(
    ("text", "done"),
    [
        ('{"done": true}', True),
        ('{"done": 1}', False),
        ('{"done": true, "vx": 1}', False),
        ('{"done": false, "done": true}', False),
        ("done", False),
    ],
)
def test_only_done_true_ends(text, done):
    assert Request.from_text(text).means_done is done


@given(st.dictionaries(st.sampled_from(KEYS), values, max_size=4))
def test_any_object_is_rejected_or_legal(request):
    with suppress(RejectedError):
        command, _ = check_command(parse_object(json.dumps(request)), ROBOT)
        json.dumps(vars(command), allow_nan=False)
        assert getattr(command, "duration", 0) >= 0


@given(*[st.floats(allow_nan=False, allow_infinity=False)] * 3)
def test_speeds_end_within_their_limits_and_say_so(vx, vy, wz):
    command, notes = check_command({"vx": vx, "vy": vy, "wz": wz}, ROBOT)
    assert abs(command.vx) <= 0.5 and abs(command.vy) <= 0.4 and abs(command.wz) <= 0.8
    assert len(notes) == (command.vx != vx) + (command.vy != vy) + (command.wz != wz)


@given(st.text(alphabet='{}[]":,0-e.truNaI \\\0\ud800', max_size=30))
def test_any_text_is_an_object_or_rejected(text):
    with suppress(RejectedError):
        assert isinstance(parse_object(text), dict)
