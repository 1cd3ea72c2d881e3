"""Other people's programs give the same output with the layer as without, and no report.

SPVD_PASSES chooses other passes than the default.
"""

from __future__ import annotations

import contextlib
import os
import shutil
import subprocess
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from harness import SPY, VALIDATION, Box, Outcome, has_validation_layer, main, skip

LAYER = ["spvctl", "run", "--"]
SCREEN_BYTES = 640 * 640 * 4
FILTERS = (
    "format=yuv420p,hwupload,nlmeans_vulkan=r=5:p=3,gblur_vulkan,bwdif_vulkan,"
    "scale_vulkan=w=256:h=192,hwdownload,format=yuv420p"
)


def require(*programs: str) -> None:
    for program in programs:
        if not shutil.which(program):
            skip(f"{program} is not installed")


def expect_checked(outcome: Outcome, least_shaders: int) -> None:
    outcome.expect(None)
    assert outcome.summary["instrumented"] >= least_shaders, outcome
    assert outcome.summary["unchecked"] == 0, outcome


@contextlib.contextmanager
def screen(box: Box) -> Iterator[Path]:
    """Sets DISPLAY to a new X server, and yields the file that ends with its pixels."""
    command = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-nocursor", "-screen", "0"]
    command += ["640x640x24", "-fbdir", str(box.folder)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            os.environ["DISPLAY"] = ":" + str(int(server.stdout.readline()))
            yield box.folder / "Xvfb_screen0"
        finally:
            server.terminate()


def first_frame(box: Box, command: Sequence[str]) -> bytes:
    with screen(box) as path:
        running = box.start(command, {**SPY, "SPY_FAILURE": "one-frame"})
        try:
            running.wait_for_line("presented")
            deadline, earlier = time.monotonic() + 60, b""
            while (pixels := path.read_bytes()[-SCREEN_BYTES:]) != earlier or len(set(pixels)) < 50:
                assert time.monotonic() < deadline, "the window shows no picture"
                earlier = pixels
                time.sleep(0.2)
            return pixels
        finally:
            running.finish()


def test_vkcube(box: Box) -> None:
    require("vkcube", "Xvfb")
    command = ["vkcube", "--c", "100", "--present_mode", "0"]
    assert first_frame(box, LAYER + command) == first_frame(box, command)
    printing = {**VALIDATION, "VK_LAYER_DEBUG_ACTION": "VK_DBG_LAYER_ACTION_LOG_MSG"}
    printing["VK_LOADER_DEBUG"] = "layer"
    env = printing if has_validation_layer() else {}
    with screen(box):
        alone, checked = (box.start(start + command, env).finish() for start in ([], LAYER))
    assert (checked.status, checked.stdout) == (0, alone.stdout), checked
    assert not env or 'device layer "VK_LAYER_KHRONOS_validation"' in checked.stderr, checked
    expect_checked(checked, 2)


def test_ffmpeg(box: Box) -> None:
    program = os.environ.get("SPVD_FFMPEG", "ffmpeg")
    require(program)
    command = [program, "-nostdin", "-v", "error", "-init_hw_device", "vulkan=vk:0"]
    command += ["-filter_hw_device", "vk", "-f", "lavfi", "-i", "testsrc2=s=320x240:r=25"]
    command += ["-frames:v", "2", "-vf", FILTERS, "-f", "md5", "-"]
    alone, checked = (box.start(start + command).finish() for start in ([], LAYER))
    assert alone.lines("MD5="), alone
    assert (checked.status, checked.stdout) == (0, alone.stdout), checked
    expect_checked(checked, 4)


if __name__ == "__main__":
    main(globals())
