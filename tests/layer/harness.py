"""Runs one test of a file: python3 test_FILE.py NAME. Each gets a private daemon and folder."""

from __future__ import annotations

import json
import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn

import daemon

Json = dict[str, Any]

SKIPPED = 77
TIMEOUT_SECONDS = 240
VALIDATION = {
    "VK_INSTANCE_LAYERS": "VK_LAYER_KHRONOS_validation",
    "VK_LAYER_VALIDATE_SYNC": "1",
    "VK_LAYER_SYNCVAL_SHADER_ACCESSES_HEURISTIC": "1",
    "VK_LAYER_CHECK_SHADERS_CACHING": "0",
    "VK_LAYER_DEBUG_ACTION": "VK_DBG_LAYER_ACTION_IGNORE",
}
# Why lavapipe before 25 runs no `race`, `hazard` or `unwritten`.
OLD_LAVAPIPE = "this driver would count the check's loops against the shader's own"
SPY = {"VK_INSTANCE_LAYERS": "VK_LAYER_SPVD_spy"}

# What the usual scenario does: it reads the last word of a range, and then the one after.
USUAL_RESULTS = [313, 0]
USUAL_FAULT: Json = {
    "kind": "buffer-bounds", "access": "read", "stage": "compute", "set": 1, "binding": 0,
    "index": 2, "offset": 56, "size": 4, "limit": 56, "count": 1,
}  # fmt: skip


def skip(reason: str) -> NoReturn:
    print(reason)
    sys.exit(SKIPPED)


def has_validation_layer() -> bool:
    """A sanitized run does without: there the loader does not find its library."""
    manifest = "vulkan/explicit_layer.d/VkLayer_khronos_validation.json"
    folders = (
        [] if os.environ.get("SPVD_TEST_SANITIZED") else os.environ["XDG_DATA_DIRS"].split(":")
    )
    return any(Path(folder, manifest).exists() for folder in folders)


@dataclass
class Outcome:
    exit_status: int
    stdout: str
    stderr: str
    records: list[Json]
    was_status_read: bool = False

    @property
    def status(self) -> int:
        """A test that never asks for it fails unless it is 0, so that no crash or leak goes by."""
        self.was_status_read = True
        return self.exit_status

    def lines(self, start: str) -> list[str]:
        return [line for line in self.stdout.splitlines() if line.startswith(start)]

    @property
    def results(self) -> list[int]:
        return [int(word) for line in self.lines("results") for word in line.split()[1:]]

    @property
    def summary(self) -> Json:
        assert [r["kind"] for r in self.records].count("summary") == 1, self
        assert self.records[-1]["kind"] == "summary", self
        return self.records[-1]

    @property
    def reports(self) -> list[Json]:
        """All but the summary, with the lines that count repeats added to the first of each."""
        merged: dict[str, Json] = {}
        for number, record in enumerate(self.records):
            if record["kind"] == "summary":
                continue
            key = json.dumps({**record, "count": 0}) if "count" in record else str(number)
            if key in merged:
                merged[key]["count"] += record["count"]
            else:
                merged[key] = dict(record)
        return list(merged.values())

    def expect(self, results: Sequence[int] | None, *reports: Json) -> Outcome:
        """The reports are all that there may be, in order, and list the fields to compare."""
        assert results is None or self.results == list(results), self
        assert len(self.reports) == len(reports), self
        for got, wanted in zip(self.reports, reports, strict=True):
            assert {key: got.get(key) for key in wanted} == wanted, (wanted, self)
        return self

    def __repr__(self) -> str:
        records = "".join(json.dumps(record) + "\n" for record in self.records)
        return f"exit status {self.exit_status}\n{self.stdout}{self.stderr}{records}"


def printed_last(outcome: Outcome) -> Outcome:
    """Records may be read while the work runs, so text and faults come in either order."""
    outcome.records.sort(key=lambda record: {"printf": 1, "summary": 2}.get(record["kind"], 0))
    return outcome


def skip_on_old_lavapipe(outcome: Outcome) -> Outcome:
    if OLD_LAVAPIPE in outcome.stderr:
        skip("the driver ends long loops by itself")
    return outcome


