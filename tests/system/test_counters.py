"""What `stats` counts when several clients have run ahead of the daemon."""

import json
import signal
import struct
import unittest

import wire
from service import Service


class Counters(Service):
    def test_stats_count_the_hits_that_each_client_has_reported_before(self):
        self.start()
        reporters = [self.connect() for _ in range(4)]
        asker = self.connect()
        report = {wire.TYPE: wire.HITS, wire.BODY: bytes(16) + struct.pack("<I", 3)}
        self.daemon.send_signal(signal.SIGSTOP)
        try:
            for reporter in reporters:
                reporter.socket.sendall(wire.frame(report) * 250)
            asker.send({wire.TYPE: wire.STATS, wire.ID: 2})
        finally:
            self.daemon.send_signal(signal.SIGCONT)
        self.assertEqual(json.loads(asker.receive().text)["hot_hits"], 4 * 250 * 3)


if __name__ == "__main__":
    unittest.main()
