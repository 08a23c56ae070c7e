import json
import textwrap
from pathlib import Path

import pytest

from support.processes import ROOT, t09
from t09_sim.common.errors import InputError
from t09_sim.env.command_list import read_command_list
from t09_sim.env.options import SimOptions
from t09_sim.tasks.config import Config

ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"]


def saved(tmp_path, text, encoding="utf-8"):
    (tmp_path / "file").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    return tmp_path / "file"


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_configs_as_people_save_them(tmp_path, encoding):
    text = "# mine\n\nTask:\n  Ball: {MASS: 1}\n\n  budget:\nrobot:\n  cameras:\n    noise: 1e-1\n"
    config = Config.load(saved(tmp_path, text, encoding))
    assert (config.task.ball.mass, config.robot.cameras.noise, config.task.budget.steps) == (
        1.0,
        0.1,
        3000,
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (
            "task: {ball: {radious: 1}}",
            r"task.ball: unknown key 'radious' \(did you mean 'radius'\?\); choose from",
        ),
        ("ball: {radius: 1}", "choose from task, robot"),
        ("task: {ball: {radius: -1}}", "task.ball.radius: .*greater than 0"),
        ("task: {ball: {radius: yes}}", "should be a number"),
        ("task: {ball: {radius: .nan}}", "task.ball.radius"),
        ("task: {ball: 3}", "expected keys"),
        ("task: {timing: {physics_rate: 130}}", "multiple"),
        ("task: {}\ntask: {}", "line 2: task is given twice"),
        ("task: [", "not valid YAML"),
    ],
)
def test_a_bad_config_is_named(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        Config.load(saved(tmp_path, text))


def load(tmp_path, text):
    return Config.load(saved(tmp_path, text))


def value_at(config, key):
    value = config.to_dict()
    for part in key.split("."):
        value = value[int(part) if part.isdigit() else part]
    return value


def setting(key, text):
    """A file in block style that sets one key."""
    lines = [f"{'  ' * depth}{part}:" for depth, part in enumerate(key.split("."))]
    return "\n".join(lines) + f" {text}\n"


def layout(**changes):
    values = Config.load().task.layouts[0].model_dump(mode="json") | changes
    return json.dumps([values])


def test_the_packages_own_files_read_the_same_as_a_users(tmp_path):
    text = "".join(
        f"{name}:\n" + textwrap.indent((ROOT / f"config/{name}.yaml").read_text(), "  ")
        for name in ("task", "robot")
    )
    assert load(tmp_path, text).to_dict() == Config.load().to_dict()


@pytest.mark.parametrize(
    ("key", "text", "value"),
    [
        *[
            ("task.budget.steps", text, 600)
            for text in ("0600", "+600", "6_00", "6e2", "600.0", "0x258", "'600'", "!!int 600")
        ],
        ("task.ball.mass", "0.060", 0.06),
        ("task.ball.mass", ".06", 0.06),
        ("task.ball.mass", "1.250", 1.25),
        ("task.room.size", "[8.000, 10.000, 2.800]", [8, 10, 2.8]),
        ("task.timing.idle_timeout", "2:00:00", 7200),
        ("task.timing.idle_timeout", "1_000.5", 1000.5),
        ("robot.gains.hand", "[6.000, 0.150]", [6, 0.15]),
    ],
)
def test_numbers_as_people_spell_them(tmp_path, key, text, value):
    assert value_at(load(tmp_path, setting(key, text)), key) == value


@pytest.mark.parametrize("header", ["", "%YAML 1.1\n---\n", "%YAML 1.2\n---\n"])
@pytest.mark.parametrize(("word", "value"), [("yes", True), ("Off", False), ("TRUE", True)])
def test_either_version_of_yaml_gives_what_was_meant(tmp_path, header, word, value):
    layouts = layout(mirrored="?").replace('"?"', word)
    task = load(tmp_path, f"{header}task: {{budget: {{steps: 0600}}, layouts: {layouts}}}").task
    assert (task.budget.steps, task.layouts[0].mirrored) == (600, value)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("task: {budget: {steps: 6.000}}", "task.budget.steps: .*ambiguous.* 6 or 6000"),
        ("task: {budget: {commands: '20.000'}}", "task.budget.commands: .*ambiguous"),
        ("task: {timing: {idle_timeout: 7.200}}", "idle_timeout: .*ambiguous.* 7.2 or 7200"),
        ("robot: {gains: {hip: [1.200, 30]}}", "robot.gains.hip.0: .*ambiguous"),
        ("task: {timing: {episode_timeout: 1:30}}", "episode_timeout: .*ambiguous"),
        ("task: {budget: {steps: 10:00}}", "task.budget.steps: should be a number"),
        ("task: {budget: {steps: 6,000}}", "task.budget.steps: a comma"),
        ("task: {ball: {radius: 0,03}}", "task.ball.radius: a comma"),
        (setting("task.ball.radius", "0,03"), "task.ball.radius: .*decimal point"),
        (setting("task.ball.radius", "3 cm"), "task.ball.radius: should be a number"),
        ("task: {budget: {<<: {steps: 1}, commands: 1, commands: 2}}", "commands is given twice"),
        ("task: {budget: {steps: 1, Steps: 2}}", "steps is given twice"),
        ("task:\n\tbudget: {}", "line 2, column 1: .*a tab"),
        ("task: {}\n---\ntask: {}", "single document"),
        ("```yaml\ntask: {}\n```", "line 1, .*Markdown fence"),
        ("task:\n  budget:\xa0\n    steps: 1", "line 2 has a no-break space"),
        ("task: {budget: {steps: }}", "task.budget.steps: has no value"),
        (
            "task: {room: {size: [8, 8, 1.4]}, table: {height: 1.35}}",
            "task.table.height: .* does not fit under",
        ),
        ("task: 2020-13-45", "not valid YAML"),
        ("task: !!python/name:os.system", "not valid YAML"),
        ("task: {[{}]: 1}", "not valid YAML"),
        ("task: {layouts: [{name: mine}]}", "task.layouts.0.mirrored: is missing"),
    ],
)
def test_what_could_be_misread_is_refused(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        load(tmp_path, text)


SENSELESS = [
    ("task.table.center", "[20, 0]", "not inside the room"),
    ("task.table.center", "[-2, 0]", "robot can start .* not inside the room"),
    ("task.table.size", "[0.1, 1.2]", "do not fit"),
    ("task.table.size", "[0.7, 0.5]", "off the top"),
    ("task.table.height", "2.5", "reach"),
    ("task.table.thickness", "0.8", "less than"),
    ("task.room.size", "[3, 3, 2.8]", "not inside the room"),
    ("task.room.size", "[8, 8, 1]", "stand upright"),
    ("task.room.size", "[8, 1e6, 3]", "to 1000 m"),
    ("task.room.tile", "0.0001", "limit is 2000"),
    ("task.timing.control_rate", "100", "50 Hz"),
    ("task.timing.physics_rate", "50", "stable"),
    ("task.timing.physics_rate", "100000000", "cost"),
    ("task.timing.final_duration", "1e9", "simulated"),
    ("task.ball.radius", "4", "hold it"),
    ("task.ball.radius", "0.16", "counts as lifted"),
    ("task.ball.mass", "60", "lift"),
    ("task.ball.mass", "1e-9", "stable"),
    ("task.colors.red", "[255, 0, 0]", "from 0 to 1"),
    ("task.colors", "{red: [0.08, 0.25, 0.9]}", "red and blue look the same"),
    ("task.start.approach_deg", "170", "robot can start"),
    ("task.judge.rest_height_min", "0.07", "below rest_height_max"),
    ("task.judge.rest_height_min", "0.05", "never between"),
    ("task.judge.rest_height_max", "0.038", "never between"),
    ("task.judge.standing_pelvis_height", "0.77", "never higher"),
    ("task.judge.success_points", "50", "more than a success"),
    ("task.layouts", "[]", "empty"),
    ("task.layouts", layout(robot_distance=[2.2, 1.2]), "robot_distance: .*crossed"),
    ("task.layouts", layout(robot_distance=[0, 1]), "clear of the ball"),
    ("task.layouts", layout(robot_distance=[1, 9]), "robot can start .* not inside"),
    ("task.layouts", layout(ball_y=[-9, 0]), "ball can start .* not inside"),
    ("task.layouts", layout(ball_gap=[-2, 1]), "where the table stands"),
    ("task.layouts", layout(goal_edge=2), "does not fit"),
    ("task.layouts", layout(goal_inset=[0.2, 0.9]), "off the top"),
    ("robot.cameras.noise", "1000", "show anything"),
    ("robot.cameras.mounts.cam_head.rpy", "[0, 40, 0]", "rad"),
    ("robot.cameras.mounts.cam_head.position", "[75, 0, 430]", "stay with the robot"),
    ("robot.cameras.mounts.cam_head.fovy_deg", "1.3", "degrees"),
    ("robot.cameras.mounts.cam_head.link", "torso", "did you mean 'torso_link'"),
    ("robot.base.max_speed", "[50, 0.4, 0.8]", "m/s"),
    ("robot.base.carry_box", "[[0.3, 0], [-0.4, 0], [0.7, 1.2]]", "crossed"),
    ("robot.hand.steps", "1000000000", "budget"),
    ("robot.hand.closed", "[0, 0.6, 0, 0, 0, 0, 0]", "cannot close"),
    ("robot.squat.deepest.knee", "130", "right_knee_joint turns from"),
    ("robot.arm_rest", "[0, 0, 0, 9, 0, 0, 0]", "right_elbow_joint turns from"),
    ("robot.gains.knee", "[1e9, 30]", "stable"),
    ("robot.fall.tilt", "0.001", "a fall"),
]


@pytest.mark.parametrize(("key", "text", "why"), SENSELESS)
def test_a_senseless_value_is_refused_with_its_key_and_why(tmp_path, key, text, why):
    with pytest.raises(InputError, match=why) as refusal:
        load(tmp_path, setting(key, text))
    assert key in str(refusal.value)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "task: {judge: {rest_speed: 5, rest_height_max: 0.5}, budget: {steps: 60000}}",
        "task: {room: {size: [5, 5, 2.2], tile: 0.05}, table: {height: 0.55}}",
        "task: {room: {size: [20, 12, 5]}, table: {center: [-3, 4], size: [0.8, 1.6]}}",
        "task: {table: {center: [3.65, 0]}}",
        "task: {timing: {physics_rate: 1000, action_rate: 50}, ball: {mass: 0.5}}",
        "task: {start: {heading_error_deg: 180, approach_deg: 0}}",
        f"task: {{layouts: {layout(ball_gap=[0.5, 0.5], goal_edge=0.3)}}}",
        "robot: {cameras: {mounts: {cam_head: {link: d435_link}}}, gains: {hand: [1, 0]}}",
        "robot: {squat: {deepest: {knee: 2.0}}, base: {max_speed: [1, 0.5, 1]}}",
    ],
)
def test_an_unusual_config_that_makes_sense_loads(tmp_path, text):
    config = load(tmp_path, text)
    assert (config == Config.load()) == (text == "")


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("task.timing.physics_rate", 100),
        ("task.timing.action_rate", 10),
        ("robot.gains.knee", [20, 1]),
    ],
)
def test_a_value_that_may_keep_the_robot_from_the_floor_loads_with_one_warning(
    tmp_path, capsys, key, value
):
    for _ in range(2):
        assert value_at(load(tmp_path, setting(key, value)), key) == value
    assert capsys.readouterr().err.count(key) == 1


