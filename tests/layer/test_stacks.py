"""--stacks leads from a fault to the host's calls, and --break stops at it."""

import os
import re
import shutil
import signal
import subprocess
from pathlib import Path

from harness import USUAL_FAULT, main, skip_on_old_lavapipe

SOURCE = Path(__file__).resolve().parent / "app/stacks.c"
TRAPPED = 128 + signal.SIGTRAP
# lavapipe before 25 reads a destroyed buffer when its set is bound, with no layer too. That is
# fatal once the buffer's heap memory is used again, as by the compilation of a variant.
NO_LATE_COMPILING = "--proofs=off"


def marked(function, comment):
    lines = SOURCE.read_text().splitlines()
    (number,) = (n for n, text in enumerate(lines, 1) if text.endswith(f"/* {comment} */"))
    return function, number


def stacks_of(report):
    return {("other " if s.get("other") else "") + s["what"]: s["frames"] for s in report["stacks"]}


def own_calls(frames):
    return [
        (f["function"], f["line"]) for f in frames if f.get("file", "").endswith("app/stacks.c")
    ]


def functions(frames):
    return [frame.get("function") for frame in frames]


def only_stacks(box, scenario, kind, *options, **more):
    outcome = box.run(scenario, "--stacks", *options, env={}, **more)
    return stacks_of(skip_on_old_lavapipe(outcome).expect(None, {"kind": kind}).reports[0])


def test_a_use_after_free_has_all_four(box):
    outcome = box.run("mesh buffer", "--stacks", NO_LATE_COMPILING, env={})
    (report,) = outcome.expect([0, 0], {"kind": "descriptor-destroyed", "count": 2}).reports
    stacks = stacks_of(report)
    assert {what: own_calls(frames)[0] for what, frames in stacks.items()} == {
        "recorded": marked("dispatch", "records"),
        "written": marked("bind_mesh", "writes"),
        "created": marked("load_mesh", "creates"),
        "destroyed": marked("unload_mesh", "destroys"),
    }
    assert own_calls(stacks["recorded"])[1] == marked("draw_mesh", "inlines")
    for what, frames in stacks.items():
        assert "main" in functions(frames) and "libVkLayer_spvd" not in str(frames), frames
        printed = re.search(rf"^  the \w+ was {what} at:\n((?:    .*\n)+)", outcome.stderr, re.M)
        assert printed and len(printed[1].splitlines()) == len(frames), outcome
        for frame, line in zip(frames, printed[1].splitlines(), strict=True):
            if "line" in frame:
                assert line == "    {function} {file}:{line}".format(**frame), outcome


def test_none_unless_asked_for_and_none_for_a_message(box):
    unasked = box.run("mesh buffer", NO_LATE_COMPILING, env={})
    for outcome in (unasked, box.run("printf", "--stacks", env={})):
        assert outcome.reports and not any("stacks" in report for report in outcome.reports)
        assert " at:\n" not in outcome.stderr, outcome


def test_a_live_resource_was_not_destroyed(box):
    stacks = only_stacks(box, "mesh", "buffer-bounds")
    assert list(stacks) == ["recorded", "written", "created"]
    assert own_calls(stacks["created"])[0] == marked("load_mesh", "creates")


def test_freed_memory_under_a_copied_descriptor(box):
    stacks = only_stacks(box, "mesh memory copied", "descriptor-destroyed")
    assert own_calls(stacks["written"])[0] == marked("copy_descriptor", "copies")
    assert own_calls(stacks["destroyed"])[0] == marked("unload_mesh", "destroys")
    assert "gpu_allocate" in functions(stacks["created"])


def test_a_freed_address(box):
    stacks = only_stacks(box, "address-freed", "address-range")
    assert list(stacks) == ["recorded", "created", "destroyed"]
    assert "make_buffer" in functions(stacks["created"])
    assert "gpu_destroy" in functions(stacks["destroyed"])


def test_a_pushed_descriptor(box):
    report = box.run("pushed-buffers", "--stacks", env={}).reports[0]
    first = {what: functions(frames)[0] for what, frames in stacks_of(report).items()}
    assert (first["written"], list(first)) == ("pushed_buffers", ["recorded", "written", "created"])


def test_a_descriptor_in_a_heap(box):
    stacks = only_stacks(box, "in-heap - destroyed", "descriptor-destroyed")
    assert list(stacks) == ["recorded", "written", "created", "destroyed"]
    assert "gpu_destroy" in functions(stacks["destroyed"])


