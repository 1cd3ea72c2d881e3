"""However a descriptor gets its contents, shaders know them."""

from harness import USUAL_FAULT, USUAL_RESULTS, main

UNIFORM_FAULT = {"kind": "buffer-bounds", "set": 1, "limit": 32}
TRACK = ("--passes", "index,bounds,track")


def test_copy(box):
    box.run("copy").expect(USUAL_RESULTS, USUAL_FAULT)


def test_template(box):
    box.run("template").expect(USUAL_RESULTS, USUAL_FAULT)


def test_push(box):
    box.run("push").expect([*USUAL_RESULTS, 114, 313, 0, 400], {**USUAL_FAULT, "count": 2})


def test_push_template(box):
    box.run("push-template").expect(USUAL_RESULTS, USUAL_FAULT)


def test_dynamic_offsets(box):
    box.run("dynamic-offsets").expect([171, 0], UNIFORM_FAULT)


def test_inline_uniform_block(box):
    box.run("inline-block").expect([107, 0], UNIFORM_FAULT)


def test_immutable_samplers(box):
    assert box.run("immutable-samplers").expect([42, 42]).summary["instrumented"] == 2


def test_null(box):
    box.run("null-descriptor").expect([0, 201])


def test_null_under_robust_access(box):
    empty = {"limit": 0, "robust": True, "severity": "warning"}
    buffer = {**empty, "kind": "buffer-bounds", "index": 2, "offset": 4000}
    box.run("null-robust", "--error-exitcode", "9").expect([0, 201], buffer)
    box.run("null-texels").expect([0], {**empty, "kind": "texel-bounds", "texel": 0})
    for scenario in ("null-robust", "null-texels"):
        asked = box.run(scenario, "--error-exitcode", "9", "--robust-faults", status=9)
        assert ", with a null descriptor;" in asked.stderr, asked


def test_mutable(box):
    box.run("mutable").expect(USUAL_RESULTS, USUAL_FAULT)


def test_partially_bound_and_variable_count(box):
    box.run("variable-count").expect(
        [401, 0, 0],
        {"kind": "descriptor-unwritten", "set": 1, "binding": 0, "index": 5},
        {"kind": "descriptor-index", "set": 1, "binding": 0, "index": 6, "limit": 6},
    )


def test_a_million_updated_after_bind(box):
    short = {"kind": "buffer-bounds", "offset": 28, "limit": 28, "count": 1}
    outcome = box.run("after-bind", env={})
    outcome.expect([107, 107], {**short, "index": 15}, {**short, "index": 999998})
    # Merely writing a million states takes several milliseconds.
    few, million = (int(line.split()[1]) for line in outcome.lines("microseconds"))
    assert million < 2 * few + 500, outcome


def test_destroyed_buffer_or_memory(box):
    destroyed = {"kind": "descriptor-destroyed", "set": 1, "index": 0, "count": 2}
    box.run("destroyed-buffer").expect([101, 0, 0, 301, 301], destroyed)


def test_destroyed_view_image_or_sampler(box):
    destroyed = {"kind": "descriptor-destroyed", "set": 1, "count": 3}
    box.run("destroyed-image").expect([40, 0, 41, 0, 42, 0], destroyed)


def test_destroyed_immutable_sampler(box):
    destroyed = {"kind": "descriptor-destroyed", "set": 1, "count": 3}
    allowed = ["VUID-VkWriteDescriptorSet-descriptorType-00325"]
    box.run("destroyed-immutable-sampler", allowed=allowed).expect([40, 0, 0, 0], destroyed)


def test_destroyed_swapchain(box):
    destroyed = {"kind": "descriptor-destroyed", "set": 1, "count": 2}
    box.run("destroyed-swapchain").expect([2, 0, 2, 0], destroyed)


def test_a_set_that_does_not_fit_is_counted_once(box):
    outcome = box.run("wrong-set", allowed=["VUID-vkCmdDispatch-None-08600"]).expect([312, 313])
    reason = "a command had no set bound that fits the pipeline's layout"
    assert outcome.summary["reasons"] == [{"accesses": 1, "reason": reason}]


def test_texel_buffer(box):
    box.run("texel-buffer").expect([178, 0], {"kind": "texel-bounds", "texel": 8, "limit": 8})


def mismatches(outcome):
    return [report for report in outcome.reports if report["kind"] != "descriptor-used"]


def test_wrong_view_type(box):
    outcome = box.run("wrong-view-type", *TRACK, allowed=["VUID-vkCmdDispatch-viewType"])
    (report,) = mismatches(outcome)
    assert (report["kind"], report["set"], report["binding"]) == ("descriptor-mismatch", 1, 0)
    assert report["text"] == "the shader expects a 3D view, and the descriptor holds a 2D view"
    assert (report["resource"], report["action"]) == ("bricks", "vkCmdDispatch #1")


def test_wrong_numeric_format(box):
    (report,) = mismatches(box.run("wrong-format", *TRACK, allowed=["VUID-vkCmdDispatch-format"]))
    assert report["text"] == "the shader expects unsigned integers, and the descriptor holds floats"


def test_used(box):
    used = box.run("clean", *TRACK).reports
    assert sorted((r["kind"], r["set"], r["index"]) for r in used) == [
        ("descriptor-used", 0, 0),
        ("descriptor-used", 1, 2),
    ]


def test_robust_device(box):
    outcome = box.run("robust-device", "--error-exitcode", "9")
    outcome.expect(USUAL_RESULTS, {**USUAL_FAULT, "robust": True})
    assert outcome.summary["faults"] == 0
    assert outcome.stderr.splitlines()[1:] == [
        "spvd: 1 instruction went out of bounds under robust access; --robust-faults shows where"
    ]
    asked = box.run("robust-device", "--error-exitcode", "9", "--robust-faults", status=9)
    assert "[buffer-bounds]" in asked.stderr


def test_robust_pipeline(box):
    box.run("robust-pipeline").expect(USUAL_RESULTS, {**USUAL_FAULT, "robust": True})
    box.run("unrobust-pipeline").expect(USUAL_RESULTS, {**USUAL_FAULT, "robust": None})


main(globals())
