"""spvctl's commands."""

import contextlib
import json
import os
import pty
import subprocess
import unittest
import unittest.mock

import modules
import wire
from modules import SHADER, variant
from processes import wait_until
from service import Service


class Commands(Service):
    def setUp(self):
        super().setUp()
        self.start()

    def make_folder(self, count):
        for n in range(count):
            self.write(f"in/{n % 3}/{n}.spv", variant(n))
        return self.folder / "in"


class Instrument(Commands):
    def test_a_folder_is_mirrored_and_one_bad_input_spoils_no_other(self):
        self.make_folder(9)
        self.write("in/bad.spv", b"nonsense")
        self.write("in/plain.spv", modules.compute())
        self.write("in/notes.txt", b"")
        lines = self.ctl_json("instrument", "in", "-o", "out", status=1)
        self.assertEqual([line["input"] for line in lines], sorted(n["input"] for n in lines))
        self.assertEqual([line["status"] for line in lines], ["ok"] * 9 + ["error", "unchanged"])
        fields = {"input", "status", "cached", "validated", "key", "sites", "unchecked"}
        self.assertEqual((set(lines[0]), set(lines[9])), (fields, fields | {"error"}))
        written = {str(path.relative_to(self.folder)) for path in self.folder.glob("out/**/*.*")}
        self.assertEqual(written, {f"out/{n % 3}/{n}.spv" for n in range(9)} | {"out/plain.spv"})
        self.assertEqual((self.folder / "out/plain.spv").read_bytes(), modules.compute())

    def test_an_output_folder_inside_the_input_is_no_input(self):
        self.make_folder(2)
        for _ in range(2):
            self.assertEqual(len(self.ctl_json("instrument", "in", "-o", "in/out")), 2)

    def test_progress_shows_on_a_terminal_only(self):
        command = ["spvctl", "instrument", self.make_folder(4), "-o", self.folder / "out"]
        terminal, inner = pty.openpty()
        self.addCleanup(os.close, terminal)
        subprocess.run(command, env=self.environment, stderr=inner, check=True)
        os.close(inner)
        shown = b""
        with contextlib.suppress(OSError):
            while more := os.read(terminal, 4096):
                shown += more
        self.assertIn(b"4 of 4", shown)
        self.assertRegex(self.tool(*command).stderr, r"\A4 instrumented.* 4 from the cache.*\n\Z")

    def test_a_wrong_call_exits_with_2(self):
        source = self.write("in.spv", SHADER)
        for arguments in (
            [],
            ["frobnicate"],
            ["instrument", source],
            ["instrument", source, "-o", "out", "--validate", "maybe"],
            ["instrument", source, "-o", "out", "--root", "descriptor:1"],
            ["instrument", source, "-o", "out", "--layout", "absent.json"],
            ["instrument", source, "-o", "out", "--passes", ""],
            ["sites", source, "--passes", " ,\t"],
            ["instrument", source, "-o", "out", "--robust", " , "],
            ["instrument", source, "-o", "out", "--robust", "images bufers"],
            ["run", "--passes", " , ", "--", "true"],
            ["stats", "--verbose"],
            ["show"],
            ["doctor", "game"],
        ):
            with self.subTest(arguments):
                self.assertRegex(self.ctl(*arguments, status=2).stderr, r"\Aspvctl( \w+)?: ")

    def test_lists_have_one_key_however_they_are_typed(self):
        for option, *spellings in (
            ("--passes", "amd-to-khr,index", " Index , AMD_to_KHR,", "INDEX\tamd-to-khr\r\n"),
            (
                "--robust",
                "images,storage-buffers",
                "Storage Buffers, IMAGES,",
                "images storage_buffers",
            ),
        ):
            keys = {self.ctl_instrument(SHADER, option, text)["key"] for text in spellings}
            self.assertEqual(len(keys), 1, option)
            self.assertNotIn(self.ctl_instrument(SHADER)["key"], keys)
        self.ctl("run", "--passes", "Bounds INDEX", "--", "true")

    def test_an_output_that_cannot_be_written_is_a_failure(self):
        done = self.ctl("instrument", self.write("in.spv", SHADER), "-o", "/dev/full", status=1)
        self.assertIn("No space left", done.stderr)

    def test_both_places_of_the_root_give_valid_code(self):
        for root in ("descriptor:3:5", "push-constant:120"):
            key = self.ctl_instrument(SHADER, "--root", root, "--validate", "strict")["key"]
            self.assertEqual(self.ctl_json("show", key)[0]["root"], root)

    def test_reflect_prints_what_layout_reads(self):
        printed = self.ctl("reflect", self.write("in.spv", SHADER)).stdout
        found = [list(binding.values()) for binding in json.loads(printed)["bindings"]]
        self.assertEqual(found, [[0, 0, "storage-buffer", 4, []], [1, 2, "uniform-buffer", 1, []]])
        layout = self.write("layout.json", printed.encode())
        given = self.ctl_instrument(SHADER, "--layout", layout)
        self.assertEqual(given["sites"], self.ctl_instrument(SHADER)["sites"])

    def test_sites_lists_each_access(self):
        sites = self.ctl_json("sites", self.write("in.spv", SHADER))
        self.assertEqual(len(sites), self.ctl_instrument(SHADER)["sites"])
        writes = [site for site in sites if site["access"] == "write"]
        self.assertEqual([site["target"] for site in writes], ["values[].words[]"])

    def test_names_stay_text(self):
        source = self.write("in\x1b[2J.spv", SHADER.replace(b"values", b'\x1b[J\x9b"\n'))
        shown = self.ctl("sites", source).stdout + self.ctl("sites", source, "--json").stdout
        shown += self.ctl("instrument", source, "-o", "x", "--entry", "\x1b[H", status=1).stderr
        self.assertIn("?[J?", shown)
        self.assertRegex(shown, r"\A[ -~\n]*\Z")
        self.assertEqual(len(self.ctl_json("instrument", source, "-o", "x")), 1)