def test_the_judges_heights_follow_the_ball_unless_they_are_given(tmp_path):
    def heights(text):
        judge = load(tmp_path, text).task.judge
        return judge.rest_height_min, judge.rest_height_max

    assert heights("task: {ball: {radius: 0.04}}") == (0.035, 0.06)
    assert heights("task: {ball: {radius: 0.03}}") == (0.02625, 0.045)
    assert heights("task: {ball: {radius: 0.08}, Judge: {REST_HEIGHT_MAX: 0.1}}") == (0.07, 0.1)


def test_a_stored_config_opens_unchanged_though_a_users_file_would_be_refused():
    stored = Config.load().to_dict()
    stored["task"]["ball"]["radius"] = 0.03
    stored["task"]["table"]["center"] = [20.0, 0.0]
    stored["task"]["timing"]["control_rate"] = 100
    stored["robot"]["gains"]["knee"] = [1e9, 0.0]
    assert Config.from_dict(stored).to_dict() == stored


def nested_aliases(form):
    rows = [f"a{n + 1}: &a{n + 1} " + form.format(", ".join([f"*a{n}"] * 9)) for n in range(12)]
    return "\n".join(["a0: &a0 {x: 1}", *rows])


PAST_A_LIMIT = {
    "aliases": (nested_aliases("[{}]"), "5000 keys and values"),
    "merges": (nested_aliases("{{<<: [{}]}}"), "5000 keys and values"),
    "values": ("task: [" + "1," * 100_000 + "]", "5000 keys and values"),
    "loop": ("task: &a {ball: *a}", "inside what it stands for"),
    "depth": ("[" * 100_000, "20 deep"),
    "digits": ("task: 0x" + "f" * 100_000, "1000 characters"),
    "size": ("#" * 300_000, "256 KB"),
}


