"""Hand-made streams, judged twice: by the judge, and by the audit's independent code."""

from dataclasses import asdict, replace

import numpy as np
import pytest

from support.episodes import placement
from t09_sim.common.geometry import Pose, rotation_from_rpy, vector
from t09_sim.env.episode import make_setup
from t09_sim.recording.folder import protocol_to_json, state_to_json
from t09_sim.tasks.judging import Scorer
from t09_sim.tasks.loading import LoadedTask
from t09_sim.tasks.pick_ball.audit import recompute_verdict

HAND = ("right_hand_thumb_2_link",)


def changed(state, **changes):
    """The keys are those of a row of states.jsonl."""
    ball = {
        key.removeprefix("ball_").replace("ball", "pose"): changes.pop(key)
        for key in list(changes)
        if "ball" in key
    }
    return replace(state, objects={"ball": replace(state.objects["ball"], **ball)}, **changes)


def at(*position):
    return Pose.from_list([*position, 1, 0, 0, 0])


@pytest.fixture
def story(episode):
    """The state after each stage of a clean run."""
    scene, start = placement(episode), episode.scene_state
    (x, y, _), (goal_x, goal_y, top) = scene.ball_start, scene.goal_center
    near = changed(start, pelvis=at(x - 0.3, y, 0.75))
    reached = changed(near, right_palm=at(x, y, 0.12), crouch_level=1.0)
    lifted = changed(reached, ball=at(x, y, 0.2), ball_contacts=HAND)
    standing = changed(lifted, crouch_level=0.0)
    over_table = changed(standing, ball=at(goal_x, goal_y + 0.3, top + 0.1))
    over_goal = changed(standing, ball=at(goal_x, goal_y, top + 0.1))
    placed = changed(over_goal, ball=at(goal_x, goal_y, top + 0.04), ball_contacts=("table",))
    return [start, near, reached, lifted, standing, over_table, over_goal, placed]


@pytest.fixture
def judge(simulation):
    setup = make_setup(simulation, 0, 0)

    def run(states, last_second=None, drop=None):
        last_second = [states[-1]] * 25 if last_second is None else last_second
        stream = [*states, *(changed(state, end_reason="done") for state in last_second)]
        stream = [
            changed(state, step=step, end=step == len(stream) - 1)
            for step, state in enumerate(stream)
            if step != drop
        ]
        referee = Scorer(simulation.task.judge(setup), setup.final_steps)
        verdict = [referee.observe(state) for state in stream][-1]
        second = recompute_verdict(
            protocol_to_json(setup), [state_to_json(state) for state in stream]
        )
        assert all(value == second[key] for key, value in asdict(verdict).items() if key in second)
        return verdict

    return run


def moved(state, *offset):
    return changed(state, ball=at(*state.objects["ball"].pose.position + offset))


def test_a_clean_run_is_a_strict_success(judge, story):
    verdict = judge(story)
    assert (verdict.success, verdict.strict, verdict.score, verdict.failure) == (
        True,
        True,
        100,
        None,
    )


@pytest.mark.parametrize(
    ("stages", "score", "failure"),
    [
        (1, 0, "never_approached"),
        (2, 5, "never_reached"),
        (3, 15, "not_lifted"),
        (4, 40, "not_stood_up"),
        (5, 55, "not_carried"),
        (6, 65, "missed_goal"),
        (7, 80, "not_placed"),
    ],
)
def test_the_chain_adds_up(judge, story, stages, score, failure):
    verdict = judge(story[:stages])
    assert (verdict.success, verdict.score, verdict.failure) == (False, score, failure)


def test_a_link_counts_only_after_the_one_before(judge, story):
    assert judge([story[0], story[1], story[6]]).score == 5


