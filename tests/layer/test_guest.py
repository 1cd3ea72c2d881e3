"""The layer is a guest: the program's descriptors are its own, and reports arrive all the same."""

import os
import subprocess
from pathlib import Path

from harness import USUAL_FAULT, USUAL_RESULTS, main

ENABLE = {"SPVD_ENABLE": "1"}
FAULT_TEXT = "[buffer-bounds]"


def expect_own_files(box):
    assert [path.read_text() for path in box.folder.glob("own-*")] == ["mine\n"] * 8


def test_the_program_reuses_our_descriptors(box):
    command = ["layer-app", "reuse-descriptors", "3"]
    for outcome in (box.spvctl_run(*command), box.start(command, ENABLE).finish()):
        assert outcome.expect(USUAL_RESULTS, USUAL_FAULT).summary["faults"] == 1
        assert FAULT_TEXT in outcome.stderr
        expect_own_files(box)


def test_the_program_reuses_standard_error(box):
    command = ["layer-app", "reuse-descriptors", "2"]
    box.start(command, ENABLE).finish().expect(USUAL_RESULTS, USUAL_FAULT)
    expect_own_files(box)
    outcome = box.spvctl_run(*command).expect(USUAL_RESULTS, USUAL_FAULT)
    expect_own_files(box)
    assert FAULT_TEXT in outcome.stderr and "spvd: 1 fault" in outcome.stderr, outcome


def test_the_program_reuses_the_descriptor_that_names_the_report(box):
    program = "layer-app reuse-descriptors 3 5>>report"
    box.start(["sh", "-c", program], {**ENABLE, "SPVD_REPORT": "/dev/fd/5"}).finish()
    expect_own_files(box)
    box.start(["sh", "-c", f"spvctl run --report /dev/fd/5 {program}"]).finish()
    expect_own_files(box)
    assert (box.folder / "report").read_text().count('"buffer-bounds"') == 1


def test_a_file_takes_the_place_of_a_closed_standard_error(box):
    script = "spvctl run sh -c 'exec layer-app plain 2>saved' 2>&-"
    box.start(["sh", "-c", script]).finish().expect(USUAL_RESULTS, USUAL_FAULT)
    assert (box.folder / "saved").read_text() == ""


def test_standard_error_joins_standard_output(box):
    assert FAULT_TEXT in box.start(["layer-app", "stderr-to-stdout"], ENABLE).finish().stdout


def test_closed_streams_stay_closed(box):
    def run(start):
        outcome = box.start(["sh", "-c", f"{start} layer-app list-streams <&- 2>&-"]).finish()
        # The driver may take them, for files whose names end at random.
        return outcome, [Path(line.split(" ", 2)[2]).name[:6] for line in outcome.lines("stream")]

    for start in ("spvctl run --error-exitcode 9 --coverage c", "SPVD_ENABLE=1"):
        outcome, streams = run(start)
        assert outcome.status == (9 if "--error-exitcode" in start else 0), outcome
        assert streams == run("")[1] and len(streams) == 3, outcome
        assert outcome.expect(USUAL_RESULTS, USUAL_FAULT).summary["faults"] == 1


def test_a_report_waits_for_a_full_pipe(box):
    running = box.start(["layer-app", "fill-stderr"], ENABLE)
    running.wait_for_line("full")
    assert FAULT_TEXT in running.finish().stderr


def test_a_pipe_that_is_never_read_holds_nothing_up(box):
    running = box.start(["spvctl", "run", "layer-app", "fill-stderr"])
    running.wait_for_line("faulted")
    outcome = running.finish()
    assert outcome.stderr.count(FAULT_TEXT) == 1 and "spvd: 1 fault" in outcome.stderr, outcome


def test_a_pipe_without_a_reader_raises_no_signal(box):
    reader, writer = os.pipe()
    os.close(reader)
    env = {**os.environ, **ENABLE, "SPVD_REPORT": "/dev/stderr"}
    assert subprocess.run(["layer-app", "plain"], env=env, stderr=writer).returncode == 0


def test_the_program_changes_its_folder(box):
    box.start(["layer-app", "change-folder"], {**ENABLE, "SPVD_COVERAGE": "c"}).finish()
    assert "\nDA:" in (box.folder / "c").read_text()


main(globals())
