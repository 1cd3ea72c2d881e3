"""--error-exitcode means "checked, and clean", over every process of a run."""

import os
import signal
from pathlib import Path

from harness import OLD_LAVAPIPE, USUAL_FAULT, USUAL_RESULTS, main

GATE = ("--error-exitcode", "9")
ALONE = {"SPVD_ENABLE": "1", "SPVD_ERROR_EXITCODE": "9"}


def expect_unchecked(box, reason, *arguments, env=None):
    strict = box.spvctl_run(*GATE, *arguments, env=env)
    assert strict.status == 9 and f"the gate fails: {reason}" in strict.stderr, strict
    for lenient in (
        box.spvctl_run(*GATE, "--allow-unchecked", *arguments, env=env),
        box.spvctl_run(*GATE, *arguments, env={**(env or {}), "SPVD_ALLOW_UNCHECKED": "1"}),
        box.spvctl_run(*arguments, env=env),
    ):
        assert lenient.status == 0 and "the gate fails" not in lenient.stderr, lenient


def test_a_pass_that_the_driver_cannot_run(box):
    """Only an old lavapipe declines it, and says so with or without a gate."""
    program = ("--", "layer-app", "clean")
    is_old = OLD_LAVAPIPE in box.spvctl_run("--passes=default,hazard", *program).stderr
    named = box.spvctl_run(*GATE, "--passes=default,hazard", *program)
    implied = box.spvctl_run(*GATE, "--passes=all", *program)
    assert (named.status, implied.status) == (9 if is_old else 0, 0), (named, implied)
    assert all(("before Mesa 25" in run.stderr) == is_old for run in (named, implied))


def test_the_layer_never_loads(box):
    reason = "no process loaded the layer"
    expect_unchecked(box, reason, "true")
    expect_unchecked(box, reason, "env", "SPVD_DISABLE=1", "layer-app", "plain")
    expect_unchecked(box, reason, "env", "-u", "SPVD_ENABLE", "layer-app", "plain")


def test_every_shader_is_left_out(box):
    reason = "--only and --skip left out every shader"
    expect_unchecked(box, reason, "--only", "no-such-shader", "layer-app", "plain")
    expect_unchecked(box, reason, "--skip", "*", "layer-app", "draw")


def test_some_shaders_are_left_out(box):
    both = ("sh", "-c", "layer-app clean; layer-app draw")
    assert box.spvctl_run(*GATE, "--only", "compute", *both).status == 0


def test_a_program_without_shaders_passes(box):
    assert box.spvctl_run(*GATE, "--only", "fragment", "layer-app", "no-shader").status == 0


def test_one_process_has_no_daemon(box):
    script = f"layer-app clean; SPVD_SOCKET={box.folder}/none layer-app plain; layer-app clean"
    expect_unchecked(box, "1 shader ran unchecked: ", "sh", "-c", script)


def test_the_report_cannot_be_written(box):
    reason = "the report could not be written: "
    expect_unchecked(box, reason + "No space", "--report", "/dev/full", "layer-app", "clean")
    elsewhere = ("env", "SPVD_REPORT=absent/report", "layer-app", "clean")
    expect_unchecked(box, reason + "No such file", *elsewhere)


def test_a_fault_fails_the_lenient_gate(box):
    assert box.spvctl_run(*GATE, "--allow-unchecked", "layer-app", "plain").status == 9


def test_the_environment_alone(box):
    def status(**more):
        return box.start(["layer-app", "clean"], {**ALONE, **more}).finish().status

    assert status() == 0
    assert status(SPVD_ONLY="vertex") == 9
    assert status(SPVD_REPORT="/dev/full") == 9
    box.stop_daemon()
    assert status() == 9
    assert status(SPVD_ALLOW_UNCHECKED="1") == 0


