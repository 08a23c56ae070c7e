"""The built-in agents on the episode runner in this process: the same episodes, without ROS."""

from t09_sim.agents.mission import Mission
from t09_sim.agents.scripted import TruthSenses
from t09_sim.client import Robot
from t09_sim.direct.transport import DirectTransport
from t09_sim.env.episode import Episode, make_setup
from t09_sim.ros.truth_messages import setup_to_message
from t09_sim.tasks.judging import Scorer


def run_agent(simulation, agent, seed, layout, noise=0.005, listeners=(), **options):
    """The verdict, and the episode."""
    setup = make_setup(simulation, seed, layout)
    scorer = Scorer(simulation.task.judge(setup), setup.final_steps)
    episode = Episode(simulation, setup, [scorer.observe, *listeners], **options)
    episode.begin()
    robot = Robot(transport=DirectTransport(episode))
    if agent == "vision":
        from t09_sim.agents.vision import CameraSenses

        senses = CameraSenses(robot)
    else:
        truth = setup_to_message(setup, 0), lambda: episode.scene_state.objects["ball"].pose
        senses = TruthSenses(*truth, noise, 0.0)
    Mission(robot, senses).run()
    return scorer.verdict, episode
