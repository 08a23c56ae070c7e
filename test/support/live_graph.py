"""A real launch, seen from its two ROS domains."""

from contextlib import ExitStack, closing, contextmanager

from t09_msgs import msg, srv

from t09_sim.client.connection import Connection
from t09_sim.client.interface import latched
from t09_sim.env.options import SimOptions
from t09_sim.evaluation.hosted import connect
from t09_sim.launching.launched_episode import launch_episode


class Side(Connection):
    def __init__(self, domain):
        super().__init__("test", "t09", domain)

    def until(self, condition, timeout=60):
        assert self.wait(condition, timeout), f"still waiting after {timeout} s"

    def collect(self, kind, topic, qos=None):
        received = []
        self.node.create_subscription(kind, topic, received.append, qos or latched(200))
        return received

    def result(self, future):
        self.until(future.done)
        return future.result()

    def call(self, kind, name, **fields):
        client = self.node.create_client(kind, name)
        self.until(client.service_is_ready)
        self.wait(lambda: False, 0.2)  # a response is lost if the server has yet to find us
        return self.result(client.call_async(kind.Request(**fields)))


class Graph:
    def __init__(self, episode, robot, public, truth):
        self.episode, self.robot, self.public, self.truth = episode, robot, public, truth
        self.out = episode.out
        self._scores = truth.collect(msg.Score, "truth/score")

    def reset(self, seed=0, layout=0):
        response = self.truth.call(srv.Reset, "truth/reset", seed=seed, layout=layout)
        assert response.success, response.message
        self.public.until(lambda: self.robot.episode.episode_id == response.episode_id)

    def final_score(self):
        episode_id = self.robot.episode.episode_id
        self.truth.until(
            lambda: (
                self._scores
                and self._scores[-1].final
                and self._scores[-1].episode_id == episode_id
            )
        )
        return self._scores[-1]


@contextmanager
def live_graph(out, **options):
    with ExitStack() as stack:
        settings = SimOptions.parse({"policy": "holosoma", "out": out, **options})
        episode = stack.enter_context(launch_episode(settings))
        robot = stack.enter_context(connect(episode))
        domains = (episode.domain, episode.options.truth_domain_id)
        yield Graph(episode, robot, *(stack.enter_context(closing(Side(each))) for each in domains))
