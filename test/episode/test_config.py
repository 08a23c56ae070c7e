import pytest

from t09_sim.common.errors import InputError
from t09_sim.episode.config import Config
from t09_sim.evidence.direct_run import read_command_list
from t09_sim.nodes.options import SimOptions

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
    [('{"vx": 1}\n{"vx": }', "line 2, column 8"), ("\n", "is empty"), ("[" * 100_000, "too deep")],
    ids=["typo", "empty", "deep"],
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


def test_letter_case_in_a_command_list_is_forgiven_unless_it_hides_a_value(tmp_path):
    commands = read_command_list(
        saved(tmp_path, '{"Kind": "Hand", "SIDE": " Left"} {"vx": 1, "VX": 2}')
    )
    assert [each.text for each in commands] == [
        '{"kind": "hand", "side": "left"}',
        '{"vx": 1, "VX": 2}',
    ]
