"""Runs made-up compute shaders on the device, before and after spirv-opt -O, against a model.

Run it under the build's test-env. A seed that fails leaves its shader and its case in the folder.
"""

import argparse
import json
import struct
import subprocess
import sys
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import bad_values
import races
from invent import invent
from machine import Json
from runs import make_case

HEADER_WORDS = 5
OP_LINE, OP_LOAD, OP_ACCESS_CHAIN, OP_LABEL = 8, 61, 65, 248


def invent_accesses(seed: int) -> tuple[str, str, Json]:
    shader = invent(seed)
    return shader.source(), shader.target, make_case(shader, seed)


def repeat_lines(module: Path) -> None:
    """Debian 12's glslang lets a line run on into the next block, though a block ends it."""
    data = module.read_bytes()
    words = struct.unpack(f"<{len(data) // 4}I", data)
    repaired = list(words[:HEADER_WORDS])
    line: tuple[int, ...] = ()
    at, has_line = HEADER_WORDS, False
    while at < len(words):
        opcode, instruction = words[at] & 0xFFFF, words[at : at + (words[at] >> 16)]
        at += len(instruction)
        if opcode == OP_LINE:
            line, has_line = instruction, True
        elif opcode == OP_LABEL:
            has_line = False
        elif opcode in (OP_LOAD, OP_ACCESS_CHAIN) and not has_line:
            repaired += line
            has_line = True
        repaired += instruction
    module.write_bytes(struct.pack(f"<{len(repaired)}I", *repaired))


def write_case(
    seed: int, stem: Path, totals: Counter[str], inventor: Callable[[int], tuple[str, str, Json]]
) -> bool:
    """Returns whether the model found a run whose outcome it can predict."""
    text, target, case = inventor(seed)
    source = f"{stem.name}.comp"
    (stem.parent / source).write_text(text)
    module = f"{source}.spv"
    glslang = ["glslangValidator", "-V", "-g", "--quiet", "--target-env", target, source]
    subprocess.run([*glslang, "-o", module], cwd=stem.parent, check=True)
    repeat_lines(stem.parent / module)
    optimiser = ["spirv-opt", "-O", "--scalar-block-layout", module]
    subprocess.run([*optimiser, "-o", f"{source}.optimised.spv"], cwd=stem.parent, check=True)

    stem.with_suffix(".json").write_text(json.dumps(case))
    for run in case["runs"]:
        totals["faulty runs" if run["faulty"] else "clean runs"] += 1
        totals.update(report["kind"] for report in run["reports"])
    return bool(case["runs"])


def run_case(path: Path, *options: str) -> subprocess.CompletedProcess[str]:
    command = ["run-case", *options, str(path)]
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)


def run_seed(path: Path, totals: Counter[str]) -> subprocess.CompletedProcess[str]:
    """lavapipe performs loads that nothing reaches, and so crashes on a few correct shaders as they
    are written. Those must still run with checks, and no faulty run executes as written."""
    result = run_case(path)
    if result.returncode >= 0 or run_case(path, "--original").returncode >= 0:
        return result
    totals["seeds that crash the driver as written"] += 1
    case = json.loads(path.read_text())
    case["runs"] = [{**run, "faulty": True} for run in case["runs"]]
    path.write_text(json.dumps(case))
    return run_case(path)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--first", type=int, default=1, help="the first seed")
    parser.add_argument("--count", type=int, default=1, help="how many seeds")
    parser.add_argument("--once", action="store_true", help="execute each run in one way only")
    for flag, inventor, purpose in (
        ("--values", bad_values.invent_case, "make NaNs and unwritten values"),
        ("--races", races.invent_case, "make barriers and atomics"),
    ):
        parser.add_argument(
            flag, dest="inventor", action="store_const", const=inventor, help=purpose
        )
    parser.set_defaults(inventor=invent_accesses)
    parser.add_argument("--keep", action="store_true", help="keep the files of seeds that pass")
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)

    totals: Counter[str] = Counter()
    failed = []
    for seed in range(options.first, options.first + options.count):
        stem = options.folder / f"seed-{seed}"
        if not write_case(seed, stem, totals, options.inventor):
            totals["seeds with no run"] += 1
            continue
        path = stem.with_suffix(".json")
        result = run_case(path, "--once") if options.once else run_seed(path, totals)
        if result.returncode != 0:
            failed.append(seed)
            print(f"run-case {stem}.json gave {result.returncode}:\n{result.stdout}", flush=True)
        elif not options.keep:
            for path in options.folder.glob(f"{stem.name}.*"):
                path.unlink()

    print(", ".join(f"{count} {name}" for name, count in sorted(totals.items())))
    print(f"{len(failed)} of {options.count} seeds failed", *failed)
    return 1 if failed or not totals["clean runs"] or not totals["faulty runs"] else 0


if __name__ == "__main__":
    sys.exit(main())
