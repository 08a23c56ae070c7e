"""The episode runner. The ROS node, `t09 run`, `t09 replay` and Gymnasium drive this one."""

import uuid
from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from t09_sim.analysis.incidents import IncidentFinder
from t09_sim.common.geometry import Array, Images, Pose
from t09_sim.control import commands
from t09_sim.control.motions.common import CANCELED, Job, Phase, Progress, with_detail
from t09_sim.control.mover import Mover, SetpointSink
from t09_sim.env.motor_inputs import MotorInputs
from t09_sim.env.simulation import Simulation
from t09_sim.env.spending import Spending
from t09_sim.env.states import read_robot_state, read_scene_state
from t09_sim.env.steering_inputs import SteeringInputs
from t09_sim.env.touches import CONTACT_REASONS, describe_touches
from t09_sim.recording.episode_log import EpisodeLog
from t09_sim.recording.folder import episode_folder
from t09_sim.robot.limits import CMD_VEL
from t09_sim.robot.policy_inputs import fit_image
from t09_sim.robot.reports import CommandRecord, Feedback, RobotState, Status
from t09_sim.robot.requests import RejectedError, Request
from t09_sim.scene.state import EndReason, SceneState
from t09_sim.sensors.cameras import CameraRig, draw_for_policy
from t09_sim.sensors.protocol import TrueState
from t09_sim.tasks.judging import Scorer, Verdict
from t09_sim.tasks.protocol import EpisodeSetup

ImageSink = Callable[[Images], None]
_CLAIMED = Feedback(Status.BUSY, "other_controller", "another controller drives the joints")