@pytest.mark.parametrize("name", PAST_A_LIMIT)
def test_a_config_past_a_limit_is_refused(tmp_path, name):
    text, limit = PAST_A_LIMIT[name]
    with pytest.raises(InputError, match=limit):
        load(tmp_path, text)


@pytest.mark.parametrize("read", [Config.load, read_command_list])
def test_a_file_without_end_is_not_read_whole(read):
    with pytest.raises(InputError, match="too large"):
        read(Path("/dev/zero"))


def test_a_senseless_config_stops_a_run_before_anything_is_written(tmp_path):
    file = saved(tmp_path, "task: {table: {center: [20.0, 0.0]}}")
    done = t09("demo", "--config", file, "--out", tmp_path / "out", status=2)
    assert "task.table.center" in done.stderr and not (tmp_path / "out").exists()


def test_a_resolved_config_reads_back_the_same():
    config = Config.load().with_budget_scale(0.1)
    assert Config.from_dict(config.to_dict()) == config
    assert (config.task.budget.commands, config.task.budget.steps) == (20, 300)


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize(
    "text",
    [
        '[{"vx": 1},\n {"done": true}]\n',
        '\n{"vx": 1}\n\n{"done": true}',
        '{\n "vx": 1\n}\n{"done": true}\n',
    ],
)
def test_command_lists_as_people_save_them(tmp_path, text, encoding):
    commands = read_command_list(saved(tmp_path, text, encoding))
    assert [each.text for each in commands] == ['{"vx": 1}', '{"done": true}']


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"vx": 1}\n{"vx": }', "line 2, column 8"),
        ('```json\n{"vx": 1}\n```', "line 1, .*Markdown fence"),
        ('{"vx": 1} // forwards', "no comments"),
        ('[{"vx": 1},\n]', "no comma before ]"),
        ("{'vx': 1}", "double quotes"),
        ('{"vx": 0,3}', "at '3}'"),
        ("\n", "is empty"),
        ("[" * 100_000, "too deep"),
        ("{}" * 100_001, "limit is 100000"),
        ("1 " * 100_001, "limit is 100000"),
    ],
    ids=[
        "typo",
        "fence",
        "comment",
        "comma",
        "quotes",
        "decimal",
        "empty",
        "deep",
        "objects",
        "values",
    ],
)
def test_a_bad_command_list_is_named(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        read_command_list(saved(tmp_path, text))


def test_options_take_text_integers_and_any_case():
    options = SimOptions.parse(
        {"Seed": "7", "scale": 1, "backend": "MuJoCo", "record": "True", "label": 7}
    )
    assert (options.seed, options.scale, options.backend, options.record, options.label) == (
        7,
        1.0,
        "mujoco",
        True,
        "7",
    )


def test_letter_case_in_a_command_list_is_forgiven_and_a_repeated_key_is_kept(tmp_path):
    text = '{"Kind": "Hand", "SIDE": " Left"} {"vx": 1, "VX": 2} {"vx": 1, "vx": 2}'
    assert [each.text for each in read_command_list(saved(tmp_path, text))] == [
        '{"kind": "hand", "side": "left"}',
        '{"vx": 1, "vx": 2}',
        '{"vx": 1, "vx": 2}',
    ]


@pytest.mark.parametrize(("reason", "again"), [("", '{"vx": 2}'), ("repeated_key", None)])
def test_a_stored_command_with_a_repeated_key_does_what_it_did(tmp_path, reason, again):
    row = {"command_json": '{"vx": 1, "vx": 2}', "feedback": {"reason": reason}}
    [command] = read_command_list(saved(tmp_path, json.dumps(row)))
    assert command.text == (again or row["command_json"])
