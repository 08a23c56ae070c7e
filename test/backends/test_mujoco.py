import pytest

from support.episodes import illegal_at_start
from t09_sim.env.episode import Episode, make_setup


@pytest.mark.parametrize("layout", range(3))
def test_starts_are_legal_and_show_the_ball(simulation, layout):
    for seed in range(20):
        episode = Episode(simulation, make_setup(simulation, seed, layout))
        episode.begin()
        assert illegal_at_start(episode) == [], seed
