"""What an agent imports.

from t09_sim.client import Robot

with Robot() as robot:
    print(robot.episode.instruction)
    robot.base(vx=0.3, duration=2)
    image = robot.observe().cameras["cam_head"].image
    robot.finish()
"""

from t09_sim.common.errors import InputError, T09Error
from t09_sim.common.faults import report_fault

try:
    from t09_sim.client.observation import CameraView, EpisodeInfo, Observation
    from t09_sim.client.robot import Robot, SimulatorUnavailableError
    from t09_sim.client.truth import Truth
    from t09_sim.common.geometry import Pose
    from t09_sim.robot.reports import Budget, Feedback, RobotState
except Exception as error:  # the environment's doing, for which no agent is scored
    report_fault(f"the client could not be imported: {error}")
    raise

__all__ = [
    "Budget",
    "CameraView",
    "EpisodeInfo",
    "Feedback",
    "InputError",
    "Observation",
    "Pose",
    "Robot",
    "RobotState",
    "SimulatorUnavailableError",
    "T09Error",
    "Truth",
]
