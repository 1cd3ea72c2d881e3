"""What went wrong, or is not as the user has set it, is said."""

import os
import unittest
from pathlib import Path

import wire
from modules import SHADER, padded, variant
from processes import wait_until
from service import MIB, Service

NO_MODULE = b"not a module, though long enough"


class NotKept(Service):
    def export(self, count):
        self.start()
        self.play("game", *(padded(n, 20_000) for n in range(count)))
        self.ctl("export", "requests")

    def test_import_counts_what_it_has_evicted_itself(self):
        self.export(40)
        self.use_cache(self.folder / "small.db")
        self.restart("--max-size", "1M")
        for _ in range(2):
            done = self.ctl("import", "requests", status=1)
            lost = 40 - self.stats()["entries"]
            self.assertIn(f"0 failed; {lost} not kept", done.stdout)
            self.assertIn(f"{lost} results were not kept, as max-size is only 1 MiB", done.stderr)

    def test_import_stores_again_what_only_the_hot_map_still_has(self):
        self.export(2)
        self.restart("--max-size", "1M")
        self.play("game", *(padded(n, 20_000) for n in range(2)))
        self.stats()
        self.play("game", *(padded(n, 20_000) for n in range(2, 42)))
        self.stats()
        self.assertEqual(
            self.ctl_json("import", "requests"), [{"made": 2, "cached": 0, "failed": 0}]
        )

    def test_warm_counts_the_stale_entries_that_a_full_cache_gave_up(self):
        self.start("--max-size", "2M", program="spvd-faulty")
        self.play("game", *(padded(n, 20_000) for n in range(60)))
        before = self.stats()["entries"]
        self.restart("--max-size", "2M")
        (counts,) = self.ctl_json("warm", status=1)
        stats = self.stats()
        self.assertEqual((counts["failed"], stats["stale"]), (0, 0))
        self.assertEqual(counts["not_kept"], before - stats["entries"])

    def test_import_waits_for_a_slow_verdict(self):
        self.start()
        self.play("game", variant(0x51000000))
        self.ctl("export", "requests")
        gate = self.folder / "gate"
        self.environment["SPVD_TEST_VERDICTS"] = str(gate)
        self.restart("--validate-timeout", "1h", program="spvd-faulty")
        importer = self.launch("spvctl", "import", self.folder / "requests")
        wait_until(lambda: self.stats()["jobs"] == 1, "it runs")
        self.assertFalse(self.instrument(variant(0x51000000), patience_ms=1).validated)
        self.assertIsNone(importer.poll())
        gate.touch()
        self.assertEqual(importer.wait(wire.PATIENCE), 0)


class Log(Service):
    def fail_as(self, program, count=1, kind=wire.INSTRUMENT):
        with wire.Connection(self.socket, program=program) as connection:
            for n in range(count):
                connection.call({**wire.request(NO_MODULE + bytes(4 * n)), wire.TYPE: kind})

    def test_a_failed_request_has_its_program_and_its_cause(self):
        self.start()
        self.fail_as(b"careless", kind=wire.QUEUE)
        self.settled_stats()
        self.fail_as(b"later")
        for name in ("careless", "later"):
            self.assertRegex(self.log(), f"request [0-9a-f]{{32}} of {name} failed: .*SPIR-V")

    def test_a_flood_of_them_is_cut_short_and_crowds_out_nothing(self):
        self.start()
        self.fail_as(b"flood", 500)
        self.stop()
        self.assertTrue(100 <= self.log().count("of flood failed") <= 300)
        self.assertIn("left out for now", self.log())
        self.assertIn("stopping", self.log())

    def test_each_level_adds_to_the_one_before(self):
        signs = ["died", "of game failed: not", "listens on", "of game is done"]
        for number, level in enumerate(["error", "WARNING", "info", "debug"]):
            self.write("log", b"")
            self.start("--log-level", level, program="spvd-faulty")
            self.call(wire.request(SHADER, "crash"))
            self.fail_as(b"game")
            self.play("game", variant(number))
            self.stop()
            self.assertEqual(
                [sign in self.log() for sign in signs], [n <= number for n in range(4)], self.log()
            )
        self.assertIn("is not error", self.tool("spvd", "--log-level", "loud", status=2).stderr)

    def test_a_daemon_that_spvctl_starts_logs_beside_its_socket(self):
        self.ctl_instrument(NO_MODULE, status=1)
        log = Path(f"{self.socket}.log")
        self.assertRegex(log.read_text(), r"\d\d:\d\d:\d\d warning: request \w+ of spvctl failed")
        self.assertEqual(log.stat().st_mode & 0o777, 0o600)
        self.assertIn(f"the daemon's log ({log})", self.doctor())

    def test_a_file_is_bounded_and_no_link_is_followed(self):
        file = self.write("spvd.log", b"x" * (MIB + 1))
        self.start("--log-file", str(file))
        self.stop()
        self.assertEqual(os.path.getsize(f"{file}.old"), MIB + 1)
        self.assertRegex(file.read_text(), "^[^x]+ version.*\n.*stopping")
        (self.folder / "link").symlink_to(self.write("victim", b"mine"))
        self.start("--log-file", str(self.folder / "link"))
        self.stop()
        self.assertEqual((self.folder / "victim").read_bytes(), b"mine")
        self.assertIn("cannot log to", self.log())

    def test_doctors_probe_leaves_no_trace(self):
        self.start()
        self.doctor()
        stats = self.stats()
        self.assertEqual((stats["requests"], stats["errors"]), (0, 0))
        self.assertEqual(self.ctl_json("stats", "--programs"), [])
        self.assertNotIn("failed", self.log())


class Settings(Service):
    def setUp(self):
        super().setUp()
        self.file = self.write("spvd.conf", b"max-size = 2G\n")
        self.environment["SPVD_CONFIG"] = str(self.file)
        self.start("--workers", "3")

    def test_nothing_is_said_of_what_is_in_effect(self):
        self.environment["SPVD_MAX_SIZE"] = "2048 MiB"
        self.assertEqual(self.ctl("ls").stderr, "")
        self.assertNotIn("running daemon has", self.doctor())

    def test_a_variable_and_a_changed_file_are_pointed_out(self):
        self.environment["SPVD_WORKERS"] = "5"
        self.file.write_text("max-size = 4G\n")
        for said in (self.ctl("stats").stderr, self.ctl("run", "true").stderr, self.doctor()):
            self.assertIn("workers is set to 5, but the running daemon has 3", said)
            self.assertIn("max-size is set to 4G, but the running daemon has 2G", said)
        self.ctl("stop")
        self.assertEqual(self.ctl("ls").stderr, "")

    def test_another_cache_in_the_file_is_pointed_out(self):
        del self.environment["SPVD_CACHE"]
        self.file.write_text(f"cache = {self.folder}/store/../store/cache.db\n")
        self.assertEqual(self.ctl("stats").stderr, "")
        self.file.write_text(f"cache = {self.folder}/other.db\n")
        self.assertIn("other.db, but the running daemon has", self.ctl("stats").stderr)

    def test_a_mistake_is_told_before_it_keeps_a_daemon_from_starting(self):
        self.file.write_text("max-sise = 4G\n")
        self.assertRegex(self.doctor(), "next daemon will not start: .*:1: unknown key")


if __name__ == "__main__":
    unittest.main()
