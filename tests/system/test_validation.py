"""A slow validation costs no request its result. Here none ends until the test allows it."""

import subprocess
import unittest

import wire
from modules import SHADER, variant
from processes import wait_until
from service import Service


def slow(number):
    return variant(0x51000000 + number)


class SlowValidation(Service):
    def setUp(self):
        super().setUp()
        self.gate = self.folder / "verdicts"
        self.environment.update(
            SPVD_TEST_VERDICTS=str(self.gate), SPVD_WORKERS="1", SPVD_VALIDATE_TIMEOUT="1h"
        )
        self.start(program="spvd-faulty")

    def hurry(self, module, **options):
        reply = self.instrument(module, patience_ms=1, **options)
        self.assertFalse(reply.validated)
        self.assertIn(b"not validated yet", reply.body)
        return reply

    def test_results_come_early_and_are_stored_once_they_are_validated(self):
        for n in range(6):
            self.assertFalse(self.hurry(slow(n)).cached)
        self.assertTrue(self.instrument(slow(5)).cached)
        stats = self.stats()
        self.assertEqual((stats["jobs"], stats["entries"], stats["hot_entries"]), (6, 0, 0))
        self.assertTrue(self.instrument(SHADER).validated)

        self.gate.touch()
        self.assertEqual(self.settled_stats()["worker_deaths"], 0)
        self.restart(program="spvd-faulty")
        for reply in [self.instrument(slow(n)) for n in range(6)]:
            self.assertEqual((reply.cached, reply.validated), (True, True))

    def test_nothing_waits_behind_those_who_wait_for_the_validator(self):
        waiting = self.connect()
        waiting.send(wire.request(slow(0), validation=wire.VALIDATE_STRICT, patience_ms=1))
        waiting.send(wire.request(slow(1)))
        wait_until(lambda: self.stats()["jobs"] == 2, "both have been through the passes")
        self.hurry(slow(2))
        self.instrument(SHADER, validation=wire.VALIDATE_OFF)
        self.gate.touch()
        self.assertEqual([waiting.receive().validated for _ in range(2)], [True, True])

    def test_waiting_is_counted_only_while_somebody_waits(self):
        self.assertEqual(self.stats()["waited_ms"], 0)
        waiting = self.connect()
        waiting.send(wire.request(slow(0), validation=wire.VALIDATE_STRICT))
        wait_until(lambda: self.stats()["waited_ms"] > 20, "the wait shows")
        self.gate.touch()
        waiting.receive()
        waited = self.stats()["waited_ms"]
        self.assertGreater(waited, 20)
        self.assertTrue(self.instrument(slow(0), validation=wire.VALIDATE_STRICT).cached)
        self.assertEqual(self.settled_stats()["waited_ms"], waited)

    def test_one_who_joins_a_patient_request_keeps_their_own_deadline(self):
        self.connect().send(wire.request(slow(0)))
        wait_until(lambda: self.stats()["jobs"] == 1, "it runs")
        self.assertTrue(self.hurry(slow(0)).cached)

    def test_a_client_that_names_no_patience_is_not_kept_waiting(self):
        request = wire.request(slow(0))
        del request[wire.PATIENCE_MS]
        self.assertIn(b"not validated yet", self.call(request).body)

    def test_the_validation_of_a_client_that_left_makes_way_and_goes_on(self):
        with wire.Connection(self.socket) as leaver:
            for n in range(3):
                leaver.send(wire.request(slow(n)))
            wait_until(lambda: self.stats()["jobs"] == 3, "all have begun")
        self.assertTrue(self.instrument(SHADER).validated)
        self.gate.touch()
        self.assertEqual(self.settled_stats()["entries"], 4)

    def test_an_output_that_proves_invalid_is_refused_from_then_on(self):
        self.hurry(slow(0), entry="invalid")
        self.gate.touch()
        self.settled_stats()
        self.gate.unlink()
        for step in (lambda: None, lambda: self.restart(program="spvd-faulty")):
            step()
            reply = self.call(wire.request(slow(0), "invalid", patience_ms=1))
            self.assertEqual((reply.failure, reply.body), (wire.INTERNAL, b""))
            self.assertIn("invalid code of a valid module", reply.text)
        (entry,) = self.ctl_json("ls")
        self.assertIn("invalid code", self.ctl_json("show", entry["key"])[0]["error"])

    def test_a_validator_that_gets_little_processor_time_is_not_given_up(self):
        self.restart("--validate-timeout", "0.5", program="spvd-faulty")
        self.assertIn(b"took over 0.5 s", self.instrument(slow(0)).body)
        self.gate.touch()
        self.assertEqual(self.settled_stats()["entries"], 1)

    def test_an_idle_daemon_finishes_its_validations_first(self):
        self.stop()
        with self.activate("--idle-exit", "1", program="spvd-faulty"):
            self.hurry(slow(0))
        self.assertRaises(subprocess.TimeoutExpired, self.daemon.wait, 1.5)
        self.gate.touch()
        self.assertEqual(self.daemon.wait(wire.PATIENCE), 0)
        self.start(program="spvd-faulty")
        self.assertTrue(self.instrument(slow(0)).cached)

    def test_what_was_asked_for_before_a_clear_does_not_come_back(self):
        for n in range(3):
            self.hurry(slow(n))
        self.ctl("clear")
        self.gate.touch()
        self.assertEqual(self.settled_stats()["entries"], 0)


if __name__ == "__main__":
    unittest.main()