class Box:
    """A folder, and a daemon that serves nobody else."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.daemon: subprocess.Popen[bytes] | None = None
        self.runs = 0
        self.outcomes: list[Outcome] = []
        os.environ.update(
            daemon.private_paths(folder), XDG_RUNTIME_DIR=str(folder), XDG_CACHE_HOME=str(folder)
        )

    def start_daemon(self, *options: str, program: str = "spvd") -> None:
        path = Path(os.environ.get("SPVD_SOCKET", self.folder / "spvd/socket"))
        self.daemon = daemon.start(
            [program, *options], os.environ, self.folder / "daemon.log", path
        )

    def stop_daemon(self, how: signal.Signals = signal.SIGTERM) -> None:
        """It must end cleanly, which under a sanitizer includes having leaked nothing."""
        process, self.daemon = self.daemon, None
        if process:
            assert daemon.end(process, how) in (0, -how), (self.folder / "daemon.log").read_text()

    def stats(self) -> Json:
        answer: Json = json.loads(subprocess.check_output(["spvctl", "stats", "--json"]))
        return answer

    def start(
        self, command: Sequence[str | Path], env: dict[str, str] | None = None, mixed: bool = False
    ) -> Running:
        """Starts any command, with SPVD_REPORT set. mixed sends standard error to the output."""
        self.runs += 1
        report = self.folder / f"report-{self.runs}.jsonl"
        process = subprocess.Popen(
            command,
            env={**os.environ, "SPVD_REPORT": str(report), **(env or {})},
            cwd=self.folder,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT if mixed else subprocess.PIPE,
            text=True,
            errors="replace",
        )
        return Running(process, report, self.outcomes)

    def spvctl_run(self, *arguments: str | Path, env: dict[str, str] | None = None) -> Outcome:
        return self.start(["spvctl", "run", *arguments], env).finish()

    def run(
        self,
        scenario: str,
        *options: str | Path,
        env: dict[str, str] | None = None,
        status: int = 0,
        mixed: bool = False,
        allowed: Sequence[str] = (),
    ) -> Outcome:
        """Runs layer-app. Unless env is given, Khronos' layer watches from below ours, and may
        say only what is allowed: the beginnings of its names for the scenario's own mistakes."""
        if env is None and has_validation_layer():
            env = VALIDATION
        command = ["spvctl", "run", *options, "--", "layer-app", *scenario.split()]
        outcome = self.start(command, env, mixed).finish()
        assert outcome.status == status, outcome
        for line in outcome.lines("message|"):
            assert line.split("|")[1].startswith(("spvd-", *allowed)), outcome
        return outcome


@dataclass
class Running:
    process: subprocess.Popen[str]
    report: Path
    outcomes: list[Outcome]  # its box's

    def wait_for_line(self, wanted: str) -> None:
        assert self.process.stdout
        assert wanted + "\n" in self.process.stdout, f"the program never said {wanted}"

    def finish(self, last_input: str = "") -> Outcome:
        try:
            stdout, stderr = self.process.communicate(last_input, TIMEOUT_SECONDS)
        except subprocess.TimeoutExpired:
            self.process.terminate()
            raise
        if self.process.returncode == SKIPPED:
            said = (stdout + (stderr or "")).splitlines()
            skip(next(line for line in said if line.startswith("SKIP: ")))
        lines = self.report.read_text().splitlines() if self.report.exists() else []
        records = [json.loads(line) for line in lines]
        self.outcomes.append(Outcome(self.process.returncode, stdout, stderr or "", records))
        return self.outcomes[-1]


def main(names: dict[str, Any]) -> None:
    test: Callable[[Box], None] = names["test_" + sys.argv[1]]
    with tempfile.TemporaryDirectory(prefix="spvd-layer-", dir="/tmp") as folder:
        box = Box(Path(folder))
        try:
            box.start_daemon()
            test(box)
            for outcome in box.outcomes:
                assert outcome.was_status_read or outcome.status == 0, outcome
        finally:
            box.stop_daemon()
