"""The cube check: does a judge that reads only saved states notice a deliberate miss?

A Cartesian gripper moves a cube into a bin, by contact alone. The criteria are fixed beforehand,
and one thing changes between the conditions: the pickup target is shifted along x, the axis on
which the fingers close.

    ./t09 exec python examples/cube_check.py --out runs/cube
"""

import argparse
import csv
import math
import sys
from pathlib import Path

import mujoco
import numpy as np

from t09_sim.cli.output import print_table
from t09_sim.common.errors import report_errors
from t09_sim.common.files import staged, write_json
from t09_sim.common.geometry import smoothstep
from t09_sim.recording.folder import prepare_output
from t09_sim.recording.manifest import Manifest
from t09_sim.viewers.plots import Curve, plot_curves

BIASES, REPEATS = (0.0, 0.025, 0.05), 3
CUBE_START, BIN = (-0.12, -0.05, 0.02), (0.12, 0.05, 0.026)  # the cube's centre, when it rests
PHYSICS_RATE, SAVE_RATE = 500, 50
BASE_HEIGHT, OPEN, CLOSED = 0.16, 0.0, 0.03
CRITERIA = {"lift": 0.10, "window": 0.5, "offset": 0.045, "height": 0.006, "speed": 0.02}
# name, seconds, where (over the pickup target or over the bin), height, fingers
PHASES = (
    ("approach", 1.0, "pickup", BASE_HEIGHT, OPEN),
    ("descend", 1.0, "pickup", 0.024, OPEN),
    ("close", 0.8, "pickup", 0.024, CLOSED),
    ("lift", 1.2, "pickup", 0.18, CLOSED),
    ("transfer", 1.5, "bin", 0.18, CLOSED),
    ("lower", 1.0, "bin", 0.04, CLOSED),
    ("release", 0.7, "bin", 0.04, OPEN),
    ("retreat", 1.0, "bin", 0.18, OPEN),
    ("settle", 1.0, "bin", 0.18, OPEN),
)
MODEL = f"""
<mujoco>
  <option timestep="{1 / PHYSICS_RATE}" integrator="implicitfast" cone="elliptic" impratio="10"/>
  <default><geom type="box" condim="4" solref="0.006 1"/><joint type="slide"/></default>
  <worldbody>
    <geom type="plane" size="1 1 1"/>
    <body name="bin" pos="{BIN[0]} {BIN[1]} 0">
      <geom size="0.075 0.075 0.003" pos="0 0 0.003"/>
      <geom size="0.003 0.075 0.02" pos="0.072 0 0.02"/>
      <geom size="0.003 0.075 0.02" pos="-0.072 0 0.02"/>
      <geom size="0.075 0.003 0.02" pos="0 0.072 0.02"/>
      <geom size="0.075 0.003 0.02" pos="0 -0.072 0.02"/>
    </body>
    <body name="gripper" pos="0 0 {BASE_HEIGHT}" gravcomp="1">
      <joint name="x" axis="1 0 0"/><joint name="y" axis="0 1 0"/><joint name="z" axis="0 0 1"/>
      <geom size="0.05 0.02 0.008" pos="0 0 0.04" mass="0.3"/>
      <body name="left" pos="0.04 0 0" gravcomp="1">
        <joint name="left" axis="-1 0 0" range="0 0.035"/><geom size="0.005 0.02 0.02" mass="0.05"/>
      </body>
      <body name="right" pos="-0.04 0 0" gravcomp="1">
        <joint name="right" axis="1 0 0" range="0 0.035"/><geom size="0.005 0.02 0.02" mass="0.05"/>
      </body>
    </body>
    <body name="cube">
      <joint name="cube" type="free"/><geom size="0.02 0.02 0.02" mass="0.05"/>
    </body>
  </worldbody>
  <actuator>
    <position joint="x" kp="2000" kv="60"/><position joint="y" kp="2000" kv="60"/>
    <position joint="z" kp="2000" kv="60" forcerange="-20 20"/>
    <position joint="left" kp="300" kv="8"/><position joint="right" kp="300" kv="8"/>
  </actuator>
</mujoco>"""

Row = dict[str, float]