class Cache(Commands):
    def test_ls_and_show(self):
        key = self.ctl_instrument(SHADER, "--passes", "index,bounds")["key"]
        self.ctl_instrument(SHADER, "--passes", "bounds,index")
        (entry,) = self.ctl_json("ls")
        self.assertEqual((entry["key"], entry["passes"], entry["hits"]), (key, "bounds,index", 1))
        self.assertEqual(entry["module_bytes"], len(SHADER))
        self.assertIn(key, self.ctl("ls").stdout)
        shown = self.ctl("show", key[:6].upper(), "--module", "module", "-o", "code").stdout
        self.assertRegex(shown, "validated +true")
        self.assertEqual((self.folder / "module").read_bytes(), SHADER)
        self.assertEqual((self.folder / "code").read_bytes(), self.output())
        self.assertIn("no entry", self.ctl("show", "xyz", status=1).stderr)

    def test_commands_page_through_many_entries_and_clear_gives_the_space_back(self):
        connection = self.connect()
        for n in range(600):
            connection.call(wire.request(variant(n), validation=wire.VALIDATE_OFF))
        self.assertEqual(len({entry["key"] for entry in self.ctl_json("ls")}), 600)
        self.assertEqual(self.ctl_json("verify"), [{"checked": 600, "damaged": 0}])
        self.assertIn("keys start with", self.ctl("show", "a", status=1).stderr)
        self.ctl("clear")
        stats = self.stats()
        self.assertEqual(stats["entries"], 0)
        self.assertLess(stats["bytes"], 100_000)
        self.assertFalse(self.instrument(variant(1), validation=wire.VALIDATE_OFF).cached)

    def test_warm_redoes_what_another_build_stored(self):
        self.restart(program="spvd-faulty")
        self.ctl("instrument", self.make_folder(5), "-o", "out")
        self.instrument(SHADER, entry="only the other build takes this")
        self.restart()
        self.assertEqual({entry["current"] for entry in self.ctl_json("ls")}, {False})
        self.assertFalse(self.ctl_instrument(variant(0))["cached"])
        self.assertEqual(self.ctl_json("warm", status=1), [{"made": 4, "cached": 1, "failed": 1}])
        current = sorted(entry["current"] for entry in self.ctl_json("ls"))
        self.assertEqual(current, [False] + [True] * 5)
        self.restart()
        self.assertTrue(all(n["cached"] for n in self.ctl_json("instrument", "in", "-o", "out")))

    def test_warm_keeps_an_old_entry_whose_successor_is_not_stored(self):
        self.restart(program="spvd-faulty")
        self.instrument(modules.padded(1, 300_000))
        self.ctl("reflect", self.write("in.spv", SHADER))
        self.restart("--max-size", "2M")
        self.assertEqual(
            self.ctl_json("warm", status=1), [{"made": 2, "cached": 0, "failed": 0, "not_kept": 1}]
        )
        entries = {entry["passes"]: entry["current"] for entry in self.ctl_json("ls")}
        self.assertEqual(entries, {"bounds,index": False, "": True})

    def test_export_and_import_warm_another_cache(self):
        self.ctl("instrument", self.make_folder(5), "-o", "out", "--root", "push-constant:8")
        self.ctl("export", "requests")
        self.use_cache(self.folder / "other.db")
        self.restart(program="spvd-faulty")
        exported = (self.folder / "requests").read_bytes()
        for contents, cause in (
            (b"", "did not write"),
            (SHADER, "did not write"),
            (exported.replace(b" 1\n", b" 2\n", 1), "newer"),
            (exported[:-1], "cut short after 5"),
            (exported.replace(b"main", b"mail", 1), "damaged, in the frame at byte 16"),
            (exported + exported, "damaged"),
        ):
            self.assertIn(cause, self.ctl("import", self.write("bad", contents), status=1).stderr)
        self.assertEqual(self.stats()["requests"], 0)
        self.assertEqual(self.ctl_json("import", "requests")[0]["made"], 5)
        lines = self.ctl_json("instrument", "in", "-o", "out", "--root", "push-constant:8")
        self.assertEqual([line["cached"] for line in lines], [True] * 5)

        self.use_cache("/dev/null/cache.db")
        self.restart()
        self.assertIn("not storing", self.ctl("import", "requests", status=1).stderr)


