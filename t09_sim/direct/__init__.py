"""A `Robot` whose simulator and judge are in this process.

from t09_sim.direct import simulate

with simulate(seed=3) as run:
    run.robot.base(vx=0.3, duration=2)
print(run.verdict.score)
"""

from t09_sim.direct.run import DirectRun, simulate

__all__ = ["DirectRun", "simulate"]
