"""Between the points of a trajectory, as ros2_control's controller interpolates."""

import math

import numpy as np
from numpy.polynomial import polynomial

from t09_sim.common.geometry import Array, vector

# Not SciPy's BPoly: importing it would hold up a real-time run for half a second.


def interpolate(times: Array, points: list[Array], time: float) -> Array:
    """Positions and velocities. A segment is linear, cubic or quintic, by what both its ends give.

    Each point has a row for positions, and perhaps for their derivatives.
    """
    after = int(np.searchsorted(times, time, side="right"))
    if after in (0, len(times)):
        resting = points[0 if after == 0 else -1][0]
        return vector([resting, np.zeros_like(resting)])
    first, last = points[after - 1], points[after]
    orders, span = range(min(len(first), len(last))), times[after] - times[after - 1]
    powers = range(2 * len(orders))
    at_start = [[math.factorial(it) * (power == it) for power in powers] for it in orders]
    at_end = [[math.perm(power, it) for power in powers] for it in orders]
    values = [point[it] * span**it for point in (first, last) for it in orders]
    curve, share = np.linalg.solve(at_start + at_end, values), (time - times[after - 1]) / span
    slope = polynomial.polyval(share, polynomial.polyder(curve)) / span
    return vector([polynomial.polyval(share, curve), slope])
