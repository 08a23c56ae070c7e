"""Nav2 and slam_toolbox, which have to be installed, on five goals in the two rooms.

See docs/measurements.md. It needs the machine to itself.
"""

import argparse
from contextlib import closing
from pathlib import Path

import cv2
import numpy as np
from action_msgs.msg import GoalStatus
from nav2_msgs.action import NavigateToPose
from nav_msgs.msg import OccupancyGrid
from rclpy.action import ActionClient
from scipy.spatial import KDTree
from std_srvs.srv import Trigger
from t09_msgs.msg import SceneState

from support.live_graph import Side
from support.processes import T09, Started, read_json, wait_for
from t09_sim.client.interface import latched
from t09_sim.client.messages import get_xyz, set_pose
from t09_sim.common.geometry import Pose, norm, rotation_z
from t09_sim.env.options import SimOptions
from t09_sim.launching.launched_episode import launch_episode
from t09_sim.recording.folder import StoredEpisode
from t09_sim.scene.room_map import map_room

OPTIONS = {"task": "go_to_place", "mode": "realtime", "lidar": True, "odometry": "drifting"}
# Between the two rooms, to and fro: x, y and heading.
GOALS = [(2.2, 1.1, 0.0), (3.2, -0.8, -1.5), (-2.2, -1.0, 3.1), (-3.0, 0.9, 1.5), (1.8, -1.0, 0.0)]


def send_to(side, client, x, y, heading):
    goal = NavigateToPose.Goal()
    goal.pose.header.frame_id = "world"
    set_pose(goal.pose.pose, Pose.from_rotation([x, y, 0], rotation_z(heading)))
    while not (handle := side.result(client.send_goal_async(goal))).accepted:
        side.wait(lambda: False, 1)  # Nav2 is still starting
    outcome = handle.get_result_async()
    side.until(outcome.done, 120)
    return outcome.result().status == GoalStatus.STATUS_SUCCEEDED


def describe_map(grid, true, picture):
    cells = np.reshape(grid.data, (grid.info.height, grid.info.width))
    cv2.imwrite(str(picture), np.uint8(np.where(cells < 0, 160, 255 - 2.5 * cells))[::-1])
    origin = get_xyz(grid.info.origin.position)[:2]
    found = origin + (np.argwhere(cells > 50)[:, ::-1] + 0.5) * grid.info.resolution
    walls = true.origin + (np.argwhere(true.occupied)[:, ::-1] + 0.5) * true.resolution
    share = (KDTree(walls).query(found)[0] <= 0.1).mean()
    area = (cells == 0).sum() * grid.info.resolution**2
    return f"{area:.0f} m2 mapped as free; {share:.0%} of its obstacles within 10 cm of a true one"


def measure(**options):
    settings = SimOptions.parse(OPTIONS | options)
    with (
        launch_episode(settings) as episode,
        closing(Side(episode.domain)) as side,
        closing(Side(episode.options.truth_domain_id)) as truth,
        (episode.out.parent / "nav2.log").open("w") as log,
        Started([*T09, "launch", "nav2"], {"ROS_DOMAIN_ID": str(episode.domain)}, stdout=log),
    ):
        states = truth.collect(SceneState, "truth/scene_state", latched(1))
        maps = side.collect(OccupancyGrid, "map", latched(1))
        client = ActionClient(side.node, NavigateToPose, "/navigate_to_pose")
        side.until(lambda: maps and client.server_is_ready())
        for goal in GOALS:
            has_arrived = send_to(side, client, *goal)
            truth.wait(lambda: False, 1.5)
            error = norm(np.subtract(get_xyz(states[-1].pelvis_pose.position)[:2], goal[:2]))
            print(f"{goal}: Nav2 says {has_arrived}, and it is {error:.2f} m off", flush=True)
        side.call(Trigger, "finish")
        wait_for((episode.out / "events.json").exists)
    true = map_room(StoredEpisode(episode.out).setup.scene)
    print(describe_map(maps[-1], true, episode.out.parent / "slam.png"))
    result = read_json(episode.out / "result.json")
    print(f"Touched: {result['failure'] == 'touched'}; factor {result['real_time_factor']}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("policy")
    parser.add_argument("folder", type=Path, help="for the episode, Nav2's log and the map")
    parser.add_argument("--seed", default=0, type=int)
    arguments = parser.parse_args()
    arguments.folder.mkdir()
    measure(policy=arguments.policy, seed=arguments.seed, out=arguments.folder / "episode")
