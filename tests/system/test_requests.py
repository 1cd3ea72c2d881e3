"""The way of a request: hits and misses, bad input, validation, and the protocol."""

import array
import json
import struct
import subprocess
import unittest

import modules
import wire
from modules import SHADER, variant
from processes import wait_until
from service import Service

KERNEL = """
    OpCapability Addresses
    OpCapability Kernel
    OpMemoryModel Physical64 OpenCL
    OpEntryPoint Kernel %main "main"
    %void = OpTypeVoid
    %signature = OpTypeFunction %void
    %main = OpFunction %void None %signature
    %start = OpLabel
    OpReturn
    OpFunctionEnd"""
RECURSION = """
    %again = OpFunction %void None %signature
    %entry = OpLabel
    %inner = OpFunctionCall %void %again
    OpReturn
    OpFunctionEnd"""
VALUES = {"set": 0, "binding": 0, "type": "storage-buffer", "count": 4}
CHOICE = {"set": 1, "binding": 2, "type": "uniform-buffer"}


class Caching(Service):
    def test_a_miss_then_hits_from_another_process_and_after_a_restart(self):
        self.start()
        first = self.ctl_instrument(SHADER)
        code = self.output()
        self.assertEqual((first["status"], first["cached"]), ("ok", False))
        self.assertTrue(first["validated"])
        self.assertGreater(first["sites"], 0)
        self.assertGreater(len(code), len(SHADER))
        for step in (lambda: None, self.restart):
            step()
            self.assertEqual(self.ctl_instrument(SHADER), {**first, "cached": True})
            self.assertEqual(self.output(), code)
        stats = self.stats()
        self.assertEqual([stats[name] for name in ("hits", "jobs", "entries")], [1, 0, 1])

    def test_32_processes_asking_at_once_cause_one_job(self):
        self.start("--workers", "4", "--pass-timeout", "1h", program="spvd-faulty")
        source, gate = self.write("in.spv", SHADER), self.folder / "gate"
        command = ["spvctl", "instrument", source, "--entry", f"wait-for:{gate}", "--json", "-o"]
        askers = [
            subprocess.Popen(
                [*command, self.folder / f"{n}.spv"], env=self.environment, stdout=subprocess.PIPE
            )
            for n in range(32)
        ]
        try:
            wait_until(lambda: self.stats()["requests"] == 32, "all have asked")
        finally:
            gate.touch()
        lines = [json.loads(asker.communicate()[0]) for asker in askers]
        self.assertEqual(sorted(line["cached"] for line in lines), [False] + [True] * 31)
        self.assertEqual(len({(self.folder / f"{n}.spv").read_bytes() for n in range(32)}), 1)
        stats = self.stats()
        self.assertEqual((stats["jobs"], stats["joined"], stats["entries"]), (1, 31, 1))

    def test_output_depends_on_neither_order_nor_workers(self):
        paths = sorted((modules.BUILD / "shaders").glob("*.spv"))[::2]
        self.assertGreater(len(paths), 20)
        runs = []
        for workers, order in ((1, 1), (1, -1), (3, 1)):
            self.start("--workers", str(workers), "--cache", f"{self.cache}{len(runs)}")
            connection, results = self.connect(), {}
            numbers = list(range(len(paths)))[::order]
            for start in range(0, len(numbers), 6):
                batch = numbers[start : start + 6]
                for n in batch:
                    code = paths[n].read_bytes()
                    connection.send(wire.request(code, "", wire.VALIDATE_OFF, "all", n + 1))
                for reply in [connection.receive() for _ in batch]:
                    self.assertEqual(reply.failure, 0, reply.text)
                    results[reply.number(wire.ID)] = reply.body
            runs.append(results)
            self.stop()
        self.assertTrue(runs[0] == runs[1] == runs[2])

    def test_the_validation_mode_changes_the_key_but_not_the_code(self):
        self.start()
        keys, codes = set(), set()
        for mode in ("on", "strict", "off"):
            line = self.ctl_instrument(SHADER, "--validate", mode)
            self.assertEqual(line["validated"], mode != "off")
            keys.add(line["key"])
            codes.add(self.output())
        self.assertEqual((len(keys), len(codes)), (3, 1))


