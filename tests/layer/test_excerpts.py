"""A report of a module without lines shows the instructions around its fault."""

import re
import shutil
import subprocess
from pathlib import Path

from harness import USUAL_FAULT, main

SHADERS = Path(shutil.which("layer-app") or "").parent.parent / "shaders"


def disassembly_around(variant, word):
    """By spirv-dis, which gives each instruction's offset in bytes."""
    module = SHADERS / f"layer-probe.comp{variant}.spv"
    text = subprocess.check_output(["spirv-dis", "--offsets", "--no-header", module], text=True)
    rows = re.findall(r"^ *(.*?) +; 0x([0-9a-f]+)$", text, re.MULTILINE)
    at = [int(offset, 16) for _, offset in rows].index(4 * word)
    return [("> " if n == at else "  ") + rows[n][0] for n in range(at - 5, at + 3)]


def test_with_the_names_that_the_module_has(box):
    for variant, has_names in ((".no-lines", True), (".stripped", False)):
        outcome = box.run(f"mesh {variant}", env={})
        (report,) = outcome.expect([0, 0], {"kind": "buffer-bounds", "count": 2}).reports
        lines = report["instructions"]
        assert lines == disassembly_around(variant, report["word"]), outcome
        assert "= OpLoad " in lines[5] and ("%inputs " in lines[4]) == has_names, outcome
        assert "  instructions:\n" + "".join(f"  {line}\n" for line in lines) in outcome.stderr


def test_from_the_cache_and_without_run(box):
    first, second = (
        box.start(["layer-app", "mesh", ".stripped"], {"SPVD_ENABLE": "1"}).finish()
        for _ in range(2)
    )
    assert second.reports[0]["instructions"] == first.reports[0]["instructions"]


def test_none_beside_a_line(box):
    outcome = box.run("plain", env={}).expect(None, {**USUAL_FAULT, "instructions": None})
    assert "instructions:" not in outcome.stderr and box.stats()["jobs"] == 1


def test_the_fault_arrives_though_the_daemon_has_gone(box):
    running = box.start(["layer-app", "mesh", ".stripped", "paused"], {"SPVD_ENABLE": "1"})
    running.wait_for_line("paused")
    box.stop_daemon()
    outcome = running.finish("\n").expect([0, 0], {"opcode": "OpLoad", "instructions": None})
    assert outcome.summary["unchecked"] == 0 and "no answer" not in outcome.stderr, outcome


main(globals())
