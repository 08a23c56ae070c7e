"""One episode: runs commands step by step, keeps the budget, and ends."""

import math
import uuid
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from t09_sim.common.geometry import Pixels, Pose
from t09_sim.episode.simulation import Simulation
from t09_sim.robot import commands
from t09_sim.robot.cameras import add_noise
from t09_sim.robot.commands import Command, RejectedError
from t09_sim.robot.joints import SIDES
from t09_sim.robot.motions.base import walk
from t09_sim.robot.motions.common import Job, Motion, Progress, with_detail
from t09_sim.robot.motions.eef import move_palm
from t09_sim.robot.motions.hand import move_hand
from t09_sim.robot.motions.squat import squat
from t09_sim.robot.reports import Budget, CommandRecord, Feedback, RobotState
from t09_sim.task.layouts import make_scene
from t09_sim.task.texts import instruction_for
from t09_sim.task.truth import EpisodeSetup, SceneState

_UNBUDGETED_STEPS = 2**30


def make_setup(
    simulation: Simulation,
    seed: int,
    layout: int,
    *,
    index: int = 1,
    agent: str = "external",
    privileged: bool = False,
    mode: str = "lockstep",
) -> EpisodeSetup:
    task = simulation.config.task
    scene, budgeted = make_scene(task, seed, layout), mode == "lockstep"
    return EpisodeSetup(
        episode_id=uuid.uuid4().hex,
        episode_index=index,
        scene=scene,
        instruction=instruction_for(scene),
        agent=agent,
        privileged=privileged,
        backend=simulation.backend.name,
        policy=simulation.robot.policy.name,
        mode=mode,
        commands_max=task.budget.commands * budgeted,
        steps_max=task.budget.steps * budgeted,
        rules=task.judge,
        final_steps=task.timing.final_steps,
        config_json=simulation.config.to_json(),
    )


