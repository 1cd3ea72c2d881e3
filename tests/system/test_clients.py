"""Clients that misbehave delay no one else, and requests beyond a limit are refused."""

import contextlib
import json
import os
import resource
import signal
import socket
import struct
import threading
import unittest

import modules
import wire
from modules import SHADER, padded, variant
from processes import descriptor_count, process_status, wait_until
from service import MIB, SANITIZED, Service

NOBODY = 65534


class Clients(Service):
    def assert_others_are_served(self):
        self.assertEqual(self.ctl_instrument(variant(0x5EED))["status"], "ok")

    def assert_peak_memory_below(self, limit):
        # A sanitizer holds on to what is freed.
        if not SANITIZED:
            self.assertLess(process_status(self.daemon.pid, "VmHWM") << 10, limit)

    def test_stats_count_the_hits_that_were_reported_before(self):
        self.start()
        reporter, asker = self.connect(), self.connect()
        self.daemon.send_signal(signal.SIGSTOP)
        try:
            report = {wire.TYPE: wire.HITS, wire.BODY: bytes(16) + struct.pack("<I", 3)}
            reporter.socket.sendall(wire.frame(report) * 1000)
            asker.send({wire.TYPE: wire.STATS, wire.ID: 2})
        finally:
            self.daemon.send_signal(signal.SIGCONT)
        self.assertEqual(json.loads(asker.receive().data(wire.TEXT))["hot_hits"], 3000)

    def test_half_a_frame_holds_only_the_memory_that_was_sent(self):
        self.start()
        for _ in range(100):
            self.connect().socket.sendall(struct.pack("<I", 60 * MIB) + bytes(1000))
        self.connect().socket.sendall(b"\x10")
        self.assert_others_are_served()
        self.assert_peak_memory_below(32 * MIB)

    def test_large_half_frames_are_dropped_oldest_first(self):
        self.start()
        start = struct.pack("<I", 60 * MIB) + bytes(50 * MIB)
        hoarders = [self.connect() for _ in range(7)]
        for hoarder in hoarders:
            hoarder.socket.sendall(start)
        self.assertEqual(hoarders[0].receive().failure, wire.LIMIT)
        self.assertEqual(self.stats()["dropped_clients"], 2)
        self.assert_others_are_served()
        self.assert_peak_memory_below(300 * MIB)

    def test_a_client_that_never_reads_is_not_read_either(self):
        self.start()
        request = wire.request(padded(1, 100_000))
        expected = self.call(request).body
        deaf, sent = self.connect(), 0
        deaf.socket.settimeout(0.3)
        with self.assertRaises(TimeoutError):
            while sent < 1000:
                deaf.send(request)
                sent += 1
        self.assert_others_are_served()
        self.assert_peak_memory_below(32 * MIB)
        deaf.socket.settimeout(wire.PATIENCE)
        self.assertEqual({deaf.receive().body for _ in range(sent)}, {expected})

    def test_clients_that_vanish_leave_nothing_behind(self):
        self.start("--workers", "1")
        self.assert_others_are_served()
        observer = self.connect()

        def stats():
            return json.loads(observer.call({wire.TYPE: wire.STATS}).text)

        # The jobs that are left behind start more workers, and each of those has a socket.
        def descriptors():
            return descriptor_count(self.daemon.pid) - stats()["workers"]

        wait_until(lambda: stats()["connections"] == 1, "spvctl has gone")
        before = descriptors()
        for n in range(200):
            data = wire.frame(wire.request(variant(n))) + wire.frame({wire.TYPE: wire.STATS})
            with wire.Connection(self.socket) as leaver:
                leaver.socket.sendall(data[: len(data) - n % 4 * n])
        wait_until(lambda: stats()["connections"] == 1, "all have gone")
        self.settled_stats()
        wait_until(lambda: descriptors() <= before, "all are closed")
        self.assertEqual(self.ctl_instrument(SHADER)["status"], "ok")
        self.assertEqual(self.stats()["worker_deaths"], 0)

    def test_a_flood_leaves_room_for_others(self):
        self.start("--workers", "1")
        messages = [
            lambda n: wire.request(variant(n)),
            lambda n: {wire.TYPE: wire.STATS},
            lambda n: {wire.TYPE: wire.HITS, wire.BODY: struct.pack("<16sI", b"%d" % n, 1) * 100},
        ]

        def send(connection, message):
            with contextlib.suppress(OSError):
                for start in range(0, 1 << 31, 50):
                    burst = (wire.frame(message(n)) for n in range(start, start + 50))
                    connection.socket.sendall(b"".join(burst))

        def drain(connection):
            with contextlib.suppress(OSError):
                while connection.socket.recv(MIB):
                    pass

        flooders, threads = [self.connect() for _ in messages], []
        for flooder, message in zip(flooders, messages, strict=True):
            threads.append(threading.Thread(target=send, args=(flooder, message)))
            threads.append(threading.Thread(target=drain, args=(flooder,)))
        for thread in threads:
            thread.start()
        try:
            wait_until(lambda: self.stats()["jobs"] > 100, "the flood is under way")
            self.assert_others_are_served()
            self.assertLessEqual(self.stats()["queued"], 32)
        finally:
            for flooder in flooders:
                flooder.socket.shutdown(socket.SHUT_RDWR)
            for thread in threads:
                thread.join()
        self.assert_peak_memory_below(48 * MIB)

    def test_descriptors_that_a_client_passes_are_not_kept(self):
        self.start()
        connection = self.connect()
        stats = {wire.TYPE: wire.STATS, wire.ID: 2}
        connection.call(stats)
        before = descriptor_count(self.daemon.pid)
        for _ in range(20):
            hello = wire.frame({wire.TYPE: wire.HELLO, wire.VERSION: 1})
            socket.send_fds(connection.socket, [hello], [0, 1, 2])
            connection.receive()
        # A frame's descriptor is closed after its reply, and before the next frame is read.
        connection.call(stats)
        self.assertLessEqual(descriptor_count(self.daemon.pid), before)

    def check_connection_limit(self):
        hogs = [self.connect(greet=False) for _ in range(150)]
        refusal = hogs[-1].receive()
        self.assertEqual(refusal.failure, wire.LIMIT)
        self.assertRegex(refusal.text, r"limit of \d+ connections")
        self.assert_others_are_served()

    def test_a_process_that_takes_every_connection_gives_way(self):
        self.start("--max-connections", "16")
        self.check_connection_limit()

    def test_a_process_that_takes_every_descriptor_gives_way(self):
        self.start(before_exec=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64)))
        self.check_connection_limit()

    # Only root can become another user.
    if os.geteuid() == 0:

        def test_another_users_process_is_refused(self):
            self.start()
            self.folder.chmod(0o755)
            self.socket.chmod(0o777)
            os.seteuid(NOBODY)
            try:
                stranger = self.connect(greet=False)
            finally:
                os.seteuid(0)
            self.assertEqual(stranger.receive().failure, wire.PERMISSION)
            self.assertRaises(ConnectionResetError, stranger.receive)

        def test_another_users_daemon_is_sent_nothing(self):
            listener = self.enterContext(socket.socket(socket.AF_UNIX))
            listener.bind(str(self.socket))
            os.seteuid(NOBODY)
            try:
                listener.listen()
            finally:
                os.seteuid(0)
            self.assertIn("another user", self.ctl("stats", status=1).stderr)
            self.assertEqual(self.enterContext(listener.accept()[0]).recv(100), b"")


