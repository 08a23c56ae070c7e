"""Plots of where an object went."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from t09_sim.common.files import staged
from t09_sim.recording.folder import StoredEpisode
from t09_sim.tasks.registry import traits_of


@dataclass(frozen=True)
class Curve:
    """An object's positions over time, s and m in the world frame, and where it should get to."""

    label: str
    times: Sequence[float]
    positions: Sequence[Sequence[float]]
    target: Sequence[float]
    target_name: str = "the goal"

    @property
    def heights(self) -> list[float]:
        return [position[2] for position in self.positions]

    @property
    def distances(self) -> list[float]:
        """To the target, horizontally."""
        return [math.dist(position[:2], self.target[:2]) for position in self.positions]


def subject_curve(stored: StoredEpisode) -> Curve:
    """The way of a stored episode's subject towards its destination."""
    scene, rate = stored.setup.scene, stored.config.task.timing.action_rate
    states = [state for state in stored.states if state.physics_ok]
    positions = [scene.locate_subject(state).tolist() for state in states]
    times = [state.step / rate for state in states]
    name_thing = traits_of(stored.setup.task).name_thing
    label = name_thing(scene, scene.subject) if scene.subject else "robot"
    target_name = "the goal" if scene.destination else "its start"
    return Curve(label, times, positions, scene.target, target_name)


def plot_curves(path: Path, curves: Sequence[Curve], target_name: str) -> None:
    from matplotlib.figure import Figure  # slow to import

    figure = Figure(figsize=(13, 4), layout="constrained")
    height, distance, above = figure.subplots(1, 3)
    for index, curve in enumerate(curves):
        style = ("-", "--", ":")[index % 3]  # curves can lie on top of each other
        height.plot(curve.times, curve.heights, style, label=curve.label)
        distance.plot(curve.times, curve.distances, style)
        x, y = ([position[axis] for position in curve.positions] for axis in (0, 1))
        above.plot(x, y, style, marker="o", markevery=[0] if x else None)
        above.plot(*curve.target[:2], "ks", fillstyle="none", markersize=14)
    height.set(title="Height", xlabel="time (s)", ylabel="m")
    distance.set(title=f"Horizontal distance to {target_name}", xlabel="time (s)", ylabel="m")
    above.set(
        title=f"From above (dot: start, square: {target_name})", xlabel="x (m)", ylabel="y (m)"
    )
    above.axis("equal")
    height.legend()
    for axes in (height, distance, above):
        axes.grid(alpha=0.3)
    with staged(path) as file:
        figure.savefig(file, dpi=100)
