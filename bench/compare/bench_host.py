"""What --stacks adds to a recorded command, and what watching for stalls adds to a dispatch."""

import sys
from dataclasses import replace

from contenders import SPVD_UNTRACKED, Contender, private_daemon, private_folder
from text_table import print_table
from workloads import describe_machine, machine_line, measure

TURNS = 5


def spvd_with(name: str, **variables: str) -> Contender:
    return replace(SPVD_UNTRACKED, name=name, environment=variables)


DEFAULT = spvd_with("default")
STACKS = spvd_with("--stacks", SPVD_STACKS="1")
UNWATCHED = spvd_with("--stall-ms 0", SPVD_STALL_MS="0")
BREADCRUMBS = spvd_with("--breadcrumbs", SPVD_BREADCRUMBS="1")


def main() -> None:
    with private_folder() as folder, private_daemon(folder):
        print(f"{machine_line(describe_machine(folder))}; best of {2 * TURNS}")
        draws = measure([DEFAULT, STACKS], "draws", ["--rounds", "2"], folder, TURNS)
        tiny = measure([UNWATCHED, DEFAULT, BREADCRUMBS], "tiny", ["--rounds", "2"], folder, TURNS)
    if any("failure" in figures for figures in (*draws.values(), *tiny.values())):
        sys.exit(1)
    rows = [
        [name, f"{1000 * each['record_ms'] / each['draws']:.2f}"] for name, each in draws.items()
    ]
    print_table("CPU microseconds to record a set's bind and a draw", [["", "record"], *rows])
    rows = [[name, f"{each['ms']:.2f}"] for name, each in tiny.items()]
    print_table("Device ms for a chain of small dispatches", [["", "time"], *rows])
