"""Driving the episode runner in the test's own process."""

from t09_sim.robot.requests import Request
from t09_sim.tasks.pick_ball.layouts import Placement
from t09_sim.tasks.pick_ball.start_check import check_start


def watch(episode, text, on_step, cancel_at=None):
    """Run a command, and call `on_step` after each of its steps."""
    for steps, _ in episode.run(Request.from_text(text)):
        if steps:
            on_step()
        if steps == cancel_at:
            episode.cancel()
    return episode.record


def placement(episode):
    return Placement(**episode.setup.scene.facts)


def illegal_at_start(episode):
    head = episode.simulation.cameras[0]
    view = head, episode.camera_poses()[head.name], episode.simulation.backend.render()[head.name]
    findings = check_start(episode.setup, episode.scene_state, *view)
    return [text for text, legal in findings if not legal]
