"""Layout and configuration files, as editors save them and as people get them wrong."""

import unittest

from modules import SHADER
from service import Service

LAYOUT = """{"bindings": [
  {"set": 0, "binding": 0, "type": "storage-buffer", "count": 4, "flags": ["partially-bound"]},
  {"set": 1, "binding": 2, "type": "uniform-buffer"}
]}
"""
VULKAN_LAYOUT = """{"comment": "as Vulkan names them", "bindings": [
  {"set": 1, "binding": 2.0, "type": 6, "count": 1, "name": "choice"},
  {"set": 0, "binding": 0, "type": "VK_DESCRIPTOR_TYPE_STORAGE_BUFFER", "count": 4,
   "flags": "VK_DESCRIPTOR_BINDING_PARTIALLY_BOUND_BIT_EXT"}
]}"""
CONFIG = "# Settings\nmax-size = 1.5g\nworkers = 3\nidle-exit = 2min\n"


def as_saved(text):
    yield b"\xef\xbb\xbf" + text.encode()
    yield text.replace("\n", "\r\n").encode()
    yield text.replace("\n", "\r").encode()
    yield text.upper().encode()
    yield text.replace("-", "_").strip().encode()


class Layouts(Service):
    def test_every_spelling_gives_the_same_key(self):
        self.start()
        keys = {
            self.ctl_instrument(SHADER, "--layout", self.write("layout", saved))["key"]
            for saved in [LAYOUT.encode(), VULKAN_LAYOUT.encode(), *as_saved(LAYOUT)]
        }
        self.assertEqual(len(keys), 1)
        other = self.write("layout", LAYOUT.replace("4", "3").encode())
        self.assertNotIn(self.ctl_instrument(SHADER, "--layout", other)["key"], keys)

    def test_a_mistake_is_named_with_its_line_or_key(self):
        for old, new, words in (
            ('"set": 1,', '"set": 1', "layout:3:"),
            ('"count"', '"cuont"', 'bindings[0]: unknown key "cuont"'),
            ("uniform-buffer", "uniform-bufer", 'bindings[1]: "type" is "uniform-bufer"'),
            ('"count": 4', '"count": -4', '"count" is -4'),
            ('"binding": 2, ', "", 'bindings[1]: "binding" is missing'),
            ('"count"', '"descriptorCount"', 'unknown key "descriptorCount"'),
            ("partially", "partly", '"flags"'),
        ):
            self.write("layout", LAYOUT.replace(old, new).encode())
            said = self.ctl("instrument", "in", "-o", "out", "--layout", "layout", status=2).stderr
            self.assertIn(words, said)


class Encodings(Service):
    def test_what_is_not_utf_8_is_called_that(self):
        for saved, line in (
            ("#\n".encode("utf-16"), 1),
            ("#\n".encode("utf-16-le"), 1),
            ("\r\n\r\n# caf\u00e9\n".encode("latin-1"), 3),
        ):
            self.write("file", saved)
            for command in (
                ["spvd", "--config", "file"],
                ["spvctl", "sites", "in", "--layout", "file"],
                ["spvctl", "run", "--suppress", "file", "true"],
            ):
                said = self.tool(*command, status=2).stderr
                self.assertIn(f"file:{line}: this is not UTF-8 text", said)


class Configuration(Service):
    def settings(self, saved, *flags):
        self.environment["SPVD_CONFIG"] = str(self.write("config", saved))
        lines = self.tool("spvd", "--print-config", *flags).stdout.splitlines()
        return dict(line.split(" = ") for line in lines)

    def test_every_spelling_gives_the_same_settings(self):
        clean = self.settings(CONFIG.encode())
        self.assertEqual((clean["max-size"], clean["idle-exit"]), ("1536M", "2min"))
        printed = "".join(f"{key} = {value}\n" for key, value in clean.items()).encode()
        loose = b'[spvd]\n\tMaxSize: "1536 MiB" # half\n workers=3 ; three\n\nidle exit = 120'
        for saved in [*as_saved(CONFIG), printed, loose]:
            self.assertEqual(self.settings(saved), clean, saved)

    def test_long_lines_and_odd_paths(self):
        for path in ("/" + "long/" * 300 + "x", "/a ;b #c=d:\u00e9", "/a#b;c"):
            value = f'"{path}"' if " " in path else path
            saved = f"# {'wide ' * 500} = 1\nworkers = 2\n  cache = {value} ; {'x' * 300}\n"
            self.environment["SPVD_CACHE"] = ""
            got = self.settings((saved + "max-size = 3M").encode())
            self.assertEqual([got["cache"], got["max-size"]], [f'"{path}"', "3M"])

    def test_no_line_is_cut(self):
        got = self.settings(f"workers = {' ' * 900_000}12\nmax-size = 3M".encode())
        self.assertEqual([got["workers"], got["max-size"]], ["12", "3M"])

    def test_flags_override_the_environment_which_overrides_the_file(self):
        self.environment.update(SPVD_WORKERS="5", SPVD_MAX_SIZE="5M")
        got = self.settings(CONFIG.encode(), "--max-size", "7M")
        self.assertEqual([got["idle-exit"], got["workers"], got["max-size"]], ["2min", "5", "7M"])

    def test_the_daemon_reads_the_users_file(self):
        del self.environment["SPVD_CONFIG"]
        self.environment["XDG_CONFIG_HOME"] = str(self.folder)
        self.write("spvd/spvd.conf", b"max-size = 3M")
        self.start()
        self.assertEqual(self.stats()["max_size"], 3 << 20)

    def test_a_mistake_is_named_with_its_line_and_key(self):
        for line, words in (
            ("max-sise = 1G", "unknown key 'max-sise'"),
            ("workers 3", "the line is not of the form"),
            ("workers =\u00a02", "the line has a no-break space"),
            ("workers = 1.5", "workers: '1.5' is not a whole number"),
            ("workers = 0", "workers: '0' is not a number from 1 to 256"),
            ("hot-map-size = 1,5G", "hot-map-size: '1,5G' is not a size"),
            ("hot-map-size = -1", "hot-map-size: '-1' is not a size"),
            ("cache = here.db", "cache: the path must start with /"),
            ("cache = /" + "x" * 5000, "cache: the path is empty or too long"),
            ("workers = # 3", "workers: '' is not"),
            ("workers 3\nmax-sise = 1G", "the line is not of the form"),
            ("socket = /tmp/socket", "clients do not read this file"),
            ("max-size = 2G", "'max-size' is given twice"),
        ):
            self.write("config", f"max-size = 1G\r\n\r\n{line}\r\n".encode())
            said = self.tool("spvd", "--config", "config", "--print-config", status=2).stderr
            self.assertIn("config:3: " + words, said)
        self.assertIn("absent", self.tool("spvd", "--config", "absent", status=2).stderr)


if __name__ == "__main__":
    unittest.main()
