#!/usr/bin/env bash
# Writes the lock files, *.txt, from the *.in files. Needs uv; passes its arguments on (--upgrade).
set -euo pipefail
cd "$(dirname "$0")"
lock() { uv pip compile -q --python-version 3.12 --no-header --no-annotate "$@"; }

# Ubuntu's ROS 2 is built against numpy 1.26, so the default environment has that.
lock dev.in -c <(echo 'numpy==1.26.*') -o dev.txt "$@"
lock base.in -c dev.txt -o base.txt "$@"
lock base.in unitree.in -c dev.txt -o unitree.txt "$@"
python3 -c 'import tomllib; print(*tomllib.load(open("../t09_msgs/pyproject.toml", "rb"))["build-system"]["requires"], sep="\n")' |
  lock - -o msgs-build.txt "$@"
lock base.in lerobot.in -o lerobot.txt "$@"
lock colcon.in -o colcon.txt "$@"
lock base.in unitree.in isaaclab.in <(grep -E '^(pytest|hypothesis)' dev.in) --excludes isaaclab-unused.in \
  --overrides <(echo 'usd-exchange==3.0.1') -o isaaclab.txt "$@"
lock base.in unitree.in isaacsim.in --python-platform x86_64-manylinux_2_35 --excludes isaaclab-unused.in \
  --excludes isaacsim-unused.in --overrides isaacsim-overrides.in -o isaacsim.txt "$@"
