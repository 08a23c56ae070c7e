import json
import os
from importlib.util import find_spec

import psutil
import pytest
from hypothesis import settings

from support.processes import t09
from support.walkers import WALKERS
from t09_sim.env.episode import Episode, make_setup
from t09_sim.env.options import SimOptions

pytest_plugins = ["support.browser", "support.stored_runs"]
settings.register_profile(
    "seeded", derandomize=True, max_examples=150, deadline=None, database=None
)
settings.load_profile("seeded")
os.environ.pop("T09_DEBUG", None)
os.environ.pop("ROS_DOMAIN_ID", None)


def pytest_addoption(parser):
    parser.addoption("--device", default="cpu", help="of the Isaac Lab tests, such as cuda:0")


def pytest_runtest_setup(item):
    if item.get_closest_marker("isaaclab") and not find_spec("isaaclab"):
        pytest.skip("Isaac Lab is not in this environment; run ./t09 test --isaaclab")
    if item.get_closest_marker("unitree") and _has_network():
        pytest.skip("a real robot could be on this network; run ./t09 test --all")


def _has_network():
    return any(it.isup for name, it in psutil.net_if_stats().items() if name != "lo")


@pytest.fixture(scope="session")
def simulation():
    opened = SimOptions(policy="holosoma").open_simulation()
    yield opened
    opened.close()


@pytest.fixture(scope="session")
def agile_simulation():
    opened = SimOptions(policy="agile-velocity").open_simulation()
    yield opened
    opened.close()


@pytest.fixture(params=WALKERS)
def walker(request):
    """A simulation on MuJoCo, with each walking policy in turn."""
    names = {"holosoma": "simulation", "agile-velocity": "agile_simulation"}
    return request.getfixturevalue(names[request.param])


@pytest.fixture
def episode(simulation):
    started = Episode(simulation, make_setup(simulation, 0, 0))
    started.begin()
    return started


@pytest.fixture(scope="session")
def isaac_device(pytestconfig):
    return pytestconfig.getoption("device")


@pytest.fixture(scope="session")
def isaac_simulation(isaac_device):
    """A process can hold only one."""
    opened = SimOptions(
        backend="isaaclab", device=isaac_device, policy="holosoma"
    ).open_simulation()
    yield opened
    opened.close()


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """The scripted agent's episode on seed 0, recorded: its folder, and what the demo printed."""
    out = tmp_path_factory.mktemp("demo") / "run"
    return out, t09("demo", "--policy=holosoma", "--record", "--out", out).stdout


@pytest.fixture(scope="session")
def scripted_commands(demo):
    lines = (demo[0] / "commands.jsonl").read_text().splitlines()
    return [json.loads(line)["command_json"] for line in lines]
