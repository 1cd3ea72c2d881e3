"""What a budget costs the engine-shaped workloads over many frames, and what it covers."""

import argparse
import json
import sys
from pathlib import Path
from typing import Any

from bench_engine import WORKLOADS
from contenders import DEFAULT_PASSES, NO_LAYER, Contender, private_daemon, private_folder
from options import COMPARISON
from text_table import print_table
from workloads import Figures, describe_machine, machine_line, measure, read_figures, run_workload

USUAL_FRAMES = 500


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, parents=[COMPARISON])
    add = parser.add_argument
    add("workloads", nargs="*", metavar="WORKLOAD", help=f"of {', '.join(WORKLOADS)}; default all")
    add("--budget", default="5", help="in percent; default 5")
    add("--passes", default=DEFAULT_PASSES, metavar="LIST")
    add(
        "--frames",
        type=int,
        default=USUAL_FRAMES,
        help="the least that each process runs; default 500",
    )
    add("--size", type=int, help="default 2048 on a GPU, 256 on a CPU")
    add("--turns", type=int, default=1, help="processes for each figure, for a noisy machine")
    return parser.parse_args()


def measure_workload(name: str, options: argparse.Namespace, folder: Path) -> dict[str, Figures]:
    ours = Contender("budget", options.passes, {"SPVD_BUDGET": options.budget})
    arguments = ["--size", str(options.size), "--rounds", str(options.frames)]
    faulty = run_workload(ours, [*arguments, "--overrun", name], folder)
    measured = measure([ours], name, arguments, folder, options.turns)
    measured["budget"]["finds_overrun"] = not faulty.failure and read_figures(faulty)["faults"] > 0
    return measured


def measure_all(options: argparse.Namespace) -> dict[str, Any]:
    with private_folder() as folder, private_daemon(folder):
        machine = describe_machine(folder)
        options.size = machine["size"] = options.size or machine["size"]
        names = options.workloads or WORKLOADS
        table = {name: measure_workload(name, options, folder) for name in names}
    return {"machine": machine, "budget": options.budget, "frames": options.frames, "table": table}


def row_of(name: str, bare: Figures, ours: Figures) -> list[str]:
    if "failure" in ours:
        return [name, ours["failure"], "", "", "", ""]
    ratios = (f"{ours[key] / bare[key]:.2f}x" for key in ("mean_ms", "create_ms"))
    covered = 1 - ours["sampled_out"] / ours["commands"]
    found = "found" if ours["finds_overrun"] else "missed"
    return [name, f"{bare['mean_ms']:.4g}", *ratios, f"{covered:.1%}", found]


def main() -> None:
    options = read_options()
    results = json.loads(options.load.read_text()) if options.load else measure_all(options)
    table = results["table"]
    if options.json:
        print(json.dumps(results))
    else:
        print(f"{machine_line(results['machine'])}; the mean of {results['frames']} frames or more")
        rows = [["", "no layer, ms", "device time", "making pipelines", "covered", "overrun"]]
        rows += [row_of(name, row[NO_LAYER.name], row["budget"]) for name, row in table.items()]
        print_table(f"A budget of {results['budget']}%, over no layer", rows)
    # A short run may end before any checked variant has been compiled.
    must_find = results["frames"] >= USUAL_FRAMES
    ours = [row["budget"] for row in table.values()]
    sys.exit(any("failure" in each or (must_find and not each["finds_overrun"]) for each in ours))
