"""Times ffmpeg and llama.cpp on a first start, a second, and in steady state.

SPVD_FFMPEG and SPVD_LLAMA name ffmpeg and llama-completion, if they are not on PATH.
With --start, it gives the daemon's share of any program's first start instead.
"""

import argparse
import json
import os
import resource
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from contenders import (
    BIN,
    GPU_AV,
    GPU_AV_UNTRACKED,
    NO_LAYER,
    SPVD,
    SPVD_UNTRACKED,
    Contender,
    Outcome,
    private_daemon,
    private_environment,
    private_folder,
    run_under,
)
from options import COMPARISON
from random_model import write_model
from text_table import print_table
from workloads import EXIT_SKIP, Figures, describe_machine, machine_line, working_peers

TIMEOUT_SECONDS = 1800
PEER_LIBRARY = "libVkLayer_khronos_validation.so"
CLOCKS = {"cpu": "CPU time, the daemon's included", "wall": "wall time"}
FILTERS = (
    "format=yuv420p,hwupload,nlmeans_vulkan=r=5:p=3,gblur_vulkan,bwdif_vulkan,"
    "scale_vulkan=w=256:h=192,hwdownload,format=yuv420p"
)


def ffmpeg_arguments(frames: int, _folder: Path) -> list[str]:
    device = "-nostdin -v error -init_hw_device vulkan=vk:0 -filter_hw_device vk"
    source = "-f lavfi -i testsrc2=s=320x240:r=25"
    return f"{device} {source} -frames:v {frames} -vf {FILTERS} -f md5 -".split()


def llama_arguments(tokens: int, folder: Path) -> list[str]:
    model = folder / "model.gguf"
    if not model.exists():
        write_model(model)
    # With --device it fails where it would otherwise fall back on the CPU.
    device = "--device Vulkan0 -ngl 99 -t 1 -ub 1 -c 256 -fit off -fa off --no-warmup"
    text = f"-p a -n {tokens} --temp 0 --ignore-eos -no-cnv"
    return f"--offline -m {model} {device} {text}".split()


@dataclass(frozen=True)
class Program:
    executable: str
    variable: str
    arguments: Callable[[int, Path], list[str]]
    unit: str
    short: int  # units in a start
    long: int  # units in the run whose excess over a second start is the steady state


PROGRAMS = {
    "ffmpeg": Program("ffmpeg", "SPVD_FFMPEG", ffmpeg_arguments, "frame", 2, 22),
    "llama.cpp": Program("llama-completion", "SPVD_LLAMA", llama_arguments, "token", 2, 66),
}


def program_environment() -> dict[str, str]:
    """A program with a Vulkan loader of its own has to be told where GPU-AV's library is."""
    libraries = [Path(data).parent / "lib" for data in os.getenv("XDG_DATA_DIRS", "").split(":")]
    search = [str(folder) for folder in libraries if (folder / PEER_LIBRARY).exists()]
    return {
        "LD_LIBRARY_PATH": ":".join(filter(None, [os.getenv("LD_LIBRARY_PATH"), *search])),
        "GGML_VK_VISIBLE_DEVICES": "0",
        "VK_LOADER_DEBUG": "layer",
    }


def children_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def waited_seconds(folder: Path) -> float:
    command = [str(BIN / "spvctl"), "stats", "--json"]
    stats = json.loads(subprocess.check_output(command, env=private_environment(folder)))
    return float(stats["waited_ms"]) / 1000


def timed_run(
    contender: Contender, command: list[str], folder: Path
) -> tuple[Outcome, dict[str, float]]:
    """The daemon starts and ends inside the measurement, so that its workers are counted."""
    cpu, wall = children_cpu_seconds(), time.monotonic()
    shares = {}
    if contender.passes:
        with private_daemon(folder):
            outcome = run_under(contender, command, folder, TIMEOUT_SECONDS, program_environment())
            shares["waited"] = waited_seconds(folder)
            # A child's time counts once it has ended, which the daemon has not.
            others = children_cpu_seconds()
        shares["daemon_cpu"] = children_cpu_seconds() - others
    else:
        outcome = run_under(contender, command, folder, TIMEOUT_SECONDS, program_environment())
    return outcome, {"cpu": children_cpu_seconds() - cpu, "wall": time.monotonic() - wall, **shares}


def judge(contender: Contender, outcome: Outcome, wanted: str) -> str:
    if outcome.failure:
        return outcome.failure
    if not outcome.output.strip() or outcome.output != wanted:
        return "wrong result"
    if contender.passes:
        return "" if outcome.summary.get("instrumented") else "not loaded"
    inserted = any("Insert" in line and PEER_LIBRARY in line for line in outcome.errors.split("\n"))
    return "" if inserted or contender is NO_LAYER else "not loaded"


