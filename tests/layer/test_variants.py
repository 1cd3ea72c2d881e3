"""A draw takes a variant of its shaders where that cannot show, and else the program's own.
Either way the results are those without the layer, and each fault is found once."""

import os

from harness import OLD_LAVAPIPE, SPY, main

# The pipelines or fragment shaders that the driver draws with, numbered as it made them.
OWN = [0, 0, 0]
EARLY = [1, 1, 1]
PROBED = [1, 2, 1, 2, 1, 2]
# Under the default checks, a lean pipeline would come first and shift those numbers.
NO_PROOFS = ("--proofs", "off")

CLEAN = "1 2 0"
VISIBLE, HIDDEN = 7, 1  # pixels that the second instance does not cut out
OVERRUN = {"kind": "buffer-bounds", "offset": 16, "limit": 16}


def drawn_with(outcome):
    return [int(line.split()[-1]) for line in outcome.lines("draw with")]


def in_fragment(pixel):
    return {**OVERRUN, "stage": "fragment", "invocation": [pixel % 4, pixel // 4, 0], "count": 1}


def scenario_for(traits):
    if "objects" in traits.split():
        return "cutout-objects"
    extended = {"inline", "captured", "masks", "libraries", "indexed"}
    return "cutout-extended" if extended & {*traits.split()} else "cutout"


def expect(box, traits, pipelines, pixel=VISIBLE, allowed=(), unchecked=()):
    """Runs it clean, and then with a fault in each stage."""
    scenario = scenario_for(traits)
    plain = box.start(["layer-app", scenario, *CLEAN.split(), *traits.split()]).finish()
    assert plain.status == 0 and plain.results, plain
    clean = box.run(f"{scenario} {CLEAN} {traits}", "--passes", "all,track", allowed=allowed)
    assert clean.results == plain.results, (plain, clean)
    reasons = {each["reason"]: each for each in clean.summary.get("reasons", [])}
    declined = reasons.pop(OLD_LAVAPIPE, {"accesses": 0})["accesses"]
    assert clean.summary["faults"] == 0 and [*reasons] == [*unchecked], clean
    assert clean.summary["unchecked"] == declined + len(unchecked), clean

    faulty = box.run(f"{scenario} 4 4 {pixel} {traits}", "--passes", "all,track", env=SPY)
    assert drawn_with(faulty) == pipelines, faulty
    faults = {report["stage"]: report for report in faulty.reports if "severity" in report}
    assert {key: faults["fragment"][key] for key in in_fragment(pixel)} == in_fragment(pixel), (
        faulty
    )
    assert faults["vertex"]["count"] == 1, faulty
    assert faulty.summary["faults"] == faulty.summary["failures"] == 2, faulty
    assert faulty.summary["shaders"] == faulty.summary["instrumented"] == 2, faulty
    return faulty


def test_a_draw_that_writes_depth_follows_its_probe(box):
    for traits in ("", "indirect", "secondary"):
        expect(box, traits, PROBED)
    expect(box, "shadow", PROBED, allowed=["Undefined-Value-ShaderOutputNotConsumed"])


def test_inline_modules_have_variants_too(box):
    expect(box, "inline", PROBED)


def test_a_draw_that_writes_no_depth_is_tested_early(box):
    expect(box, "read-only", EARLY)
    expect(box, "read-only stencil unwritten", EARLY)


def test_alpha_to_coverage_is_as_a_discard(box):
    expect(box, "uncut coverage", PROBED)
    expect(box, "uncut coverage read-only", EARLY)


def test_a_draw_without_tests_has_no_variants(box):
    expect(box, "untested", OWN, HIDDEN)
    expect(box, "untested dynamic", OWN, HIDDEN)
    expect(box, "always", OWN, HIDDEN)


def test_a_fragment_that_its_own_draw_lets_in_is_checked(box):
    for state in ("", "dynamic"):
        expect(box, f"not-equal {state}", OWN, HIDDEN)
        expect(box, f"stencil {state}", PROBED)
    expect(box, "stencil read-only", PROBED)
    expect(box, "stencil dynamic one-face", PROBED)


def test_dynamic_state_outlasts_the_probe(box):
    expect(box, "dynamic", PROBED)
    expect(box, "dynamic read-only", PROBED)


def test_dynamic_masks_are_judged_at_each_draw(box):
    expect(box, "masks", PROBED)
    expect(box, "masks uncut occlusion", EARLY)
    expect(box, "masks uncut coverage", OWN)
    for shader in ("", "uncut"):
        outcome = box.run(f"cutout-extended {CLEAN} masks masked-out {shader}", *NO_PROOFS, env=SPY)
        assert drawn_with(outcome) == OWN


def test_libraries_are_linked_into_variants(box):
    expect(box, "libraries stencil", PROBED)
    expect(box, "libraries own-output masks occlusion", [1, 2, 0, 1, 2])
    expect(box, "libraries uncut", EARLY)
    expect(box, "libraries uncut coverage", OWN)
    expect(box, "libraries stores", OWN)


def test_shader_objects_have_variants(box):
    expect(box, "objects stencil", PROBED)
    expect(box, "objects uncut", EARLY)
    expect(box, "objects occlusion", [1, 2, 0, 1, 2])
    expect(box, "objects stores", OWN)


def test_linked_shader_objects_change_together(box):
    expect(box, "objects linked occlusion", [1, 2, 0, 1, 2])
    expect(box, "objects linked uncut", EARLY)


def test_a_query_counts_one_late_draw(box):
    expect(box, "occlusion", [1, 2, 0, 1, 2])
    expect(box, "statistics", [1, 2, 0, 1, 2])
    expect(box, "occlusion indexed read-only", [1, 0, 1])


def test_a_query_may_be_inherited(box):
    # lavapipe counts such a query, but does not offer the feature.
    lacks_feature = [
        "VUID-VkCommandBufferInheritanceInfo",
        "VUID-vkCmdExecuteCommands-commandBuffer-00101",
    ]
    expect(box, "secondary occlusion", OWN, allowed=lacks_feature)


def test_no_store_or_print_is_repeated(box):
    expect(box, "stores", OWN)
    printed = [r for r in expect(box, "prints", OWN).reports if r["kind"] == "printf"]
    assert len(printed) == 3, printed


def test_no_transform_feedback_is_repeated(box):
    unchecked = ["hazards are not looked for in vkCmdBeginTransformFeedbackEXT"]
    expect(box, "captured", OWN, unchecked=unchecked)


def test_a_derivative_has_variants_of_its_own(box):
    expect(box, "derived", [4, 5] * 3)


def test_a_guarded_read_gives_the_same_picture_either_way(box):
    probed, late = (box.run(f"cutout 4 4 {VISIBLE} {traits}") for traits in ("", "statistics"))
    assert probed.results == late.results[:-1], (probed, late)
    assert probed.results != box.run(f"cutout {CLEAN}").results


def test_a_hidden_fragment_is_not_shaded(box):
    for traits in ("", "read-only"):
        box.run(f"cutout 1 4 {HIDDEN} {traits}").expect(None)


def test_a_probe_reports_under_its_pipelines_shader_id(box):
    (probed,) = box.run(f"cutout 1 4 {VISIBLE}").reports
    (late,) = box.run(f"cutout 1 4 {VISIBLE} statistics").reports
    assert probed == {**late, "pid": probed["pid"]}
    box.run(f"cutout 1 4 {VISIBLE}", "--skip", probed["shader"]).expect(None)


def test_no_line_is_counted_twice(box):
    def vertex_counts(traits, pipelines):
        path = box.folder / "lines.info"
        outcome = box.run(f"cutout {CLEAN} {traits}", "--coverage", path, env=SPY)
        assert drawn_with(outcome) == pipelines
        records = path.read_text().split("end_of_record")
        (record,) = (r for r in records if f"{os.sep}layer-cutout.vert" in r)
        return [line for line in record.splitlines() if line.startswith("DA:")]

    assert vertex_counts("", PROBED) == vertex_counts("untested", OWN)


def test_a_skipped_pipeline_is_not_probed(box):
    outcome = box.run(f"cutout {CLEAN}", "--skip", "leaves", *NO_PROOFS, env=SPY)
    assert drawn_with(outcome) == [2, 2, 2]


def test_a_driver_that_refuses_variants_draws_once(box):
    refusing = {**SPY, "SPY_FAILURE": "second-graphics"}
    outcome = box.run(f"cutout 1 4 {VISIBLE}", *NO_PROOFS, env=refusing)
    assert drawn_with(outcome.expect(None, in_fragment(VISIBLE))) == OWN


if __name__ == "__main__":
    main(globals())
