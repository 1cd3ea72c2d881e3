"""Device and compile time of twelve engine-shaped workloads: no layer, spvd and GPU-AV."""

import argparse
import json
import sys
from collections.abc import Sequence
from pathlib import Path
from statistics import geometric_mean
from typing import Any

from contenders import (
    DEFAULT_PASSES,
    GPU_AV_UNTRACKED,
    NO_LAYER,
    WITHOUT_PROOFS,
    Contender,
    private_daemon,
    private_folder,
)
from options import DEVICE_TIME
from text_table import print_table
from workloads import (
    Figures,
    catches_overrun,
    describe_machine,
    machine_line,
    measure,
    run_workload,
    working_peers,
)

COMPUTE = ("deferred", "cull", "radix", "bvh", "blur", "particles", "tiny")
WORKLOADS = (*COMPUTE, "forward", "foliage", "prepassed", "skin", "pull")
VALUE_PASSES = ("nan", "uninit", "diverge")
OURS = (
    Contender("default", DEFAULT_PASSES),
    WITHOUT_PROOFS,
    Contender("all but values", DEFAULT_PASSES + ",image,arith,operand,loop"),
    *(Contender(passes, passes) for passes in (*VALUE_PASSES, "all")),
)

# By workload, then by contender.
Table = dict[str, dict[str, Figures]]


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, parents=[DEVICE_TIME])
    add = parser.add_argument
    add("workloads", nargs="*", metavar="WORKLOAD", help=f"of {', '.join(WORKLOADS)}; default all")
    add("--unoptimised", action="store_true", help="take the shaders as glslang leaves them")
    add("--descriptor-buffer", action="store_true", help="bind one in place of sets")
    options = parser.parse_args()
    for name in set(options.workloads) - set(WORKLOADS):
        parser.error(f"there is no workload '{name}'")
    return options


def is_alert(contender: Contender, name: str, form: Sequence[str], folder: Path) -> bool:
    """Its run also fills the daemon's cache. A check of values or order finds no overrun."""
    if contender.passes in (*VALUE_PASSES, "race", "hazard", "draw"):
        return not run_workload(contender, [*form, "--size", "64", name], folder).failure
    return catches_overrun(contender, folder, [*form, "--overrun", name])


def measure_workload(
    contenders: Sequence[Contender], name: str, options: argparse.Namespace, folder: Path
) -> dict[str, Figures]:
    form = ["--unoptimised"] if options.unoptimised else []
    form += ["--descriptor-buffer"] if options.descriptor_buffer else []
    alert = [each for each in contenders if is_alert(each, name, form, folder)]
    arguments = [*form, "--size", str(options.size), "--rounds", str(options.rounds)]
    measured = measure(alert, name, arguments, folder, options.turns)
    missed = {"failure": "fails, or finds no overrun"}
    return {each.name: measured.get(each.name, missed) for each in (NO_LAYER, *contenders)}


def measure_all(options: argparse.Namespace) -> dict[str, Any]:
    ours = [Contender(passes, passes) for passes in options.passes or []] or [*OURS]
    if DEFAULT_PASSES in (options.passes or []):
        ours.append(WITHOUT_PROOFS)
    with private_folder() as folder, private_daemon(folder):
        machine = describe_machine(folder)
        options.size = machine["size"] = options.size or machine["size"]
        peers = [] if options.no_peer else working_peers([GPU_AV_UNTRACKED], folder)
        table = {
            name: measure_workload([*ours, *peers], name, options, folder)
            for name in options.workloads or WORKLOADS
        }
    passes = {contender.name: contender.passes for contender in ours}
    rounds = options.rounds * options.turns
    return {"machine": machine, "rounds": rounds, "passes": passes, "table": table}


def cell(figures: Figures, bare: Figures, clock: str) -> str:
    if "failure" in figures:
        return str(figures["failure"])
    unchecked = f" ({figures['unchecked']})" if "unchecked" in figures else ""
    return f"{figures[clock] / bare[clock]:.2f}x{unchecked}"


def summary(table: Table, name: str, clock: str) -> tuple[str, str, str]:
    """The geometric mean, the worst, and sum over sum, unless a figure is missing."""
    if any("failure" in row[name] for row in table.values()):
        return "", "", ""
    ratios = [row[name][clock] / row[NO_LAYER.name][clock] for row in table.values()]
    total, bare = (sum(row[n][clock] for row in table.values()) for n in (name, NO_LAYER.name))
    return f"{geometric_mean(ratios):.2f}x", f"{max(ratios):.2f}x", f"{total / bare:.2f}x"


def print_ratios(title: str, table: Table, clock: str) -> None:
    names = [name for name in next(iter(table.values())) if name != NO_LAYER.name]
    rows = [["", "no layer, ms", *names]]
    for workload, row in table.items():
        bare = row[NO_LAYER.name]
        rows.append([workload, f"{bare[clock]:.4g}", *(cell(row[n], bare, clock) for n in names)])
    means, worsts, sums = zip(*(summary(table, name, clock) for name in names), strict=True)
    rows += [["geometric mean", "", *means], ["worst", "", *worsts], ["sum", "", *sums]]
    print_table(f"{title} over no layer (and accesses left unchecked)", rows)


def print_proved(table: Table) -> None:
    shares = (
        f"{name} {ours['proved'] / ours['commands']:.0%}"
        for name, row in table.items()
        if (ours := row.get("default", {})).get("proved")
    )
    print("Commands that ran with no check, on a proof:", ", ".join(shares) or "none")


def main() -> None:
    options = read_options()
    results = json.loads(options.load.read_text()) if options.load else measure_all(options)
    table: Table = results["table"]
    clock, clock_name = ("cpu_ms", "CPU time") if options.cpu_time else ("ms", "timestamps")
    if options.json:
        print(json.dumps(results))
    else:
        method = f"{clock_name}, best of {results['rounds']} or more"
        print(f"{machine_line(results['machine'])}; size {results['machine']['size']}, {method}")
        print_ratios("Device time", table, clock)
        print_ratios("Compile time", table, f"compile_{clock}")
        print_proved(table)
    sys.exit(any("failure" in row[name] for row in table.values() for name in results["passes"]))
