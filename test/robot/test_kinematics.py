import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from t09_sim.common import geometry
from t09_sim.robot.kinematics import Kinematics, pose_error

angles = st.floats(-np.pi, np.pi)


@given(angles, angles, angles)
def test_rotations_agree_with_scipy(roll, pitch, yaw):
    oracle = Rotation.from_euler("xyz", [roll, pitch, yaw])
    matrix = geometry.rotation_from_rpy([roll, pitch, yaw])
    assert matrix == pytest.approx(oracle.as_matrix(), abs=1e-9)
    again = Rotation.from_quat(np.roll(geometry.quat_from_rotation(matrix), -1))
    assert again.as_matrix() == pytest.approx(matrix, abs=1e-6)


def test_jacobians_agree_with_finite_differences(episode):
    robot, link = episode.simulation.robot, "right_hand_palm_link"
    model = Kinematics(episode.simulation.description)
    model.set(robot.body.pelvis, robot.body.joint_positions)
    change = np.random.RandomState(0).uniform(-1e-6, 1e-6, 35)
    palm, center, (reserve, reserve_row) = (
        model.pose(link),
        model.center_of_mass,
        model.waist_reserve(),
    )
    palm_shift = model.jacobian(link, palm.position) @ change
    center_shift = model.center_of_mass_jacobian() @ change
    model.move(change)
    assert pose_error(model.pose(link), palm) == pytest.approx(palm_shift, abs=1e-10)
    assert model.center_of_mass - center == pytest.approx(center_shift, abs=1e-10)
    assert model.waist_reserve()[0] - reserve == pytest.approx(reserve_row @ change, abs=1e-8)
