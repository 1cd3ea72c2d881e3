"""A worker that crashes, hangs or runs out of memory costs one request."""

import os
import signal
import subprocess
import unittest

import modules
import wire
from modules import SHADER, variant
from processes import children, is_running, wait_until
from service import MIB, SANITIZED, Service


class Workers(Service):
    def workers(self):
        return children(self.daemon.pid)

    def check_killer(self, wish, failure, cause, *options):
        self.start("--workers", "1", *options, program="spvd-faulty")
        connection = self.connect()
        connection.send(wire.request(SHADER, wish))
        connection.send(wire.request(variant(1), number=2))
        killed, queued = connection.receive(), connection.receive()
        self.assertEqual((killed.failure, queued.failure), (failure, 0), queued.text)
        self.assertIn(cause, killed.text)

        self.assertIn(cause, connection.call(wire.request(SHADER, wish)).text)
        jobs = self.stats()["jobs"]
        refused = connection.call(wire.request(SHADER, wish))
        self.assertEqual(refused.failure, failure)
        self.assertIn("failed twice", refused.text)
        stats = self.stats()
        self.assertEqual((stats["jobs"], stats["worker_deaths"], stats["entries"]), (jobs, 2, 1))
        self.assertIn(cause, self.log())

    def test_a_crash(self):
        self.check_killer("crash", wire.INTERNAL, "Segmentation fault")

    def test_a_hang(self):
        """The job behind it has the same time, in which a new worker has to start too."""
        self.check_killer("hang", wire.LIMIT, "took over 5 s", "--pass-timeout", "5")

    # A sanitizer's own reservations rule a cap out.
    if not SANITIZED:

        def test_running_out_of_memory(self):
            self.check_killer("hog", wire.INTERNAL, "Aborted", "--worker-memory", "256M")

        def test_a_worker_whose_memory_ran_out_is_replaced(self):
            """As the size grows, it runs out at one step after another."""
            self.start("--workers", "1", "--worker-memory", "64M")
            refusals = []
            for size in (6, 9, 12, 16, 24, 40):
                self.instrument(variant(size))
                before = self.workers()
                reply = self.call(wire.request(modules.padded(size, size * MIB)))
                if reply.failure:
                    refusals.append(reply.failure)
                    wait_until(lambda old=before: self.workers() != old, "the worker has gone")
                self.assertTrue(self.instrument(modules.padded(size, MIB)).validated)
            self.assertIn(wire.LIMIT, refusals)

    def test_a_worker_that_dies_while_idle_costs_nothing(self):
        self.start("--workers", "1")
        self.instrument(SHADER)
        (worker,) = self.workers()
        os.kill(worker, signal.SIGKILL)
        wait_until(lambda: not is_running(worker), "the worker is dead")
        self.instrument(variant(1))
        self.assertEqual(self.stats()["worker_deaths"], 0)

    def test_a_busy_worker_dies_with_a_killed_daemon(self):
        self.start(program="spvd-faulty")
        self.instrument(SHADER)
        self.connect().send(wire.request(SHADER, "hang"))
        wait_until(lambda: self.stats()["running"] == 1, "the job runs")
        (worker,) = self.workers()
        self.daemon.kill()
        self.daemon.wait()
        wait_until(lambda: not is_running(worker), "the worker is dead")

    def test_the_validators_exponential_case_is_delivered_and_never_stored(self):
        self.start("--validate-timeout", "0.3")
        module = modules.doubling_structs(40)
        for cached in (False, True):
            line = self.ctl_instrument(module)
            self.assertEqual((line["cached"], line["validated"]), (cached, False))
            self.assertIn("the validator took over 0.3 s", line["warning"])
            strict = self.call(wire.request(module, validation=wire.VALIDATE_STRICT))
            self.assertEqual(strict.failure, wire.INVALID)
        stats = self.settled_stats()
        self.assertIn("not validated: the validator took", self.ctl_instrument(module)["warning"])
        self.assertEqual((stats["jobs"], stats["entries"]), (2, 0))

    def test_hits_do_not_wait_behind_misses(self):
        self.start("--workers", "1", "--hot-map-size", "0", program="spvd-faulty")
        self.instrument(SHADER)
        blocker = self.connect()
        for n in range(1, 5):
            blocker.send(wire.request(variant(n), "hang"))
        wait_until(lambda: self.stats()["queued"] == 3, "the jobs wait")
        self.assertTrue(self.instrument(SHADER).cached)
        self.assertEqual(self.stats()["queued"], 3)

    def test_processes_take_turns_however_many_connections_they_have(self):
        self.start("--workers", "1", program="spvd-faulty")
        gates = [self.folder / f"gate{n}" for n in range(8)]
        for gate in gates:
            self.connect().send(wire.request(SHADER, f"wait-for:{gate}"))
        wait_until(lambda: self.stats()["queued"] == 7, "the jobs wait")
        command = ["spvctl", "instrument", self.write("in.spv", SHADER), "-o", "/dev/null"]
        with subprocess.Popen(command, env=self.environment, stderr=subprocess.DEVNULL) as other:
            wait_until(lambda: self.stats()["queued"] == 8, "the other process waits")
            gates[0].touch()
            gates[1].touch()
            self.assertEqual(other.wait(wire.PATIENCE), 0)
        self.assertEqual(self.stats()["queued"], 5)

    def test_the_jobs_of_a_client_that_left_go_on_behind_those_that_are_awaited(self):
        self.start("--workers", "1", "--pass-timeout", "1h", program="spvd-faulty")
        gates = [self.folder / f"gate{n}" for n in range(2)]
        with wire.Connection(self.socket) as leaver:
            for gate in gates:
                leaver.send(wire.request(SHADER, f"wait-for:{gate}"))
            leaver.send(wire.request(variant(1)))
            leaver.send(wire.request(variant(2)))
            wait_until(lambda: self.stats()["queued"] == 3, "the jobs wait")
        wait_until(lambda: self.stats()["connections"] == 1, "it has gone")
        stayer = self.connect()
        stayer.send(wire.request(variant(2)))
        stayer.send(wire.request(variant(3)))
        wait_until(lambda: self.stats()["queued"] == 4, "one has joined, and one is new")
        gates[0].touch()
        self.assertEqual([stayer.receive().failure for _ in range(2)], [0, 0])
        gates[1].touch()
        stats = self.settled_stats()
        self.assertEqual((stats["jobs"], stats["entries"]), (5, 5))

    def test_a_worker_with_an_upgraded_validator_never_stores_under_the_old_key(self):
        identity = self.write("identity", b"old")
        self.environment["SPVD_TEST_IDENTITY"] = str(identity)
        self.start(program="spvd-faulty")
        old = self.stats()["identity"]
        identity.write_text("new")
        line = self.ctl_instrument(SHADER)
        self.assertNotEqual(self.stats()["identity"], old)
        self.restart(program="spvd-faulty")
        self.assertEqual(self.ctl_instrument(SHADER), {**line, "cached": True})
        self.assertEqual(self.stats()["entries"], 1)


if __name__ == "__main__":
    unittest.main()
