"""The installed example shim builds and runs as the installed manual says, word for word."""

import os
import re

from installed import Installed, main

DRIVER = ["VK_DRIVER_FILES", "VK_ICD_FILENAMES", "MESA_SHADER_CACHE_DISABLE", "NODEVICE_SELECT"]
# What lavapipe says of itself.
DRIVER_NOTICE = re.compile(r"^WARNING: lavapipe is not .*\n", re.MULTILINE)


class Example(Installed):
    maxDiff = None

    def blocks(self, language):
        page = (self.prefix / "share/doc/spvd/docs/shim.md").read_text()
        return re.findall(rf"^```{language}\n(.*?)^```", page, re.MULTILINE | re.DOTALL)

    def follow_the_manual(self, build_step, prefix):
        self.addCleanup(self.attempt, "spvctl", "stop")
        self.environment |= {name: os.environ[name] for name in DRIVER} | {"PREFIX": str(prefix)}
        [session] = self.blocks("console")
        commands = re.findall(r"^\$ (.*\n)", session, re.MULTILINE)
        promised = re.sub(r"(?m)^\$ .*\n", "", session)
        self.assertIn("[buffer-bounds]", promised)

        script = f"{{\n{build_step}}} >build.log\nexec 2>&1\n{''.join(commands)}"
        self.assertEqual(DRIVER_NOTICE.sub("", self.output("bash", "-ec", script)), promised)

    def test_with_cmake(self):
        with_cmake, _ = self.blocks("sh")
        self.follow_the_manual(with_cmake, self.prefix)

    def test_with_pkg_config(self):
        # A shell splits what pkg-config prints at the spaces of the real prefix.
        (self.home / "prefix").symlink_to(self.prefix)
        _, with_pkg_config = self.blocks("sh")
        self.follow_the_manual(with_pkg_config, self.home / "prefix")


if __name__ == "__main__":
    main()
