"""Device time of five compute kernels and a scene: with no layer, under spvd and under GPU-AV."""

import argparse
import json
import sys
from pathlib import Path
from statistics import geometric_mean
from typing import Any

from bar_chart import Bar, draw_chart
from contenders import (
    GPU_AV,
    GPU_AV_UNTRACKED,
    NO_LAYER,
    SPVD,
    SPVD_UNTRACKED,
    Contender,
    private_daemon,
    private_folder,
)
from options import DEVICE_TIME
from text_table import print_table
from workloads import Figures, describe_machine, machine_line, measure, working_peers

KERNELS = ("stream", "matmul", "tiled", "bindless", "address")
WORKLOADS = (*KERNELS, "scene")
FORMS = {"optimised": "after spirv-opt -O", "unoptimised": "as glslang leaves them"}
MEAN = "kernels' mean"
ALONE = " alone"

# By workload, then by contender.
Table = dict[str, dict[str, Figures]]


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, parents=[DEVICE_TIME])
    add = parser.add_argument
    add("workloads", nargs="*", metavar="WORKLOAD", help=f"of {', '.join(WORKLOADS)}; default all")
    add("--shaders", choices=FORMS, help="measure only this form of the shaders")
    add("--price", metavar="LIST", help="also measure each of these passes alone")
    add("--chart", metavar="FILE", type=Path, help="draw the first table as SVG")
    options = parser.parse_args()
    for name in set(options.workloads) - set(WORKLOADS):
        parser.error(f"there is no workload '{name}'")
    return options


def our_contenders(options: argparse.Namespace) -> list[Contender]:
    lists = [Contender(f"spvd {passes}", passes) for passes in options.passes or []]
    priced = [Contender(name + ALONE, name) for name in (options.price or "").split(",") if name]
    return (lists or [SPVD, SPVD_UNTRACKED]) + priced


def measure_all(options: argparse.Namespace) -> dict[str, Any]:
    with private_folder() as folder, private_daemon(folder):
        machine = describe_machine(folder)
        machine["size"] = options.size or machine["size"]
        contenders = our_contenders(options)
        if not options.no_peer:
            contenders += working_peers([GPU_AV, GPU_AV_UNTRACKED], folder)
        tables = {}
        for form in [options.shaders] if options.shaders else FORMS:
            arguments = ["--size", str(machine["size"]), "--rounds", str(options.rounds)]
            arguments += ["--unoptimised"] if form == "unoptimised" else []
            tables[form] = {
                name: measure(contenders, name, arguments, folder, options.turns)
                for name in options.workloads or WORKLOADS
            }
    passes = {contender.name: contender.passes for contender in contenders if contender.passes}
    rounds = options.rounds * options.turns
    return {"machine": machine, "rounds": rounds, "passes": passes, "tables": tables}


def ratios(table: Table, clock: str) -> dict[str, dict[str, Bar]]:
    """Over no layer, with the kernels' geometric mean if all five were measured."""
    rows: dict[str, dict[str, Bar]] = {
        workload: {
            name: figures.get("failure") or figures[clock] / row[NO_LAYER.name][clock]
            for name, figures in row.items()
            if name != NO_LAYER.name
        }
        for workload, row in table.items()
    }
    if set(KERNELS) <= set(rows):
        rows[MEAN] = {}
        for name in rows[KERNELS[0]]:
            numbers = [bar for k in KERNELS if not isinstance(bar := rows[k][name], str)]
            rows[MEAN][name] = geometric_mean(numbers) if len(numbers) == len(KERNELS) else ""
    return {name: rows[name] for name in (*KERNELS, MEAN, "scene") if name in rows}


def print_form(form: str, table: Table, clock: str) -> None:
    columns = ratios(table, clock)
    baselines = (f"{table[w][NO_LAYER.name][clock]:.4g}" if w in table else "" for w in columns)
    rows = [["", *columns, "sites", "unchecked"], ["no layer, ms", *baselines, "", ""]]
    for name in next(iter(columns.values())):
        bars = (column[name] for column in columns.values())
        summaries = [row[name] for row in table.values() if "sites" in row[name]]
        rows.append(
            [name]
            + [bar if isinstance(bar, str) else f"{bar:.2f}x" for bar in bars]
            + [
                str(sum(summary[key] for summary in summaries)) if summaries else ""
                for key in ("sites", "unchecked")
            ]
        )
    print_table(f"Device time over no layer, shaders {FORMS[form]}", rows)


def chart_of(table: Table, clock: str, subtitle: str) -> str:
    groups = {
        workload: {name: bar for name, bar in bars.items() if not name.endswith(ALONE)}
        for workload, bars in ratios(table, clock).items()
    }
    return draw_chart("Device time over no layer (shorter is better)", subtitle, groups)


def main() -> None:
    options = read_options()
    results = json.loads(options.load.read_text()) if options.load else measure_all(options)
    tables: dict[str, Table] = results["tables"]
    clock, clock_name = ("cpu_ms", "CPU time") if options.cpu_time else ("ms", "timestamps")
    method = f"size {results['machine']['size']}, {clock_name}, best of {results['rounds']} or more"
    if options.json:
        print(json.dumps(results))
    else:
        print(f"{machine_line(results['machine'])}; {method}")
        for form, table in tables.items():
            print_form(form, table, clock)
    if options.chart:
        form, table = next(iter(tables.items()))
        subtitle = f"{results['machine']['device']}; shaders {FORMS[form]}; {method}"
        options.chart.write_text(chart_of(table, clock, subtitle))
    rows = [row for table in tables.values() for row in table.values()]
    sys.exit(any("failure" in row[name] for row in rows for name in results["passes"]))
