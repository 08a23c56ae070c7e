"""The present moment of a simulation, as the judge is told it and as an agent is."""

from t09_sim.common.geometry import Pose
from t09_sim.env.simulation import Simulation
from t09_sim.robot.joints import JOINT_NAMES, SIDES
from t09_sim.robot.reports import Budget, Feedback, RobotState
from t09_sim.robot.sensed import SensedRobot
from t09_sim.scene.joints import read_joints
from t09_sim.scene.state import SceneState


def read_scene_state(
    simulation: Simulation, step: int, budget: Budget, end_reason: str, *, end: bool, error: str
) -> SceneState:
    robot, reading = simulation.robot, simulation.reading
    return SceneState(
        step=step,
        end=end,
        end_reason=end_reason,
        error=error,
        objects=reading.objects,
        pelvis=robot.body.pelvis,
        left_palm=robot.palm("left"),
        right_palm=robot.palm("right"),
        joint_positions=robot.body.joint_positions,
        crouch_level=robot.level,
        fallen=robot.fallen,
        physics_ok=reading.physics_ok,
        commands_used=budget.commands_used,
        steps_used=budget.steps_used,
        joints=read_joints(simulation.scene, reading.objects),
        robot_contacts=reading.robot_contacts,
    )


def read_robot_state(
    robot: SensedRobot, start: Pose, budget: Budget, feedback: Feedback
) -> RobotState:
    return RobotState(
        pelvis=robot.body.pelvis,
        start=start,
        palms={side: robot.palm(side) for side in SIDES},
        closures={side: robot.closure(side) for side in SIDES},
        crouch_level=robot.level,
        fallen=robot.fallen,
        budget=budget,
        feedback=feedback,
        footprint=robot.measured.footprint,
        joint_positions=dict(zip(JOINT_NAMES, robot.body.joint_positions.tolist(), strict=True)),
    )
