"""OMPL, with nothing of ours but the URDF and the SRDF. MuJoCo tells it what collides."""

import xml.etree.ElementTree as ET
from urllib.parse import unquote, urlparse

import mujoco
import numpy as np
from ompl import base, geometric, util
from scipy.optimize import least_squares

MARGIN = 0.03  # m from the boxes


class ArmPlanner:
    """For one group. `boxes` are the obstacles' (centre, size), in the frame of the URDF's root."""

    def __init__(self, urdf, srdf, group, joint_state, boxes):
        robot, meaning = ET.fromstring(urdf), ET.fromstring(srdf)
        for mesh in robot.iter("mesh"):
            mesh.set("filename", unquote(urlparse(mesh.get("filename")).path))
        options = {"fusestatic": "false", "strippath": "false"}
        ET.SubElement(ET.SubElement(robot, "mujoco"), "compiler", options)
        spec = mujoco.MjSpec.from_string(ET.tostring(robot, encoding="unicode"))
        spec.option.disableflags |= mujoco.mjtDisableBit.mjDSBL_FILTERPARENT  # the SRDF says which
        for pair in meaning.iter("disable_collisions"):
            spec.add_exclude(bodyname1=pair.get("link1"), bodyname2=pair.get("link2"))
        for center, size in boxes:
            kind = mujoco.mjtGeom.mjGEOM_BOX
            spec.worldbody.add_geom(type=kind, pos=center, size=np.divide(size, 2) + MARGIN)
        self._model = model = spec.compile()
        self._data = mujoco.MjData(model)
        for name, angle in zip(joint_state.name, joint_state.position, strict=True):
            self._data.joint(name).qpos = angle
        chain = meaning.find(f"group[@name='{group}']/chain")
        self._tip = body = model.body(chain.get("tip_link")).id
        self._joints = []
        while body != model.body(chain.get("base_link")).id:
            self._joints[:0] = [model.body_jntadr[body]] * model.body_jntnum[body]
            body = model.body_parentid[body]
        self.names = [model.joint(joint).name for joint in self._joints]
        self.start = self._data.qpos[self._joints]
        self._limits = model.jnt_range[self._joints].T

    def is_free(self, angles):
        self._place(angles)
        mujoco.mj_collision(self._model, self._data)
        return not self._data.ncon

    def angles_for(self, position):
        """With the tip there, pointing ahead."""

        def error(angles):
            tip = self._place(angles)
            return [*(tip.xpos - position), *(0.2 * (tip.xmat - np.eye(3).ravel()))]

        return least_squares(error, self.start, bounds=self._limits).x

    def plan(self, goal):
        util.setLogLevel(util.LOG_WARN)
        util.RNG.setSeed(1)
        count = len(self.names)
        space, bounds = base.RealVectorStateSpace(count), base.RealVectorBounds(count)
        ends = [space.allocState(), space.allocState()]
        for index in range(count):
            bounds.setLow(index, self._limits[0, index])
            bounds.setHigh(index, self._limits[1, index])
            ends[0][index], ends[1][index] = self.start[index], goal[index]
        space.setBounds(bounds)
        setup = geometric.SimpleSetup(space)
        setup.setStateValidityChecker(lambda it: self.is_free([it[i] for i in range(count)]))
        setup.getSpaceInformation().setStateValidityCheckingResolution(0.002)
        setup.setPlanner(geometric.RRTConnect(setup.getSpaceInformation()))
        setup.setStartAndGoalStates(*ends)
        setup.solve(60.0)
        assert setup.haveExactSolutionPath()
        setup.simplifySolution()
        path = setup.getSolutionPath()
        return np.array([[state[i] for i in range(count)] for state in path.getStates()])

    def _place(self, angles):
        self._data.qpos[self._joints] = angles
        mujoco.mj_kinematics(self._model, self._data)
        return self._data.body(self._tip)


def timed(path, speed=0.6):
    """Times and angles, for a motion that starts and ends gently."""
    along = np.concatenate([[0], np.cumsum(np.abs(np.diff(path, axis=0)).max(axis=1))])
    shares = np.linspace(0, 1, 200)[1:]
    places = along[-1] * shares**2 * (3 - 2 * shares)
    angles = np.column_stack([np.interp(places, along, joint) for joint in path.T])
    return shares * along[-1] / speed, angles