class NamedCache(Commands):
    def test_no_command_touches_another_cache_than_the_one_named(self):
        key = self.ctl_instrument(SHADER)["key"]
        self.ctl("export", "requests")
        source = self.write("other.spv", variant(1))
        for other in (self.folder / "absent.db", self.write("copy.db", self.cache.read_bytes())):
            self.environment["SPVD_CACHE"] = str(other)
            for arguments in (
                *([name] for name in ("clear", "verify", "warm", "ls")),
                *([name, source] for name in ("sites", "reflect")),
                ["instrument", source, "-o", "out"],
                ["show", key],
                ["import", "requests"],
                ["export", "out"],
                ["run", "--", "touch", "out"],
            ):
                said = self.ctl(*arguments, status=2).stderr
                self.assertIn(f"{other}, but the running daemon has the cache {self.cache}", said)
            self.assertIn("SPVD_CACHE", self.ctl("stats").stderr)
            self.assertRegex(
                self.ctl("doctor", str(os.getpid()), status=1).stdout, "PROBLEM +SPVD_CACHE"
            )
            self.assertIn("SPVD_CACHE", self.tool("spvd-load", "--corpus", ".", status=2).stderr)
        self.assertFalse((self.folder / "out").exists())
        self.assertEqual([entry["key"] for entry in self.listed()], [key])

    def listed(self):
        del self.environment["SPVD_CACHE"]
        return self.ctl_json("ls")

    def test_the_same_cache_may_be_spelt_in_any_way(self):
        self.instrument(SHADER)
        (self.folder / "folder-link").symlink_to("store")
        (self.folder / "link").symlink_to("folder-link/cache.db")
        os.link(self.cache, self.folder / "hard")
        self.environment["HOME"] = str(self.folder)
        spellings = ["", "./store//cache.db", "~/store/cache.db", "link", "store/../link"]
        for spelling in [*spellings, "hard"]:
            self.environment["SPVD_CACHE"] = spelling
            self.assertEqual(len(self.ctl_json("ls")), 1)
        for spelling in spellings:
            self.environment["SPVD_CACHE"] = spelling
            self.cache.unlink()
            self.ctl("clear")

    def test_the_load_tool_leaves_the_users_own_daemon_alone(self):
        self.environment["XDG_RUNTIME_DIR"] = str(self.folder)
        with unittest.mock.patch.dict(self.environment, SPVD_SOCKET="", SPVD_CACHE=""):
            self.assertIn(
                "must say which", self.tool("spvd-load", "--corpus", ".", status=2).stderr
            )


class Doctor(Commands):
    def problems(self, *arguments):
        lines = self.ctl("doctor", *arguments, status=1).stdout.splitlines()
        return "\n".join(line for line in lines if line.startswith("PROBLEM"))

    def test_a_sound_machine(self):
        # An older loader unloads the driver, whose leaks a sanitizer then cannot tell from ours.
        self.environment["LD_LIBRARY_PATH"] = os.environ["SPVD_TEST_LOADER_FOLDER"]
        said = self.ctl("doctor").stdout
        for words in ("workers answer", "finds the layer"):
            self.assertRegex(said, "ok .*" + words)
        old = "hint .*llvmpipe.* has what the default checks need, but on lavapipe before Mesa 25"
        self.assertRegex(said, f"ok .*llvmpipe.* has what the checks need|{old}")

    def test_each_cause_is_named(self):
        self.use_cache("/dev/null/cache.db")
        self.restart()
        self.environment.update(SPVD_DISABLE="1", SPVD_PASSES="bonds")
        self.environment.update(VK_DRIVER_FILES="/absent", VK_ICD_FILENAMES="/absent")
        problems = self.problems()
        for cause in ("not stored", "SPVD_DISABLE=1", "'bonds'", "is there a driver"):
            self.assertIn(cause, problems)

    def test_a_running_program(self):
        environment = {**self.environment, "SPVD_SOCKET": str(self.folder / "elsewhere")}
        with subprocess.Popen(["cat"], stdin=subprocess.PIPE, env=environment) as program:
            path = f"/proc/{program.pid}/environ"
            wait_until(lambda: b"elsewhere" in self.folder.joinpath(path).read_bytes(), "it runs")
            problems = self.problems(str(program.pid))
        for cause in ("without spvctl run", "has not loaded Vulkan", "elsewhere, and sees nothing"):
            self.assertIn(cause, problems)
        self.assertIn("no process", self.problems(str(program.pid)))


if __name__ == "__main__":
    unittest.main()
