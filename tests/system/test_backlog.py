"""Jobs that nobody waits for: their order, their limits, and requests that come as files."""

import fcntl
import os
import socket
import subprocess
import sys
import unittest

import wire
from modules import SHADER, variant
from processes import children, descriptor_count, wait_until
from service import MIB, Service


def queued(module, entry=""):
    return {**wire.request(module, entry), wire.TYPE: wire.QUEUE}


class Backlog(Service):
    def setUp(self):
        super().setUp()
        self.start("--workers", "1", "--pass-timeout", "1h", program="spvd-faulty")
        self.connection = self.connect()

    def queue(self, module, entry=""):
        return self.connection.call(queued(module, entry))

    def gate(self, number):
        return self.folder / f"gate{number}"

    def queue_gate(self, number):
        self.assertEqual(self.queue(SHADER, f"wait-for:{self.gate(number)}").failure, wire.PENDING)

    def queue_from_another_process(self):
        script = (
            "import sys, wire, modules, test_backlog;"
            "request = test_backlog.queued(modules.variant(1));"
            "sys.exit(wire.Connection(sys.argv[1]).call(request).failure)"
        )
        command = [sys.executable, "-B", "-c", script, self.socket]
        return subprocess.run(command, cwd=sys.path[0]).returncode

    def test_an_awaited_job_overtakes_them_also_if_it_was_one_of_them(self):
        self.queue_gate(0)
        self.queue_gate(1)
        self.queue(variant(1))
        waiting = self.connect()
        waiting.send(wire.request(variant(1)))
        waiting.send(wire.request(variant(2)))
        wait_until(lambda: self.stats()["queued"] == 3, "they wait")
        self.gate(0).touch()
        self.assertEqual([waiting.receive().failure for _ in range(2)], [0, 0])

    def test_processes_take_turns_after_they_have_gone(self):
        for number in range(4):
            self.queue_gate(number)
        self.assertEqual(self.queue_from_another_process(), wire.PENDING)
        self.gate(0).touch()
        self.gate(1).touch()
        wait_until(lambda: self.stats()["entries"] == 3, "the other's job is done")
        self.assertEqual(self.queue(variant(1)).failure, 0)

    def test_they_leave_room_for_those_that_are_awaited(self):
        self.queue_gate(0)
        failures = [self.queue(bytes([n]) * 30 * MIB) for n in range(5)]
        self.assertEqual([r.failure for r in failures], [wire.PENDING] * 4 + [wire.LIMIT])
        self.assertIn("nobody waits for", failures[-1].text)
        with wire.Connection(self.socket) as leaver:
            leaver.send(wire.request(b"x" * 30 * MIB))
            wait_until(lambda: self.stats()["queued"] == 5, "it is taken")
        wait_until(lambda: self.stats()["queued"] == 4, "it is dropped")
        self.assertEqual(self.log().count("nobody waits for"), 1)
        self.assertEqual((self.stats()["queue_full"], self.stats()["errors"]), (1, 1))

    def test_a_process_that_fills_it_leaves_the_others_a_share(self):
        self.queue_gate(0)
        number = 0
        for size in (31 * MIB, MIB, MIB // 32, MIB // 1024):
            while self.queue(variant(number := number + 1).ljust(size)).failure == wire.PENDING:
                continue
        self.assertEqual(self.queue(variant(1)).failure, wire.LIMIT)
        self.assertEqual(self.queue_from_another_process(), wire.PENDING)

    def test_a_validation_keeps_its_priority_for_as_long_as_it_is_expected(self):
        self.environment["SPVD_TEST_VERDICTS"] = str(self.gate(0))
        self.restart("--validate-timeout", "1h", program="spvd-faulty")
        held = variant(0x51000000)
        self.call(queued(held))

        def nicenesses():
            own = os.getpriority(os.PRIO_PROCESS, self.daemon.pid)
            return [os.getpriority(os.PRIO_PROCESS, pid) - own for pid in children(self.daemon.pid)]

        self.assertTrue(self.instrument(SHADER).validated)
        self.assertEqual(set(nicenesses()), {0})
        self.assertFalse(self.instrument(held, patience_ms=1).validated)
        wait_until(lambda: any(nicenesses()), "it has gone to the background")

    def test_an_idle_daemon_finishes_them_first(self):
        self.stop()
        with self.activate("--idle-exit", "3", program="spvd-faulty") as leaver:
            leaver.call(queued(SHADER, f"wait-for:{self.gate(0)}"))
        with self.assertRaises(subprocess.TimeoutExpired):
            self.daemon.wait(3.5)
        self.gate(0).touch()
        self.assertEqual(self.daemon.wait(wire.PATIENCE), 0)
        self.assertEqual(len(self.ctl_json("ls")), 1)

    def test_a_watch_without_a_job_is_answered_at_once(self):
        watch = {wire.TYPE: wire.WATCH, wire.ID: 7, wire.KEY: bytes(16)}
        self.assertEqual(self.connection.call(watch).fields, {wire.TYPE: wire.REPLY, wire.ID: 7})
        self.assertIn("lacks a key", self.connection.call({**watch, wire.KEY: b"x"}).text)

    def pass_file(self, contents, seals=fcntl.F_SEAL_SHRINK):
        file = os.memfd_create("request", os.MFD_ALLOW_SEALING)
        os.write(file, contents)
        fcntl.fcntl(file, fcntl.F_ADD_SEALS, seals)
        with wire.Connection(self.socket) as connection:
            socket.send_fds(connection.socket, [wire.frame({wire.TYPE: wire.QUEUE})], [file])
            os.close(file)
            return connection.receive()

    def test_a_file_must_be_sealed_and_hold_one_such_request(self):
        frame = wire.frame(queued(SHADER))
        self.stats()
        before = descriptor_count(self.daemon.pid)
        for contents in (b"", frame[:-1], frame + frame, wire.frame({wire.TYPE: wire.STOP})):
            self.assertIn("holds no request", self.pass_file(contents).text)
        self.assertIn("holds no request", self.pass_file(frame, seals=0).text)
        wait_until(lambda: descriptor_count(self.daemon.pid) <= before, "none is kept")
        self.assertEqual(self.pass_file(frame).failure, wire.PENDING)
        self.assertEqual(self.settled_stats()["entries"], 1)


if __name__ == "__main__":
    unittest.main()