class Limits(Service):
    """Each refusal comes from a worker that survived, with 256 MiB and 10 s."""

    def setUp(self):
        super().setUp()
        self.start("--worker-memory", "256M", "--pass-timeout", "10")

    def tearDown(self):
        self.assertEqual(self.stats()["worker_deaths"], 0)

    def assert_refused(self, module, pattern):
        reply = self.call(wire.request(module))
        self.assertEqual(reply.failure, wire.LIMIT, reply.text)
        self.assertRegex(reply.text, pattern)

    def test_the_size_of_a_module(self):
        module = SHADER.ljust(64 * MIB + 4, b"\0")
        self.assert_refused(module, "64 MiB")
        self.assertIn("64 MiB", self.ctl_instrument(module, status=1)["error"])

    def test_the_id_bound(self):
        self.assert_refused(SHADER[:12] + b"\xff" * 4 + SHADER[16:], "bound")

    def test_the_number_of_bindings(self):
        bindings = [{"set": 0, "binding": n, "type": "sampler"} for n in range(65537)]
        layout = self.write("layout", json.dumps({"bindings": bindings}).encode())
        self.assertIn("65536", self.ctl_instrument(SHADER, "--layout", layout, status=1)["error"])

    def test_deep_nesting_costs_no_stack(self):
        depth = 50_000
        annotations = ["OpDecorate %buffer DescriptorSet 0", "OpDecorate %buffer Binding 0"]
        annotations += [f"OpMemberDecorate %level{n + 1} 0 Offset 0" for n in range(depth)]
        annotations += [f"OpDecorate %level{depth} Block"]
        types = ["%level0 = OpTypeFloat 32"]
        types += [f"%level{n + 1} = OpTypeStruct %level{n}" for n in range(depth)]
        types += [f"%pointer = OpTypePointer StorageBuffer %level{depth}"]
        types += ["%buffer = OpVariable %pointer StorageBuffer"]
        body = f"%all = OpLoad %level{depth} %buffer"
        module = modules.compute("\n".join(annotations), "\n".join(types), body)
        reply = self.call(wire.request(module, validation=wire.VALIDATE_OFF))
        self.assertIn(reply.failure, (0, wire.LIMIT), reply.text)

    def test_output_growth(self):
        annotations = """
            OpDecorate %buffer DescriptorSet 0
            OpDecorate %buffer Binding 0
            OpDecorate %Block Block
            OpMemberDecorate %Block 0 Offset 0"""
        types = """
            %zero = OpConstant %uint 0
            %Block = OpTypeStruct %uint
            %block_pointer = OpTypePointer StorageBuffer %Block
            %word_pointer = OpTypePointer StorageBuffer %uint
            %buffer = OpVariable %block_pointer StorageBuffer"""
        body = "%word = OpAccessChain %word_pointer %buffer %zero\nOpStore %word %zero"
        module = modules.compute(annotations, types, body)
        store, ending = module[-20:-8], module[-8:]
        self.assert_refused(module[:-8] + store * 2_000_000 + ending, "MiB|large|ids")


if __name__ == "__main__":
    unittest.main()
