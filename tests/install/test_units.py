"""The systemd units, checked by systemd's own tools. None of these needs a running manager."""

import json
import os
import re
import shlex
import shutil
import signal
import socket
import subprocess
import time

from installed import PATIENCE, Installed, main

VERIFY = ["systemd-analyze", "--user", "--man=no", "--recursive-errors=no", "verify"]


class Units(Installed):
    def unit(self, name):
        return self.prefix / "share/systemd/user" / name

    def values(self, name, key):
        found = re.findall(rf"^{key}=(.*)", self.unit(name).read_text(), re.MULTILINE)
        specifiers = {"%%": "%", "%t": str(self.home)}
        return [re.sub("%.", lambda match: specifiers[match[0]], value) for value in found]

    def test_systemd_accepts_them(self):
        self.output(*VERIFY, self.unit("spvd.socket"), self.unit("spvd.service"))
        wanted = self.unit("sockets.target.wants/spvd.socket")
        self.assertEqual(wanted.resolve(), self.unit("spvd.socket"))

    def test_that_check_notices_a_misspelt_key(self):
        shutil.copy(self.unit("spvd.socket"), self.home)
        text = self.unit("spvd.service").read_text()
        (self.home / "spvd.service").write_text(text.replace("WatchdogSec", "WatchdogSek"))
        outcome = self.attempt(*VERIFY, self.home / "spvd.service")
        self.assertNotEqual(outcome.returncode, 0)
        self.assertIn("WatchdogSek", outcome.stderr)

    def test_no_setting_needs_a_user_namespace(self):
        text = self.unit("spvd.service").read_text()
        needy = r"^(Protect|Private|ReadOnly|ReadWrite|Inaccessible|Bind|Temporary|Capability)"
        self.assertNotRegex(text, re.compile(needy, re.MULTILINE))

    def system_calls(self, names):
        calls = set()
        for name in names:
            if name.startswith("@"):
                listing = self.attempt("systemd-analyze", "syscall-filter", name).stdout
                calls |= self.system_calls(re.findall(r"^ +([@\w-]+)$", listing, re.MULTILINE))
            else:
                calls.add(name)
        return calls

    def activate(self, trace):
        """Listens and starts the daemon as the units say, under strace."""
        [path] = self.values("spvd.socket", "ListenStream")
        [command] = self.values("spvd.service", "ExecStart")
        [seconds] = self.values("spvd.service", "WatchdogSec")
        variables = ["HOME", f"NOTIFY_SOCKET={self.home}/notify", f"WATCHDOG_USEC={seconds}000000"]
        variables += self.values("spvd.service", "Environment")
        activator = ["systemd-socket-activate", f"--listen={path}"]
        activator += [f"--setenv={variable}" for variable in variables]
        process = subprocess.Popen(
            ["strace", "-f", "-o", trace, *activator, *shlex.split(command)],
            env=self.environment,
            stderr=subprocess.PIPE,
            start_new_session=True,
        )
        self.enterContext(process)
        self.addCleanup(lambda: process.poll() is None and os.killpg(process.pid, signal.SIGKILL))
        self.assertIn(b"Listening", process.stderr.readline())
        return process

    def assert_within_the_sandbox(self, trace):
        trace = trace[trace.index('/bin/spvd", [') :]
        allowed, denied = self.values("spvd.service", "SystemCallFilter")
        permitted = self.system_calls(allowed.split()) - self.system_calls(denied[1:].split())
        made = set(re.findall(r"^\d+ +(\w+)\(", trace, re.MULTILINE))
        self.assertLessEqual({"accept4", "execve", "memfd_create", "pwrite64"}, made)
        self.assertEqual(made - permitted, set())
        families = set(re.findall(r" socket(?:pair)?\((\w+)", trace))
        self.assertEqual([*families], self.values("spvd.service", "RestrictAddressFamilies"))
        self.assertNotRegex(trace, r"PROT_WRITE\|PROT_EXEC|mprotect\(.*PROT_EXEC|CLONE_NEW")

    def test_a_client_starts_the_daemon_which_works_within_its_sandbox_and_then_exits(self):
        manager = self.enterContext(socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM))
        manager.bind(str(self.home / "notify"))
        manager.settimeout(PATIENCE)
        settings = self.home / ".config/spvd/spvd.conf"
        settings.parent.mkdir(parents=True)
        settings.write_text("idle-exit = 1\n")
        daemon = self.activate(self.home / "trace")

        # With no variable of ours, as in a game. An open connection holds off the idle exit.
        with socket.socket(socket.AF_UNIX) as holder:
            holder.connect(str(self.home / "spvd/socket"))
            self.assertEqual([manager.recv(99), manager.recv(99)], [b"READY=1", b"WATCHDOG=1"])
            shader = self.build / "shaders/particles.comp.spv"
            for cached in [False, True]:
                reply = self.output("spvctl", "instrument", shader, "-o", "out.spv", "--json")
                self.assertEqual(json.loads(reply)["cached"], cached)
            for command in ["verify", "clear"]:
                self.output("spvctl", command)
            time.sleep(1.2)
            self.assertIsNone(daemon.poll())
        self.assertEqual(daemon.wait(PATIENCE), 0)
        self.assertTrue((self.home / "spvd/socket").exists())
        self.assertTrue((self.home / ".cache/spvd/cache.db").exists())
        self.assert_within_the_sandbox((self.home / "trace").read_text())

    def test_without_a_setting_the_unit_gives_an_idle_exit(self):
        variables = self.values("spvd.service", "Environment")
        self.assertIn(
            "idle-exit = 5min\n", self.output("env", *variables, "spvd", "--print-config")
        )


if __name__ == "__main__":
    main()
