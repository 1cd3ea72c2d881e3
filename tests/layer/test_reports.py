"""What reports say, where they go, and how they are chosen."""

import re

from harness import SPY, USUAL_FAULT, main, skip

NAMES = {
    "action": "vkCmdDispatch #1",
    "labels": "frame > lighting",
    "command_buffer": "frame commands",
    "queue": "main queue",
    "pipeline": "probe pipeline",
    "module": "probe module",
    "descriptor_set": "probe set",
    "resource": "lights",
}


def test_a_clean_run_prints_one_line(box):
    outcome = box.run("clean", "--error-exitcode", "9").expect([313])
    assert outcome.stdout == "results 313\n"
    assert outcome.stderr == "spvd: 0 faults; 1 of 1 shader instrumented, 2 sites, 0 unchecked\n"


def test_only_a_true_value_disables_the_layer(box):
    def run(value):
        return box.start(
            ["layer-app", "clean"], {"SPVD_ENABLE": "1", "SPVD_DISABLE": value}
        ).finish()

    for value in ("0", ""):
        assert run(value).expect([313]).summary["instrumented"] == 1
    disabled = run("1").expect([313])
    assert (disabled.status, disabled.stderr, disabled.records) == (0, "", []), disabled


def test_names_and_labels(box):
    outcome = box.run("named").expect([313, 0, 0], {**USUAL_FAULT, **NAMES, "count": 2})
    for key, value in NAMES.items():
        assert f"  {key.replace('_', ' ')}: {value}\n" in outcome.stderr, outcome
    (message,) = (line.split("|") for line in outcome.lines("message"))
    assert message[1:3] == ["spvd-buffer-bounds", "0x1000"]
    assert {"object lights", "object probe pipeline", "label lighting"} <= set(message)
    assert message[-1] == outcome.stderr.splitlines()[0]


def test_nearest_live_buffer(box):
    (report,) = box.run("address-past-the-end").expect([109, 0], {"kind": "address-range"}).reports
    start = int(report["address"], 16) - 40
    assert report["nearest_buffer"] == f"vertices (live, 40 bytes at {start:#x}), offset 40"


def test_nearest_freed_buffer(box):
    (report,) = box.run("address-freed").expect([109, 0], {"kind": "address-range"}).reports
    start = int(report["address"], 16) - 8
    assert report["nearest_buffer"] == f"vertices (freed, 40 bytes at {start:#x}), offset 8"


def test_printf(box):
    texts = [{"kind": "printf", "text": f"slot {slot} holds 101"} for slot in (0, 1)]
    outcome = box.run("printf", "--error-exitcode", "9").expect([101, 101], *texts)
    assert re.search(r"^layer-probe.comp:\d+: slot 1 holds 101$", outcome.stderr, re.MULTILINE)
    assert len(outcome.lines("message|spvd-printf|0x10|")) == 2


def test_exit_without_teardown(box):
    for scenario in ("exit-at-once", "exit-at-once late-handler"):
        assert box.run(scenario, env={}).expect([], USUAL_FAULT).summary["faults"] == 1


def test_instance_destroyed_before_its_device(box):
    if box.start(["layer-app", "leak-device", "idle"]).finish().status != 0:
        skip("this driver does not survive it with no layer either")
    assert box.run("leak-device", env={}).expect([], USUAL_FAULT).summary["faults"] == 1


def test_killed(box):
    outcome = box.run("killed", env={}, status=128 + 9).expect([], USUAL_FAULT)
    assert outcome.summary["faults"] == 1
    assert "ended by a signal: Killed\nspvd: 1 fault; 1 of 1" in outcome.stderr


def test_device_lost(box):
    outcome = box.run("lost", env={**SPY, "SPY_FAILURE": "lost-device"})
    outcome.expect([], USUAL_FAULT, {"kind": "stalled", "what": "device-lost"})
    assert outcome.lines("waited") == ["waited -4"]


def test_chosen_and_skipped(box):
    def instrumented(*options):
        summary = box.run("named-clean", *options, env={}).expect([313]).summary
        assert summary["instrumented"] + summary["unchecked"] == 1
        return summary["instrumented"]

    digits = box.run("plain", env={}).reports[0]["hash"]
    for pattern in (digits, "probe m*", "vertex,compute", "*.comp"):
        assert (instrumented("--only", pattern), instrumented("--skip", pattern)) == (1, 0), pattern
    assert (instrumented("--only", "fragment"), instrumented("--skip", "fragment")) == (0, 1)


def test_skipped_by_pipeline_name(box):
    outcome = box.run("named-clean", "--skip", "probe pipeline").expect([313])
    assert "switched off by --skip" in outcome.stderr


def test_suppressions(box):
    def run(rules, status):
        (box.folder / "rules").write_text(rules)
        options = ("--suppress", "rules", "--error-exitcode", "9")
        return box.run("named", *options, env={}, status=status)

    hidden = run("# known\n\nkind=buffer-bounds file=*.comp set=1 # ours\n", 0).expect([313, 0, 0])
    assert (hidden.summary["faults"], hidden.summary["suppressed"]) == (0, 1)
    run("kind=buffer-bounds set=0\n", 9).expect(None, {"labels": "frame > lighting"})
    run("labels=*lighting\n", 9).expect(None, {"labels": "frame > bloom"})
    assert "rules:2: 'colour=red' is not a known" in run("set=1\ncolour=red\n", 2).stderr


def test_a_bad_format_is_reported_once_whether_or_not_it_runs(box):
    warnings = ({"kind": "printf-format", "line": line, "stage": "compute"} for line in (8, 9))
    outcome = box.run("bad-formats").expect([], *warnings, {"kind": "printf", "text": "1"})
    assert (outcome.summary["warnings"], outcome.summary["faults"]) == (2, 0), outcome


main(globals())
