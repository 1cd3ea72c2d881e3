"""A daemon for one test or benchmark, on a private socket."""

import signal
import socket
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from processes import PATIENCE_SECONDS

Process = subprocess.Popen[bytes]


def private_paths(folder: Path) -> dict[str, str]:
    """The variables that keep a daemon and its clients away from the user's own."""
    return {
        "SPVD_SOCKET": str(folder / "socket"),
        "SPVD_CACHE": str(folder / "cache.db"),
        "SPVD_CONFIG": "/dev/null",
    }


def listens(path: str | Path) -> bool:
    with socket.socket(socket.AF_UNIX) as connection:
        return connection.connect_ex(str(path)) == 0


def launch(
    command: Sequence[str | Path],
    environment: Mapping[str, str],
    log: Path,
    before_exec: Callable[[], object] | None = None,
) -> Process:
    with log.open("ab") as errors:
        return subprocess.Popen(command, env=environment, stderr=errors, preexec_fn=before_exec)


def start(
    command: Sequence[str | Path],
    environment: Mapping[str, str],
    log: Path,
    path: Path,
    before_exec: Callable[[], object] | None = None,
) -> Process:
    """Returns once it listens on the path."""
    process = launch(command, environment, log, before_exec)
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not listens(path):
        if process.poll() is not None or time.monotonic() > deadline:
            process.kill()
            raise RuntimeError(f"the daemon did not start: {log.read_text()}")
        time.sleep(0.005)
    return process


def end(process: Process, how: signal.Signals = signal.SIGTERM) -> int:
    """Returns its exit status."""
    # Any later, this could cancel the stop that LeakSanitizer waits for at exit.
    process.send_signal(signal.SIGCONT)
    process.send_signal(how)
    return process.wait(PATIENCE_SECONDS)