def measure(program: Program, path: str, contender: Contender, outputs: dict[int, str]) -> Figures:
    """Starts from empty caches, the driver's too. The first contender fills outputs."""
    times = []
    with private_folder() as folder:
        for units in (program.short, program.short, program.long):
            outcome, spent = timed_run(contender, [path, *program.arguments(units, folder)], folder)
            if failure := judge(contender, outcome, outputs.setdefault(units, outcome.output)):
                last_words = outcome.errors.strip().rpartition("\n")[2]
                return {"failure": failure, "last_words": last_words}
            times.append(spent)
    first, second, long = times
    steady = {key: (long[key] - second[key]) / (program.long - program.short) for key in CLOCKS}
    return {"first": first, "second": second, "steady": steady, **outcome.summary}


def measure_all(names: list[str], with_peer: bool) -> dict[str, Any]:
    paths = {}
    for name in names:
        program = PROGRAMS[name]
        if path := shutil.which(os.getenv(program.variable, program.executable)):
            paths[name] = os.path.abspath(path)
        else:
            print(f"{name} is left out: set {program.variable} to its path", file=sys.stderr)
    if not paths:
        sys.exit(EXIT_SKIP)
    with private_folder() as folder, private_daemon(folder):
        machine = describe_machine(folder)
        peers = working_peers([GPU_AV, GPU_AV_UNTRACKED], folder) if with_peer else []

    tables = {}
    for name, path in paths.items():
        outputs: dict[int, str] = {}
        bare = measure(PROGRAMS[name], path, NO_LAYER, outputs)
        if "failure" in bare:
            print(f"{name} is left out: with no layer, {bare['last_words']}", file=sys.stderr)
            continue
        tables[name] = {NO_LAYER.name: bare} | {
            contender.name: measure(PROGRAMS[name], path, contender, outputs)
            for contender in (SPVD, SPVD_UNTRACKED, *peers)
        }
    return {"machine": machine, "programs": tables}


def print_program(name: str, table: dict[str, Figures], clock: str) -> None:
    def cell(figures: Figures, phase: str) -> str:
        if "failure" in figures:
            return str(figures["failure"])
        seconds = figures[phase][clock]
        amount = f"{1e3 * seconds:.1f} ms" if phase == "steady" else f"{seconds:.2f} s"
        return f"{amount} ({seconds / table[NO_LAYER.name][phase][clock]:.2f}x)"

    counts = ("sites", "unchecked", "faults")
    rows = [["", "first start", "second start", f"each {PROGRAMS[name].unit}", *counts]]
    for contender, figures in table.items():
        times = (cell(figures, phase) for phase in ("first", "second", "steady"))
        rows.append([contender, *times, *(str(figures.get(key, "")) for key in counts)])
    print_table(f"{name}: {CLOCKS[clock]}", rows)


def print_shares(starts: dict[str, dict[str, float]]) -> None:
    def cell(part: float, whole: float) -> str:
        return f"{part:.2f} of {whole:.2f} s ({part / whole:.1%})"

    rows = [["", "waiting for the daemon", "the daemon's CPU time"]]
    for name, spent in starts.items():
        waiting = cell(spent["waited"], spent["wall"])
        rows.append([name, waiting, cell(spent["daemon_cpu"], spent["cpu"])])
    print_table("The daemon's share of a first start", rows)


def measure_start(command: list[str]) -> dict[str, float]:
    """With the default passes. The program runs in a folder of its own."""
    with private_folder() as folder:
        outcome, spent = timed_run(SPVD_UNTRACKED, command, folder)
    lines = outcome.errors.splitlines(keepends=True)
    errors = "".join(line for line in lines if not line.startswith("[Vulkan Loader]"))
    if outcome.status == EXIT_SKIP:
        print(outcome.output, errors, sep="", end="")
        sys.exit(EXIT_SKIP)
    if outcome.failure or not outcome.summary.get("instrumented"):
        sys.exit(f"{errors}{command[0]}: {outcome.failure or 'no shader was checked'}")
    return spent


def first_starts(tables: dict[str, dict[str, Figures]]) -> dict[str, dict[str, float]]:
    return {
        f"{name}, {contender}": figures["first"]
        for name, table in tables.items()
        for contender, figures in table.items()
        if "waited" in figures.get("first", {})
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, parents=[COMPARISON])
    parser.add_argument("--only", choices=PROGRAMS, help="measure this program alone")
    parser.add_argument("--start", metavar="PROGRAM", help="all that follows is its arguments")
    # argparse would take a "--" among those for its own.
    end = sys.argv.index("--start") + 2 if "--start" in sys.argv else len(sys.argv)
    options = parser.parse_args(sys.argv[1:end])

    if options.start:
        spent = measure_start([options.start, *sys.argv[end:]])
        if options.json:
            print(json.dumps(spent))
        else:
            print_shares({Path(options.start).name: spent})
        return
    if options.load:
        results = json.loads(options.load.read_text())
    else:
        results = measure_all([options.only] if options.only else [*PROGRAMS], not options.no_peer)
    tables = results["programs"]
    if options.json:
        print(json.dumps(results))
    else:
        print(machine_line(results["machine"]))
        for name, table in tables.items():
            for clock in CLOCKS:
                print_program(name, table, clock)
        print_shares(first_starts(tables))
    ours = (SPVD.name, SPVD_UNTRACKED.name)
    sys.exit(any("failure" in table[name] for table in tables.values() for name in ours))