class Episode:
    """Each of `listeners` gets every scene state, from step 0 to the one marked as the end."""

    def __init__(
        self,
        simulation: Simulation,
        setup: EpisodeSetup,
        listeners: Sequence[Callable[[SceneState], object]] = (),
    ) -> None:
        self.simulation, self.setup = simulation, setup
        self._robot, self._listeners = simulation.robot, listeners
        simulation.reset(setup.scene)
        self._start_pose = self._robot.body.pelvis
        self.step = self.steps_used = self.commands_used = 0
        self.end_reason = ""
        self.is_closed = False  # whether every listener has had the last state
        self._reported_step = -1
        self.feedback = Feedback()

    def begin(self) -> None:
        self._report()

    @property
    def is_broken(self) -> bool:
        return not self.simulation.reading.physics_ok

    def execute(
        self,
        command_json: str,
        why_stop: Callable[[int], str] = lambda _steps: "",
        on_progress: Callable[[int, Progress], None] = lambda _steps, _progress: None,
    ) -> CommandRecord:
        """Run a command.

        `why_stop` is asked before each step, with the steps so far. It answers "" to go on,
        "canceled", or the reason for which the episode is about to end.
        """
        record = CommandRecord(0, command_json, self.step, None, Feedback())
        if self.end_reason:
            return replace(
                record, feedback=Feedback("ended", self.end_reason, "the episode is over")
            )
        try:
            request = commands.parse_object(command_json)
            self.commands_used += 1
            record = replace(record, index=self.commands_used)
            command, notes = self._admit(request)
        except RejectedError as rejection:
            self.feedback = Feedback("rejected", rejection.reason, str(rejection))
            return replace(record, feedback=self.feedback)

        job = Job(self._duration_steps(command, notes))
        motion, cancel_step, why = self._start_motion(command, job), None, ""
        while True:
            steps = self.step - record.start_step
            if not job.canceled and (why := why_stop(steps)):
                job.canceled, cancel_step = True, steps
            try:
                progress = next(motion)
            except StopIteration as stop:
                feedback = stop.value
                break
            self.advance()
            on_progress(steps + 1, progress)
            if feedback := self._find_mishap():
                self._robot.stop()
                break
        if feedback.status == "canceled" and why != "canceled":
            feedback = replace(feedback, status="ended", reason=why)
        self.feedback = replace(
            with_detail(feedback, "; ".join(notes)),
            clipped=bool(notes),
            steps=self.step - record.start_step,
        )
        return replace(record, cancel_step=cancel_step, feedback=self.feedback)

    def advance(self) -> None:
        """Simulate one action step of the agent's turn."""
        self.steps_used += 1
        self._simulate_step()

    def finish(self, reason: str) -> None:
        """End the agent's turn, and simulate the last second."""
        if self.end_reason:
            return
        self.end_reason = reason
        self._robot.stop()
        steps = 1 if self.is_broken else self.setup.final_steps
        for step in range(1, steps + 1):
            self._simulate_step(end=step == steps)

    def abort(self, reason: str, error: str) -> None:
        """End at once, with no score."""
        if not self.is_closed:
            self.end_reason = reason
            self.step = self._reported_step + 1
            self._report(end=True, error=error)

    def robot_state(self) -> RobotState:
        robot, setup = self._robot, self.setup
        return RobotState(
            pelvis=robot.body.pelvis,
            start=self._start_pose,
            palms={side: robot.palm(side) for side in SIDES},
            closures={side: robot.measured_closure(side) for side in SIDES},
            crouch_level=robot.level,
            fallen=robot.fallen,
            budget=Budget(self.commands_used, setup.commands_max, self.steps_used, setup.steps_max),
            feedback=self.feedback,
        )

    def camera_poses(self) -> dict[str, Pose]:
        measured = self._robot.measured
        return {
            each.name: each.pose_on(measured.pose(each.link)) for each in self.simulation.cameras
        }

    def add_noise(self, images: Mapping[str, Pixels], step: int) -> dict[str, Pixels]:
        scene, sigma = self.setup.scene, self.simulation.config.robot.cameras.noise
        return {
            name: add_noise(image, sigma, (scene.seed, scene.layout, step, index))
            for index, (name, image) in enumerate(images.items())
        }

    def capture(self) -> dict[str, Pixels]:
        """What the cameras see now."""
        return self.add_noise(self.simulation.backend.render(), self.step)

    def _admit(self, request: Mapping[str, Any]) -> tuple[Command, list[str]]:
        setup = self.setup
        if self._robot.fallen:
            raise RejectedError("fallen", "the robot has fallen; all that is left is to finish")
        if setup.commands_max and self.commands_used > setup.commands_max:
            raise RejectedError("budget", f"all {setup.commands_max} commands are used up")
        if setup.steps_max and self.steps_used >= setup.steps_max:
            raise RejectedError("budget", f"all {setup.steps_max} action steps are used up")
        command, notes = commands.check_command(request, self.simulation.config.robot)
        if isinstance(command, commands.Base) and self._robot.level > 0:
            raise RejectedError("crouched", "cannot walk while crouched; squat to level 0 first")
        return command, notes

    def _duration_steps(self, command: Command, notes: list[str]) -> int:
        if isinstance(command, commands.Hand):
            return 0
        left = self.setup.steps_max - self.steps_used if self.setup.steps_max else _UNBUDGETED_STEPS
        wanted = command.duration / self._robot.step_time
        if wanted >= left + 0.5:
            notes.append(f"duration cut to the {left} steps left")
            return left
        return math.floor(wanted + 0.5)

    def _start_motion(self, command: Command, job: Job) -> Motion:
        match command:
            case commands.Base():
                return walk(self._robot, command, job)
            case commands.Squat():
                return squat(self._robot, command, job)
            case commands.Eef():
                return move_palm(self._robot, command, job)
            case commands.Hand():
                return move_hand(self._robot, command, job)

    def _find_mishap(self) -> Feedback | None:
        if self.is_broken:
            return Feedback("error", "physics", "the physics became unstable")
        return Feedback("fallen", "fallen", "the robot fell") if self._robot.fallen else None

    def _simulate_step(self, *, end: bool = False) -> None:
        if not self.is_broken:
            self.simulation.step()
        self.step += 1
        self._report(end=end)

    def _report(self, *, end: bool = False, error: str = "") -> None:
        robot, reading = self._robot, self.simulation.reading
        self.scene_state = SceneState(
            step=self.step,
            end=end,
            end_reason=self.end_reason,
            error=error,
            ball=reading.ball,
            ball_velocity=reading.ball_velocity,
            ball_spin=reading.ball_spin,
            ball_contacts=reading.ball_contacts,
            pelvis=robot.body.pelvis,
            left_palm=robot.palm("left"),
            right_palm=robot.palm("right"),
            joint_positions=robot.body.joint_positions,
            crouch_level=robot.level,
            fallen=robot.fallen,
            physics_ok=reading.physics_ok,
            commands_used=self.commands_used,
            steps_used=self.steps_used,
        )
        for listener in self._listeners:
            listener(self.scene_state)
        self._reported_step, self.is_closed = self.step, end