class BadInput(Service):
    def layout(self, name, *bindings):
        return "--layout", self.write(name, json.dumps({"bindings": bindings}).encode())

    def test_each_is_named_and_nothing_is_stored(self):
        self.start()
        recursive = modules.compute(body="%r = OpFunctionCall %void %again", functions=RECURSION)
        lacking = self.layout("lacking", VALUES)
        mistyped = self.layout("mistyped", VALUES, {**CHOICE, "type": "sampler"})
        cases = [
            (b"", (), "empty"),
            (SHADER[:-6], (), f"cut short.* byte {len(SHADER) - 6}"),
            (SHADER[:-4], (), r"at word \d+ .*cut short"),
            (SHADER[:12], (), "cut short.* byte 12"),
            (b"\x89PNG\r\n\x1a\n" + bytes(64), (), "not SPIR-V"),
            (b"#version 450\nvoid main() {}\n", (), "GLSL"),
            (b"; SPIR-V\nOpCapability Shader\nOpMemoryModel\n", (), "assembl"),
            (modules.assemble(KERNEL), (), "OpenCL"),
            (recursive, (), r"recursion.* at word \d+"),
            (SHADER, ("--entry", "absent"), "absent"),
            (SHADER, lacking, "lacks set 1, binding 2"),
            (SHADER, mistyped, "set 1, binding 2 the type .sampler."),
            (SHADER, self.layout("twice", VALUES, VALUES), "set 0, binding 0 twice"),
        ]
        for module, options, pattern in cases:
            with self.subTest(pattern):
                line = self.ctl_instrument(module, *options, status=1)
                self.assertEqual(line["status"], "error")
                self.assertRegex(line["error"], pattern)
                self.assertFalse((self.folder / "out.spv").exists())
        unknown = self.ctl_instrument(SHADER, "--passes", "index,bonds", status=2)
        self.assertRegex(unknown["error"], "'bonds'.*bounds")
        stats = self.stats()
        self.assertEqual((stats["entries"], stats["worker_deaths"]), (0, 0))
        self.assertEqual(self.ctl_instrument(SHADER)["status"], "ok")

    def test_a_byte_swapped_module_is_read(self):
        self.start()
        words = array.array("I", SHADER)
        words.byteswap()
        usual, swapped = self.ctl_instrument(SHADER), self.ctl_instrument(words.tobytes())
        self.assertEqual({**swapped, "key": ""}, {**usual, "key": ""})
        self.assertEqual(self.output()[:4], SHADER[:4])


class Validation(Service):
    def test_an_invalid_input_is_delivered_with_a_warning_that_is_cached(self):
        self.start()
        for cached in (False, True):
            line = self.ctl_instrument(modules.invalid())
            self.assertEqual((line["cached"], line["validated"]), (cached, False))
            self.assertRegex(line["warning"], "rejects the input.*FAdd")
            self.restart()
        strict = self.ctl_instrument(modules.invalid(), "--validate", "strict", status=1)
        self.assertIn("FAdd", strict["error"])
        self.assertNotIn("warning", self.ctl_instrument(modules.invalid(), "--validate", "off"))

    def test_invalid_output_of_a_valid_input_is_never_delivered(self):
        self.start(program="spvd-faulty")
        reply = self.call(wire.request(SHADER, "invalid"))
        self.assertEqual((reply.failure, reply.body), (wire.INTERNAL, b""))
        self.assertIn("invalid code of a valid module", reply.text)
        self.assertEqual(self.stats()["entries"], 0)


class Protocol(Service):
    def test_replies_overtake_a_slow_request_on_one_connection(self):
        self.start("--workers", "2", program="spvd-faulty")
        connection = self.connect()
        connection.send(wire.request(SHADER, f"wait-for:{self.folder}/gate", number=7))
        self.assertEqual(connection.call(wire.request(variant(1), number=8)).number(wire.ID), 8)
        (self.folder / "gate").touch()
        slow = connection.receive()
        self.assertEqual((slow.number(wire.ID), slow.failure), (7, 0))

    def test_a_frame_may_come_a_byte_at_a_time(self):
        self.start()
        connection = self.connect()
        for byte in wire.frame(wire.request(SHADER)):
            connection.socket.sendall(bytes([byte]))
        self.assertEqual(connection.receive().body, self.instrument(SHADER).body)

    def test_a_newer_client_is_understood_as_far_as_that_is_safe(self):
        self.start()
        connection = self.connect(greet=False)
        hello = connection.call({wire.TYPE: wire.HELLO, wire.VERSION: 2, 99: b"new"})
        self.assertEqual((hello.failure, hello.number(wire.VERSION)), (0, 1))
        self.assertEqual(self.connect().hello.number(wire.VERSION), 1, "as a release needs it")
        self.assertEqual(connection.call({wire.TYPE: 99}).failure, wire.UNSUPPORTED)
        option = {**wire.request(SHADER), wire.PARAMETERS: wire.pack({1: b"index\0", 99: 1})}
        self.assertEqual(connection.call(option).failure, wire.UNSUPPORTED)
        self.assertEqual(connection.call({**wire.request(SHADER), 99: 1}).failure, 0)

    def test_a_client_that_makes_no_sense_is_told_why_and_dropped(self):
        self.start()
        cases = [
            (wire.frame({wire.TYPE: wire.HELLO}), wire.UNSUPPORTED),
            (wire.frame(wire.request(SHADER)), wire.ARGUMENT),
            (struct.pack("<I", 0), wire.ARGUMENT),
            (struct.pack("<I", 5) + bytes.fromhex("dd04000000"), wire.ARGUMENT),
            (struct.pack("<I", 0xFFFFFFFF), wire.LIMIT),
        ]
        for data, failure in cases:
            with self.subTest(data[:12]):
                connection = self.connect(greet=False)
                connection.socket.sendall(data)
                self.assertEqual(connection.receive().failure, failure)
                self.assertRaises(ConnectionResetError, connection.receive)
        self.instrument(SHADER)


if __name__ == "__main__":
    unittest.main()
