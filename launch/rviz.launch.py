"""Opens rviz on a simulator that runs, or on what `ros2 bag play` publishes."""

from launch import Action, LaunchContext, LaunchDescription
from launch.actions import RegisterEventHandler, Shutdown
from launch.event_handlers import OnProcessExit

from t09_sim.env.options import RvizOptions
from t09_sim.launching.actions import ProcessGroup, describe_launch, rviz
from t09_sim.launching.nodes import PlannedNode


def _actions(options: RvizOptions, _context: LaunchContext) -> list[Action]:
    viewer = rviz(options.namespace, {}, options.fixed_frame)
    closed = OnProcessExit(
        target_action=viewer,
        on_exit=lambda _event, context: (
            None if context.is_shutdown else Shutdown(reason="rviz was closed")
        ),
    )
    decoder = ProcessGroup().node(PlannedNode("ros.image_decoder", {}), options.namespace)
    return [RegisterEventHandler(closed), decoder, viewer]


def generate_launch_description() -> LaunchDescription:
    return describe_launch(RvizOptions, _actions)
