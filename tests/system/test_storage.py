"""The store: its size limit, its versions, and what a disk can do to it."""

import contextlib
import ctypes
import os
import resource
import shutil
import sqlite3
import threading
import unittest
from pathlib import Path

import wire
from modules import SHADER, padded, variant
from service import MIB, Service, wait_until

STORED_FILES = Path(__file__).parent / "cache-files"
PR_CAPBSET_DROP, CAP_DAC_OVERRIDE = 24, 1


def obey_permissions():
    """Root would otherwise write to a read-only folder."""
    ctypes.CDLL(None).prctl(PR_CAPBSET_DROP, CAP_DAC_OVERRIDE, 0, 0, 0)


class Storage(Service):
    def sql(self, statement, *values):
        with contextlib.closing(sqlite3.connect(self.cache, isolation_level=None)) as database:
            return database.execute(statement, values).fetchall()

    def disk_bytes(self):
        total = 0
        for path in self.cache.parent.iterdir():
            with contextlib.suppress(FileNotFoundError):
                total += path.stat().st_size
        return total

    def fill(self, numbers, size):
        with wire.Connection(self.socket) as connection:
            for n in numbers:
                reply = connection.call(wire.request(padded(n, size), "", wire.VALIDATE_OFF))
                self.assertEqual(reply.failure, 0, reply.text)

    def has(self, n, size):
        return self.instrument(padded(n, size), validation=wire.VALIDATE_OFF).cached


class SizeLimit(Storage):
    def check_limit(self, limit, count, size):
        self.start("--max-size", str(limit))
        done, sizes = threading.Event(), []

        def watch():
            while not done.wait(0.0005):
                sizes.append(self.disk_bytes())

        watcher = threading.Thread(target=watch)
        watcher.start()
        try:
            self.fill(range(count), size)
            stats = self.stats()
        finally:
            done.set()
            watcher.join()
        self.assertLessEqual(max(sizes), limit)
        self.assertGreater(max(sizes), limit / 2)
        self.assertEqual((stats["not_stored"], stats["entries"] + stats["evictions"]), (0, count))
        self.assertGreater(stats["evictions"], count / 2)
        self.assertEqual(stats["bytes"], self.disk_bytes())

    def test_the_smallest_limit_holds_at_every_moment(self):
        self.check_limit(MIB, 400, 2000)

    def test_the_limit_holds_with_the_largest_entries(self):
        self.check_limit(8 * MIB, 50, 250_000)

    def test_an_entry_beyond_its_share_is_served_and_evicts_nothing(self):
        self.start("--max-size", "1M")
        self.instrument(SHADER)
        self.fill([1], 400_000)
        stats = self.stats()
        self.assertEqual((stats["entries"], stats["not_stored"], stats["store"]), (1, 1, "ok"))

    def test_the_least_recently_used_go_first(self):
        self.start("--max-size", "2M")
        for n in range(1, 40):
            self.fill([0, n], 40_000)
            self.stats()
        self.restart("--max-size", "2M")
        self.assertEqual([self.has(n, 40_000) for n in (0, 39, 1)], [True, True, False])

    def test_a_lower_limit_shrinks_the_file(self):
        self.start()
        self.fill(range(60), 50_000)
        self.restart("--max-size", "2M")
        self.assertLessEqual(self.stats()["bytes"], 2 * MIB)
        self.assertTrue(self.has(59, 50_000))
        self.assertEqual(self.ctl_json("verify")[0]["damaged"], 0)

    def test_blobs_are_packed_and_shared(self):
        self.start()
        for passes in ("index", "bounds", "bounds,index"):
            self.instrument(SHADER, passes=passes)
        self.stop()
        self.assertEqual(self.sql("SELECT count(DISTINCT module), count(*) FROM entries"), [(1, 3)])
        ((size, packed),) = self.sql("SELECT sum(size), sum(length(packed)) FROM blobs")
        self.assertLess(packed, size * 0.8)


class Versions(Storage):
    def test_a_stored_file_of_each_version_opens(self):
        self.start()
        self.stop()
        ((newest,),) = self.sql("PRAGMA user_version")
        self.assertGreater(newest, 0)
        for version in range(1, newest + 1):
            self.cache.unlink()
            with contextlib.closing(sqlite3.connect(self.cache)) as database:
                database.executescript((STORED_FILES / f"{version}.sql").read_text())
            self.start()
            self.assertEqual(self.ctl_json("verify"), [{"checked": 2, "damaged": 0}])
            self.assertEqual(self.ctl_json("warm"), [{"made": 2, "cached": 0, "failed": 0}])
            self.stop()
            self.assertEqual(self.sql("PRAGMA user_version"), [(newest,)])

    def check_untouched(self, reason):
        before = self.cache.read_bytes()
        self.start()
        self.assertFalse(self.instrument(SHADER).cached)
        self.assertIn(reason, self.stats()["store"])
        self.assertIn(reason, self.ctl("clear", status=1).stderr)
        self.stop()
        self.assertEqual(self.cache.read_bytes(), before)

    def test_a_newer_versions_file_is_left_untouched(self):
        self.start()
        self.instrument(SHADER)
        self.stop()
        self.sql("PRAGMA user_version = 1000")
        self.check_untouched("from a newer spvd")

    def test_another_programs_database_is_left_untouched(self):
        self.cache.parent.mkdir()
        self.sql("CREATE TABLE recipes (name)")
        self.check_untouched("another program's")


