import numpy as np
import pytest

from support.episodes import illegal_at_start
from t09_sim.env.episode import Episode, make_setup


def test_culling_changes_no_pixel(episode, monkeypatch):
    episode.execute('{"kind": "squat", "level": 0.8}')
    backend = episode.simulation.backend
    culled = backend.render()
    monkeypatch.setattr(backend.renderer, "_in_view", lambda *_: True)
    assert all(np.array_equal(image, culled[name]) for name, image in backend.render().items())


@pytest.mark.parametrize("layout", range(3))
def test_starts_are_legal_and_show_the_ball(simulation, layout):
    for seed in range(20):
        episode = Episode(simulation, make_setup(simulation, seed, layout))
        episode.begin()
        assert illegal_at_start(episode) == [], seed
