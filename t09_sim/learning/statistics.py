"""The statistics by which trainers normalise a feature, in LeRobot's shapes."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Statistics = dict[str, Any]  # lists, by name
_QUANTILES = {"q01": 0.01, "q10": 0.1, "q50": 0.5, "q90": 0.9, "q99": 0.99}
_MOST_KEPT_ROWS = 50_000


def describe_rows(rows: NDArray[Any]) -> Statistics:
    """Of each column."""
    rows = rows.reshape(len(rows), -1).astype(float)
    found = {"min": rows.min(0), "max": rows.max(0), "mean": rows.mean(0), "std": rows.std(0)}
    found |= zip(_QUANTILES, np.quantile(rows, list(_QUANTILES.values()), axis=0), strict=True)
    return {name: values.tolist() for name, values in found.items()} | {"count": [len(rows)]}


def describe_pixels(counts: NDArray[np.int_], frames: int) -> Statistics:
    """Of each channel, from 0 to 1. `counts` says how often it had each of its 256 values."""
    levels, shares = np.linspace(0, 1, 256), counts / counts.sum(axis=1, keepdims=True)
    mean = shares @ levels
    found = {
        "min": levels[(counts > 0).argmax(axis=1)],
        "max": levels[::-1][(counts[:, ::-1] > 0).argmax(axis=1)],
        "mean": mean,
        "std": np.sqrt((shares @ levels**2 - mean**2).clip(min=0)),
    }
    for name, share in _QUANTILES.items():
        found[name] = levels[(shares.cumsum(axis=1) >= share).argmax(axis=1)]
    return {name: it.reshape(3, 1, 1).tolist() for name, it in found.items()} | {"count": [frames]}


class Totals:
    """One feature's statistics over all episodes, in memory that does not grow with them."""

    def __init__(self) -> None:
        self._count, self._sums = 0, dict[str, Any]()
        self._kept: NDArray[Any] | None = None
        self._spacing = 1  # of the kept rows

    def add(self, statistics: Statistics, rows: NDArray[Any] | None = None) -> None:
        """Without `rows`, the quantiles are the mean of the episodes'."""
        own, (count,) = {name: np.array(it) for name, it in statistics.items()}, statistics["count"]
        own["square"] = own["std"] ** 2 + own["mean"] ** 2
        for name in ("mean", "square", *_QUANTILES):
            self._sums[name] = self._sums.get(name, 0) + count * own[name]
        for name, choose in (("min", np.minimum), ("max", np.maximum)):
            self._sums[name] = choose(self._sums.get(name, own[name]), own[name])
        if rows is not None:
            new = rows[-self._count % self._spacing :: self._spacing]
            self._kept = new if self._kept is None else np.concatenate([self._kept, new])
            while len(self._kept) > _MOST_KEPT_ROWS:
                self._kept, self._spacing = self._kept[::2].copy(), 2 * self._spacing
        self._count += count

    def describe(self) -> Statistics:
        found = {name: self._sums[name] for name in ("min", "max")}
        found["mean"] = self._sums["mean"] / self._count
        variance = self._sums["square"] / self._count - found["mean"] ** 2
        found["std"] = np.sqrt(variance.clip(min=0))
        found |= {name: self._sums[name] / self._count for name in _QUANTILES}
        statistics = {name: values.tolist() for name, values in found.items()}
        if self._kept is not None:
            sampled = describe_rows(self._kept)
            statistics |= {name: sampled[name] for name in _QUANTILES}
        return statistics | {"count": [self._count]}
