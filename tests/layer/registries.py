"""registries.py LAYER_FOLDER VK_XML: the package is built on the system's vk.xml, and has to follow
all that this build follows."""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

from harness import skip

SYSTEM = Path("/usr/share/vulkan/registry/vk.xml")
layer, own = map(Path, sys.argv[1:])


def tables(xml: Path) -> dict[str, list[str]]:
    with tempfile.NamedTemporaryFile("r") as output:
        command: list[str | Path] = [
            sys.executable,
            layer / "vk/registry.py",
            xml,
            output.name,
            *layer.rglob("api*.h"),
        ]
        subprocess.run(command, check=True)
        macros = output.read().split("#define ")[1:]
    return {macro.split("(")[0]: re.findall(r"    X\((.*)\)", macro) for macro in macros}


def followed(xml: Path) -> set[str]:
    rows = tables(xml)
    sources = "".join(path.read_text() for path in layer.rglob("*.c"))
    actions = {row.split(",")[0] for row in rows["ACTIONS"]}
    hooked = actions | set(re.findall(r"(?:hook_|SIGNATURE_|DESTROYS\()(\w+)", sources))
    aliases = {row for row in rows["DEVICE_ALIASES"] if row.split(",")[0] in hooked}
    assert {"CmdDraw", "CmdDispatchIndirect2KHR"} <= actions
    assert "CmdDispatchBase, CmdDispatchBaseKHR" in aliases
    return actions | aliases | {*rows["FORMATS"], *rows["CHAINED_STRUCTS"]}


if not SYSTEM.exists() or SYSTEM.samefile(own):
    skip("there is only one vk.xml")
missing = followed(own) - followed(SYSTEM)
assert not missing, f"api.h lacks {sorted(missing)}"