def simulate(
    bias: float, *, stop_at_failed_lift: bool = False, start=CUBE_START, phases=PHASES
) -> list[Row]:
    model = mujoco.MjModel.from_xml_string(MODEL)
    data = mujoco.MjData(model)
    cube, fingers = data.joint("cube"), {model.body(side).id for side in ("left", "right")}
    cube.qpos[:3] = start
    places, rows = {"pickup": (CUBE_START[0] + bias, CUBE_START[1]), "bin": BIN[:2]}, []
    for name, seconds, place, height, grip in phases:
        begin, end = data.ctrl.copy(), np.array([*places[place], height - BASE_HEIGHT, grip, grip])
        steps = round(seconds * PHYSICS_RATE)
        for step in range(1, steps + 1):
            data.ctrl[:] = begin + smoothstep(step / steps) * (end - begin)
            mujoco.mj_step(model, data)
            if step % (PHYSICS_RATE // SAVE_RATE) == 0:
                pairs = map(set, model.geom_bodyid[data.contact.geom].tolist())
                row = {
                    "time": round(data.time, 3),
                    **dict(zip("xyz", cube.qpos[:3].tolist(), strict=True)),
                }
                row["speed"] = math.hypot(*cube.qvel[:3])
                row["touched"] = int(
                    any(model.body("cube").id in pair and pair & fingers for pair in pairs)
                )
                rows.append(row | {"warnings": int(data.warning.number.sum())})
        if stop_at_failed_lift and name == "lift" and cube.qpos[2] <= CRITERIA["lift"]:
            break
    return rows


def judge(rows: list[Row]) -> dict[str, object]:
    last = rows[-round(CRITERIA["window"] * SAVE_RATE) :]
    checks = {
        "lifted": any(row["z"] > CRITERIA["lift"] for row in rows),
        "in_bin": all(
            max(abs(row["x"] - BIN[0]), abs(row["y"] - BIN[1])) <= CRITERIA["offset"]
            for row in last
        ),
        "on_bin_floor": all(abs(row["z"] - BIN[2]) <= CRITERIA["height"] for row in last),
        "at_rest": all(row["speed"] < CRITERIA["speed"] for row in last),
        "released": not any(row["touched"] for row in last),
        "physics_ok": all(
            all(map(math.isfinite, row.values())) and not row["warnings"] for row in rows
        ),
    }
    distance = math.dist((rows[-1]["x"], rows[-1]["y"]), BIN[:2])
    return {"success": all(checks.values()), **checks, "final_distance": distance}


def save_and_reload(path: Path, rows: list[Row]) -> list[Row]:
    """The verdict is taken from what is on the disk, which anyone can check."""
    with staged(path) as temporary, temporary.open("w", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    with path.open(newline="") as file:
        return [{key: float(value) for key, value in row.items()} for row in csv.DictReader(file)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument(
        "--stop-at-failed-lift", action="store_true", help="do not carry an empty gripper"
    )
    arguments = parser.parse_args()
    out, stop = arguments.out, arguments.stop_at_failed_lift
    prepare_output(out)
    protocol = {"biases": BIASES, "repeats": REPEATS, "criteria": CRITERIA, "phases": PHASES}
    write_json(out / "protocol.json", protocol | {"stop_at_failed_lift": stop})
    manifest = Manifest(out, {"script": Path(__file__)})
    table, curves = [("Bias", "Successes", "Lifted", "Final distance to the bin")], []
    for bias in BIASES:
        verdicts = []
        for repeat in range(1, REPEATS + 1):
            folder = out / f"bias_{bias}" / f"repeat_{repeat}"
            folder.mkdir(parents=True)
            rows = save_and_reload(
                folder / "trajectory.csv", simulate(bias, stop_at_failed_lift=stop)
            )
            verdicts.append(judge(rows))
            write_json(folder / "summary.json", {"bias": bias, "repeat": repeat, **verdicts[-1]})
        successes, lifts = (
            sum(verdict[key] for verdict in verdicts) for key in ("success", "lifted")
        )
        distance = max(verdict["final_distance"] for verdict in verdicts)
        label = f"{bias * 1000:g} mm"
        table.append(
            (label, f"{successes}/{REPEATS}", f"{lifts}/{REPEATS}", f"{distance * 1000:.1f} mm")
        )
        positions = [(row["x"], row["y"], row["z"]) for row in rows]
        curves.append(Curve(f"bias {label}", [row["time"] for row in rows], positions, BIN))
    plot_curves(out / "trajectories.png", curves, "the bin")
    manifest.seal([out / "protocol.json", *sorted(out.glob("bias_*/*/*"))])
    print_table(table)


if __name__ == "__main__":
    sys.exit(report_errors(main))
