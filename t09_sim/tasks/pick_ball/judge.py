"""What T09 asks of each state."""

from itertools import compress

from t09_sim.common.geometry import norm
from t09_sim.scene.scene import Scene
from t09_sim.scene.state import ObjectState, SceneState
from t09_sim.tasks.judging import START, Failure, Finding, Judge, Milestone
from t09_sim.tasks.pick_ball.layouts import BALL, GOAL
from t09_sim.tasks.pick_ball.naming import name_of
from t09_sim.tasks.task_config import TaskConfig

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

    def __init__(self, config: TaskConfig, scene: Scene, rule: int = JUDGE_RULE) -> None:
        rules = config.judge
        self._rules, self._rule, self._room = rules, rule, scene.room_size
        self._scene = scene
        self._table, self._goal = scene["table_top"], scene[GOAL]
        self._squares = [each for each in scene.entities if each.name.startswith("square_")]
        self._noun = scene.facts.get("ball_noun", "ball")
        # The heights follow the object's size. A can may stand or lie.
        width, _, height = scene[BALL].size
        self._radius, usual = max(width, height) / 2, 2 * config.ball.radius
        self._lowest = rules.rest_height_min * (min(width, height) / usual)
        self._highest = rules.rest_height_max * (max(width, height) / usual)
        self._ever_lifted, self._wrongly_lifted = False, ""
        self.success_detail = f"the {self._noun} rests in the square and the robot stands"
        self.success_points = rules.success_points
        self.milestones = [
            Milestone(name, rules.milestone_points[name], failure)
            for name, failure in MILESTONES.items()
        ]

    def observe(self, state: SceneState) -> Finding:
        rules, ball, (length, width, height) = self._rules, state.objects[BALL], self._room
        x, y, z = center = ball.pose.position
        if abs(x) > length / 2 or abs(y) > width / 2 or not 0 <= z <= height:
            gone = Failure("ball_left_room", f"the {self._noun} left the room at step {state.step}")
            return Finding(gone, is_final=True)
        lifted, above_top = ball.in_hand and z >= rules.lift_height, z > self._table.surface[2]
        self._ever_lifted |= bool(lifted and "table" not in ball.contacts)
        for name, other in state.objects.items():
            if name != BALL and other.in_hand and other.pose.position[2] >= rules.lift_height:
                self._wrongly_lifted = name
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
        rules, center, noun = self._rules, ball.pose.position, self._noun
        height = center[2] - self._table.surface[2]
        speed, spin = norm(ball.velocity), norm(ball.spin)
        if self._wrongly_lifted and not self._ever_lifted and self._goal.outside_by(center) > 0:
            other = name_of(self._scene, self._wrongly_lifted)
            detail = f"the robot lifted the {other}, and not the {noun} that was asked for"
            return Failure("wrong_object", detail, after=START)
        if center[2] < _DROPPED_HEIGHT * self._radius:
            return Failure("dropped", f"the {noun} is on the floor", after="lifted")
        if height > 0 and any(square.outside_by(center) <= 0 for square in self._squares):
            return Failure("wrong_square", f"the {noun} is in another square", after="over_table")
        outside = self._goal.outside_by(center)
        if outside > 0:
            return Failure(
                "missed_goal", f"the {noun} is {outside * 100:.1f} cm outside the square"
            )
        if not self._lowest <= height <= self._highest:
            detail = f"the {noun}'s centre is {height * 100:.1f} cm above the table top"
            return Failure("not_placed", detail)
        if speed >= rules.rest_speed or spin >= rules.rest_spin:
            return Failure(
                "not_at_rest", f"the {noun} moves at {speed:.3f} m/s and {spin:.2f} rad/s"
            )
        # An engine can miss a contact for a step, but nothing else would hold a free ball there.
        lies_free = not ball.contacts and height - self._radius <= _CONTACT_GAP
        if self._rule >= 2 and "table" not in ball.contacts and not lies_free:
            return Failure("not_placed", f"the {noun} does not touch the table top")
        return None