NEAR_MISSES = {
    "held above the square": (
        lambda s: changed(moved(s, 0, 0, 0.021), ball_contacts=HAND),
        "not_placed",
    ),
    "held just above the top": (
        lambda s: changed(moved(s, 0, 0, 0.013), ball_contacts=HAND),
        "not_placed",
    ),
    "held at the height of rest": (lambda s: changed(s, ball_contacts=HAND), "not_placed"),
    "lying on a wrist": (
        lambda s: changed(moved(s, 0, 0, 0.018), ball_contacts=("right_wrist_yaw_link",)),
        "not_placed",
    ),
    "at the top of a bounce": (
        lambda s: changed(moved(s, 0, 0, 0.001), ball_contacts=()),
        "not_placed",
    ),
    "at a leg of the table": (lambda s: moved(s, 0, 0, -0.3), "not_placed"),
    "sunk into the top": (lambda s: moved(s, 0, 0, -0.006), "not_placed"),
    "still rolling": (lambda s: changed(s, ball_velocity=vector([0.021, 0, 0])), "not_at_rest"),
    "still spinning": (lambda s: changed(s, ball_spin=vector([0, 0, 0.21])), "not_at_rest"),
    "just outside in x": (lambda s: moved(s, 0.101, 0, 0), "missed_goal"),
    "just outside in y": (lambda s: moved(s, 0, -0.101, 0), "missed_goal"),
    "under the table": (lambda s: moved(s, 0, 0, -0.7), "dropped"),
    "crouched": (lambda s: changed(s, crouch_level=0.05), "not_standing"),
    "pelvis low": (lambda s: changed(s, pelvis=at(1, 0, 0.64)), "not_standing"),
    "leaning": (
        lambda s: changed(
            s, pelvis=Pose.from_rotation([1, 0, 0.7], rotation_from_rpy([0, 0.6, 0]))
        ),
        "not_standing",
    ),
    "fallen afterwards": (lambda s: changed(s, fallen=True), "fell"),
    "out of the room": (lambda s: moved(s, 3, 0, 0), "ball_left_room"),
    "not finite": (
        lambda s: changed(s, ball_spin=vector([np.nan] * 3), physics_ok=False),
        "physics_error",
    ),
}


@pytest.mark.parametrize("name", NEAR_MISSES)
@pytest.mark.parametrize("when", [0, 12, 24])
def test_one_bad_step_of_the_last_second_spoils_it(judge, story, name, when):
    spoil, failure = NEAR_MISSES[name]
    verdict = judge(story, [spoil(story[-1]) if step == when else story[-1] for step in range(25)])
    assert (verdict.success, verdict.strict, verdict.score, verdict.failure) == (
        False,
        False,
        80,
        failure,
    )


def test_just_inside_the_corner_counts(judge, story):
    assert judge(story, [moved(story[-1], 0.099, -0.099, 0)] * 25).success


def test_a_contact_that_the_engine_misses_for_a_step_does_not_spoil_it(judge, story):
    missed = changed(moved(story[-1], 0, 0, 0.0001), ball_contacts=())
    assert judge(story, [*[story[-1], missed] * 12, story[-1]]).strict


def test_a_fall_stops_the_score_where_it_is(judge, story):
    verdict = judge([*story[:3], changed(story[3], fallen=True), *story[4:]])
    assert (verdict.success, verdict.score, verdict.failure) == (False, 15, "fell")


def test_a_touched_or_never_lifted_ball_is_not_strict(judge, story):
    touched = judge(story, [changed(story[-1], ball_contacts=("table", *HAND))] * 25)
    never_lifted = judge([story[0], story[-1]])
    assert [(each.score, each.strict) for each in (touched, never_lifted)] == [(100, False)] * 2


@pytest.mark.parametrize("drop", [0, 3, 20])
def test_a_missing_step_is_an_error_and_no_score(judge, story, drop):
    verdict = judge(story, drop=drop)
    assert (verdict.outcome, verdict.score, verdict.success) == ("error", None, False)
    assert f"step {drop} is missing" in verdict.detail


def test_a_short_last_second_is_an_error(judge, story):
    assert judge(story, [story[-1]] * 24).outcome == "error"


@pytest.mark.parametrize(
    ("moves", "failure"), [("object_1", "wrong_object"), ("ball", "wrong_square")]
)
def test_a_wrong_choice_has_its_own_failure_class(episode, moves, failure):
    task = LoadedTask(episode.setup.config, ("distractors",))
    scene, start = task.scene(0, 0), episode.scene_state
    lying = {each.name: replace(start.objects["ball"], pose=each.pose) for each in scene.free}
    x, y, top = scene["square_1"].surface
    held = replace(lying[moves], pose=at(x, y, top + 0.1), contacts=HAND)
    placed = replace(held, pose=at(x, y, top + 0.04), contacts=("table",))
    beside = replace(start, pelvis=at(x - 0.4, y, 0.75), right_palm=held.pose)
    scorer = Scorer(task.judge(replace(episode.setup, scene=scene)), 1)
    scorer.observe(replace(beside, objects=lying | {moves: held}))
    last = replace(beside, step=1, end=True, end_reason="done", objects=lying | {moves: placed})
    assert scorer.observe(last).failure == failure
