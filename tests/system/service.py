"""A test case with a private folder, socket and cache, and daemons that never outlive it."""

import ctypes
import json
import os
import shutil
import socket
import subprocess
import tempfile
import unittest
from collections.abc import Callable
from pathlib import Path
from typing import Any

import wire
from processes import wait_until

import daemon

SANITIZED = bool(os.environ.get("SPVD_TEST_SANITIZED"))
MIB = 1 << 20
PR_CAPBSET_DROP, CAP_DAC_OVERRIDE = 24, 1


def obey_permissions() -> None:
    """Root would otherwise write to a read-only folder."""
    ctypes.CDLL(None).prctl(PR_CAPBSET_DROP, CAP_DAC_OVERRIDE, 0, 0, 0)


class Service(unittest.TestCase):
    daemon: subprocess.Popen[bytes]

    def setUp(self) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="spvd-test-", dir="/tmp"))
        self.addCleanup(shutil.rmtree, self.folder)
        self.socket = self.folder / "socket"
        self.cache = self.folder / "store/cache.db"
        self.environment = {
            **{name: value for name, value in os.environ.items() if not name.startswith("SPVD_")},
            **daemon.private_paths(self.folder),
            "SPVD_CACHE": str(self.cache),
            # In case this process is killed.
            "SPVD_DEFAULT_IDLE_EXIT": "120",
        }
        self.addCleanup(self.stop_stray_daemon)

    def stop_stray_daemon(self) -> None:
        if self.listens():
            self.ctl("stop")

    def launch(
        self, *command: str | Path, before_exec: Callable[[], object] | None = None
    ) -> subprocess.Popen[bytes]:
        process = daemon.launch(command, self.environment, self.folder / "log", before_exec)
        self.addCleanup(self.end, process)
        return process

    def end(self, process: subprocess.Popen[bytes]) -> None:
        """It must end cleanly, which under a sanitizer includes having leaked nothing."""
        if process.returncode is None:
            self.assertEqual(daemon.end(process), 0, self.log())
            self.assertNotRegex(self.log(), "Sanitizer|runtime error")

    def listens(self) -> bool:
        return daemon.listens(self.socket)

    def start(
        self, *options: str, program: str = "spvd", before_exec: Callable[[], object] | None = None
    ) -> None:
        """Returns once it answers, as it listens before it has opened its cache."""
        command = [program, *options]
        log = self.folder / "log"
        self.daemon = daemon.start(command, self.environment, log, self.socket, before_exec)
        self.addCleanup(self.end, self.daemon)
        wire.Connection(self.socket).socket.close()

    def activate(self, *options: str, program: str = "spvd") -> wire.Connection:
        """Starts it as systemd does, for a waiting client, which holds off an idle exit."""
        script = 'LISTEN_FDS=1 LISTEN_PID=$$ exec "$@" 3<&0 0</dev/null'
        command = ["sh", "-c", script, "sh", program, *options]
        with socket.socket(socket.AF_UNIX) as listener, (self.folder / "log").open("ab") as log:
            listener.bind(str(self.socket))
            listener.listen()
            connection = self.connect(greet=False)
            self.daemon = subprocess.Popen(
                command, env=self.environment, stdin=listener.fileno(), stderr=log
            )
        self.addCleanup(self.end, self.daemon)
        connection.greet()
        return connection

    def stop(self) -> None:
        self.end(self.daemon)

    def restart(self, *options: str, program: str = "spvd") -> None:
        self.stop()
        self.start(*options, program=program)

    def log(self) -> str:
        return (self.folder / "log").read_text()

    def connect(self, greet: bool = True) -> wire.Connection:
        return self.enterContext(wire.Connection(self.socket, greet))

    def call(self, fields: wire.Fields) -> wire.Reply:
        with wire.Connection(self.socket) as connection:
            return connection.call(fields)

    def play(self, program: str, *modules: bytes) -> None:
        """Asks for each, under that name."""
        with wire.Connection(self.socket, program=program.encode()) as connection:
            for module in modules:
                reply = connection.call(wire.request(module))
                self.assertEqual(reply.failure, 0, reply.text)

    def instrument(self, module: bytes, **options: Any) -> wire.Reply:
        reply = self.call(wire.request(module, **options))
        self.assertEqual(reply.failure, 0, reply.text)
        return reply

    def stats(self) -> Any:
        """It comes after every write that was due."""
        return json.loads(self.call({wire.TYPE: wire.STATS, wire.ID: 2}).text)

    def settled_stats(self) -> Any:
        """Once no job is left, and their results are stored."""

        def is_settled() -> bool:
            stats = self.stats()
            return bool(stats["running"] + stats["queued"] == 0)

        wait_until(is_settled, "every job has ended")
        return self.stats()

    def use_cache(self, path: str | Path) -> None:
        """For the next daemon, and for the commands."""
        self.cache = Path(path)
        self.environment["SPVD_CACHE"] = str(path)

    def tool(self, *command: str | Path, status: int = 0) -> subprocess.CompletedProcess[str]:
        done = subprocess.run(
            command,
            env=self.environment,
            cwd=self.folder,
            capture_output=True,
            text=True,
            timeout=2 * wire.PATIENCE,
        )
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        self.assertNotRegex(done.stderr, "Sanitizer|runtime error")
        return done

    def doctor(self) -> str:
        """What it says of the daemon. It is given no driver, and so ends with a problem."""
        no_driver = ["VK_DRIVER_FILES=none.json", "VK_ICD_FILENAMES=none.json"]
        return self.tool("env", *no_driver, "spvctl", "doctor", status=1).stdout

    def ctl(self, *arguments: str | Path, status: int = 0) -> subprocess.CompletedProcess[str]:
        return self.tool("spvctl", *arguments, status=status)

    def ctl_json(self, *arguments: str | Path, status: int = 0) -> list[Any]:
        lines = self.ctl(*arguments, "--json", status=status).stdout.splitlines()
        return [json.loads(line) for line in lines]

    def write(self, name: str, contents: bytes) -> Path:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(contents)
        return path

    def ctl_instrument(self, module: bytes, *options: str | Path, status: int = 0) -> Any:
        """The output is out.spv."""
        source = self.write("in.spv", module)
        return self.ctl_json("instrument", source, "-o", "out.spv", *options, status=status)[0]

    def output(self) -> bytes:
        return (self.folder / "out.spv").read_bytes()
