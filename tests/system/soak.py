"""Loads a private daemon for long, and fails unless its memory and descriptors stay flat.

usage: build/test-env python3 tests/system/soak.py CORPUS [SECONDS]
"""

import json
import statistics
import subprocess
import sys
import time
import unittest

from processes import descriptor_count, process_status
from service import Service

ROUNDS = 20


class Soak(Service):
    def test_memory_and_descriptors_stay_flat(self) -> None:
        seconds = float(sys.argv[2]) if len(sys.argv) > 2 else 600
        # Small, so that eviction and new hot maps happen throughout.
        self.start("--max-size", "32M", "--hot-map-size", "16M")
        command = ["spvd-load", "--corpus", sys.argv[1], "--clients", "8", "--rate", "1000"]
        command += ["--seconds", str(seconds / ROUNDS), "--hit-ratio", "0.9", "--json"]
        memory, descriptors = [], []
        print("round  requests  private KiB  descriptors  entries  disk KiB")
        for number in range(1, ROUNDS + 1):
            samples = []
            with subprocess.Popen(command, env=self.environment, stdout=subprocess.PIPE) as load:
                while load.poll() is None:
                    samples.append(process_status(self.daemon.pid, "RssAnon"))
                    time.sleep(0.2)
                figures = json.loads(load.communicate()[0])
            self.assertEqual((figures["errors"], figures["mismatches"]), (0, 0))
            stats = self.stats()
            memory.append(statistics.median(samples))
            descriptors.append(descriptor_count(self.daemon.pid) - stats["workers"])
            print(
                f"{number:5} {figures['requests']:9} {memory[-1]:12.0f} {descriptors[-1]:12}"
                f" {stats['entries']:8} {stats['bytes'] >> 10:9}",
                flush=True,
            )
        early, late = slice(ROUNDS // 4, ROUNDS // 2), slice(3 * ROUNDS // 4, ROUNDS)
        self.assertLess(max(memory[late]), max(memory[early]) + 1024)
        self.assertLessEqual(min(descriptors[late]), min(descriptors[early]))


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    unittest.main(argv=sys.argv[:1])
