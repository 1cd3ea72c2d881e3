"""What nan, uninit and diverge learn from the layer: subgroup operations, and attachments."""

from harness import USUAL_RESULTS, main

DIVERGE = ("--passes", "bounds,diverge")
NO_GREEN, NO_DEPTH, GREAT = "2 0.5", "16 0.5", "0 70000"
UNWRITTEN = {"kind": "uninitialized", "memory": "output", "path": "second", "severity": "error"}
OVERFLOW = {"kind": "non-finite", "what": "infinity", "line": 14, "other_line": 14}


def test_divergence_in_an_old_module_of_several_entry_points(box):
    outcome = box.run("diverge-1.1 0", *DIVERGE).expect([100, 100])
    assert not outcome.summary["unchecked"], outcome
    fault = {"kind": "nonuniform-index", "set": 1, "binding": 0, "index": 1}
    box.run("diverge-1.1 1", *DIVERGE).expect(None, fault)


def test_a_nan_names_the_function_that_made_it(box):
    outcome = box.run("grid lighting.comp 20 0 1 1 1", "--passes=nan")
    assert [report["text"] for report in outcome.reports] == ["normalize"], outcome
    assert "a NaN is made here, by normalize [non-finite]" in outcome.stderr


def test_a_program_of_vulkan_1_0_gets_no_ballots(box):
    outcome = box.run("diverge-1.0 0", *DIVERGE).expect([100, 100])
    assert outcome.summary["unchecked"] == 1 and "ballots" in outcome.stderr, outcome


def test_only_a_stage_that_has_ballots_gets_them(box):
    """Which those are depends on the device, so the validation layer is the judge."""
    outcome = box.run("ray-tracing", *DIVERGE).expect(USUAL_RESULTS, {"kind": "buffer-bounds"})
    assert outcome.summary["unchecked"] == ("ballots" in outcome.stderr), outcome


def attach(box, arguments, *reports):
    """The validation layer warns of an output without an attachment."""
    allowed = ["Undefined-Value-ShaderOutputNotConsumed"]
    box.run(arguments, "--passes", "nan,uninit", allowed=allowed).expect(None, *reports)


def check_attachments(box, scenario, way, *traps):
    attach(box, f"{scenario} {NO_GREEN} {way}", UNWRITTEN)
    attach(box, f"{scenario} {NO_DEPTH} {way}", {**UNWRITTEN, "path": "gl_FragDepth"})
    attach(box, f"{scenario} {GREAT} {way} half", OVERFLOW)
    attach(box, f"{scenario} {NO_DEPTH} {way} untested")
    for trap in traps:
        attach(box, f"{scenario} {NO_GREEN} {way} {trap}")


def test_attachments_of_a_subpass(box):
    check_attachments(box, "attach", "pass", "absent", "red", "masked", "ignored")


def test_attachments_of_dynamic_rendering(box):
    check_attachments(box, "attach", "", "absent", "red", "masked")


def test_attachments_that_a_secondary_inherits(box):
    check_attachments(box, "attach", "secondary", "absent", "red")


def test_attachments_of_a_library(box):
    check_attachments(box, "attach-extended", "pass library", "masked", "disabled")


def test_attachments_under_dynamic_state(box):
    check_attachments(box, "attach-extended", "dynamic", "masked", "disabled")


def test_attachments_of_shader_objects(box):
    traps = ("absent", "red", "masked", "disabled", "ignored")
    check_attachments(box, "attach-objects", "objects", *traps)


def test_attachments_at_other_locations(box):
    for way in ("swapped", "swapped secondary"):
        attach(box, f"attach-1.4 {NO_GREEN} {way} red", UNWRITTEN)
        attach(box, f"attach-1.4 {GREAT} {way} half")


def test_a_great_colour_that_no_half_takes_as_it_is(box):
    for traits in ("", "half masked", "half blended"):
        attach(box, f"attach {GREAT} {traits}")
    attach(box, f"attach {NO_GREEN} blended", UNWRITTEN)


main(globals())