def test_both_commands_that_lack_a_barrier(box):
    stacks = only_stacks(box, "steps fill:1 read:1", "missing-barrier", "--passes", "hazard")
    assert list(stacks) == ["recorded", "other recorded", "created"]
    assert stacks["recorded"][0]["address"] != stacks["other recorded"][0]["address"]


def test_without_run_the_addresses_serve_addr2line(box):
    outcome = box.start(["layer-app", "mesh"], {"SPVD_ENABLE": "1", "SPVD_STACKS": "1"}).finish()
    frames = stacks_of(outcome.reports[0])["recorded"]
    assert all(set(frame) == {"object", "address"} for frame in frames), frames
    frame = next(frame for frame in frames if frame["object"].endswith("/layer-app"))
    assert "    {object}+{address}\n".format(**frame) in outcome.stderr
    place = subprocess.check_output(["addr2line", "-e", frame["object"], frame["address"]])
    assert re.search(rb"stacks\.c:(\d+)", place)[1] == b"%d" % marked("dispatch", "records")[1]


def test_with_a_closed_standard_stream(box):
    """The layer then unwinds with glibc."""
    outcome = box.spvctl_run("--stacks", "--", "sh", "-c", "exec layer-app mesh <&-")
    frames = stacks_of(outcome.reports[0])["recorded"]
    assert own_calls(frames)[0] == marked("dispatch", "records")


def test_a_program_with_less_debug_info(box):
    """The copy lies in a folder whose name has to be escaped."""
    program = box.folder / 'a "b"\x1b' / "game"
    program.parent.mkdir()
    original = Path(shutil.which("layer-app"))
    (box.folder / "shaders").symlink_to(original.parent.parent / "shaders")

    def recorded(*options):
        subprocess.check_call(["objcopy", *options, original, program])
        outcome = box.spvctl_run("--stacks", "--", program, "mesh")
        assert "\x1b" not in outcome.stderr, outcome
        frames = stacks_of(outcome.reports[0])["recorded"]
        return next(frame for frame in frames if frame["object"] == str(program))

    assert recorded("--remove-section=.debug_aranges")["line"] == marked("dispatch", "records")[1]
    named = recorded("--strip-debug")
    assert named["function"].startswith("draw_mesh") and "line" not in named, named
    assert set(recorded("--strip-all")) == {"object", "address"}


def test_run_leaves_nothing_behind_however_long_its_folder(box):
    folder = box.folder / ("long" * 40)
    folder.mkdir()
    outcome = box.run("mesh", "--stacks", env={"XDG_RUNTIME_DIR": str(folder)})
    assert "draw_mesh" in functions(stacks_of(outcome.reports[0])["recorded"])
    missing = box.spvctl_run("--stacks", "--", "./absent", env={"XDG_RUNTIME_DIR": str(folder)})
    assert missing.status == 127 and not list(folder.glob("spvd-run-*"))


def test_break_comes_after_the_first_error_is_out(box):
    outcome = box.run("mesh", "--break", env={}, status=TRAPPED)
    outcome.expect([], {"kind": "buffer-bounds", "count": 1})
    assert "[buffer-bounds]" in outcome.stderr and not outcome.lines("waited"), outcome


def test_break_ignores_warnings_and_suppressed_errors(box):
    assert box.run("bad-formats", "--break", env={}).summary["warnings"] == 2
    (box.folder / "rules").write_text("kind=buffer-bounds\n")
    assert box.run("mesh", "--break", "--suppress", "rules", env={}).summary["suppressed"] == 1


def test_break_in_work_that_nobody_waits_for(box):
    running = box.start(["spvctl", "run", "--break", "--", "layer-app", "unwaited", "exit"])
    running.process.wait()
    assert running.finish().expect([], USUAL_FAULT).status == TRAPPED


def test_gdb_stops_once_and_goes_on(box):
    gdb = ["gdb", "-nx", "-batch", "-readnever", "-ex", "run", "-ex", "continue", "--args"]
    # The leak checker does not work under a debugger.
    env = {"DEBUGINFOD_URLS": "", "LSAN_OPTIONS": os.getenv("LSAN_OPTIONS", "") + ":detect_leaks=0"}
    command = ["spvctl", "run", "--break", "--", *gdb, "layer-app", "buffers-each-frame"]
    outcome = box.start(command, env, mixed=True).finish()
    events = re.findall(r"\[buffer-bounds\]\n  |signal SIGTRAP|exited normally", outcome.stdout)
    error = "[buffer-bounds]\n  "
    assert events == [error, "signal SIGTRAP", error, "exited normally"], outcome


main(globals())
