"""Scores an episode from its set-up and its stream of scene states, and from nothing else."""

import math
from dataclasses import dataclass, field, replace

import numpy as np

from t09_sim.common.geometry import norm
from t09_sim.task.truth import EpisodeSetup, SceneState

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


@dataclass(frozen=True)
class Verdict:
    step: int = 0
    outcome: str = "running"  # then "judged" or "error"
    success: bool = False
    strict: bool = False
    score: float | None = 0.0
    milestones: dict[str, int] = field(default_factory=dict)  # name: step
    failure: str | None = None
    detail: str = ""

    @property
    def final(self) -> bool:
        return self.outcome != "running"

    def as_error(self, cause: str) -> "Verdict":
        return replace(self, outcome="error", score=None, failure="error", detail=cause)


class Judge:
    """Follows one episode. An earlier `rule` serves only to repeat a stored verdict."""

    def __init__(self, setup: EpisodeSetup, rule: int = JUDGE_RULE) -> None:
        self.setup, self._rule = setup, rule
        self.verdict = Verdict()
        self.last_state: SceneState | None = None
        self._stopped: tuple[str, str] | None = None
        self._final_steps_seen = 0
        self._final_fault: tuple[str, str] | None = None
        self._touched_at_end = False
        self._ever_lifted = False

    def observe(self, state: SceneState) -> Verdict:
        if self.verdict.final:
            return self.verdict
        expected = 0 if self.last_state is None else self.last_state.step + 1
        if state.step != expected:
            return self.abort(f"step {expected} is missing from the stream; got step {state.step}")
        self.last_state = state
        self.verdict = replace(self.verdict, step=state.step)
        if state.error:
            return self.abort(state.error)
        self._stopped = self._stopped or self._find_stop(state)
        if not self._stopped:
            self._advance_chain(state)
        if state.end_reason:
            self._final_steps_seen += 1
            self._final_fault = self._final_fault or self._find_fault(state)
            self._touched_at_end |= state.hand_touches_ball
        return self._conclude() if state.end else self.verdict

    def abort(self, cause: str) -> Verdict:
        """Give up without a score: what happened is not known."""
        if not self.verdict.final:
            self.verdict = self.verdict.as_error(cause)
        return self.verdict

    def _find_stop(self, state: SceneState) -> tuple[str, str] | None:
        parts = (state.ball.position, state.ball_velocity, state.ball_spin, state.pelvis.position)
        if not state.physics_ok or not np.isfinite(np.concatenate(parts)).all():
            return "physics_error", f"the physics went wrong at step {state.step}"
        if state.fallen:
            return "fell", f"the robot fell at step {state.step}"
        x, y, z = state.ball.position
        length, width, height = self.setup.scene.room_size
        if abs(x) > length / 2 or abs(y) > width / 2 or not 0 <= z <= height:
            return "ball_left_room", f"the ball left the room at step {state.step}"
        return None

    def _advance_chain(self, state: SceneState) -> None:
        rules, ball = self.setup.rules, state.ball.position
        lifted = state.hand_touches_ball and ball[2] >= rules.lift_height
        self._ever_lifted |= bool(lifted and "table" not in state.ball_contacts)
        scene = self.setup.scene
        above_top = ball[2] > scene.table_center[2]
        holds = (
            norm((ball - state.pelvis.position)[:2]) <= rules.near_ball_distance,
            min(norm(ball - palm.position) for palm in (state.left_palm, state.right_palm))
            <= rules.near_hand_distance,
            lifted,
            lifted and self._is_standing(state),
            above_top
            and abs(ball[0] - scene.table_center[0]) <= scene.table_size[0] / 2
            and abs(ball[1] - scene.table_center[1]) <= scene.table_size[1] / 2,
            above_top and self._outside_goal_by(state) <= 0,
        )
        for name, reached in list(zip(MILESTONES, holds, strict=True))[
            len(self.verdict.milestones) :
        ]:
            if not reached:
                break
            milestones = {**self.verdict.milestones, name: state.step}
            score = math.fsum(rules.milestone_points[each] for each in milestones)
            self.verdict = replace(self.verdict, milestones=milestones, score=score)

    def _is_standing(self, state: SceneState) -> bool:
        rules = self.setup.rules
        return bool(
            state.crouch_level == 0
            and state.pelvis.position[2] > rules.standing_pelvis_height
            and state.pelvis.tilt < rules.upright_tilt
        )

    def _outside_goal_by(self, state: SceneState) -> float:
        scene = self.setup.scene
        offset = state.ball.position[:2] - scene.goal_center[:2]
        return float(np.abs(offset).max()) - scene.goal_edge / 2

    def _find_fault(self, state: SceneState) -> tuple[str, str] | None:
        """Why this state of the last second is not a success."""
        rules, scene = self.setup.rules, self.setup.scene
        height = state.ball.position[2] - scene.table_center[2]
        speed, spin = norm(state.ball_velocity), norm(state.ball_spin)
        if state.ball.position[2] < _DROPPED_HEIGHT * scene.ball_radius:
            return "dropped", "the ball is on the floor"
        if (outside := self._outside_goal_by(state)) > 0:
            return "missed_goal", f"the ball is {outside * 100:.1f} cm outside the square"
        if not rules.rest_height_min <= height <= rules.rest_height_max:
            return "not_placed", f"the ball's centre is {height * 100:.1f} cm above the table top"
        if speed >= rules.rest_speed or spin >= rules.rest_spin:
            return "not_at_rest", f"the ball moves at {speed:.3f} m/s and {spin:.2f} rad/s"
        # An engine can miss a contact for a step, but nothing else would hold a free ball there.
        lies_free = not state.ball_contacts and height - scene.ball_radius <= _CONTACT_GAP
        if self._rule >= 2 and "table" not in state.ball_contacts and not lies_free:
            return "not_placed", "the ball does not touch the table top"
        if not self._is_standing(state):
            return "not_standing", "the robot is not standing"
        return None

    def _conclude(self) -> Verdict:
        if not self._stopped and self._final_steps_seen < self.setup.final_steps:
            return self.abort(
                f"the stream ended after {self._final_steps_seen} of the last "
                f"{self.setup.final_steps} steps"
            )
        fault = self._stopped or self._final_fault
        if fault is None:
            self.verdict = replace(
                self.verdict,
                outcome="judged",
                success=True,
                strict=self._ever_lifted and not self._touched_at_end,
                score=self.setup.rules.success_points,
                detail="the ball rests in the square and the robot stands",
            )
            return self.verdict
        failure, detail = fault
        reached = self.verdict.milestones
        missing = [name for name in MILESTONES if name not in reached]
        if not self._stopped and missing and not (failure == "dropped" and "lifted" in reached):
            failure = MILESTONES[missing[0]]
        self.verdict = replace(self.verdict, outcome="judged", failure=failure, detail=detail)
        return self.verdict
