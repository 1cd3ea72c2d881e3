"""Measures bin/workload under each contender. A wrong result gives no figure."""

import json
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from contenders import BIN, NO_LAYER, SPVD, Contender, Outcome, run_under

EXIT_SKIP = 77
TIMEOUT_SECONDS = 300
# With a cache, only the first process would show what compiling takes.
NO_DRIVER_CACHE = {"MESA_SHADER_CACHE_DISABLE": "true", "__GL_SHADER_DISK_CACHE": "0"}

# The workload's own figures and spvd's summary, or "failure" alone.
Figures = dict[str, Any]


def run_workload(contender: Contender, arguments: Sequence[str], folder: Path) -> Outcome:
    command: list[str | Path] = [BIN / "workload", *arguments]
    return run_under(contender, command, folder, TIMEOUT_SECONDS, NO_DRIVER_CACHE)


def read_figures(outcome: Outcome) -> Figures:
    """A layer may print to standard output too, before the workload's line."""
    figures: Figures = json.loads(outcome.output[outcome.output.rindex('{"device"') :])
    return figures | outcome.summary


def catches_overrun(
    contender: Contender, folder: Path, arguments: Sequence[str] = ("overrun",)
) -> bool:
    outcome = run_workload(contender, ["--size", "64", *arguments], folder)
    if outcome.failure:
        return False
    return bool(read_figures(outcome).get("faults" if contender.passes else "complaints"))


def describe_machine(folder: Path) -> dict[str, Any]:
    """Exits unless the workload runs here and spvd finds a fault in it."""
    outcome = run_workload(NO_LAYER, ["stream"], folder)
    if outcome.failure:
        print(outcome.errors, end="", file=sys.stderr)
        sys.exit(EXIT_SKIP if outcome.status == EXIT_SKIP else 1)
    if not catches_overrun(SPVD, folder):
        sys.exit("spvd misses a planted overrun, so its times would mean nothing")
    figures = read_figures(outcome)
    machine = {key: figures[key] for key in ("device", "driver", "size")}
    return machine | {"cores": os.cpu_count(), "load": round(os.getloadavg()[0], 1)}


def machine_line(machine: dict[str, Any]) -> str:
    return "{device}, {driver}; {cores} cores, load {load}".format_map(machine)


def working_peers(peers: Sequence[Contender], folder: Path) -> list[Contender]:
    if catches_overrun(peers[0], folder):
        return list(peers)
    print("GPU-AV is left out: it is not installed, or misses a planted overrun", file=sys.stderr)
    return []


def same_picture(first: bytes, second: bytes) -> bool:
    """A compiler may round a changed shader differently, which also moves a few edge pixels."""
    return sum(abs(a - b) > 1 for a, b in zip(first, second, strict=True)) <= len(first) // 10000


def judge(contender: Contender, name: str, figures: Figures, result: bytes, wanted: bytes) -> str:
    if result != wanted and not (name == "scene" and same_picture(result, wanted)):
        return "wrong result"
    if figures["complaints"] or figures.get("faults"):
        return "false report"
    if contender.passes and not figures.get("shaders"):
        return "not loaded"
    return ""


def measure_once(
    contenders: Sequence[Contender], name: str, options: Sequence[str], folder: Path
) -> dict[str, Figures]:
    """Runs the baseline, then each contender, a process each."""
    measured: dict[str, Figures] = {}
    result, wanted = folder / "result", b""
    for contender in (NO_LAYER, *contenders):
        result.unlink(missing_ok=True)
        outcome = run_workload(contender, [*options, "--result", str(result), name], folder)
        failure = outcome.failure
        if not failure:
            if contender is NO_LAYER:
                wanted = result.read_bytes()
            measured[contender.name] = figures = read_figures(outcome)
            failure = judge(contender, name, figures, result.read_bytes(), wanted)
        if contender is NO_LAYER and (failure or not any(wanted)):
            sys.exit(f"{name} with no layer: {failure or 'an empty result'}\n{outcome.errors}")
        if failure:
            measured[contender.name] = {"failure": failure}
            if contender.passes or failure != "crashed":
                print(f"{name}, {contender.name}: {failure}", file=sys.stderr)
                print(outcome.errors[-1000:], file=sys.stderr)
    return measured


def better(first: Figures, second: Figures) -> Figures:
    if "failure" in second:
        return second
    return first | {key: min(first[key], second[key]) for key in first if key.endswith("ms")}


def measure(
    contenders: Sequence[Contender], name: str, options: Sequence[str], folder: Path, turns: int
) -> dict[str, Figures]:
    """The best of several turns, so that a slow spell of the machine falls on no one alone."""
    best = measure_once(contenders, name, options, folder)
    for _ in range(turns - 1):
        left = [contender for contender in contenders if "failure" not in best[contender.name]]
        for contender, figures in measure_once(left, name, options, folder).items():
            best[contender] = better(best[contender], figures)
    return best
