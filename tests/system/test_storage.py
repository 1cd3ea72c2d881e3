"""The store: its size limit, its versions, and what a disk can do to it."""

import contextlib
import os
import resource
import shutil
import signal
import sqlite3
import threading
import unittest
from pathlib import Path

import wire
from modules import SHADER, padded, variant
from processes import wait_until
from service import MIB, Service, obey_permissions

STORED_FILES = Path(__file__).parent / "cache-files"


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
    def test_a_result_is_stored_unasked_and_outlives_a_kill(self):
        self.start()
        self.instrument(SHADER)
        wait_until(lambda: self.sql("SELECT count(*) FROM entries") == [(1,)], "it is stored")
        self.daemon.kill()
        self.daemon.wait()
        self.start()
        self.assertTrue(self.instrument(SHADER).cached)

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

    def test_clear_needs_no_room(self):
        self.start()
        self.fill(range(4), 200_000)
        self.stats()
        usual = resource.getrlimit(resource.RLIMIT_FSIZE)
        resource.prlimit(self.daemon.pid, resource.RLIMIT_FSIZE, (0, usual[1]))
        self.ctl("clear")
        self.assertEqual(self.disk_bytes(), 0)
        resource.prlimit(self.daemon.pid, resource.RLIMIT_FSIZE, usual)
        wait_until(lambda: self.stats()["store"] == "ok", "it stores again")
        self.assertFalse(self.has(0, 200_000))
        self.assertEqual(self.stats()["entries"], 1)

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

    def spell_of_being_read_only(self):
        """SQLite gives the log and its index the file's mode."""
        self.start()
        self.instrument(SHADER)
        self.stop()
        self.cache.chmod(0o400)
        self.start(before_exec=obey_permissions)
        self.assertFalse(self.instrument(variant(1)).cached)
        self.assertEqual(self.stats()["not_stored"], 1)

    def test_it_starts_rightly_after_a_read_only_spell(self):
        self.spell_of_being_read_only()
        self.stop()
        self.cache.chmod(0o600)
        self.start(before_exec=obey_permissions)
        self.instrument(variant(1))
        stats = self.stats()
        self.assertEqual((stats["store"], stats["entries"]), ("ok", 2))

    def test_what_was_made_in_a_read_only_spell_is_stored_after_it(self):
        self.spell_of_being_read_only()
        self.cache.chmod(0o600)
        wait_until(lambda: self.stats()["store"] == "ok", "it stores again")
        self.instrument(variant(1))
        self.assertEqual(self.stats()["entries"], 2)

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


class Links(Storage):
    def test_a_link_shares_the_lock(self):
        self.start()
        self.instrument(SHADER)
        self.stats()
        for make_link in (os.symlink, os.link):
            self.socket = self.folder / f"{make_link.__name__}.socket"
            link = self.folder / f"{make_link.__name__}.db"
            make_link(self.cache, link)
            self.start("--socket", str(self.socket), "--cache", str(link))
            self.assertEqual(self.stats()["store"], "another daemon writes it")
            self.assertTrue(self.instrument(SHADER).cached)
            self.assertIn("another daemon", self.call({wire.TYPE: wire.CLEAR}).text)

    def test_a_symbolic_link_stays_one(self):
        target = self.folder / "elsewhere/real.db"
        self.cache.parent.mkdir()
        self.cache.symlink_to(target)
        for step in (lambda: None, lambda: target.write_bytes(b"no database" * 1000)):
            step()
            self.start()
            self.ctl("clear")
            self.instrument(SHADER)
            self.stop()
            self.assertTrue(self.cache.is_symlink())
            self.assertEqual(self.sql("SELECT count(*) FROM entries"), [(1,)])


class Backups(Storage):
    SAVED = range(100, 130)

    def setUp(self):
        super().setUp()
        self.start("--hot-map-size", "0")
        self.fill(self.SAVED, 20_000)
        self.stats()
        self.backup = self.folder / "backup"
        shutil.copy2(self.cache, self.backup)
        self.ctl("clear")
        self.fill(range(20), 30_000)

    def check_whole(self):
        self.assertEqual(self.ctl_json("verify")[0]["damaged"], 0)
        self.assertEqual([n for n in self.SAVED if not self.has(n, 20_000)], [])
        self.instrument(SHADER)
        self.assertEqual(self.stats()["store"], "ok")
        self.restart()
        self.assertTrue(self.instrument(SHADER).cached)
        self.assertEqual(self.sql("PRAGMA integrity_check"), [("ok",)])
        self.assertEqual(list(self.cache.parent.glob("*ruined*")), [])

    def test_one_that_is_moved_into_place(self):
        self.stats()
        self.backup.rename(self.cache)
        self.assertTrue(self.has(self.SAVED[0], 20_000))
        self.check_whole()

    def suspend_if_the_log_is_empty(self):
        self.daemon.send_signal(signal.SIGSTOP)
        os.waitpid(self.daemon.pid, os.WUNTRACED)
        is_empty = os.path.getsize(f"{self.cache}-wal") == 0
        if not is_empty:
            self.daemon.send_signal(signal.SIGCONT)
        return is_empty

    def test_one_that_is_copied_over_the_file_while_results_wait(self):
        """The daemon takes a copy that falls within one of its writes for that write."""
        wait_until(self.suspend_if_the_log_is_empty, "no checkpoint is under way")
        shutil.copy2(self.backup, self.cache)
        self.daemon.send_signal(signal.SIGCONT)
        self.check_whole()

    def test_one_that_comes_just_before_the_daemon_ends(self):
        for end in (self.stop, lambda: (self.daemon.kill(), self.daemon.wait())):
            self.stats()
            shutil.copyfile(self.backup, self.cache)
            end()
            self.start()
            self.check_whole()

    def test_a_slow_copy_is_left_alone_until_it_is_complete(self):
        self.stats()
        contents = self.backup.read_bytes()
        with self.cache.open("wb", buffering=0) as copy:
            for part in (contents[:200_000], contents[200_000:]):
                self.instrument(variant(len(part)))
                self.assertEqual(self.stats()["store"], "another program is writing it")
                copy.write(part)
        self.check_whole()

    def test_a_log_that_could_not_be_folded_is_not_played_onto_it(self):
        self.stats()
        with contextlib.closing(sqlite3.connect(self.cache, isolation_level=None)) as reader:
            reader.executescript("BEGIN; SELECT count(*) FROM entries")
            self.fill(range(20, 30), 30_000)
            self.stats()
            self.assertGreater(Path(f"{self.cache}-wal").stat().st_size, 0)
            self.backup.rename(self.cache)
            self.stats()
        self.check_whole()

    def test_the_whole_folder_is_swapped(self):
        self.stats()
        self.cache.parent.rename(self.folder / "old")
        self.cache.parent.mkdir()
        self.backup.rename(self.cache)
        self.check_whole()

    def test_a_file_that_is_only_touched_loses_nothing(self):
        self.stats()
        os.utime(self.cache, (1, 1))
        self.assertEqual(self.stats()["entries"], 20)


if __name__ == "__main__":
    unittest.main()
