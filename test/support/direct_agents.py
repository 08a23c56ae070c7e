"""The built-in agents on the episode runner in this process: the same episodes, without ROS."""

import json
from functools import cached_property

from t09_sim.agents.mission import Mission
from t09_sim.agents.scripted import TruthSenses
from t09_sim.client import CameraView, EpisodeInfo, Observation
from t09_sim.env.episode import Episode, make_setup
from t09_sim.env.manual import manual_for, rules_for
from t09_sim.ros.truth_messages import setup_to_message
from t09_sim.tasks.judging import Scorer


class ViewsOnDemand(dict):
    """The agents look through one camera at a time, and drawing the others takes most of a run."""

    def __init__(self, episode):
        self._episode = episode

    def __missing__(self, name):
        episode, simulation = self._episode, self._episode.simulation
        (camera,) = (each for each in simulation.cameras if each.name == name)
        if simulation.backend.name == "mujoco":
            simulation.viewer.show(episode.setup.scene, episode.scene_state)
            images = episode.add_noise(simulation.viewer.render_cameras([camera]), episode.step)
        else:
            images = episode.capture()
        return CameraView(images[name], camera.intrinsics, episode.camera_poses()[name])


class DirectRobot:
    """The client's `Robot`, as far as the agents use it."""

    def __init__(self, episode):
        self._episode, self.setup, self.records = episode, episode.setup, []

    @cached_property
    def episode(self):
        simulation, setup = self._episode.simulation, self._episode.setup
        manual = manual_for(simulation.task, setup.config, simulation.robot.policy.gait)
        texts = setup.instruction, rules_for(simulation.task, setup), manual
        return EpisodeInfo(setup.episode_id, *texts, setup.mode, (), False, "")

    @property
    def state(self):
        return self._episode.robot_state()

    def observe(self):
        return Observation(self.state, ViewsOnDemand(self._episode))

    def send(self, **command):
        self.records.append(self._episode.execute(json.dumps(command, default=list)))
        return self.records[-1].feedback

    def base(self, vx=0, vy=0, wz=0, duration=1):
        return self.send(vx=vx, vy=vy, wz=wz, duration=duration)

    def squat(self, level):
        return self.send(kind="squat", level=level)

    def eef(self, arm, dpos, drpy=(0, 0, 0), **options):
        return self.send(kind="eef", arm=arm, dpos=dpos, drpy=drpy, **options)

    def hand(self, side, close):
        return self.send(kind="hand", side=side, close=close)

    def finish(self):
        self._episode.end("done")


def run_agent(simulation, agent, seed, layout, noise=0.005, listeners=(), **options):
    """The verdict, and the robot with its records."""
    setup = make_setup(simulation, seed, layout)
    scorer = Scorer(simulation.task.judge(setup), setup.final_steps)
    episode = Episode(simulation, setup, [scorer.observe, *listeners], **options)
    episode.begin()
    robot = DirectRobot(episode)
    if agent == "vision":
        from t09_sim.agents.vision import CameraSenses

        senses = CameraSenses(robot)
    else:
        truth = setup_to_message(setup, 0), lambda: episode.scene_state.objects["ball"].pose
        senses = TruthSenses(*truth, noise, 0.0)
    Mission(robot, senses).run()
    return scorer.verdict, robot
