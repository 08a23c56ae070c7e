"""The episode runner. The ROS node, `t09 run`, `t09 replay` and Gymnasium drive this one."""

import math
import uuid
from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from t09_sim.analysis.incidents import IncidentFinder
from t09_sim.common.geometry import Array, Images, Pose
from t09_sim.control import commands
from t09_sim.control.motions.base import walk
from t09_sim.control.motions.common import CANCELED, Job, Motion, Progress, with_detail
from t09_sim.control.motions.drive import drive
from t09_sim.control.motions.eef import move_palm
from t09_sim.control.motions.following import Follower
from t09_sim.control.motions.hand import move_hand
from t09_sim.control.motions.squat import squat
from t09_sim.control.motions.step import follow_setpoints
from t09_sim.control.setpoint_trace import SetpointTrace
from t09_sim.env.simulation import Simulation
from t09_sim.env.touches import CONTACT_REASONS, describe_touches
from t09_sim.recording.episode_log import EpisodeLog
from t09_sim.recording.folder import episode_folder
from t09_sim.robot.cameras import with_noise
from t09_sim.robot.joints import JOINT_NAMES, SIDES
from t09_sim.robot.reports import Budget, CommandRecord, Feedback, RobotState
from t09_sim.robot.requests import RejectedError, Request
from t09_sim.scene.joints import read_joints
from t09_sim.scene.state import AGENT_UNAVAILABLE, SUCCESS, SceneState
from t09_sim.tasks.judging import Scorer, Verdict
from t09_sim.tasks.protocol import EpisodeSetup

ImageSink = Callable[[Images], None]
SetpointSink = Callable[[Array], None]
_MOTIONS: dict[type, Callable[..., Motion]] = {
    commands.Base: walk,
    commands.Squat: squat,
    commands.Eef: move_palm,
    commands.Hand: move_hand,
}
_UNBUDGETED_STEPS = 2**30
_CHUNK_GAP = 15  # steps for which the last setpoint holds in real time


def make_setup(simulation: Simulation, seed: int, layout: int, **changes: Any) -> EpisodeSetup:
    """`changes` are fields of the set-up. Only an episode in lockstep has a budget."""
    drawn, budget = simulation.task.draw(seed, layout), simulation.config.task.budget
    is_lockstep = changes.get("mode", "lockstep") == "lockstep"
    setup = EpisodeSetup(
        episode_id=uuid.uuid4().hex,
        seed=seed,
        layout=layout,
        scene=drawn.scene.as_stored(),
        instruction=drawn.instruction,
        backend=simulation.backend.name,
        policy=simulation.robot.policy.name,
        commands_max=budget.commands if is_lockstep else 0,
        steps_max=budget.steps if is_lockstep else 0,
        config=simulation.config,
        task=simulation.task.name,
        task_code=simulation.task.code,
        variation=simulation.task.variation,
        renderer=simulation.renderer if is_lockstep else "opengl",
    )
    return replace(setup, **changes)


