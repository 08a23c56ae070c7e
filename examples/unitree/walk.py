"""Takes over from the standing robot, and walks through `lowstate` and `lowcmd` alone.

./t09 demo --interface unitree --agent "examples/unitree/walk.py --seconds 4"
"""

import argparse
import math
import os

from holosoma import PERIOD, Holosoma

from t09_sim.unitree.client import UnitreeClient
from t09_sim.unitree.messages import LOW_CMD

SELECT_MODE, RELEASE_MODE = 1002, 1003
STANDING = 1.0  # s before and after the walk


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--speed", type=float, default=0.5, help="m/s")
    parser.add_argument("--seconds", type=float, default=25.0)
    arguments = parser.parse_args()
    policy = Holosoma()
    robot = UnitreeClient(int(os.environ.get("T09_UNITREE_DOMAIN", "1")), "lo")
    first = robot.read("lowstate")
    command = LOW_CMD.new()
    command["mode_machine"] = first["mode_machine"]
    motors = command["motor_cmd"][:29]
    motors["mode"], motors["kp"], motors["kd"] = 1, policy.kp, policy.kd
    robot.connect("lowcmd", LOW_CMD)
    switch(robot, RELEASE_MODE)

    start, due = int(robot.read("lowstate")["tick"]), 0.0
    while due < arguments.seconds + 2 * STANDING:
        state = robot.read("lowstate")
        time = (int(state["tick"]) - start) / 1000  # the robot's own, so a slow machine is no harm
        if time < due:
            continue
        due = max(due + PERIOD, time + PERIOD / 2)
        joints, imu = state["motor_state"][:29], state["imu_state"]
        off_course = (imu["rpy"][2] - first["imu_state"]["rpy"][2] + math.pi) % math.tau - math.pi
        walks = STANDING < time < STANDING + arguments.seconds
        velocity = (arguments.speed, 0.0, -off_course) if walks else None
        motors["q"] = policy.act(
            joints["q"], joints["dq"], imu["quaternion"], imu["gyroscope"], velocity
        )
        robot.write("lowcmd", LOW_CMD, command)
    switch(robot, SELECT_MODE, name="ai")


def switch(robot: UnitreeClient, call: int, **parameter: str) -> None:
    code, _ = robot.call("motion_switcher", call, **parameter)
    if code:
        raise SystemExit(f"the motion switcher has answered call {call} with {code}")


if __name__ == "__main__":
    main()
