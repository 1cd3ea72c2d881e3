"""The files that the user names to spvctl run: nothing in them is lost or misread."""

import json
import os
import shutil
import subprocess
from pathlib import Path

from harness import main

ENABLE = {"SPVD_ENABLE": "1"}
SHADER = Path(__file__).parent / "shaders/layer-lines.comp"
GCOV = "TN:\nSF:x.c\nFN:1,f\nFNDA:1,f\nBRDA:1,0,0,-\nDA:1,1,c2hh\nend_of_record\n"
LINES_ALONE = "SF:y.py\r\nDA:7,0\r\nend_of_record"


def kinds(text):
    return [json.loads(line)["kind"] for line in text.splitlines() if line.startswith("{")]


def test_other_files_are_refused(box):
    victim = box.folder / "victim"
    texts = [b"notes\n", b'{"kind": "Pod"}\n', b"#!/bin/sh\n", b"TODO: all\n", b"\0" * 9]
    for text in [*texts, Path(shutil.which("spvctl")).read_bytes()]:
        victim.write_bytes(text)
        for option in ("--report", "--coverage"):
            outcome = box.spvctl_run(option, victim, "echo", "ran")
            assert (outcome.status, outcome.stdout) == (2, ""), (text[:20], outcome)
            assert "holds something else" in outcome.stderr
        env = {**os.environ, **ENABLE, "SPVD_REPORT": str(victim), "SPVD_COVERAGE": str(victim)}
        subprocess.run(["layer-app", "plain"], env=env, check=True, capture_output=True)
        assert victim.read_bytes() == text


def test_one_is_not_taken_for_the_other(box):
    box.spvctl_run("--report", "r", "--coverage", "c", "layer-app", "plain")
    before = [(box.folder / name).read_text() for name in "rc"]
    for report, coverage in ("cn", "nr", "nn"):
        assert box.spvctl_run("--report", report, "--coverage", coverage, "true").status == 2
    assert all(before) and [(box.folder / name).read_text() for name in "rc"] == before


def test_nothing_goes_until_the_program_has_started(box):
    files = ("--report", "r", "--coverage", "c")
    box.spvctl_run(*files, "layer-app", "plain")
    before = [(box.folder / name).read_text() for name in "rc"]
    for rest in (["./missing"], [box.folder], ["--passes", "bonds", "true"]):
        assert box.spvctl_run(*files, *rest).status != 0
        assert all(before) and [(box.folder / name).read_text() for name in "rc"] == before
    box.spvctl_run(*files, "true")
    assert [(box.folder / name).read_text() for name in "rc"] == ["", ""]


def test_runs_at_once_share_their_files(box):
    files = ("--report", "r", "--coverage", "c")
    first = box.start(["spvctl", "run", *files, "sh", "-c", "layer-app plain; echo up; read go"])
    first.wait_for_line("up")
    box.spvctl_run(*files, "layer-app", "draw")
    first.finish("\n")
    assert kinds((box.folder / "r").read_text())[:2] == ["buffer-bounds", "summary"]
    assert kinds((box.folder / "r").read_text()).count("summary") == 2
    assert (box.folder / "c").read_text().count("end_of_record") == 3


def test_streams_are_appended_to(box):
    for script in (
        "(echo first; spvctl run --report /dev/stderr layer-app plain; echo last) >log 2>&1",
        "(echo first; spvctl run --report /dev/stdout layer-app plain; echo last) | cat >log",
        "(echo first; spvctl run --report log layer-app plain; echo last) >log",
        "echo first >log; spvctl run --report /dev/fd/7 layer-app plain 7>>log; echo last >>log",
        "mkfifo p; spvctl run --report p layer-app plain & (echo first; cat p; echo last) >log",
    ):
        box.start(["sh", "-c", script]).finish()
        text = (box.folder / "log").read_text()
        assert kinds(text) == ["buffer-bounds", "summary"], (script, text)
        assert text.startswith("first\n") and text.endswith("\nlast\n"), (script, text)
    outcome = box.spvctl_run(
        "--coverage", "/dev/stdout", "--error-exitcode", "9", "layer-app", "clean"
    )
    assert outcome.status == 0 and outcome.lines("SF:") and outcome.lines("DA:"), outcome


def test_other_tools_keep_their_records(box):
    file = box.folder / "all.info"
    file.write_bytes((GCOV + LINES_ALONE).encode())

    def ours():
        text = file.read_bytes().decode()
        assert text.startswith(GCOV + LINES_ALONE + "\n"), text
        return [int(row.split(",")[1]) for row in text.split("TN:spvd")[1].split() if "DA:" in row]

    box.spvctl_run("--coverage", file, "layer-app", "clean")
    once = ours()
    box.start(["layer-app", "clean"], {**ENABLE, "SPVD_COVERAGE": str(file)}).finish()
    assert any(once) and ours() == [2 * count for count in once]
    box.spvctl_run("--coverage", file, "layer-app", "clean")
    assert ours() == once


def test_odd_paths_in_coverage(box):
    for name in (b"two\nlines", b"caf\xe9 \\ x"):
        folder = box.folder / os.fsdecode(name)
        folder.mkdir()
        shutil.copy(SHADER, folder)
        box.spvctl_run("--coverage", "c", "env", "-C", folder, "layer-app", "lines", SHADER.name)
        rows = (box.folder / "c").read_bytes().splitlines()
        (path,) = (row[3:] for row in rows if row.startswith(b"SF:"))
        assert Path(os.fsdecode(path)).read_text() == SHADER.read_text()
        assert all(row[2:3] == b":" for row in rows[:-1]), rows


def run_with_rules(box, rules, *command):
    (box.folder / "rules").write_bytes(rules.encode())
    return box.spvctl_run("--suppress", "rules", *command)


def test_suppressions_as_people_save_them(box):
    for rules in (
        "\ufeffkind=buffer-bounds\r\n",
        "# known\r\n\r\n\tKIND=Buffer-Bounds  Stage=COMPUTE set=[0-9]",
        "labels=a\\,b\nlabels=it's\nhash=0123456789ABCDEF\nline=[1-9]* shader=?*\n",
    ):
        summary = run_with_rules(box, rules, "layer-app", "plain").summary
        assert (summary["faults"], summary["suppressed"]) == (0, 1), rules


def test_suppressions_from_a_pipe(box):
    script = "echo kind=buffer-bounds | spvctl run --suppress /dev/stdin layer-app plain"
    assert box.start(["sh", "-c", script]).finish().summary["suppressed"] == 1


def test_a_rule_that_cannot_match(box):
    for word in (
        *("kind=buffer-bound", "kind=*s-bounds", "stage=pixel", "file=", "kind", "KIND=printf"),
        *('file="a.comp"', "file='a.comp'", "file=\u201ca.comp\u201d", "file=a.comp,", "file=a,b"),
        *(
            "line=7;",
            "file=a\u00a0line=7",
            "line=10-20",
            "line=07",
            "set=one",
            "hash=0x12*",
            "shader=1234",
        ),
    ):
        before = "kind=printf " if word == "KIND=printf" else ""
        outcome = run_with_rules(box, f"# known\r\nset=1\r\n{before}{word}\r\n", "echo", "ran")
        assert (outcome.status, outcome.stdout) == (2, ""), outcome
        assert f"rules:3: '{word}' " in outcome.stderr, outcome


main(globals())