class Faults(Storage):
    def test_a_full_disk_is_reported_and_survived(self):
        self.start("--hot-map-size", "0")
        self.instrument(SHADER)
        self.stats()
        usual = resource.getrlimit(resource.RLIMIT_FSIZE)
        resource.prlimit(self.daemon.pid, resource.RLIMIT_FSIZE, (300_000, usual[1]))
        self.fill(range(4), 200_000)
        stats = self.stats()
        self.assertNotEqual(stats["store"], "ok")
        self.assertEqual((stats["not_stored"], stats["entries"]), (4, 1))
        self.assertIn("serving without storing", self.log())
        self.assertTrue(self.instrument(SHADER).cached)

        resource.prlimit(self.daemon.pid, resource.RLIMIT_FSIZE, usual)
        self.fill([5], 200_000)
        self.assertEqual(self.stats()["store"], "ok")
        self.assertEqual(self.ctl_json("verify"), [{"checked": 2, "damaged": 0}])

    def test_a_read_only_cache_still_gives_its_hits(self):
        self.start()
        self.instrument(SHADER)
        self.stop()
        for path in self.cache.parent.iterdir():
            path.chmod(0o400)
        self.cache.parent.chmod(0o500)
        self.addCleanup(self.cache.parent.chmod, 0o700)
        self.start(before_exec=obey_permissions)
        self.assertTrue(self.instrument(SHADER).cached)
        self.assertFalse(self.instrument(variant(1)).cached)
        stats = self.stats()
        self.assertIn("Permission denied", stats["store"])
        self.assertEqual((stats["not_stored"], stats["entries"]), (1, 1))
        self.assertIn("serving without storing", self.log())

    def flip_byte_of(self, part):
        ((packed,),) = self.sql(f"SELECT packed FROM blobs JOIN entries ON blobs.id = {part}")
        contents = bytearray(self.cache.read_bytes())
        contents[contents.index(packed[100:132])] ^= 0x04
        self.cache.write_bytes(contents)

    def test_a_flipped_byte_is_noticed_and_redone(self):
        self.start()
        good = self.instrument(SHADER).body
        self.stop()
        self.flip_byte_of("result")
        self.start()
        redone = self.instrument(SHADER)
        self.assertEqual((redone.cached, redone.body), (False, good))
        self.assertEqual(self.stats()["damaged"], 1)
        self.restart()
        self.assertTrue(self.instrument(SHADER).cached)

    def test_a_row_that_names_another_result_is_noticed(self):
        self.start()
        good = [self.instrument(variant(n)).body for n in (1, 2)]
        self.stop()
        self.sql("UPDATE entries SET result = (SELECT max(result) FROM entries)")
        self.start()
        self.assertEqual([self.instrument(variant(n)).body for n in (1, 2)], good)
        self.assertEqual(self.stats()["damaged"], 1)

    def test_verify_removes_an_entry_whose_request_is_damaged(self):
        self.start()
        self.instrument(SHADER)
        self.stop()
        self.flip_byte_of("module")
        self.start()
        self.assertEqual(self.ctl_json("verify", status=1), [{"checked": 1, "damaged": 1}])
        self.assertEqual(self.ctl_json("verify"), [{"checked": 0, "damaged": 0}])
        self.assertEqual(self.sql("SELECT count(*) FROM blobs"), [(0,)])

    def test_a_ruined_file_is_set_aside_and_a_new_one_begun(self):
        self.start()
        good = self.instrument(SHADER).body
        ruins = [
            lambda old: b"no database" * 1000,
            lambda old: old[: len(old) // 2],
            lambda old: old[:8192] + b"\xa5" * (len(old) - 8192),
        ]
        for number, ruin in enumerate(ruins, 1):
            self.stop()
            ruined = ruin(self.cache.read_bytes())
            self.cache.write_bytes(ruined)
            self.start()
            self.assertEqual(self.instrument(SHADER).body, good)
            stats = self.stats()
            self.assertEqual((stats["set_aside"], stats["store"], stats["entries"]), (1, "ok", 1))
            self.assertEqual(Path(f"{self.cache}.ruined-{number}").read_bytes(), ruined)

    def test_a_cache_that_is_deleted_under_the_daemon_is_begun_again(self):
        self.start()
        self.instrument(SHADER)
        self.stats()
        shutil.rmtree(self.cache.parent)
        self.instrument(variant(1))
        self.restart()
        self.assertTrue(self.instrument(variant(1)).cached)

    def test_a_second_daemon_reads_the_cache_and_writes_it_once_the_first_has_gone(self):
        self.start()
        self.instrument(SHADER)
        self.stats()
        first, self.socket = self.daemon, self.folder / "second"
        self.start("--socket", str(self.socket))
        self.assertTrue(self.instrument(SHADER).cached)
        self.assertEqual(self.stats()["store"], "another daemon writes it")
        self.end(first)
        wait_until(lambda: self.stats()["store"] == "ok", "it takes over")
        self.instrument(variant(1))
        self.assertEqual(self.stats()["entries"], 2)

    def test_the_cache_is_private_whatever_its_path(self):
        self.cache = self.folder / "a b?c#d%41/cache.db"
        self.start("--cache", str(self.cache), before_exec=lambda: os.umask(0))
        self.instrument(SHADER)
        self.assertEqual(self.stats()["entries"], 1)
        for path in (self.cache, self.cache.parent, self.socket):
            self.assertEqual(path.stat().st_mode & 0o077, 0)


if __name__ == "__main__":
    unittest.main()
