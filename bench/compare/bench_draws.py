"""CPU time to record and submit many draws, each with a set bind: no layer, spvd and GPU-AV."""

import argparse
import json
import sys
from typing import Any

from contenders import (
    GPU_AV,
    GPU_AV_UNTRACKED,
    NO_LAYER,
    SPVD,
    SPVD_UNTRACKED,
    WITHOUT_PROOFS,
    private_daemon,
    private_folder,
)
from options import COMPARISON
from text_table import print_table
from workloads import Figures, describe_machine, machine_line, measure, working_peers

ROUNDS = 2  # in a process: the first one fills every pool
COLUMNS = {
    "record_ms": "record",
    "submit_ms": "submit, wait, reset",
    "caller_ms": "calling thread",
    "process_ms": "all threads",
}
TOTALS = ("caller_ms", "process_ms")
# Each with the peer that does the same work.
PAIRS = ((SPVD, GPU_AV), (SPVD_UNTRACKED, GPU_AV_UNTRACKED))


def print_times(measured: dict[str, Figures]) -> None:
    rows = [["", *COLUMNS.values(), "unchecked"]]
    for name, figures in measured.items():
        times = (figures.get("failure") or f"{figures[key]:.1f}" for key in COLUMNS)
        rows.append([name, *times, str(figures.get("unchecked", ""))])
    print_table(f"CPU ms for {measured[NO_LAYER.name]['draws']:,} draws", rows)


def print_shares(measured: dict[str, Figures]) -> None:
    bare = measured[NO_LAYER.name]
    rows = [["", *(f"{COLUMNS[key]}: {part}" for key in TOTALS for part in ("whole", "added"))]]
    for ours, peer in PAIRS:
        mine, theirs = measured[ours.name], measured.get(peer.name, {})
        if "draws" not in mine or "draws" not in theirs:
            continue
        shares = (
            (mine[key] - floor) / (theirs[key] - floor)
            for key in TOTALS
            for floor in (0, bare[key])
        )
        rows.append([f"{ours.name} / {peer.name}", *(f"{share:.3f}" for share in shares)])
    if len(rows) > 1:
        print_table("Share of GPU-AV's time; added is what exceeds no layer", rows)


def measure_all(workload: str, turns: int, with_peer: bool) -> dict[str, Any]:
    with private_folder() as folder, private_daemon(folder):
        machine = describe_machine(folder)
        contenders = [*(ours for ours, _ in PAIRS), WITHOUT_PROOFS]
        if with_peer:
            contenders += working_peers([peer for _, peer in PAIRS], folder)
        measured = measure(contenders, workload, ["--rounds", str(ROUNDS)], folder, turns)
    return {"machine": machine, "rounds": ROUNDS * turns, "draws": measured}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, parents=[COMPARISON])
    parser.add_argument("--turns", type=int, default=2, help="processes for each figure")
    parser.add_argument("--numbered", action="store_true", help="each has another first instance")
    options = parser.parse_args()

    if options.load:
        results = json.loads(options.load.read_text())
    else:
        workload = "numbered" if options.numbered else "draws"
        results = measure_all(workload, options.turns, not options.no_peer)
    measured = results["draws"]
    if options.json:
        print(json.dumps(results))
    else:
        print(f"{machine_line(results['machine'])}; best of {results['rounds']}")
        print_times(measured)
        print_shares(measured)
    ours = (SPVD, SPVD_UNTRACKED, WITHOUT_PROOFS)
    sys.exit(any("failure" in measured[each.name] for each in ours))
