"""An upgrade is noticed, and costs the cache nothing."""

import contextlib
import itertools
import shutil
import sqlite3
import subprocess
import unittest
from pathlib import Path

import wire
from modules import SHADER, padded, variant
from service import MIB, Service, obey_permissions

RELEASED = Path(__file__).parent / "released/0.1.0.db"
NEW_TABLES = ["names", "programs", "uses"]


class Migration(Service):
    def sql(self, statement, path=None):
        with contextlib.closing(sqlite3.connect(path or self.cache, isolation_level=None)) as file:
            return file.execute(statement).fetchall()

    def contents(self):
        return [self.sql(f"SELECT * FROM {table}") for table in ("entries", "blobs")]

    def put_released(self):
        shutil.rmtree(self.cache.parent, ignore_errors=True)
        self.write("store/cache.db", RELEASED.read_bytes())

    def test_a_kill_at_any_write_loses_nothing(self):
        self.put_released()
        before = self.contents()
        versions = set()
        for call in ("pwrite64", "ftruncate", "fdatasync", "fsync", "unlink"):
            for number in itertools.count(1):
                self.put_released()
                kill = f"inject={call}:signal=KILL:when={number}"
                command = ["strace", "-f", "-o", "/dev/null", "-e", kill, "spvd", "--idle-exit=1ms"]
                environment = {**self.environment, "LSAN_OPTIONS": "detect_leaks=0"}
                status = subprocess.run(command, env=environment, capture_output=True).returncode
                if status == 0:
                    break
                self.assertEqual(status, -9)
                copy = shutil.copytree(self.cache.parent, self.folder / f"{call}{number}")
                versions.add(self.sql("PRAGMA user_version", copy / "cache.db")[0][0])
                self.start()
                self.assertEqual(self.ctl_json("verify"), [{"checked": 5, "damaged": 0}])
                self.stop()
                self.assertEqual(
                    (self.contents(), self.sql("PRAGMA user_version")), (before, [(2,)])
                )
        self.assertEqual(versions, {1, 2})

    def test_a_cache_that_is_full_keeps_every_entry(self):
        self.start("--max-size", "2M")
        self.play("game", *(padded(n, 3000) for n in range(250)))
        self.assertGreater(self.stats()["evictions"], 0)
        self.stop()
        for table in NEW_TABLES:
            self.sql(f"DROP TABLE {table}")
        self.sql("PRAGMA user_version = 1")
        self.sql("VACUUM")
        before = self.contents()
        self.start("--max-size", "2M")
        self.assertLessEqual(self.stats()["bytes"], 2 * MIB)
        self.stop()
        self.assertEqual(self.contents(), before)

    def test_its_entries_have_names_and_no_programs_yet(self):
        self.put_released()
        entries = self.ctl_json("ls")
        self.assertEqual(
            {Path(entry["name"]).name for entry in entries}, {"main", "layer-draw.frag"}
        )
        self.assertEqual([entry["programs"] for entry in entries], [[]] * 5)

    def test_one_that_cannot_be_written_is_still_read_whole(self):
        self.put_released()
        self.cache.chmod(0o400)
        self.start(before_exec=obey_permissions)
        self.assertEqual(self.ctl_json("stats", "--programs"), [])
        self.ctl("export", "requests")
        self.assertEqual(
            (self.folder / "requests").read_bytes(), RELEASED.with_suffix(".requests").read_bytes()
        )
        self.assertEqual(self.cache.read_bytes(), RELEASED.read_bytes())


class Upgrade(Service):
    def history(self):
        self.stop()
        with contextlib.closing(sqlite3.connect(self.cache)) as file:
            return file.execute("SELECT used, hits FROM entries ORDER BY used").fetchall()

    def shares(self):
        lines = self.ctl_json("stats", "--programs")
        return sorted((s["program"], s["entries"], s["hits"], s["misses"]) for s in lines)

    def test_stale_entries_are_counted_and_warm_keeps_their_history(self):
        self.start(program="spvd-faulty")
        for n in range(4):
            self.play(f"game{n % 2}", *[variant(n)] * (n + 1))
            self.stats()
        before = self.history()
        self.start()
        shares = self.shares()
        self.assertEqual(self.stats()["stale"], 4)
        self.assertRegex(self.doctor(), "4 entries are stale.*spvctl warm")
        self.ctl("warm")
        self.assertEqual(self.stats()["stale"], 0)
        self.assertNotIn("warm", self.doctor())
        self.assertEqual(self.shares(), shares)
        self.assertEqual(self.history(), before)

    def test_an_entry_that_was_made_anew_meanwhile_adds_the_old_ones_history(self):
        self.start(program="spvd-faulty")
        self.play("old", SHADER, SHADER, SHADER)
        self.restart()
        self.play("new", SHADER, SHADER)
        _, (used, _) = self.history()
        self.start()
        self.ctl("warm")
        self.assertEqual(self.ctl_json("ls")[0]["programs"], ["new", "old"])
        self.assertEqual(self.history(), [(used, 3)])

    def test_doctor_notices_a_replaced_binary(self):
        binary = self.folder / "spvd"
        for replace in (binary.unlink, lambda: binary.rename(self.folder / "spvd.old")):
            shutil.copy(shutil.which("spvd"), binary)
            self.start(program=str(binary))
            self.assertNotIn("replaced", self.doctor())
            replace()
            shutil.copy(shutil.which("spvd"), binary)
            self.assertIn(f"{binary} has been replaced", self.doctor())
            self.assertTrue(self.instrument(SHADER, validation=wire.VALIDATE_STRICT).validated)
            self.stop()


if __name__ == "__main__":
    unittest.main()
