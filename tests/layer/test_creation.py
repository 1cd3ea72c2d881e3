"""What the layer adds is valid on the program's device, and what it cannot follow is counted."""

import json
import subprocess

from harness import SPY, USUAL_FAULT, USUAL_RESULTS, main

TRACK = ("--passes", "index,track")
ROBUST_STORAGE, ROBUST_MATRICES = 0x2, 0x20


def reasons(outcome):
    return {entry.pop("reason"): entry for entry in outcome.summary["reasons"]}


def cached_requests():
    lines = subprocess.check_output(["spvctl", "ls", "--json"], text=True).splitlines()
    keys = [json.loads(line)["key"] for line in lines]
    return [json.loads(subprocess.check_output(["spvctl", "show", "--json", key])) for key in keys]


def test_atomics_have_their_scope(box):
    box.run("no-device-scope").expect(USUAL_RESULTS, USUAL_FAULT)
    box.run("memory-model-alone").expect(USUAL_RESULTS, USUAL_FAULT)


def test_address_usage_without_the_feature(box):
    box.run("address-usage").expect(USUAL_RESULTS, USUAL_FAULT)


def test_layouts_at_a_limit(box):
    reason = "the layout uses every push constant, and as many descriptors as the device allows"
    for kind in ("plain", "after-bind", "dynamic"):
        assert reasons(box.run(f"at-limit {kind}")) == {reason: {"shaders": 1}}, kind


def test_a_device_without_queues(box):
    for options in ((), ("--coverage", "lines.info")):
        summary = box.run("no-queues", *options).summary
        assert (summary["instrumented"], summary["unchecked"]) == (2, 0)


def test_layouts_that_a_data_graph_could_use(box):
    outcome = box.run("data-graphs", env=SPY).expect(USUAL_RESULTS, USUAL_FAULT)
    assert outcome.lines("a layout without push constants"), outcome
    assert list(reasons(outcome).values()) == [{"shaders": 1}], outcome


def test_early_tests_only_where_they_cannot_show(box):
    def are_early(state):
        outcome = box.run(f"fragment-state {state}", env={**SPY, "SPY_FAILURE": "no-graphics"})
        assert outcome.summary["instrumented"] == 2, outcome
        return bool(outcome.lines("early tests"))

    assert are_early("full-mask")
    for state in (
        "partial-mask",
        "dynamic-mask",
        "representative",
        "ordered-stencil",
        "wild-depth",
    ):
        assert not are_early(state), state


def test_matrices_are_not_robust_without_their_feature(box):
    box.run("plain-matrices")
    masks = {
        entry["robustness"] & (ROBUST_STORAGE | ROBUST_MATRICES) for entry in cached_requests()
    }
    assert masks == {ROBUST_STORAGE, 0}


def test_matrices_are_as_robust_as_their_stage(box):
    box.run("robust-matrices")
    masks = {
        entry["robustness"] & (ROBUST_STORAGE | ROBUST_MATRICES) for entry in cached_requests()
    }
    assert masks == {ROBUST_STORAGE | ROBUST_MATRICES, ROBUST_MATRICES}


def test_a_batch_stops_at_an_incompatible_binary(box):
    assert box.run("batch").lines("batch") == [
        "batch fine made made",
        "batch incompatible made null null",
        "batch incompatible null null",
    ]


def test_a_binary_of_an_older_layer(box):
    outcome = box.run("batch older")
    assert outcome.lines("batch")[0] == "batch incompatible made null"
    assert reasons(outcome) == {
        "a shader binary was refused, as an older spvd saved it": {"details": 1}
    }


def test_a_binary_with_nothing_to_check(box):
    summary = box.run("batch", "--passes", "bounds").summary
    assert (summary["instrumented"], summary["unchecked"]) == (0, 0)


def mismatches(box, scenario):
    reports = box.run(scenario, *TRACK, env={}).reports
    return [(r["line"] > 0, r["text"]) for r in reports if r["kind"] == "descriptor-mismatch"]


def test_wrong_sample_count(box):
    text = "the shader expects several samples a texel, and the descriptor holds one sample a texel"
    assert mismatches(box, "plain-view .samples") == [(True, text)]
    assert mismatches(box, "plain-view .image") == []


def test_a_single_layer_as_an_array(box):
    text = "the shader expects a 2D array view, and the descriptor holds a 2D view"
    assert mismatches(box, "plain-view .layers") == [(True, text)]
    assert mismatches(box, "aliased-view .layers") == []
    assert len(mismatches(box, "aliased-view .volume")) == 1


def test_every_plane_of_a_disjoint_image(box):
    box.run("disjoint", env={}).expect([2])
    for plane in ("first", "second"):
        box.run(f"disjoint {plane}", env={}).expect([0], {"kind": "descriptor-destroyed"})


def test_what_is_unknown_is_counted(box):
    outcome = box.run("from-the-future", env=SPY).expect(USUAL_RESULTS, USUAL_FAULT)
    struct = "has a struct that the layer does not know (type 1999999000)"
    details = [
        "a view has a format that the layer does not know",
        "a set layout has flags that the layer does not know (0x10000)",
        f"a set layout {struct}",
        "a binding has a type of descriptor that the layer does not follow",
        f"a pipeline {struct}",
        f"a shader stage {struct}",
        "a descriptor's range is 4 GiB or more",
    ]
    assert reasons(outcome) == {
        "the layer does not know its stage": {"shaders": 1},
        **{reason: {"details": 1} for reason in details},
    }


def test_shaders_that_are_left_out_are_never_sent(box):
    report = box.run("plain").reports[0]
    subprocess.run(["spvctl", "clear"], check=True)
    patterns = ("compute", "main", "layer-probe.*", report["hash"], report["shader"])
    # The last would match the source that the module embeds.
    choices = [("--skip", p) for p in patterns] + [("--only", "fragment"), ("--only", "*version*")]
    for choice in choices:
        outcome = box.run("clean", *choice, env={}).expect([313])
        assert reasons(outcome) == {"left out by --only or --skip": {"shaders": 1}}, choice
    assert cached_requests() == []


def test_commands_with_addresses(box):
    fault = {**USUAL_FAULT, "action": "vkCmdDispatchIndirect2KHR #1"}
    box.run("by-address", env={}).expect(USUAL_RESULTS, fault)


GENERATED_FAULT = {**USUAL_FAULT, "action": "vkCmdExecuteGeneratedCommandsEXT #0"}


def test_generated_commands(box):
    assert box.run("generated").expect(USUAL_RESULTS, GENERATED_FAULT).summary["unchecked"] == 0


def test_generated_commands_with_a_chained_layout(box):
    box.run("generated chained").expect(USUAL_RESULTS, GENERATED_FAULT)


def test_generated_commands_that_switch_pipelines(box):
    outcome = box.run("generated pipelines", "--passes", "index,bounds")
    outcome.expect(USUAL_RESULTS, {**GENERATED_FAULT, "pipeline": None})


def test_generated_commands_that_switch_shader_objects(box):
    outcome = box.run("generated objects").expect([313, 312])
    assert reasons(outcome) == {"it is a shader object that the device may bind": {"shaders": 1}}


def test_preprocessed_commands(box):
    outcome = box.run("generated preprocessed", "--passes", "all").expect([313, 312])
    assert reasons(outcome) == {
        "generated commands were preprocessed": {"commands": 1},
        "the arguments, indices and vertices of generated commands are not inspected": {
            "details": 1
        },
        "an unchecked shader ran, so all that shaders can write is taken for written": {
            "details": 1
        },
    }


main(globals())
