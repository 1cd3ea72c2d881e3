"""Runs a program with no layer, under spvd or under GPU-AV, away from the user's own daemon."""

import json
import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import daemon

BIN = Path(sys.argv[0]).resolve().parent
DEFAULT_PASSES = "default"

# GPU-AV's shader checks alone: the rest of its layer does work that spvd does not.
GPU_AV_SETTINGS = {
    "VK_INSTANCE_LAYERS": "VK_LAYER_KHRONOS_validation",
    "VK_LAYER_GPUAV_ENABLE": "1",
    "VK_LAYER_VALIDATE_CORE": "0",
    "VK_LAYER_THREAD_SAFETY": "0",
    "VK_LAYER_OBJECT_LIFETIME": "0",
    "VK_LAYER_STATELESS_PARAM": "0",
    "VK_LAYER_GPUAV_BUFFERS_VALIDATION": "0",
    "VK_LAYER_GPUAV_SHADER_SANITIZER": "0",
    "VK_LAYER_REPORT_FLAGS": "error",  # or its warnings mix with the program's output
}
GPU_AV_TRACKING = "VK_LAYER_GPUAV_POST_PROCESS_DESCRIPTOR_INDEXING"


@dataclass(frozen=True)
class Contender:
    name: str
    passes: str = ""  # only spvd has any
    environment: Mapping[str, str] = field(default_factory=dict)


NO_LAYER = Contender("no layer")
SPVD = Contender("spvd", DEFAULT_PASSES + ",track")
SPVD_UNTRACKED = Contender("spvd, no track", DEFAULT_PASSES)
WITHOUT_PROOFS = Contender("no proofs", DEFAULT_PASSES, {"SPVD_PROOFS": "off"})
GPU_AV = Contender("GPU-AV", environment=GPU_AV_SETTINGS | {GPU_AV_TRACKING: "1"})
GPU_AV_UNTRACKED = Contender(
    "GPU-AV, no tracking", environment=GPU_AV_SETTINGS | {GPU_AV_TRACKING: "0"}
)


@dataclass
class Outcome:
    status: int | None  # None if it ran out of time
    output: str
    errors: str
    summary: dict[str, int]  # the last line of spvd's report, if there is one

    @property
    def failure(self) -> str:
        if self.status is None:
            return "timed out"
        # `spvctl run` passes a signal on as a shell would.
        if self.status < 0 or self.status > 128:
            return "crashed"
        return "failed" if self.status else ""


@contextmanager
def private_folder() -> Iterator[Path]:
    """Its path is short enough to hold a socket."""
    # Unwinding removes the folder, and ends the daemon and the program.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    with tempfile.TemporaryDirectory(prefix="spvd-bench-", dir="/tmp") as name:
        yield Path(name)


def private_environment(folder: Path) -> dict[str, str]:
    """No layer or setting of the user's but SPVD_PROOFS, and every cache inside the folder."""
    theirs = ("SPVD_", "VK_INSTANCE_LAYERS", "VK_LOADER_LAYERS_", "MESA_SHADER_CACHE_")
    return {name: value for name, value in os.environ.items() if not name.startswith(theirs)} | {
        **daemon.private_paths(folder),
        "SPVD_PROOFS": os.environ.get("SPVD_PROOFS", "on"),
        "XDG_CACHE_HOME": str(folder),
        "__GL_SHADER_DISK_CACHE_PATH": str(folder),
    }


@contextmanager
def private_daemon(folder: Path) -> Iterator[None]:
    process = daemon.start(
        [BIN / "spvd"], private_environment(folder), folder / "daemon.log", folder / "socket"
    )
    try:
        yield
    finally:
        daemon.end(process)


def read_summary(report: Path) -> dict[str, int]:
    lines = report.read_text().splitlines() if report.exists() else []
    last = json.loads(lines[-1]) if lines else {}
    if last.get("kind") != "summary":
        return {}
    keys = ("shaders", "instrumented", "sites", "unchecked", "faults")
    return {key: last[key] for key in (*keys, "commands", "proved", "sampled_out")}


def run_under(
    contender: Contender,
    command: Sequence[str | Path],
    folder: Path,
    timeout_seconds: float,
    extra_environment: Mapping[str, str] | None = None,
) -> Outcome:
    report = folder / "report.jsonl"
    report.unlink(missing_ok=True)
    if contender.passes:
        options = ["--passes", contender.passes, "--report", str(report)]
        # Without a file to write, the shaders would find no counters and count nothing.
        if "cover" in contender.passes.split(","):
            options += ["--coverage", str(report.with_suffix(".info"))]
        command = [BIN / "spvctl", "run", *options, "--", *command]
    with subprocess.Popen(
        command,
        env={**private_environment(folder), **contender.environment, **(extra_environment or {})},
        cwd=folder,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        errors="backslashreplace",
        process_group=0,
    ) as process:
        try:
            output, errors = process.communicate(timeout=timeout_seconds)
        except subprocess.TimeoutExpired:
            return Outcome(None, "", "", {})
        finally:
            if process.returncode is None:
                os.killpg(process.pid, signal.SIGKILL)
    return Outcome(process.returncode, output, errors, read_summary(report))