class Episode:
    """One episode's life: `begin`, then `run` or `drive` any number of times, `end` and `close`.

    Each of `listeners` gets every scene state. With `out`, the episode's files are written there.
    `photograph` is called at the start, after each command and at the end. It has to pass the
    cameras' images to the function that it is given, if it is given one.
    """

    def __init__(
        self,
        simulation: Simulation,
        setup: EpisodeSetup,
        listeners: Sequence[Callable[[SceneState], object]] = (),
        out: Path | None = None,
        photograph: Callable[[ImageSink | None], object] | None = None,
        keep_setpoint: SetpointSink | None = None,
    ) -> None:
        self.simulation, self.setup, self._robot = simulation, setup, simulation.robot
        simulation.reset(setup.scene)
        stored = setup, simulation.assets, simulation.backend.device
        self.log = EpisodeLog(episode_folder(out, setup), *stored) if out else None
        self._incidents = IncidentFinder(setup)
        own_listeners = [self.log.add_state, self._incidents.observe] if self.log else []
        self._listeners = [*own_listeners, *listeners]
        self._photograph = photograph or (lambda keep: keep and keep(self.capture()))
        self._start_pose, self.feedback = self._robot.body.pelvis, Feedback()
        self.step = self.steps_used = self.commands_used = 0
        self.end_reason = ""
        self._interruption: Feedback | None = None  # what the running command will answer
        self.is_over = False  # whether every listener has had the last state
        self._reported_step, self._has_had_request = -1, False
        self._driving: Generator[Progress, None, bool] | None = None
        self._follower: Follower | None = None
        self._setpoint: Array | None = None  # that the next step follows
        keep = keep_setpoint or (self.log and self.log.add_setpoint)
        self._trace = SetpointTrace(self._robot, keep) if keep else None
        self.scorer = None
        if setup.end_on_success:
            self.scorer = Scorer(simulation.task.judge(setup), setup.final_steps)

    def begin(self) -> None:
        self._report()
        self._take_pictures(keyframe=0)

    @property
    def is_broken(self) -> bool:
        return not self.simulation.reading.physics_ok

    def run(self, request: Request) -> Iterator[tuple[int, Progress]]:
        """Run a command, and yield its steps so far before each. Its outcome is then `record`."""
        self.record = CommandRecord(0, request.text, self.step, None, Feedback())
        self._has_had_request, self._interruption = True, None
        if self.end_reason or request.means_done:
            status = "ended" if self.end_reason else "ok"
            self.end("done")
            feedback = Feedback(status, self.end_reason, "the episode is over")
            self.record = replace(self.record, feedback=feedback)
            return
        self._stop_driving()
        try:
            self.feedback = yield from self._move(*self._admit(request))
        except RejectedError as rejection:
            self.feedback = Feedback("rejected", rejection.reason, str(rejection))
        self.record = replace(self.record, feedback=self.feedback)
        if self.log:
            self.log.add_command(self.record)
        self._take_pictures(self.record.index or None)
        self._end_if_broken()

    def cancel(self) -> None:
        """Stop the running command safely."""
        self._interruption = self._interruption or CANCELED

    def announce_end(self, reason: str) -> None:
        """Stop the running command safely, because the episode is about to end."""
        self._interruption = self._interruption or Feedback("ended", reason)

    def execute(self, text: str, stop_at: int | None = None, end_reason: str = "") -> CommandRecord:
        """Run a command given as JSON. After `stop_at` steps, cancel it or announce that end."""
        for steps, _ in self.run(Request.from_text(text)):
            if steps == stop_at and end_reason:
                self.announce_end(end_reason)
            elif steps == stop_at:
                self.cancel()
        return self.record

    def drive(self, velocity: Array | None) -> bool:
        """One step at (vx, vy, wz), or with None at rest. Returns whether the robot is driven."""
        self._velocity = velocity
        if self._follower and velocity is None and self.step < self._followed_at + _CHUNK_GAP:
            self._follower.follow(self._last_setpoint)  # in real time, until the next chunk comes
            self._setpoint = self._last_setpoint
        elif self._follower:
            self._stop_following()
        elif self._robot.fallen or self._robot.level > 0:
            self._stop_driving()
        elif self._driving or velocity is not None:
            self._driving = self._driving or drive(self._robot, lambda: self._velocity)
            try:
                next(self._driving)
            except StopIteration as stop:
                self._driving = None
                if stop.value:
                    self._incidents.note_driving_into(self.step)
        self._simulate_step()
        if self.is_over:
            self._take_pictures()
        self._end_if_broken()
        return self._driving is not None

    def end(self, reason: str, error: str = "") -> None:
        """Simulate the last second; or with an `error`, end at once and without a score."""
        if self.is_over:
            return None
        self._stop_driving()
        if reason == AGENT_UNAVAILABLE and (self._has_had_request or self.steps_used):
            reason, error = "agent_crashed", ""  # it did run, so its episode counts
        self.end_reason = reason
        if error:
            self.step = self._reported_step + 1
            return self._report(end=True, error=error)
        self._stop_following()
        steps = 1 if self.is_broken else self.setup.final_steps
        for step in range(1, steps + 1):
            self._simulate_step(end=step == steps)
        return self._take_pictures()

    def close(self, verdict: Verdict | None) -> None:
        """Seal the files. `verdict` is None if no judge took part."""
        if self.log:
            self.log.close(verdict, self._incidents.finish)

    def robot_state(self) -> RobotState:
        robot, setup, joints = self._robot, self.setup, self._robot.body.joint_positions
        return RobotState(
            pelvis=robot.body.pelvis,
            start=self._start_pose,
            palms={side: robot.palm(side) for side in SIDES},
            closures={side: robot.measured_closure(side) for side in SIDES},
            crouch_level=robot.level,
            fallen=robot.fallen,
            budget=Budget(self.commands_used, setup.commands_max, self.steps_used, setup.steps_max),
            feedback=self.feedback,
            footprint=robot.measured.footprint,
            joint_positions=dict(zip(JOINT_NAMES, joints.tolist(), strict=True)),
        )

    def camera_poses(self) -> dict[str, Pose]:
        link_pose = self._robot.measured.pose
        return {each.name: each.pose_on(link_pose(each.link)) for each in self.simulation.cameras}

    def add_noise(self, images: Images, step: int) -> Images:
        setup = self.setup
        key = setup.seed, setup.layout, step
        return with_noise(images, setup.config.robot.cameras, setup.scene, key)

    def capture(self) -> Images:
        """What the cameras see now."""
        return self.add_noise(self.simulation.render(), self.step)

    def _admit(self, request: Request) -> tuple[commands.Command, list[str]]:
        setup = self.setup
        if isinstance(request.fields, RejectedError):  # no command at all, so it does not count
            raise request.fields
        if counts := not request.is_step:
            self.commands_used += 1
            self.record = replace(self.record, index=self.commands_used)
        if self._robot.fallen:
            raise RejectedError("fallen", "the robot has fallen; all that is left is to finish")
        if counts and setup.commands_max and self.commands_used > setup.commands_max:
            raise RejectedError("budget", f"all {setup.commands_max} commands are used up")
        if setup.steps_max and self.steps_used >= setup.steps_max:
            raise RejectedError("budget", f"all {setup.steps_max} action steps are used up")
        command, notes = commands.check_command(request.fields, setup.config.robot)
        if isinstance(command, commands.Base) and self._robot.level > 0:
            raise RejectedError("crouched", "cannot walk while crouched; squat to level 0 first")
        return command, notes

    def _move(
        self, command: commands.Command, notes: list[str]
    ) -> Generator[tuple[int, Progress], None, Feedback]:
        job, steps = Job(self._duration_steps(command, notes)), 0
        if is_step := isinstance(command, commands.Step):
            motion = follow_setpoints(self._robot, command, job, self._follow)
        else:
            self._stop_following()
            motion = _MOTIONS[type(command)](self._robot, command, job)
        progress, touches = Progress("waiting", 0.0), ""
        while not (feedback := self._find_mishap()):
            yield steps, progress
            if self._interruption and not job.canceled:
                job.canceled = True
                self.record = replace(self.record, cancel_step=steps)
            try:
                progress = next(motion)
            except StopIteration as stop:
                feedback = stop.value
                break
            self._simulate_step()
            steps += 1
            if self._robot.is_pushed or self._robot.stumbles:
                touches = describe_touches(self.simulation, self.setup.scene) or touches
            if self.is_over:
                feedback = Feedback("ended", SUCCESS, "the task is done, and the episode is over")
                self.record = replace(self.record, cancel_step=steps)
                break
        if not (is_step and feedback.ok):  # a walk goes on into the next chunk
            self._stop_following()
        if feedback.reason in CONTACT_REASONS:
            feedback = with_detail(feedback, touches)
        if feedback.status == CANCELED.status and self._interruption:
            status, reason = self._interruption.status, self._interruption.reason
            feedback = replace(feedback, status=status, reason=reason)
        return replace(with_detail(feedback, "; ".join(notes)), clipped=bool(notes), steps=steps)

    def _duration_steps(self, command: commands.Command, notes: list[str]) -> int:
        left = self.setup.steps_max - self.steps_used if self.setup.steps_max else _UNBUDGETED_STEPS
        wanted = getattr(command, "duration", 0) / self._robot.step_time
        if isinstance(command, commands.Step):
            wanted = len(command.setpoints)
        if wanted >= left + 0.5:
            notes.append(f"duration cut to the {left} steps left")
            return left
        return math.floor(wanted + 0.5)

    def _find_mishap(self) -> Feedback | None:
        if self.is_broken:
            return Feedback("error", "physics", "the physics became unstable")
        return Feedback("fallen", "fallen", "the robot fell") if self._robot.fallen else None

    def _end_if_broken(self) -> None:
        if self.is_broken:
            self.end("physics")

    def _follow(self, setpoint: Array) -> set[str]:
        self._follower = self._follower or Follower(self._robot)
        self._setpoint = self._last_setpoint = setpoint
        self._followed_at = self.step
        return self._follower.follow(setpoint)

    def _stop_following(self) -> None:
        self._follower = None
        self._robot.stop()

    def _stop_driving(self) -> None:
        if self._driving:
            self._driving.close()
            self._driving = None

    def _take_pictures(self, keyframe: int | None = None) -> None:
        keep = None
        if self.log and keyframe is not None and self.log.wants_keyframe(keyframe):
            keep = partial(self.log.add_keyframe, keyframe)
        if not self.is_broken:
            self._photograph(keep)

    def _simulate_step(self, *, end: bool = False) -> None:
        if self._trace:
            self._trace.add(self._setpoint, self._velocity if self._driving else None)
        self._setpoint = None
        if not self.is_broken:
            self.simulation.step()
        self.step += 1
        if not self.end_reason:  # the last second is free
            self.steps_used += 1
        self._report(end=end)
        if self.is_over:
            self._stop_driving()
            if self._trace:
                self._trace.flush()

    def _report(self, *, end: bool = False, error: str = "") -> None:
        robot, reading = self._robot, self.simulation.reading
        self.scene_state = SceneState(
            step=self.step,
            end=end,
            end_reason=self.end_reason,
            error=error,
            objects=reading.objects,
            pelvis=robot.body.pelvis,
            left_palm=robot.palm("left"),
            right_palm=robot.palm("right"),
            joint_positions=robot.body.joint_positions,
            crouch_level=robot.level,
            fallen=robot.fallen,
            physics_ok=reading.physics_ok,
            commands_used=self.commands_used,
            steps_used=self.steps_used,
            joints=read_joints(self.setup.scene, reading.objects),
        )
        if self.scorer:
            self.scorer.observe(self.scene_state)
            if self.scorer.has_succeeded and not self.end_reason:
                # One more second could undo it, so the one that has just passed is the last.
                self.end_reason = SUCCESS
                self.scene_state = replace(self.scene_state, end=True, end_reason=SUCCESS)
        for listener in self._listeners:
            try:
                listener(self.scene_state)
            except OSError:
                if not error:  # otherwise go on: a judge must hear of a full disk too
                    raise
        self._reported_step, self.is_over = self.step, self.scene_state.end
