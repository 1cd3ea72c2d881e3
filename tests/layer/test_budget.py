"""Under a budget a program has its own pipelines at once, and commands take turns at checks."""

import json
import os
import time

from harness import SPY, TIMEOUT_SECONDS, USUAL_FAULT, VALIDATION, has_validation_layer, main, skip


def faulty_pipelines(report):
    text = report.read_text() if report.exists() else ""
    return {json.loads(line).get("pipeline") for line in text.split("\n")[:-1]} - {None}


def run_until(box, scenario, is_done, *options):
    """A checked variant comes when it comes, so the program goes on until then."""
    command = ["spvctl", "run", *options, "--", "layer-app", *scenario.split()]
    running = box.start(command, VALIDATION if has_validation_layer() else {})
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not is_done(running.report) and running.process.poll() is None:
        assert time.monotonic() < deadline, running.finish()
        time.sleep(0.02)
    outcome = running.finish()
    assert outcome.status == 0, outcome
    assert all(line.startswith("message|spvd-") for line in outcome.lines("message|")), outcome
    return outcome


def has_both_faults(report):
    return faulty_pipelines(report) == {"common", "rare"}


def test_every_command_of_every_pipeline_gets_its_turn(box):
    outcome = run_until(box, "frames", has_both_faults, "--budget", "5%", "--proofs", "off")
    actions = {report["pipeline"]: report["action"] for report in outcome.reports}
    assert actions == {"common": "vkCmdDispatch #29", "rare": "vkCmdDispatch #40"}, outcome
    summary = outcome.summary
    assert 0 < summary["sampled_out"] < summary["commands"] and summary["unchecked"] == 0, outcome
    covered = summary["commands"] - summary["sampled_out"]
    assert f"the budget covered {covered} of {summary['commands']} commands" in outcome.stderr
    assert outcome.results == [300, 301, 302]


def test_a_proved_command_takes_no_turn(box):
    outcome = run_until(box, "frames", has_both_faults, "--budget", "5")
    assert outcome.summary["proved"] >= 39 and outcome.summary["faults"] == 2, outcome


def test_other_checks_of_one_command_work(box):
    passes = "default,nan,race,diverge,draw,operand,mismatch,loop"
    outcome = run_until(box, "frames", has_both_faults, "--budget", "50", "--passes", passes)
    assert outcome.summary["faults"] == 2 and outcome.summary["proved"] == 0, outcome


def test_nothing_waits_for_the_daemon_or_fails_the_gate(box):
    """Its one command is recorded before any checked variant can be there."""
    options = ("--budget", "5", "--error-exitcode", "9")
    outcome = box.run("steps-of-proof made look:2:13", *options, env=SPY).expect([313])
    assert outcome.stdout.index("compute pipeline as written") < outcome.stdout.index("made")
    assert "with checks" not in outcome.stdout.split("made")[0], outcome
    assert outcome.summary["commands"] == outcome.summary["sampled_out"] == 1, outcome


def test_no_variant_is_compiled_while_work_waits_for_the_host(box):
    """On lavapipe that would block the compiler's thread, and whoever waits for it."""
    if os.environ.get("SPVD_TEST_DRIVER"):
        skip("only lavapipe stops compiling while work runs")
    box.run("steps-of-proof host-event", "--budget", "5", env={}).expect([0], USUAL_FAULT)


def test_checks_across_commands_are_refused_by_name(box):
    for options, name in (
        (["--passes", "default,hazard"], "hazard"),
        (["--passes", "all"], "hazard or uninit"),
        (["--passes", "uninit"], "uninit"),
        (["--coverage", "lines.info"], "cover"),
    ):
        outcome = box.spvctl_run("--budget", "5", *options, "true")
        assert outcome.status == 2 and f"with {name}, which" in outcome.stderr, outcome
    for budget in ("0", "101", "-1", "five", "nan"):
        assert box.spvctl_run("--budget", budget, "true").status == 2


def test_graphics_pipelines_and_their_libraries_are_checked_later(box):
    def has_both_stages(report):
        return report.exists() and all(
            f'"{s}"' in report.read_text() for s in ("vertex", "fragment")
        )

    for traits in (
        "",
        "secondary",
        "libraries",
        "libraries masks",
        "inline derived",
        "libraries own-output",
    ):
        scenario = f"cutout-extended 4 4 7 until-the-end {traits}"
        outcome = run_until(box, scenario, has_both_stages, "--budget", "100")
        assert outcome.summary["faults"] == 2, outcome
        # A link that adds a part of its own keeps one variant, from its libraries' checked ones.
        assert (outcome.summary["sampled_out"] == 0) == ("own-output" in traits), outcome


if __name__ == "__main__":
    main(globals())
