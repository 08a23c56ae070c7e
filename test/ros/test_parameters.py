"""Parameters as stacks give them, read by a real node."""

import sys
from contextlib import closing

import pytest

from t09_sim.common.errors import InputError
from t09_sim.common.leases import leased_domain
from t09_sim.env.options import ReplayOptions, SimulatorOptions
from t09_sim.ros.node_context import NodeContext
from t09_sim.ros.parameters import choose_options

FILE = """
/**:
  ros__parameters:
    use_sim_time: true
    seed: 010
    label: on
    readers: [judge, recorder]
    planner_frequency: 5.0
    mixed: [1, a]
    empty:
    costmap: {mode: 2}
planner:
  ros__parameters:
    layout: 2
simulator:
  ros__parameters:
    scale: 2
/**:
  ros__parameters:
    qos_overrides./tf.publisher.depth: 5
    footprint: !!python/tuple [[0.1, 0.1], [0.1, -0.1]]
    größe: 1
---
/**/simulator:
  ros__parameters:
    layout: 1.0
"""


@pytest.fixture
def read(monkeypatch):
    def options(*arguments, kind=SimulatorOptions):
        monkeypatch.setattr(sys, "argv", ["node", "--ros-args", *map(str, arguments)])
        with leased_domain() as domain, closing(NodeContext("simulator", domain)) as host:
            found = host.read_options(kind)
            shown = {name: host.node.get_parameter(name).value for name in kind.model_fields}
            assert shown == found.model_dump()
            assert host.node.get_parameter("use_sim_time").value is False
            return found.changed()

    return options


@pytest.mark.parametrize("text", ["007", "1e3", "on", "1.10", "0x1F", "null", "a: b", "{", "é😀"])
def test_text_stays_as_it_was_typed(read, text):
    assert read("-p", f"label:={text}") == {"label": text}


def test_values_take_the_options_type(read):
    given = ["scale:=2", "seed:=010", "max_speed:=1e3", "record:=on", "out:=", "label:='7'"]
    given += ["use_sim_time:=True", "foreign:=", "other:=[1, a]"]
    assert read(*(word for each in given for word in ("-p", each))) == {
        "scale": 2.0,
        "seed": 10,
        "max_speed": 1000.0,
        "record": True,
        "label": "7",
    }


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_stacks_file(read, tmp_path, encoding):
    (file := tmp_path / "stack.yaml").write_text(FILE, encoding, newline="\r\n")
    expected = {"seed": 10, "label": "on", "readers": "judge,recorder", "scale": 2.0}
    assert read("--params-file", file) == expected | {"layout": 1}
    assert read("--params-file", file, kind=ReplayOptions) == {}


@pytest.mark.parametrize("text", ["", "/**:\n  ros__parameters:\n    use_sim_time: true\n"])
def test_a_file_with_nothing_for_us(read, tmp_path, text):
    (tmp_path / "stack.yaml").write_text(text)
    assert read("--params-file", tmp_path / "stack.yaml") == {}


@pytest.mark.parametrize(("text", "cause"), [("seed: 3", "ros__parameters"), ("a: [", "not valid")])
def test_a_bad_file_is_named(read, tmp_path, text, cause):
    (tmp_path / "stack.yaml").write_text(text)
    with pytest.raises(InputError, match=f"stack.yaml.*{cause}"):
        read("--params-file", tmp_path / "stack.yaml")


def test_nested_aliases_are_refused(read, tmp_path):
    levels = (f"n{n + 1}: &n{n + 1} {{a: *n{n}, b: *n{n}}}" for n in range(40))
    (tmp_path / "stack.yaml").write_text("\n".join(["n0: &n0 {a: }", *levels]))
    with pytest.raises(InputError, match="more than 2000 sections"):
        read("--params-file", tmp_path / "stack.yaml")


def test_a_near_miss_warns_and_a_bad_value_is_refused_unless_it_may_be_foreign():
    warnings = []
    choose_options(SimulatorOptions, {"sead": "1", "robot_radius": "1"}, None, warnings.append)
    assert warnings == ["Ignoring the parameter 'sead'; did you mean 'seed'?"]
    with pytest.raises(InputError, match="lockstep, realtime"):
        choose_options(SimulatorOptions, {"mode": "2d"}, None, warnings.append)
    launched = choose_options(SimulatorOptions, {"mode": "2d", "seed": "1"}, {"seed": 5}, print)
    assert launched.changed() == {"seed": 5}
