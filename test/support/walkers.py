"""The walking policies that the tests run."""

import pytest

from t09_sim.control.policies.agile_velocity import AGILE_VELOCITY

needs_agile = pytest.mark.skipif(
    not AGILE_VELOCITY.find(),
    reason="the open Agile weights are not here: ./t09 assets fetch agile-velocity",
)
WALKERS = ["holosoma", pytest.param("agile-velocity", marks=needs_agile)]
