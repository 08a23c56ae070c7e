"""T09 in the registry."""

from t09_sim.tasks.pick_ball.audit import RULES, recompute_verdict
from t09_sim.tasks.pick_ball.judge import JUDGE_RULE
from t09_sim.tasks.pick_ball.naming import FAILURES, name_milestone, name_of
from t09_sim.tasks.pick_ball.start_check import check_start
from t09_sim.tasks.pick_ball.task import PickBall
from t09_sim.tasks.registry import BuiltInTask
from t09_sim.tasks.traits import Traits

TASK = BuiltInTask(
    summary="Do T09: pick a ball up from the floor, and put it in a square on the table",
    make=PickBall,
    check_start=check_start,
    traits=Traits(
        name_thing=name_of,
        name_milestone=name_milestone,
        failures=FAILURES,
        strict="the successes in which the object was lifted, and no hand touches it in the end",
        moves_only_subject=True,
        has_rule_book=True,
        judge_rule=JUDGE_RULE,
        judge_rules=RULES,
        audit=recompute_verdict,
    ),
)
