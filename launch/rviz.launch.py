"""Opens rviz on a simulator that runs, or on what `ros2 bag play` publishes."""

from launch import Action, LaunchContext, LaunchDescription

from t09_sim.nodes.launching import ProcessGroup, describe_launch, rviz
from t09_sim.nodes.options import RvizOptions


def _actions(options: RvizOptions, _context: LaunchContext) -> list[Action]:
    viewer = rviz(options.namespace, {})
    return [ProcessGroup().node("image_decoder", options.namespace, {}), viewer]


def generate_launch_description() -> LaunchDescription:
    return describe_launch(RvizOptions, _actions)
