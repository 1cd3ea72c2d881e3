"""The options of every benchmark that sets spvd beside GPU-AV."""

import argparse
from pathlib import Path

COMPARISON = argparse.ArgumentParser(add_help=False)
COMPARISON.add_argument("--no-peer", action="store_true", help="leave GPU-AV out")
COMPARISON.add_argument("--json", action="store_true", help="print the results as JSON")
COMPARISON.add_argument(
    "--load", metavar="FILE", type=Path, help="show saved --json output; measure nothing"
)

# Of those that time the device.
DEVICE_TIME = argparse.ArgumentParser(add_help=False, parents=[COMPARISON])
DEVICE_TIME.add_argument("--size", type=int, help="default 2048 on a GPU, 256 on a CPU")
DEVICE_TIME.add_argument(
    "--rounds", type=int, default=10, help="least submissions in a process; default 10"
)
DEVICE_TIME.add_argument(
    "--turns", type=int, default=1, help="processes for each figure, for a noisy machine"
)
DEVICE_TIME.add_argument(
    "--cpu-time", action="store_true", help="compare a CPU driver's CPU time, not timestamps"
)
DEVICE_TIME.add_argument(
    "--passes", metavar="LIST", action="append", help="measure this list, not the usual ones"
)
