"""Starting and ending: by hand, by spvctl and by systemd."""

import os
import signal
import socket
import subprocess
import threading
import time
import unittest

import wire
from modules import SHADER
from processes import (
    children,
    descriptor_count,
    is_asleep,
    is_running,
    process_status,
    threads,
    wait_until,
)
from service import SANITIZED, Service


class ByHand(Service):
    def test_one_daemon_a_socket(self):
        self.start()
        self.assertIn("another daemon", self.tool("spvd", status=3).stderr)
        self.assertEqual(self.stats()["pid"], self.daemon.pid)

    def test_it_cleans_up_after_a_dead_one(self):
        self.start()
        self.daemon.kill()
        self.daemon.wait()
        self.assertTrue(self.socket.exists())
        self.start()
        self.assertEqual(self.stats()["store"], "ok")

    def test_it_cleans_up_after_one_that_died_while_it_started_a_worker(self):
        self.environment["SPVD_TEST_STALL_FORKS"] = "1"
        self.start(program="spvd-faulty")
        self.connect().send(wire.request(SHADER))
        wait_until(lambda: children(self.daemon.pid), "a worker is forked")
        self.addCleanup(os.kill, children(self.daemon.pid)[0], signal.SIGKILL)
        self.daemon.kill()
        self.daemon.wait()
        self.assertTrue(self.listens(), "the worker keeps the old socket open")

        self.daemon = self.launch("spvd")
        wait_until(lambda: self.log().count("listens on") == 2 or self.daemon.poll(), "it starts")
        self.assertIsNone(self.daemon.returncode, self.log())
        self.assertEqual(self.stats()["store"], "ok")

    def test_a_socket_that_another_program_bound_after_a_dead_one_is_left_alone(self):
        self.start()
        self.daemon.kill()
        self.daemon.wait()
        self.socket.unlink()
        with socket.socket(socket.AF_UNIX) as other:
            other.bind(str(self.socket))
            other.listen()
            self.assertIn("another daemon", self.tool("spvd", status=3).stderr)

    def test_a_signal_ends_it_cleanly_with_a_job_in_flight(self):
        self.start(program="spvd-faulty")
        self.connect().send(wire.request(SHADER, "hang"))
        self.instrument(SHADER)
        self.daemon.send_signal(signal.SIGINT)
        self.assertEqual(self.daemon.wait(wire.PATIENCE), 0)
        self.assertFalse(self.socket.exists())
        self.assertEqual(sorted(os.listdir(self.cache.parent)), ["cache.db", "cache.db.lock"])
        self.start(program="spvd-faulty")
        self.assertTrue(self.instrument(SHADER).cached)

    def test_a_socket_path_that_will_not_do_is_explained(self):
        notes = self.write("notes", b"keep me")
        self.assertIn("no socket", self.tool("spvd", "--socket", notes, status=1).stderr)
        self.assertEqual(notes.read_bytes(), b"keep me")
        long = self.folder / ("s" * 108)
        self.assertIn("the limit is 107", self.tool("spvd", "--socket", long, status=2).stderr)

    def test_it_serves_with_closed_standard_streams(self):
        self.start(before_exec=lambda: os.closerange(0, 3))
        self.assertTrue(self.instrument(SHADER).validated)
        self.restart()
        self.assertTrue(self.instrument(SHADER).cached)

    def test_it_hears_signals_that_its_parent_blocked(self):
        self.start(
            before_exec=lambda: signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
        )
        self.assertTrue(self.instrument(SHADER).validated)
        worker = children(self.daemon.pid)[0]
        os.kill(worker, signal.SIGKILL)
        wait_until(lambda: worker not in children(self.daemon.pid), "the worker is waited for")
        self.daemon.terminate()
        self.assertEqual(self.daemon.wait(wire.PATIENCE), 0)

    def test_a_probe_of_the_workers_is_no_error(self):
        self.start()
        self.assertIn("its workers answer", self.doctor())
        self.assertEqual(self.stats()["errors"], 0)
        self.assertNotEqual(self.call(wire.request(b"pong")).failure, 0)
        self.assertIn("1 requests have failed", self.doctor())

    def test_the_defaults_follow_xdg(self):
        del self.environment["SPVD_SOCKET"], self.environment["SPVD_CACHE"]
        self.environment["XDG_RUNTIME_DIR"] = str(self.folder / "run")
        self.environment["XDG_CACHE_HOME"] = str(self.folder / "cache")
        self.socket = self.folder / "run/spvd/socket"
        self.start()
        self.assertEqual(self.ctl_json("stats")[0]["cache"], f"{self.folder}/cache/spvd/cache.db")

    def test_it_exits_when_idle_but_not_while_a_connection_is_open(self):
        with self.activate("--idle-exit", "0.5"):
            self.assertRaises(subprocess.TimeoutExpired, self.daemon.wait, 0.8)
        self.assertEqual(self.daemon.wait(wire.PATIENCE), 0)
        self.assertIn("stopping: idle", self.log())

    def test_a_client_that_waits_to_be_accepted_holds_off_an_idle_exit(self):
        idle_seconds = 5
        with self.activate("--idle-exit", str(idle_seconds)) as connection:
            connection.call({wire.TYPE: wire.STATS})
            busy = descriptor_count(self.daemon.pid)
        wait_until(lambda: descriptor_count(self.daemon.pid) < busy, "it has no client")
        wait_until(lambda: is_asleep(self.daemon.pid), "its idle time runs")
        self.daemon.send_signal(signal.SIGSTOP)
        time.sleep(idle_seconds)
        late = self.connect(greet=False)
        self.daemon.send_signal(signal.SIGCONT)
        late.greet()
        self.assertEqual(late.call(wire.request(SHADER)).failure, 0)

    # ThreadSanitizer has a thread of its own that never rests.
    if not SANITIZED:

        def test_an_idle_daemon_never_wakes(self):
            def wakings():
                counts = (
                    process_status(n, "voluntary_ctxt_switches") for n in threads(self.daemon.pid)
                )
                return sum(counts)

            def is_at_rest():
                """The count shows if one thread has woken another between the looks at them."""
                before = wakings()
                return all(map(is_asleep, threads(self.daemon.pid))) and wakings() == before

            self.start()
            connection = self.connect()
            connection.call(wire.request(SHADER))
            connection.call({wire.TYPE: wire.STATS})
            wait_until(is_at_rest, "every thread sleeps")
            before = wakings()
            time.sleep(1.2)
            self.assertEqual(wakings(), before)


