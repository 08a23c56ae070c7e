"""A built-in task's solver on the episode runner in this process."""

from functools import cache

from support.direct_agents import run_agent
from t09_sim.direct.transport import DirectTransport
from t09_sim.env.episode import Episode, make_setup
from t09_sim.env.options import SimOptions
from t09_sim.launching.solver import ShakyRobot, solve
from t09_sim.tasks.judging import Scorer


@cache
def open_task(task, policy="holosoma", variation="", backend="mujoco"):
    options = SimOptions(
        task=task, policy=policy, variation=variation, backend=backend, renderer="opengl"
    )
    return options.open_simulation()


def begin(simulation, seed=0, layout=0, noise=0.005, listeners=(), **options):
    """The robot, its judge, and the episode."""
    setup = make_setup(simulation, seed, layout, privileged=True)
    scorer = Scorer(simulation.task.judge(setup), setup.final_steps)
    episode = Episode(simulation, setup, [scorer.observe, *listeners], **options)
    episode.begin()
    return ShakyRobot(noise, transport=DirectTransport(episode)), scorer, episode


def run_solver(simulation, seed, layout, **options):
    """The verdict, and the episode."""
    if simulation.task.name == "pick_ball":
        return run_agent(simulation, "scripted", seed, layout, **options)
    robot, scorer, episode = begin(simulation, seed, layout, **options)
    solve(robot, simulation.task.name)
    return scorer.verdict, episode
