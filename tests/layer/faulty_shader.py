"""A shader that tests of `spvctl report` edit and rebuild, as its author would."""

from __future__ import annotations

import os
import shutil
import subprocess
from pathlib import Path

from harness import Box

# Each choice of `layer-app lines` has one fault. The marks at the ends of lines are for tests.
SOURCE = """#version 450
layout(local_size_x = 3) in;
layout(set = 0, binding = 0) buffer Results { uint results[]; };
layout(set = 0, binding = 0) buffer Ratios { float ratios[]; };
layout(push_constant) uniform Push { uint slot, choice, word; };
shared uint tile[3];

void main()
{
    uint table[4] = uint[](10, 11, 12, 13), value = 0;
    uint me = gl_LocalInvocationIndex;
    if (choice == 0)
        value = table[word] + max(word, 1); // local
    if (choice == 1)
        results[word] = 7; // overrun
    if (choice == 2) {
        float ratio = float(word) / float(word); // made
        value = 1;
        ratios[8 + me] = ratio + 1.0; // out
    }
    if (choice == 3) {
        tile[me] = word + me; // write
        value = tile[(me + 1) % 3]; // read
    }
    // more
    if (me == 0)
        results[slot] = value;
}
"""
LOCAL, OVERRUN, NAN, RACE = "0 9", "1 100000", "2 0", "3 0"


def line_of(mark: str, source: str = SOURCE) -> int:
    return next(n for n, line in enumerate(source.splitlines(), 1) if line.endswith("// " + mark))


def build(box: Box, source: str = SOURCE, flag: str = "-g", name: str = "faulty.comp") -> str:
    """Returns the start of a scenario. The flag is glslang's, or empty for names alone."""
    (box.folder / name).parent.mkdir(parents=True, exist_ok=True)
    (box.folder / name).write_text(source, errors="surrogateescape")
    command = ["glslangValidator", "-V", "--quiet", *flag.split(), name, "-o", "faulty.spv"]
    subprocess.run(command, cwd=box.folder, check=True)
    shaders = Path(shutil.which("layer-app") or "").resolve().parent.parent / "shaders"
    return "lines " + os.path.relpath(box.folder / "faulty", shaders)


def last_report(box: Box) -> Path:
    return box.folder / f"report-{box.runs}.jsonl"


def spvctl(box: Box, *arguments: str | Path, status: int = 0) -> subprocess.CompletedProcess[str]:
    done = subprocess.run(
        ["spvctl", *arguments], cwd=box.folder, capture_output=True, text=True, check=False
    )
    assert done.returncode == status, done
    return done