class BySpvctl(Service):
    def test_several_at_once_start_one_daemon_and_stop_waits_for_its_end(self):
        self.assertIn("no daemon", self.ctl("stats", status=1).stderr)
        command = ["spvctl", "instrument", self.write("in.spv", SHADER), "-o", "/dev/null"]
        racers = [
            subprocess.Popen(command, env=self.environment, stderr=subprocess.PIPE)
            for _ in range(6)
        ]
        for racer in racers:
            # This would hang if the daemon kept the pipe.
            said = racer.communicate(timeout=wire.PATIENCE)[1]
            self.assertEqual(racer.returncode, 0, said)
        stats = self.stats()
        self.assertEqual((stats["requests"], stats["jobs"]), (6, 1))
        self.ctl("stop")
        wait_until(lambda: not is_running(stats["pid"]), "it has gone")
        self.ctl("stop")

    def test_closed_standard_streams_change_nothing(self):
        self.write("in.spv", SHADER)
        for closing in ("<&-", ">&-", "2>&-", "<&- >&- 2>&-"):
            self.tool("sh", "-c", f"spvctl instrument in.spv -o out.spv {closing}")
            self.tool("sh", "-c", f"spvctl export requests {closing}")
            self.assertEqual(self.ctl_json("import", "requests")[0]["cached"], 1)
            self.assertEqual(self.stats()["dropped_clients"], 0)
            self.tool("sh", "-c", f"spvctl stop {closing}")
        self.assertIn("standard output", self.tool("sh", "-c", "spvctl ls >&-", status=1).stderr)
        self.tool("sh", "-c", "spvctl run -- test ! -e /proc/self/fd/2 2>&-")

    def test_the_unit_around_spvctl_hears_nothing_of_the_daemon(self):
        manager = self.enterContext(socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM))
        manager.bind(str(self.folder / "notify"))
        manager.setblocking(False)
        self.environment["NOTIFY_SOCKET"] = str(self.folder / "notify")
        seen = self.ctl("run", "--", "printenv", "NOTIFY_SOCKET").stdout
        self.assertEqual(seen, f"{self.folder}/notify\n")
        self.ctl("stop")
        self.assertRaises(BlockingIOError, manager.recv, 100)

    def test_a_daemon_that_cannot_start_says_why(self):
        self.environment["SPVD_WORKERS"] = "many"
        self.assertIn("SPVD_WORKERS: 'many'", self.ctl("ls", status=1).stderr)


class BySystemd(Service):
    def test_activation_readiness_watchdog_and_idle_exit(self):
        manager = self.enterContext(socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM))
        manager.bind(str(self.folder / "notify"))
        manager.settimeout(wire.PATIENCE)
        settings = [f"NOTIFY_SOCKET={self.folder}/notify", "WATCHDOG_USEC=200000"]
        settings += ["SPVD_CACHE", "SPVD_CONFIG", f"SPVD_SOCKET={self.folder}/unused"]
        passed = [f"--setenv={setting}" for setting in settings]
        activator = ["systemd-socket-activate", f"--listen={self.socket}", *passed]
        self.daemon = self.launch(*activator, "spvd", "--idle-exit", "1")
        wait_until(lambda: "Listening" in self.log(), "systemd listens")

        notices = []

        # The daemon blocks once a few notices are unread, so they are read all the time.
        def read_notices():
            while notices[-1:] != [b"STOPPING=1"]:
                notices.append(manager.recv(100))

        reader = threading.Thread(target=read_notices, daemon=True)
        reader.start()
        with wire.Connection(self.socket) as connection:
            self.assertEqual(connection.call(wire.request(SHADER)).failure, 0)
            wait_until(lambda: len(notices) >= 3, "the watchdog has been fed twice")
            self.tool("spvd", status=3)
        reader.join()
        fed = [b"WATCHDOG=1"] * max(len(notices) - 2, 2)
        self.assertEqual(notices, [b"READY=1", *fed, b"STOPPING=1"])
        self.assertEqual(self.daemon.wait(wire.PATIENCE), 0)
        self.assertTrue(self.socket.exists())
        self.assertFalse((self.folder / "unused").exists())

    def test_doctor_names_the_daemon_and_not_the_manager(self):
        self.activate()
        self.assertIn(f"as process {self.daemon.pid}\n", self.doctor())

    def test_the_journal_gets_priorities_and_no_control_characters(self):
        log = self.write("log", b"").stat()
        self.environment["JOURNAL_STREAM"] = f"{log.st_dev}:{log.st_ino}"
        self.start("--cache", "/dev/null/\x1b[2J\n<0>cache")
        self.stats()
        lines = self.log().splitlines()
        self.assertEqual([line[:3] for line in lines], ["<4>", "<6>"])
        self.assertNotIn("\x1b", self.log())


if __name__ == "__main__":
    unittest.main()
