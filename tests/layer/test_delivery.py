"""A real fault always arrives, once, and with its whole count."""

from harness import USUAL_FAULT, USUAL_RESULTS, main, printed_last, skip
from processes import wait_until

OTHER_BUFFER = {"kind": "buffer-bounds", "index": 3, "count": 1}
BAD_INDEX = {"kind": "descriptor-index", "count": 1}
# Command buffers in flight, and known faults in each.
CROWDS = ((1, 9000), (700, 20))


def suppress(box, rule):
    (box.folder / "rules").write_text(rule + "\n")
    return ("--suppress", "rules", "--error-exitcode", "9")


def start_and_await_fault(box, *scenario):
    """Returns once the fault is in the report file, while the program waits for input."""
    running = box.start(["spvctl", "run", "--", "layer-app", *scenario])
    running.wait_for_line("paused")
    wait_until(lambda: "buffer-bounds" in running.report.read_text(), "the fault comes")
    return running


def test_behind_repeats(box):
    for buffers, repeats in CROWDS:
        known = {**USUAL_FAULT, "count": buffers * repeats}
        box.run(f"crowd {buffers} {repeats}", env={}).expect(None, known, OTHER_BUFFER, BAD_INDEX)


def test_behind_suppressed_faults(box):
    for buffers, repeats in CROWDS:
        scenario = f"crowd {buffers} {repeats}"
        by_kind = box.run(scenario, *suppress(box, "kind=buffer-bounds"), env={}, status=9)
        by_kind.expect(None, BAD_INDEX)
        by_label = box.run(scenario, *suppress(box, "labels=known"), env={}, status=9)
        by_label.expect(None, OTHER_BUFFER, BAD_INDEX)
        assert by_kind.summary["suppressed"] == by_label.summary["suppressed"] == 1


def test_a_crowd_that_is_all_suppressed_by_its_pipeline_passes(box):
    outcome = box.run("noisy-pipeline and-a-clean-one", *suppress(box, "pipeline=noisy"), env={})
    assert outcome.expect([0, 313]).summary["suppressed"] == 12


def test_skipping_every_pipeline_that_runs_fails_the_gate(box):
    options = ("--skip", "noisy", "--error-exitcode", "9")
    alone = box.run("noisy-pipeline", *options, env={}, status=9)
    assert "--skip switched off every pipeline that ran" in alone.stderr
    box.run("noisy-pipeline and-a-clean-one", *options, env={}).expect(None)


def test_a_busy_submission_leaves_later_ones_their_room_to_print(box):
    outcome = box.run("print-after-many", env={})
    assert [record["kind"] for record in outcome.records] == ["printf"] * 10200 + ["summary"]


def test_behind_robust_accesses(box):
    for buffers, repeats in CROWDS:
        outcome = box.run(f"robust-crowd {buffers} {repeats}", env={})
        outcome.expect(None, {"severity": "warning"}, {"severity": "warning"}, BAD_INDEX)
        assert (outcome.summary["faults"], outcome.summary["robust_accesses"]) == (1, 2)


def test_a_buffer_made_anew_each_frame_has_one_fault(box):
    faults = [{"kind": "buffer-bounds", "index": index, "count": 5} for index in (0, 1)]
    box.run("buffers-each-frame").expect([0] * 10, *faults)


def test_pushed_buffers_are_named_and_told_apart(box):
    faults = [{"resource": f"mesh {number}", "count": 1} for number in range(30)]
    outcome = box.run("pushed-buffers").expect([0] * 30, *faults)
    assert outcome.stderr.count("[buffer-bounds]") == 20
    assert outcome.stderr.count("more than 20 resources") == 1


def test_one_module_in_two_pipelines_has_one_fault(box):
    box.run("two-layouts").expect([0, 0], {"kind": "buffer-bounds", "count": 2})


def test_labels_from_earlier_command_buffers(box):
    if box.start(["layer-app", "split-labels"]).finish().status != 0:
        skip("the driver does not survive this with no layer either, as Mesa 22.3 does not")
    labels = ("frame > shadows", "frame > lighting", "frame", None)
    box.run("split-labels", env={}).expect([0] * 4, *({"labels": text} for text in labels))


def test_while_the_work_stands_still(box):
    outcome = start_and_await_fault(box, "stalled").finish("\n")
    texts = [{"text": f"slot {slot} holds {value}"} for slot, value in enumerate((313, 0, 0))]
    printed_last(outcome).expect([313, 0, 0], {**USUAL_FAULT, "count": 2}, *texts)
    assert outcome.summary["failures"] == 2


def test_from_a_draw_that_ends_its_submission(box):
    for way in ("", "pass", "secondary") * 4:
        outcome = box.run(f"attach 2 0.5 polled {way}", "--passes", "uninit", env={})
        outcome.expect(None, {"kind": "uninitialized", "path": "second"})


def test_before_abort(box):
    outcome = start_and_await_fault(box, "unwaited", "abort").finish("\n")
    assert outcome.expect([], USUAL_FAULT).summary["faults"] == 1
    assert outcome.status == 128 + 6


def test_before_exit_without_handlers(box):
    outcome = start_and_await_fault(box, "unwaited", "exit").finish("\n")
    assert outcome.expect([], USUAL_FAULT).summary["faults"] == 1


def test_from_work_that_an_exit_handler_waits_for(box):
    summary = box.run("fault-during-exit", env={}).expect([], USUAL_FAULT).summary
    assert (summary["faults"], summary["unread_submissions"]) == (1, 0)


def test_from_a_forked_child(box):
    outcome = box.run("forked", env={}).expect(USUAL_RESULTS, USUAL_FAULT, USUAL_FAULT)
    parent, child = outcome.reports
    assert outcome.lines("child") == [f"child {child['pid']} ended with 0"], outcome
    assert parent["pid"] != child["pid"]
    assert [r["faults"] for r in outcome.records if r["kind"] == "summary"] == [1, 1]


def test_a_messenger_is_called_inside_a_command_and_may_exit(box):
    outcome = start_and_await_fault(box, "exiting-messenger").finish("\n")
    assert outcome.stdout.splitlines()[-2:] == ["spvd-buffer-bounds inside a command", "tidied"]
    assert outcome.status == 7
    assert outcome.expect([], USUAL_FAULT).summary["faults"] == 1


main(globals())