def test_only_a_true_value_disables(box):
    for value in ("0", ""):
        assert box.spvctl_run(*GATE, "layer-app", "clean", env={"SPVD_DISABLE": value}).status == 0
        alone = box.start(["layer-app", "plain"], {**ALONE, "SPVD_DISABLE": value}).finish()
        assert alone.expect(USUAL_RESULTS, USUAL_FAULT).status == 9
    disabled = box.start(["layer-app", "clean"], {**ALONE, "SPVD_DISABLE": "1"}).finish()
    assert (disabled.status, disabled.stderr, disabled.records) == (0, "", []), disabled


def test_lists_as_people_type_them(box):
    for only in ("vertex, Compute ", "vertex COMPUTE", " *.frag  *PROBE.comp", "x,Probe Module"):
        outcome = box.spvctl_run("--only", only, "--passes", "Index, bounds", "layer-app", "named")
        assert outcome.summary["faults"] == 1, (only, outcome)
    for name in ("compute shadows", "shadow *"):
        assert box.spvctl_run("--skip", name, "layer-app", "named").summary["faults"] == 1, name


def test_an_empty_list_is_a_wrong_call(box):
    for text in ("", " ", ", ,"):
        for option in ("--passes", "--only", "--skip"):
            assert box.spvctl_run(option, text, "true").status == 2, (option, text)
    assert box.spvctl_run("--coverage", "c", "true", env={"SPVD_PASSES": ","}).status == 2


def test_the_socket_is_passed_on(box):
    box.stop_daemon()
    del os.environ["SPVD_SOCKET"]
    box.start_daemon()
    (box.folder / "other").mkdir()
    other = f"XDG_RUNTIME_DIR={box.folder}/other"
    box.spvctl_run("env", other, "layer-app", "plain").expect(USUAL_RESULTS, USUAL_FAULT)


def finish_after_notice(running):
    """The process that is left goes on only once spvctl has said that it waits."""
    assert "waiting for process" in next(s for s in running.process.stderr if "spvctl" in s)
    return running.finish("\n")


def test_it_waits_when_the_launcher_leaves(box):
    launcher = "exec 3<&0; layer-app paused <&3 | (read up; echo $up >up; cat) &"
    launcher += " until [ -s up ]; do sleep 0.05; done"
    outcome = finish_after_notice(box.start(["spvctl", "run", *GATE, "sh", "-c", launcher]))
    assert (outcome.status, outcome.summary["faults"]) == (9, 1)


def test_it_waits_for_a_detached_child(box):
    outcome = finish_after_notice(box.start(["spvctl", "run", *GATE, "layer-app", "detach"]))
    assert outcome.expect(USUAL_RESULTS, USUAL_FAULT).status == 9


def test_it_waits_for_what_has_yet_to_load_the_layer(box):
    late = "while kill -0 $$ 2>/dev/null; do sleep 0.01; done; exec layer-app no-shader"
    assert box.spvctl_run(*GATE, "sh", "-c", f"({late}) &").status == 0


def test_it_leaves_an_unrelated_daemon(box):
    script = "setsid sleep 1000 <&- >&- 2>&- & echo $!; layer-app clean"
    outcome = box.spvctl_run(*GATE, "sh", "-c", script)
    daemon = int(outcome.stdout.split()[0])
    assert Path(f"/proc/{daemon}/comm").read_text() == "sleep\n"
    os.kill(daemon, signal.SIGKILL)
    assert outcome.status == 0, outcome


def test_a_signal_ends_the_wait(box):
    running = box.start(["spvctl", "run", *GATE, "layer-app", "detach"])
    running.wait_for_line("paused")
    assert "waiting for process" in next(s for s in running.process.stderr if "spvctl" in s)
    running.process.terminate()
    assert running.process.wait(60) == 9
    outcome = running.finish("\n")
    assert outcome.status == 9 and "a process was still running" in outcome.stderr, outcome


def test_counts_come_from_a_child_that_dies(box):
    for ending in ("abort", "_exit"):
        outcome = box.spvctl_run(*GATE, "layer-app", "fault-in-child", ending)
        summaries = [record for record in outcome.records if record["kind"] == "summary"]
        assert sorted(summary["faults"] for summary in summaries) == [0, 1], outcome
        assert outcome.status == 9 and len({summary["pid"] for summary in summaries}) == 2


main(globals())
