"""spvd-load does what it is told, and its counts agree with the daemon's."""

import json
import socket
import threading
import unittest

import wire
from modules import padded
from service import Service

MODULES = 8
# A steady run ends by the clock, so this has to outlast any stall of the machine.
STEADY = ("--seconds", "5", "--rate", "40")


class Load(Service):
    def setUp(self):
        super().setUp()
        for n in range(MODULES):
            self.write(f"corpus/{n}.spv", padded(n, 400 * n))

    def load(self, *options, status=0):
        command = ["spvd-load", "--corpus", "corpus", "--clients", "2", "--validate", "off"]
        return self.tool(*command, *options, status=status)

    def figures(self, *options, status=0):
        return json.loads(self.load("--json", *options, status=status).stdout)

    def test_a_fixed_rate_and_hit_ratio(self):
        self.start()
        self.write("corpus/bad.spv", b"not a module, though long enough")
        got = self.figures(*STEADY, "--hit-ratio", "0.75")
        stats = self.stats()
        self.assertEqual((got["errors"], got["mismatches"], got["refused"]), (0, 0, 1))
        self.assertLessEqual(got["requests"], 200)
        self.assertEqual(got["requests"] + MODULES + 1, stats["requests"])
        self.assertEqual(got["miss"]["requests"] + MODULES + 1, stats["jobs"])
        self.assertEqual(got["hot"]["requests"], stats["hot_hits"])
        self.assertTrue(0 < got["miss"]["requests"] < got["hot"]["requests"])
        self.assertTrue(0 < got["p50_us"] <= got["p99_us"] <= got["max_us"])

    def test_skew_favours_one_module(self):
        self.start("--hot-map-size", "0")
        table = self.load(*STEADY, "--hit-ratio", "1", "--skew", "4").stdout
        self.assertRegex(table, r"hot hits +0 .*\nstored hits +[1-9].*\nmisses +0 ")
        self.assertRegex(table, r"us +\d+ #{40}\n")
        hits = [entry["hits"] for entry in self.ctl_json("ls")]
        self.assertGreater(max(hits), 0.7 * sum(hits))

    def test_a_storm_runs_each_shared_module_once(self):
        self.start()
        got = self.figures("--storm", "--clients", "4", "--overlap", "0.5", "--seconds", "60")
        self.assertEqual((got["requests"], got["mismatches"]), (4 * 4 + 4, 0))
        self.assertEqual(self.stats()["jobs"], 2 * MODULES)

    def test_prefetching_games_queue_all_and_then_fetch(self):
        self.start()
        got = self.figures("--prefetch", "--clients", "1", "--seconds", "60")
        counts = (got["requests"], got["miss"]["requests"], got["queued"]["requests"])
        self.assertEqual((counts, got["errors"], got["mismatches"]), ((MODULES,) * 3, 0, 0))
        self.assertEqual(self.stats()["jobs"], 2 * MODULES)
        self.assertIn(
            "\nqueueing ", self.load("--prefetch", "--clients", "4", "--seconds", "60").stdout
        )

    def test_a_wrong_reply_is_counted(self):
        self.start()
        listener = self.enterContext(socket.socket(socket.AF_UNIX))
        listener.bind(str(self.folder / "relay"))
        listener.listen()
        listener.settimeout(wire.PATIENCE)

        def relay(spoil):
            with wire.Connection(self.socket, greet=False) as client:
                # The accepted socket takes the place of its own, for the sake of the framing.
                client.socket.close()
                client.socket = listener.accept()[0]
                with wire.Connection(self.socket, greet=False) as daemon:
                    while client.socket.recv(1, socket.MSG_PEEK):
                        reply = daemon.call(client.receive().fields)
                        if spoil and reply.body:
                            reply.fields[wire.BODY] = reply.body[:-1] + b"\xff"
                        client.send(reply.fields)

        # One connection asks for the cache's name, one prepares the corpus, and one is measured.
        thread = threading.Thread(target=lambda: [relay(spoil) for spoil in (False, False, True)])
        thread.start()
        self.environment["SPVD_SOCKET"] = str(self.folder / "relay")
        got = self.figures("--clients", "1", *STEADY, "--hit-ratio", "1", status=1)
        thread.join()
        self.assertTrue(0 < got["mismatches"] == got["requests"])

    def test_what_it_cannot_do_is_explained(self):
        self.assertIn("no daemon", self.load(status=1).stderr)
        self.assertIn("from 0 to 1", self.load("--hit-ratio", "90", status=2).stderr)
        self.assertIn("absent", self.load("--corpus", "absent", status=1).stderr)


if __name__ == "__main__":
    unittest.main()