def make_setup(simulation: Simulation, seed: int, layout: int, **changes: Any) -> EpisodeSetup:
    """`changes` are fields of the set-up. In real time it has a budget only with `has_budget`."""
    drawn, budget = simulation.task.draw(seed, layout), simulation.config.task.budget
    is_lockstep = changes.get("mode", "lockstep") == "lockstep"
    has_budget = changes.pop("has_budget", False) or is_lockstep
    setup = EpisodeSetup(
        episode_id=uuid.uuid4().hex,
        seed=seed,
        layout=layout,
        scene=drawn.scene.as_stored(),
        instruction=drawn.instruction,
        backend=simulation.backend.name,
        policy=simulation.policy.name,
        commands_max=budget.commands if has_budget else 0,
        steps_max=budget.steps if has_budget else 0,
        config=simulation.config,
        task=simulation.task.name,
        task_code=simulation.task.code,
        variation=simulation.task.variation,
        judges_contacts=simulation.task.judge_of(drawn).reads_contacts,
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
        self.simulation, self.setup, self._robot = simulation, setup, simulation.known
        simulation.reset(setup.scene, (setup.seed, setup.layout))
        stored = setup, simulation.assets, simulation.backend.device
        self.log = EpisodeLog(episode_folder(out, setup), *stored) if out else None
        self._incidents = IncidentFinder(setup)
        own_listeners = [self.log.add_state, self._incidents.observe] if self.log else []
        self._listeners = [*own_listeners, *listeners]
        self._photograph = photograph or self._keep_images
        self._start_pose, self.feedback = self._robot.body.pelvis, Feedback()
        self.step, self.spent, self.end_reason = 0, Spending(setup), ""
        self.control: set[str] = set()  # the ways in which the agent has moved the robot
        self.cameras = CameraRig(setup, lambda _truth: simulation.render())
        self._interruption: Feedback | None = None  # what the running command will answer
        self.is_over = False  # whether every listener has had the last state
        self._reported_step, self._has_had_request = -1, False
        self.motors = None
        if setup.config.robot.motors.enabled:
            key = setup.seed, setup.layout
            self.motors = MotorInputs(simulation, key, self.control, self._keep_input)
        elif self.log and not keep_setpoint:
            keep_setpoint = self.log.add_setpoint
        self._mover = Mover(simulation.controller, keep_setpoint)
        self.inputs = SteeringInputs(
            self._mover.orders, self.control, self._require_able, self._keep_input
        )
        self.scorer = None
        if setup.end_on_success and not setup.config.robot.motors.gantry:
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
            status = Status.ENDED if self.end_reason else Status.OK
            self.end(EndReason.DONE)
            feedback = Feedback(status, self.end_reason, "the episode is over")
            self.record = replace(self.record, feedback=feedback)
            return
        try:
            self.feedback = yield from self._move(*self._admit(request))
        except RejectedError as rejection:
            self.feedback = Feedback(Status.REJECTED, rejection.reason, str(rejection))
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
        self._interruption = self._interruption or Feedback(Status.ENDED, reason)

    def execute(self, text: str, stop_at: int | None = None, end_reason: str = "") -> CommandRecord:
        """Run a command given as JSON. After `stop_at` steps, cancel it or announce that end."""
        for steps, _ in self.run(Request.from_text(text)):
            if steps == stop_at and end_reason:
                self.announce_end(end_reason)
            elif steps == stop_at:
                self.cancel()
        return self.record

    def drive(self, velocity: Array | None) -> bool:
        """One step at (vx, vy, wz), or with None at rest, in which the orders in `inputs` go on.

        Returns whether the robot is driven.
        """
        self.inputs.note_velocity(velocity)
        has_orders = self.inputs.has_orders
        steered = self.motors.steer(velocity) if self.motors else velocity
        if self.motors and not self.motors.bus.is_ours:
            self._mover.stop()
        elif self._mover.drive(steered):
            self._incidents.note_driving_into(self.step)
        if self._mover.is_driving and steered is velocity:
            self.control.add(CMD_VEL)
        self._simulate_step()
        if has_orders:
            self.inputs.follow_up(describe_touches(self.scene_state, self.setup.scene))
        if self.is_over:
            self._take_pictures()
        self._end_if_broken()
        return self._mover.is_driving or has_orders or self._is_claimed

    def end(self, reason: str, error: str = "") -> None:
        """Simulate the last second; or with an `error`, end at once and without a score."""
        if self.is_over:
            return
        self._mover.stop_driving()
        self.inputs.give_up("the episode is over")
        if self.motors:
            self.motors.close()
        if reason == EndReason.AGENT_UNAVAILABLE and (self._has_had_request or self.control):
            reason, error = EndReason.AGENT_CRASHED, ""  # it did run, so its episode counts
        if self.setup.config.robot.motors.gantry:
            error = error or "the robot hung from the gantry, and such a run is never scored"
        self.end_reason = str(reason)
        if error:
            self.step = self._reported_step + 1
            self._report(end=True, error=error)
            return
        self._mover.stop()
        steps = 1 if self.is_broken else self.setup.final_steps
        for step in range(1, steps + 1):
            self._simulate_step(end=step == steps)
        self._take_pictures()

    def close(self, verdict: Verdict | None) -> None:
        """Seal the files. `verdict` is None if no judge took part."""
        if self.log:
            self.log.close(verdict, self._incidents.finish)

    def robot_state(self) -> RobotState:
        return read_robot_state(
            self._robot, self._start_pose, self.spent.as_budget(), self.feedback
        )

    def camera_poses(self) -> dict[str, Pose]:
        link_pose = self._robot.measured.pose
        return {each.name: each.pose_on(link_pose(each.link)) for each in self.simulation.cameras}

    @property
    def truth(self) -> TrueState:
        return self.simulation.truth

    def capture(self) -> Images:
        """What the cameras see now."""
        return self.cameras.read(self.truth)

    def capture_for_policy(self, size: int) -> Images:
        """The same in squares of `size`, and without depth."""
        simulation, setup = self.simulation, self.setup
        if simulation.renderer != "opengl":  # an engine's cameras have one size
            images = self.capture()
            return {it.name: fit_image(images[it.name], size) for it in simulation.drawn}
        renderer, key = simulation.place_viewer(), (setup.seed, setup.layout, self.step)
        config = setup.config.robot.cameras
        return draw_for_policy(renderer, simulation.drawn, size, config, setup.scene, key)

    def _admit(self, request: Request) -> tuple[commands.Command, list[str]]:
        if isinstance(request.fields, RejectedError):  # no command at all, so it does not count
            raise request.fields
        if not request.is_step:
            self.spent.commands += 1
            self.record = replace(self.record, index=self.spent.commands)
        self._require_able(is_counted=not request.is_step)
        command, notes = commands.check_command(
            request.fields, self.setup.config.robot, offers_all=self.simulation.offers_all_commands
        )
        if isinstance(command, commands.Base | commands.GoTo) and self._robot.level > 0:
            raise RejectedError("crouched", "cannot walk while crouched; squat to level 0 first")
        self.control.add(request.fields.get("kind", "base"))
        return command, notes

    def _require_able(self, *, is_counted: bool = False) -> None:
        if self.end_reason:
            raise RejectedError("ended", "the episode is over")
        if self._robot.fallen:
            raise RejectedError("fallen", "the robot has fallen; all that is left is to finish")
        self.spent.require_room(is_counted=is_counted)
        if self._is_claimed:
            raise RejectedError(_CLAIMED.reason, _CLAIMED.message)

    @property
    def _is_claimed(self) -> bool:
        """Whether commands and the controllers' goals have had to make way."""
        if self.motors:
            return self.motors.is_claimed
        return self.simulation.source is not self.simulation.controller

    def _keep_input(self, row: dict[str, Any]) -> None:
        if self.log:
            self.log.add_input(row)

    def _move(
        self, command: commands.Command, notes: list[str]
    ) -> Generator[tuple[int, Progress], None, Feedback]:
        job, steps = Job(self.spent.allow_steps(command, notes)), 0
        self._mover.stop_driving()
        motion = self._mover.start(command, job)
        was_carrying = bool(self.simulation.controller.pushes.handling.carrying)
        progress, touches = Progress(Phase.WAITING, 0.0), ""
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
            touches = describe_touches(self.scene_state, self.setup.scene) or touches
            if self.is_over:
                feedback = Feedback(
                    Status.ENDED, EndReason.SUCCESS, "the task is done, and the episode is over"
                )
                self.record = replace(self.record, cancel_step=steps)
                break
        if not (isinstance(command, commands.Step) and feedback.ok):
            self._mover.stop()
        is_empty = not self.simulation.controller.pushes.handling.on_loose
        if was_carrying and is_empty and isinstance(command, commands.GoTo | commands.Reach):
            feedback = with_detail(feedback, "the hands no longer hold anything")
        if feedback.reason in CONTACT_REASONS:
            feedback = with_detail(feedback, touches)
        if feedback.status == CANCELED.status and self._interruption:
            cause = self._interruption
            feedback = replace(feedback, status=cause.status, reason=cause.reason)
        return replace(with_detail(feedback, "; ".join(notes)), clipped=bool(notes), steps=steps)

    def _find_mishap(self) -> Feedback | None:
        if self.is_broken:
            return Feedback(Status.ERROR, "physics", "the physics became unstable")
        if self._is_claimed:
            return _CLAIMED
        return Feedback(Status.FALLEN, "fallen", "the robot fell") if self._robot.fallen else None

    def _end_if_broken(self) -> None:
        if self.is_broken:
            self.end(EndReason.PHYSICS)

    def _keep_images(self, keep: ImageSink | None) -> None:
        if keep:
            keep(self.capture())

    def _take_pictures(self, keyframe: int | None = None) -> None:
        keep = None
        if self.log and keyframe is not None and self.log.wants_keyframe(keyframe):
            keep = partial(self.log.add_keyframe, keyframe)
        if not self.is_broken:
            self._photograph(keep)

    def _simulate_step(self, *, end: bool = False) -> None:
        self._mover.note_step()
        if not self.is_broken:
            self.simulation.step()
        self.step += 1
        if not self.end_reason:  # the last second is free
            self.spent.steps += 1
        self._report(end=end)
        if self.is_over:
            self._mover.finish()

    def _report(self, *, end: bool = False, error: str = "") -> None:
        self.scene_state = read_scene_state(
            self.simulation,
            self.step,
            self.spent.as_budget(),
            self.end_reason,
            end=end,
            error=error,
        )
        if self.scorer:
            self.scorer.observe(self.scene_state)
            if self.scorer.has_succeeded and not self.end_reason:
                # One more second could undo it, so the one that has just passed is the last.
                self.end_reason = EndReason.SUCCESS
                self.scene_state = replace(self.scene_state, end=True, end_reason=EndReason.SUCCESS)
        for listener in self._listeners:
            try:
                listener(self.scene_state)
            except OSError:
                if not error:  # otherwise go on: a judge must hear of a full disk too
                    raise
        self._reported_step, self.is_over = self.step, self.scene_state.end
