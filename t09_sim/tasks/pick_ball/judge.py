"""What T09 asks of each state."""

from itertools import compress

from t09_sim.common.geometry import norm
from t09_sim.scene.entities import Scene
from t09_sim.scene.state import ObjectState, SceneState
from t09_sim.tasks.judging import Failure, Finding, Judge, Milestone
from t09_sim.tasks.pick_ball.layouts import BALL, GOAL
from t09_sim.tasks.task_config import JudgeRules

# The chain of milestones, each with the failure class of an episode that stops short of it.
MILESTONES = {
    "walked_to_ball": "never_approached",
    "hand_near_ball": "never_reached",
    "lifted": "not_lifted",
    "standing_with_ball": "not_stood_up",
    "over_table": "not_carried",
    "in_goal_area": "missed_goal",
}
# Rule 1 asked only for the ball's height above the top; since rule 2 it must also touch the top.
JUDGE_RULE = 2
_DROPPED_HEIGHT = 2.0  # ball radii
_CONTACT_GAP = 0.0005  # m


class BallJudge(Judge):
    """T09's judge. An earlier `rule` serves only to repeat a stored verdict."""

    success_detail = "the ball rests in the square and the robot stands"

    def __init__(self, rules: JudgeRules, scene: Scene, rule: int = JUDGE_RULE) -> None:
        self._rules, self._rule, self._room = rules, rule, scene.room_size
        self._table, self._goal = scene["table_top"], scene[GOAL]
        self._radius, self._ever_lifted = scene[BALL].size[2] / 2, False
        self.success_points = rules.success_points
        self.milestones = [
            Milestone(name, rules.milestone_points[name], failure)
            for name, failure in MILESTONES.items()
        ]

    def observe(self, state: SceneState) -> Finding:
        rules, ball, (length, width, height) = self._rules, state.objects[BALL], self._room
        x, y, z = center = ball.pose.position
        if abs(x) > length / 2 or abs(y) > width / 2 or not 0 <= z <= height:
            gone = Failure("ball_left_room", f"the ball left the room at step {state.step}")
            return Finding(gone, is_final=True)
        lifted, above_top = ball.in_hand and z >= rules.lift_height, z > self._table.surface[2]
        self._ever_lifted |= bool(lifted and "table" not in ball.contacts)
        to_palm = min(norm(center - palm.position) for palm in (state.left_palm, state.right_palm))
        stands = bool(
            state.crouch_level == 0
            and state.pelvis.position[2] > rules.standing_pelvis_height
            and state.pelvis.tilt < rules.upright_tilt
        )
        holds = (
            norm((center - state.pelvis.position)[:2]) <= rules.near_ball_distance,
            to_palm <= rules.near_hand_distance,
            lifted,
            lifted and stands,
            above_top and self._table.outside_by(center) <= 0,
            above_top and self._goal.outside_by(center) <= 0,
        )
        upright = None if stands else Failure("not_standing", "the robot is not standing")
        return Finding(
            self._why_not_placed(ball) or upright,
            set(compress(MILESTONES, holds)),
            strict=self._ever_lifted and not ball.in_hand,
        )

    def _why_not_placed(self, ball: ObjectState) -> Failure | None:
        rules, center = self._rules, ball.pose.position
        height = center[2] - self._table.surface[2]
        speed, spin = norm(ball.velocity), norm(ball.spin)
        if center[2] < _DROPPED_HEIGHT * self._radius:
            return Failure("dropped", "the ball is on the floor", after="lifted")
        if (outside := self._goal.outside_by(center)) > 0:
            return Failure("missed_goal", f"the ball is {outside * 100:.1f} cm outside the square")
        if not rules.rest_height_min <= height <= rules.rest_height_max:
            detail = f"the ball's centre is {height * 100:.1f} cm above the table top"
            return Failure("not_placed", detail)
        if speed >= rules.rest_speed or spin >= rules.rest_spin:
            return Failure("not_at_rest", f"the ball moves at {speed:.3f} m/s and {spin:.2f} rad/s")
        # An engine can miss a contact for a step, but nothing else would hold a free ball there.
        lies_free = not ball.contacts and height - self._radius <= _CONTACT_GAP
        if self._rule >= 2 and "table" not in ball.contacts and not lies_free:
            return Failure("not_placed", "the ball does not touch the table top")
        return None
