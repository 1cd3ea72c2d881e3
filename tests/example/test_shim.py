"""examples/shim on lavapipe, under Khronos' validation layer where that is installed."""

import os
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from processes import PATIENCE_SECONDS

import daemon

sys.path.insert(0, str(Path(__file__).parents[1] / "layer"))
from harness import VALIDATION, has_validation_layer

SHADERS = Path(sys.argv[1])
DRIVER_NOTICE = re.compile(r"^WARNING: lavapipe is not .*\n", re.MULTILINE)


class Shim(unittest.TestCase):
    maxDiff = None

    @classmethod
    def setUpClass(cls):
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory(dir="/tmp")))
        cls.environment = os.environ | daemon.private_paths(cls.folder)
        server = daemon.start(["spvd"], cls.environment, cls.folder / "log", cls.folder / "socket")
        cls.addClassCleanup(daemon.end, server)
        if has_validation_layer():
            # Its messages then go to standard output, which every test compares whole.
            cls.environment |= VALIDATION | {"VK_LAYER_DEBUG_ACTION": "VK_DBG_LAYER_ACTION_LOG_MSG"}

    def shim(self, shader, *scores, **variables):
        outcome = subprocess.run(
            ["example-shim", SHADERS / f"{shader}.comp.spv", *map(str, scores)],
            env=self.environment | variables,
            capture_output=True,
            text=True,
            timeout=PATIENCE_SECONDS,
        )
        return outcome.returncode, outcome.stdout, DRIVER_NOTICE.sub("", outcome.stderr)

    def test_it_is_silent_on_every_correct_score(self):
        self.assertEqual(self.shim("histogram", *range(100)), (0, "10 " * 9 + "10\n", ""))

    def test_it_reports_each_dispatch_that_meets_the_planted_bug(self):
        status, bins, reports = self.shim("histogram", 100, 5, 100, 99)
        self.assertEqual((status, bins), (1, "1 0 0 0 0 0 0 0 0 1\n"))
        self.assertEqual(reports.count("`histogram.bins[10]` is out of bounds"), 2)
        self.assertEqual(reports.count("binding 1: 4 bytes at offset 40, with 40 bound"), 2)
        self.assertEqual(re.findall(r"dispatch: (\d+)", reports), ["0", "2"])

    def test_a_dynamic_range_keeps_its_size_at_every_offset(self):
        status, bins, reports = self.shim("next_score", 1, 2, 4)
        self.assertEqual((status, bins), (1, "7 0 0 0 0 0 0 0 0 0\n"))
        self.assertEqual(reports.count("binding 0: 4 bytes at offset 4, with 4 bound"), 3)

    def test_a_stray_pointer_is_reported_and_does_not_crash(self):
        status, bins, reports = self.shim("stray_pointer", 2)
        self.assertEqual((status, bins), (1, "0 " * 9 + "0\n"))
        self.assertRegex(reports, r"\[address-range\]\n.*\n  4 bytes at 0x0*100000020\n")

    def test_it_says_why_it_cannot_run(self):
        nowhere = {"SPVD_SOCKET": str(self.folder / "no-socket")}
        for arguments, variables, cause in [
            (["histogram"], {}, "usage"),
            (["histogram", 101], {}, "from 0 to 100"),
            (["missing", 1], {}, "No such file"),
            (["histogram", 1], nowhere, "no daemon listens"),
        ]:
            status, bins, complaint = self.shim(*arguments, **variables)
            self.assertEqual((status, bins), (2, ""), complaint)
            self.assertIn(cause, complaint)

    @unittest.skipUnless(has_validation_layer(), "Khronos' validation layer is not installed")
    def test_the_validation_layer_is_watching(self):
        _, _, log = self.shim("histogram", 1, VK_LOADER_DEBUG="layer")
        self.assertIn('device layer "VK_LAYER_KHRONOS_validation"', log)


if __name__ == "__main__":
    unittest.main(argv=[sys.argv[0], *sys.argv[2:]])
