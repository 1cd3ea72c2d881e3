"""Modules can hold their source, so what spvctl writes is private, and what it clears is gone."""

import os
import signal
import socket
import stat
import subprocess
import unittest

import wire
from modules import SHADER, padded, variant
from service import Service


def mode_of(path):
    return stat.S_IMODE(path.stat().st_mode)


class Outputs(Service):
    def setUp(self):
        super().setUp()
        self.addCleanup(os.umask, os.umask(0o022))
        self.start()
        key = self.ctl_instrument(SHADER)["key"]
        self.private_writers = [["export"], ["show", key, "--module"], ["show", key, "-o"]]
        self.writers = [*self.private_writers, ["instrument", "in.spv", "-o"]]
        self.place = self.folder / "place"
        self.place.mkdir()
        self.file = self.place / "file"

    def test_a_new_file_is_private_if_it_comes_from_the_cache(self):
        for command in self.writers:
            self.ctl(*command, self.file)
            self.assertEqual(
                mode_of(self.file), 0o600 if command in self.private_writers else 0o644
            )
            self.file.unlink()

    def test_a_replaced_file_keeps_its_mode(self):
        for command in self.writers:
            for mode in (0o600, 0o640, 0o666):
                self.file.write_bytes(b"old")
                self.file.chmod(mode)
                self.ctl(*command, self.file)
                self.assertEqual(mode_of(self.file), mode)
                self.assertNotEqual(self.file.read_bytes(), b"old")
        self.assertEqual(os.listdir(self.place), ["file"])

    def test_a_link_is_followed_whether_or_not_its_file_exists(self):
        link = self.folder / "link"
        link.symlink_to("place/file")
        for _ in range(2):
            self.ctl("export", link)
            self.assertTrue(link.is_symlink())
            self.assertEqual(mode_of(self.file), 0o600)
        (self.folder / "loop").symlink_to("loop")
        self.assertIn("symbolic links", self.ctl("export", "loop", status=1).stderr)

    def test_standard_output_is_not_replaced(self):
        self.tool("sh", "-c", "echo first >place/file; spvctl export /dev/stdout >>place/file")
        self.assertTrue(self.file.read_bytes().startswith(b"first\nspvd requests"))

    def test_the_cache_itself_is_not_replaced(self):
        (self.folder / "link").symlink_to(self.cache)
        for command in self.private_writers:
            self.assertIn("is the cache", self.ctl(*command, "link", status=1).stderr)
        self.assertEqual(self.stats()["entries"], 1)

    def test_a_full_disk_leaves_the_old_file_and_nothing_else(self):
        self.file.write_bytes(b"old")
        for handling in ("trap '' XFSZ;", ""):
            script = f"{handling} ulimit -c 0; ulimit -f 1; exec spvctl export place/file"
            self.assertIn("too large", self.tool("sh", "-c", script, status=1).stderr)
            self.assertEqual((os.listdir(self.place), self.file.read_bytes()), (["file"], b"old"))

    def relay_until_the_second_fetch(self, listener):
        """Stands between spvctl and the daemon, so that the export stops half written."""
        asker = self.enterContext(listener.accept()[0])
        daemon, fetches = self.connect(greet=False), 0
        while True:
            size = int.from_bytes(asker.recv(4, socket.MSG_WAITALL), "little")
            request = wire.unpack(asker.recv(size, socket.MSG_WAITALL))
            fetches += wire.KEY in request
            if fetches == 2:
                return
            asker.sendall(wire.frame(daemon.call(request).fields))

    def test_an_interrupted_export_leaves_nothing(self):
        self.instrument(variant(1))
        listener = self.enterContext(socket.socket(socket.AF_UNIX))
        listener.bind(str(self.folder / "relay"))
        listener.listen()
        environment = {**self.environment, "SPVD_SOCKET": listener.getsockname()}
        for number in (signal.SIGTERM, signal.SIGUSR1, signal.SIGKILL):
            with subprocess.Popen(["spvctl", "export", self.file], env=environment) as export:
                self.relay_until_the_second_fetch(listener)
                export.send_signal(number)
            self.assertEqual((export.returncode, os.listdir(self.place)), (-number, []))


class Clearing(Service):
    def files_with(self, text):
        files = [path for path in self.folder.rglob("*") if path.is_file()]
        return sorted(path.name for path in files if text in path.read_bytes())

    def test_no_source_is_left_in_any_file(self):
        module = padded(1, 50_000)
        secret = module[20_000:20_032]
        self.start()
        self.instrument(module)
        self.stop()
        self.cache.write_bytes(b"ruined" + self.cache.read_bytes()[6:])
        self.start()
        self.instrument(module)
        self.stats()
        os.link(self.cache, self.folder / "hard")
        self.cache.chmod(0o640)
        notes = self.write("store/cache.db.ruined-1.notes", b"mine")
        self.assertEqual(self.files_with(secret), ["cache.db", "cache.db.ruined-1", "hard"])
        self.instrument(variant(2, module))

        self.ctl("clear")
        self.assertEqual(self.files_with(secret), [])
        self.assertEqual((mode_of(self.cache), notes.read_bytes()), (0o640, b"mine"))
        self.instrument(SHADER)
        self.restart()
        self.assertEqual(self.files_with(secret), [])
        self.assertTrue(self.instrument(SHADER).cached)


if __name__ == "__main__":
    unittest.main()
