"""Tests on a private installation of the build that the first argument names."""

import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

PATIENCE = 120


class Installed(unittest.TestCase):
    build: Path
    prefix: Path

    @classmethod
    def setUpClass(cls) -> None:
        cls.build = Path(sys.argv[1])
        folder = cls.enterClassContext(tempfile.TemporaryDirectory(prefix="spvd-", dir="/tmp"))
        cls.prefix = Path(folder, "a 100% odd prefix")
        # Naming the component leaves the manifest of a real installation alone.
        options = ["--prefix", str(cls.prefix), "--component", "Unspecified"]
        subprocess.run(["cmake", "--install", cls.build, *options], check=True, capture_output=True)

    def setUp(self) -> None:
        folder = self.enterContext(tempfile.TemporaryDirectory(prefix="spvd-", dir="/tmp"))
        self.home = Path(folder)
        self.environment = {
            "PATH": f"{self.prefix}/bin:{os.environ['PATH']}",
            "HOME": folder,
            "XDG_RUNTIME_DIR": folder,
        }

    def attempt(self, *command: str | Path) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            command,
            env=self.environment,
            cwd=self.home,
            capture_output=True,
            text=True,
            timeout=PATIENCE,
        )

    def output(self, *command: str | Path) -> str:
        """Of a command that must succeed without a complaint."""
        outcome = self.attempt(*command)
        self.assertEqual((outcome.returncode, outcome.stderr), (0, ""), outcome)
        return outcome.stdout


def main() -> None:
    unittest.main(argv=[sys.argv[0], *sys.argv[2:]])
