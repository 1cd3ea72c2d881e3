"""The cache knows which programs use each entry, and what each entry is."""

import json
import os
import pty
import shutil
import socket
import subprocess
import sys
import unittest
from pathlib import Path

import modules
import wire
from modules import SHADER, padded, variant
from service import MIB, Service

STRANGE = 'it\'s "a" game; DROP TABLE uses %s ü'


class Games(Service):
    def setUp(self):
        super().setUp()
        self.start()

    def two_games(self):
        """They share variant 0."""
        self.play("quake", variant(0), variant(1), variant(1))
        self.play("Doom.exe", variant(0), variant(2), variant(3))

    def shares(self, *fields):
        lines = self.ctl_json("stats", "--programs")
        return {line["program"]: tuple(line[field] for field in fields) for line in lines}

    def users(self, *options):
        return sorted(entry["programs"] for entry in self.ctl_json("ls", *options))


class Shares(Games):
    def test_each_has_its_counts_which_outlive_the_daemon(self):
        self.two_games()
        self.assertEqual(self.stats()["hit_rate"], 2 / 6)
        self.stop()
        counts = {"quake": (2, 1, 2), "Doom.exe": (3, 1, 2)}
        self.assertEqual(self.shares("entries", "hits", "misses"), counts)
        sizes = self.shares("bytes")
        self.assertTrue(0 < sizes["quake"][0] < sizes["Doom.exe"][0] < self.stats()["bytes"])
        self.assertRegex(self.ctl("stats", "--programs").stdout, r"\n +3 +\d+ +1 +2 +33.3% +Doom")
        self.play("quake", variant(3))
        self.assertEqual(self.shares("entries", "hits")["quake"], (3, 2))

    def test_ls_chooses_by_any_spelling_of_the_name(self):
        self.two_games()
        for name in ("Doom.exe", "DOOM.EXE", "C:\\Games\\Doom.exe", "./bin/Doom.exe"):
            wanted = [["Doom.exe"], ["Doom.exe"], ["Doom.exe", "quake"]]
            self.assertEqual(self.users("--program", name), wanted)
        self.play("QUAKE", variant(4))
        self.assertEqual(self.users("--program", "QUAKE"), [["QUAKE"]])
        self.assertIn("spell it exactly", self.ctl("ls", "--program", "Quake", status=1).stderr)
        self.assertIn("Doom.exe,quake", self.ctl("ls").stdout)
        absent = self.ctl("ls", "--json", "--program", "doom")
        self.assertEqual(absent.stdout, "")
        self.assertIn("no program named 'doom'", absent.stderr)

    def test_one_games_export_has_no_trace_of_another(self):
        self.two_games()
        self.ctl("export", "--program", "quake", "requests")
        exported = (self.folder / "requests").read_bytes()
        self.assertNotIn(b"Doom", exported)
        self.assertIn(
            "no program", self.ctl("export", "--program", "x", "requests", status=1).stderr
        )
        self.assertEqual((self.folder / "requests").read_bytes(), exported)
        self.write("bad", exported.replace(b"quake", b"quack"))
        self.assertIn("damaged", self.ctl("import", "bad", status=1).stderr)

        self.ctl("clear")
        self.play("other", variant(1))
        self.assertEqual(
            self.ctl_json("import", "requests"), [{"made": 1, "cached": 1, "failed": 0}]
        )
        self.assertEqual(self.users(), [["other", "quake"], ["quake"]])
        self.assertEqual(self.shares("hits", "misses"), {"other": (0, 1), "quake": (0, 0)})

    def test_clear_leaves_what_another_has_used_too(self):
        self.two_games()
        self.assertIn("2 entries removed", self.ctl("clear", "--program", "doom.exe").stderr)
        self.assertEqual(self.users(), [["quake"], ["quake"]])
        self.assertEqual(self.shares("entries"), {"quake": (2,)})
        self.assertEqual(
            [self.instrument(variant(n)).cached for n in range(3)], [True, True, False]
        )
        self.assertIn("no program", self.ctl("clear", "--program", "Doom.exe", status=1).stderr)
        self.assertEqual(self.ctl_json("verify"), [{"checked": 3, "damaged": 0}])

    def test_what_is_removed_leaves_no_source_and_gives_its_space_back(self):
        secrets = [padded(n, size) for n, size in enumerate((400, MIB, 400, MIB))]
        self.play("stays", SHADER)
        self.play("goes", *secrets[:2])
        keys = [self.instrument(module).data(wire.KEY).hex() for module in secrets[2:]]
        self.play("stays", variant(99))
        self.stats()

        def traces():
            held = b"".join(path.read_bytes() for path in self.cache.parent.iterdir())
            return [
                module[len(module) // 2 if len(module) > MIB else modules.PADDING_AT + 100 :][:24]
                in held
                for module in secrets
            ]

        self.assertEqual(traces(), [True] * 4)
        self.ctl("clear", "--program", "goes")
        for key in keys:
            self.ctl("forget", key)
        self.assertEqual(traces(), [False] * 4)
        self.assertLess(self.stats()["bytes"], MIB // 4)

    def test_those_who_join_a_job_have_used_its_entry(self):
        self.restart(program="spvd-faulty")
        request = wire.request(SHADER, f"wait-for:{self.folder}/gate")
        for name in (b"a", b"b"):
            with wire.Connection(self.socket, program=name) as connection:
                connection.call({**request, wire.TYPE: wire.QUEUE})
        (self.folder / "gate").touch()
        self.settled_stats()
        self.assertEqual(self.shares("entries", "hits", "misses"), {"a": (1, 0, 1), "b": (1, 1, 0)})

    def test_an_evicted_entry_leaves_its_programs_share(self):
        self.restart("--max-size", "1M")
        self.play("old", SHADER)
        self.play("new", *(padded(n, 50_000) for n in range(12)))
        self.assertEqual(self.shares("entries", "bytes", "misses")["old"], (0, 0, 1))
        self.assertEqual({tuple(users) for users in self.users()}, {("new",)})

    def test_any_number_of_programs_stays_within_the_limit(self):
        self.restart("--max-size", "1M")
        for n in range(2500):
            self.play(f"{n}{'x' * 250}", SHADER)
        stats = self.stats()
        self.assertEqual((stats["store"], stats["set_aside"]), ("ok", 0))
        self.assertLessEqual(stats["bytes"], MIB)
        self.play("after", variant(1))
        self.assertEqual(self.users("--program", "after"), [["after"]])


class Names(Games):
    def run_as(self, file, *arguments):
        """A copy of spvctl stands for the program. The arguments come before its own."""
        program = self.folder / file
        shutil.copy(shutil.which("spvctl"), program)
        command = [*arguments, "instrument", self.write("in.spv", SHADER), "-o", "Other.EXE"]
        with program.open("rb") as opened:
            program.unlink()
            path = f"/proc/self/fd/{opened.fileno()}"
            subprocess.run(
                command,
                executable=path,
                pass_fds=[opened.fileno()],
                env=self.environment,
                cwd=self.folder,
                check=True,
                capture_output=True,
            )

    def test_it_is_the_executables_or_under_wine_that_of_the_exe(self):
        self.run_as("my game", "renamed")
        self.run_as("wine64-preloader", "C:\\Program Files\\Game\\Game.exe")
        self.run_as("wine", "/usr/bin/wine")
        self.assertEqual(self.users(), [["Game.exe", "Other.EXE", "my game"]])

    def test_a_client_that_gives_none_is_named_by_its_process(self):
        self.instrument(SHADER)
        self.assertEqual(self.users(), [[Path(sys.executable).resolve().name]])

    def test_it_stays_text(self):
        self.play(STRANGE, SHADER)
        with wire.Connection(self.socket, program=b"\x1b[2J\xff\n" + b"y" * 999) as connection:
            connection.call(wire.request(variant(1)))
        self.assertEqual(self.users(), [["?[2J? " + "y" * 249], [STRANGE]])
        self.ctl("clear", "--program", STRANGE)
        self.assertEqual(len(self.users()), 1)


class Entries(Games):
    def test_each_is_named_by_its_source_file_or_its_entry_point(self):
        def module(entry, debug=""):
            return modules.assemble(f"""
                OpCapability Shader
                OpMemoryModel Logical GLSL450
                OpEntryPoint GLCompute %main "{entry}"
                OpExecutionMode %main LocalSize 1 1 1
                {debug}
                %void = OpTypeVoid
                %signature = OpTypeFunction %void
                %main = OpFunction %void None %signature
                %start = OpLabel
                OpReturn
                OpFunctionEnd""")

        debug = '%no = OpString "a name" %file = OpString "fx/blur.hlsl" OpSource HLSL 600 %file'
        plain = module("Sharpen")
        swapped = b"".join(plain[at : at + 4][::-1] for at in range(0, len(plain), 4))
        self.play("game", module("main", debug), module("Across", debug), plain, swapped)
        entries = sorted(self.ctl_json("ls"), key=lambda entry: entry["name"])
        names = [entry["name"] for entry in entries]
        self.assertEqual(names, ["Sharpen", "Sharpen", "fx/blur.hlsl", "fx/blur.hlsl:Across"])
        self.assertIn("fx/blur.hlsl:Across", self.ctl("ls").stdout)
        self.assertRegex(self.ctl("show", entries[2]["key"]).stdout, "name +fx/blur.hlsl\n")

    def test_show_tells_apart_any_two_keys(self):
        layout = self.write(
            "layout.json", self.ctl("reflect", self.write("in.spv", SHADER)).stdout.encode()
        )
        choices = [
            [], ["--passes", "index"], ["--layout", layout], ["--entry", "main"],
            ["--entry-stages", "Compute"], ["--entry-stages", "compute, tessellation control"],
            ["--validate", "off"], ["--robust", "images"], ["--early-tests"], ["--no-hang-reports"],
            ["--subgroups", "ballots"], ["--subgroups", "all"],
            ["--root", "descriptor:7:0"], ["--root", "descriptor:7:1"],
            ["--root", "push-constant:64"], ["--unroll-budget", "2"], ["--array-limit", "2"],
        ]  # fmt: skip
        keys = [self.ctl_instrument(SHADER, *choice)["key"] for choice in choices]
        keys.append(self.ctl_instrument(variant(1))["key"])
        shown = [self.ctl_json("show", key)[0] for key in keys]
        outcome = {
            "key",
            "shader",
            "used",
            "hits",
            "result_bytes",
            "sites",
            "unchecked",
            "root",
            "validated",
        }
        inputs = {
            json.dumps({k: v for k, v in entry.items() if k not in outcome}) for entry in shown
        }
        self.assertEqual(len(inputs), len(keys))
        self.assertEqual([entry["entry_stages"] for entry in shown[3:6]], [0, 0x20, 0x22])
        self.assertEqual(self.ctl_instrument(SHADER, "--entry-stages", "34")["key"], keys[5])
        self.assertIn(
            "no", self.ctl_instrument(SHADER, "--entry-stages", "vertex", status=1)["error"]
        )
        self.assertIn(
            "not a stage", self.ctl("sites", "in.spv", "--entry-stages", "x", status=2).stderr
        )

    def test_all_and_its_list_are_one_key(self):
        spelt = "address,arith,bounds,diverge,image,index,local,loop,nan,operand,printf,uninit"
        lists = ["all", spelt, "ALL index", "all,cover", "cover," + spelt]
        keys = [self.ctl_instrument(SHADER, "--passes", names)["key"] for names in lists]
        self.assertEqual(keys, [keys[0]] * 3 + [keys[3]] * 2)
        self.assertEqual(sorted(e["passes"] for e in self.ctl_json("ls")), ["all", "all,cover"])

    def test_forget_removes_one_entry_from_everywhere(self):
        keys = [self.instrument(variant(n)).data(wire.KEY).hex() for n in range(2)]
        self.ctl("forget", keys[0][:10].upper())
        self.assertEqual([entry["key"] for entry in self.ctl_json("ls")], keys[1:])
        self.assertIn("no entry", self.ctl("forget", keys[0], status=1).stderr)
        self.assertIn("empty", self.ctl("forget", "", status=2).stderr)
        self.assertEqual([self.instrument(variant(n)).cached for n in range(2)], [False, True])


class Streams(Games):
    def spawn(self, *arguments, **streams):
        command = ["spvctl", *arguments]
        return subprocess.run(
            command,
            env=self.environment,
            cwd=self.folder,
            stderr=subprocess.PIPE,
            **{"stdout": subprocess.PIPE, **streams},
        )

    def test_a_dash_is_a_pipe_a_socket_or_a_file(self):
        self.two_games()
        piped = self.spawn("export", "-").stdout
        ours, theirs = (self.enterContext(end) for end in socket.socketpair())
        self.assertEqual(self.spawn("export", "-", stdout=theirs).returncode, 0)
        self.assertEqual(ours.recv(len(piped), socket.MSG_WAITALL), piped)
        self.assertFalse((self.folder / "-").exists())

        ours.sendall(piped)
        ours.shutdown(socket.SHUT_WR)
        file = self.enterContext(self.write("requests", b"skip" + piped).open("rb", buffering=0))
        file.seek(4)
        for source in ({"input": piped}, {"stdin": theirs}, {"stdin": file}):
            self.ctl("clear")
            self.assertIn(b"4 made", self.spawn("import", "-", **source).stdout)
            self.assertEqual(self.shares("entries"), {"quake": (2,), "Doom.exe": (3,)})
        self.assertIn(
            b"standard input: it is cut short", self.spawn("import", "-", input=piped[:-1]).stderr
        )

    def test_an_endless_stream_of_something_else_is_refused(self):
        with open("/dev/zero") as zeros:
            self.assertIn(b"did not write", self.spawn("import", "-", stdin=zeros).stderr)

    def test_an_export_is_not_written_to_a_terminal(self):
        ends = pty.openpty()
        refused = self.spawn("export", "-", stdout=ends[1])
        for end in ends:
            os.close(end)
        self.assertEqual(refused.returncode, 2)


if __name__ == "__main__":
    unittest.main()
