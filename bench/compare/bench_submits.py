"""CPU time of a submission as live buffers, pending work and known faults grow tenfold."""

import os
import sys
from pathlib import Path

from contenders import (
    BIN,
    NO_LAYER,
    SPVD_UNTRACKED,
    Contender,
    private_daemon,
    private_folder,
    run_under,
)
from text_table import print_table

TIMEOUT_SECONDS = 120
TURNS = 3
SPVD_ALL = Contender("spvd, all", "all")
# A scenario of layer-app, what it has few or many of, and its passes and rules.
CASES = (
    ("churn", 5000, "one of N buffers is replaced before each", SPVD_UNTRACKED, ""),
    ("churn", 5000, "the same under `all`", SPVD_ALL, ""),
    ("long-churn", 1000, "N submissions in turn, under `all`", SPVD_ALL, ""),
    ("queued", 1000, "N wait for one signal", SPVD_UNTRACKED, ""),
    ("known", 2000, "1,000 address faults among N buffers", SPVD_UNTRACKED, ""),
    ("known", 2000, "the same, suppressed", SPVD_UNTRACKED, "kind=address-range"),
    ("known", 2000, "the same, with a rule for other labels", SPVD_UNTRACKED, "labels=other"),
)


def microseconds(contender: Contender, scenario: str, count: int, folder: Path) -> float:
    command = [str(BIN / "layer-app"), scenario, str(count)]
    rules = {"SPVD_SUPPRESS": str(folder / "rules")}
    times = []
    for _ in range(TURNS):
        outcome = run_under(contender, command, folder, TIMEOUT_SECONDS, rules)
        if outcome.failure:
            sys.exit(f"{scenario} {count} {outcome.failure}: {outcome.errors}")
        times.append(float(outcome.output.partition("microseconds")[2].split()[0]))
    return min(times)


def main() -> None:
    rows = [["", "N", "no layer, 10 N", "spvd, N", "spvd, 10 N", "growth"]]
    with private_folder() as folder, private_daemon(folder):
        for scenario, count, title, contender, rule in CASES:
            # NVIDIA's driver loses the device under thousands of waiting submissions.
            if scenario == "queued" and os.getenv("SPVD_TEST_DRIVER"):
                continue
            (folder / "rules").write_text(rule + "\n")
            bare = microseconds(NO_LAYER, scenario, 10 * count, folder)
            few, many = (microseconds(contender, scenario, n, folder) for n in (count, 10 * count))
            times = (f"{time:.1f}" for time in (bare, few, many))
            rows.append([title, f"{count:,}", *times, f"{many / few:.2f}"])
    print_table("CPU microseconds for a submission", rows)
