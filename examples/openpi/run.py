"""Runs one of openpi's scripts, with our configurations added. In openpi's checkout:

uv run PATH/TO/run.py scripts/train.py pi05_t09 --exp-name first
"""

import runpy
import sys

import t09_openpi  # noqa: F401 (it registers them)

if __name__ == "__main__":
    del sys.argv[0]
    runpy.run_path(sys.argv[0], run_name="__main__")
