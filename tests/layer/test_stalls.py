"""`stalled` names what is known of work that stands still, and no more.

On a busy machine any command may stand still for a moment, so the tests wait for the report of the
one that is held, and ask of the others only that their commands have run."""

import json
import os
import time

from harness import SPY, TIMEOUT_SECONDS, VALIDATION, has_validation_layer, main, skip

# Three of the layer's looks, where it needs two.
LONG_ENOUGH_SECONDS = 1
RUNNING = "this command was running"


def start(box, steps, *options, env=None):
    if "held" in steps and os.environ.get("SPVD_TEST_DRIVER"):
        skip("a shader that spins until the host writes would hang a GPU")
    env = env or (VALIDATION if has_validation_layer() else {})
    command = ["spvctl", "run", "--stall-ms=1", *options, "--", "layer-app", "stall"]
    return box.start([*command, *steps.split()], env)


def reports_so_far(running):
    return [json.loads(line) for line in running.report.read_text().split("\n")[:-1]]


def await_stall(running, action):
    """Returns its report, and the program's outcome once it has been let go."""
    running.wait_for_line("holding")
    deadline = time.monotonic() + TIMEOUT_SECONDS / 2
    while time.monotonic() < deadline:
        reports = reports_so_far(running)
        if reports and reports[-1]["action"] == action:
            break
        time.sleep(0.02)
    outcome = running.finish("\n")
    assert outcome.status == 0 and reports and reports[-1]["action"] == action, outcome
    assert all(line.startswith("message|spvd-") for line in outcome.lines("message|")), outcome
    return reports[-1], outcome


def expect(report, **wanted):
    assert {key: report.get(key) for key in wanted} == wanted, report


def test_long_work_is_named_and_goes_on(box):
    command = ["spvctl", "run", "--stall-ms=1", "--breadcrumbs", "--error-exitcode=9"]
    running = box.start([*command, "--", "layer-app", "toil"], {})
    deadline, found = time.monotonic() + TIMEOUT_SECONDS / 2, []
    while not found and time.monotonic() < deadline:
        time.sleep(0.02)
        reports = reports_so_far(running) if running.report.exists() else []
        found = [report for report in reports if report.get("action") == "vkCmdDispatch #1"]
    outcome = running.finish("")
    assert outcome.status == 0 and found, outcome
    expect(found[0], text=RUNNING, pipeline="layer-toil.comp", last_finished="vkCmdDispatch #0")


def test_the_running_dispatch_and_the_last_that_finished(box):
    steps = "dispatch-a dispatch-b held-dispatch dispatch-c"
    running = start(box, steps, "--stacks", "--error-exitcode=9")
    report, outcome = await_stall(running, "vkCmdDispatch #2")
    expect(report, kind="stalled", what="timeout", severity="warning", limit=1, text=RUNNING)
    expect(report, labels="held-dispatch", pipeline="layer-hold.comp", last_action=None)
    expect(report, last_finished="vkCmdDispatch #1", last_finished_label="dispatch-b")
    assert "take_step" in [frame.get("function") for frame in report["stacks"][0]["frames"]]
    assert f"warning: work has not finished after 1 ms [stalled]\n  {RUNNING}\n" in outcome.stderr


def test_the_draws_of_a_render_pass(box):
    steps = "begin draw-a end begin draw-b held-draw draw-c end dispatch-d"
    report, _ = await_stall(start(box, steps), "vkCmdDraw #1")
    expect(report, labels="draw-b", last_action="vkCmdDraw #3", last_finished="vkCmdDraw #0")
    assert "one of 3 commands" in report["text"]


def test_a_suspended_pass_is_one(box):
    steps = "dispatch-a suspending draw-b end resuming held-draw end"
    report, _ = await_stall(start(box, steps), "vkCmdDraw #1")
    expect(report, last_action="vkCmdDraw #2", last_finished="vkCmdDispatch #0")


def test_in_a_secondary_command_buffer(box):
    steps = "begin draw-a end dispatch-b secondary dispatch-c held-dispatch execute dispatch-d"
    report, _ = await_stall(start(box, steps), "vkCmdDispatch #0")
    expect(report, labels="dispatch-c", last_action="vkCmdDispatch #1")
    expect(report, last_finished="vkCmdDispatch #1", last_finished_label="dispatch-b")


def test_without_breadcrumbs_the_whole_batch_is_named(box):
    steps = "begin draw-a draw-b end flush simultaneous dispatch-c held-dispatch dispatch-d"
    report, _ = await_stall(start(box, steps), "vkCmdDispatch #0")
    expect(report, labels="dispatch-c", last_action="vkCmdDispatch #2")
    expect(report, last_finished="vkCmdDraw #1, in an earlier submission")
    assert "one of 3 commands" in report["text"]


def test_a_command_buffer_that_is_recorded_again_starts_anew(box):
    steps = "begin draw-a end begin draw-b end flush held-dispatch dispatch-c"
    expect(await_stall(start(box, steps), "vkCmdDispatch #0")[0], text=RUNNING)


def test_a_wait_for_a_semaphore_is_none(box):
    for steps in ("await held-dispatch submit", "await submit-nothing held-dispatch submit"):
        running = start(box, steps + " pause signal")
        running.wait_for_line("paused")
        time.sleep(LONG_ENOUGH_SECONDS)
        early = reports_so_far(running)
        running.process.stdin.write("\n")
        running.process.stdin.flush()
        expect(await_stall(running, "vkCmdDispatch #0")[0], text=RUNNING, last_finished=None)
        assert early == []


def test_none_before_its_time_or_when_switched_off(box):
    for limit in ("0", "3600000"):
        running = start(box, "held-dispatch", f"--stall-ms={limit}")
        running.wait_for_line("holding")
        time.sleep(LONG_ENOUGH_SECONDS)
        running.finish("\n").expect([])


def lose_device(box, steps):
    env = {**SPY, "SPY_FAILURE": "lost-when-asked"}
    running = start(box, steps, "--stall-ms=3600000", "--error-exitcode=9", env=env)
    running.wait_for_line("holding")
    outcome = running.finish("l")
    assert outcome.lines("status") == ["status -4"], outcome
    return outcome


def test_a_lost_device_names_only_what_had_started(box):
    outcome = lose_device(box, "dispatch-a held-dispatch dispatch-b submit dispatch-c")
    lost = {"kind": "stalled", "what": "device-lost", "severity": "error", "text": RUNNING}
    outcome.expect([], {**lost, "labels": "held-dispatch", "last_finished_label": "dispatch-a"})
    assert outcome.status == 9


def test_a_lost_device_that_had_finished_has_none(box):
    lose_device(box, "dispatch-a flush").expect([])


main(globals())
