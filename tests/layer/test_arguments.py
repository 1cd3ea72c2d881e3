"""`draw` holds commands to their rules, by the values that the device really reads."""

import struct

from harness import main
from streams import ALL_ORDERED

WORDS = 1 << 14
SECONDARIES, SUSPENDING, RESUMING = 1, 2, 4
HUGE = 0xFFFFFFFF
NAN = float("nan")
NO_INDICES, LONG_INDICES = 1, 2


def put(word, *values):
    words = [struct.unpack("I", struct.pack("f", v))[0] if type(v) is float else v for v in values]
    return f"put:{word}:{len(words)}:" + ":".join(map(str, words))


def run(box, steps, variant="", passes="draw", allowed=()):
    """A comma stands for a barrier."""
    scenario = f"arguments{variant} " + steps.replace(",", f" {ALL_ORDERED}")
    return box.run(scenario, "--passes", passes, allowed=["SYNC-HAZARD", *allowed])


def expect(box, steps, results, *reports, **options):
    outcome = run(box, steps, **options).expect(results, *reports)
    assert outcome.summary["unchecked"] == 0, outcome


def fault(kind, what, value, limit, **more):
    return {"kind": kind, "what": what, "value": value, "limit": limit, **more}


def test_commands_at_their_limits_are_left_alone(box):
    entries = (
        f"{put(0, 8, 4, 0, 0)} {put(4, 2, 1, 6, 3)} {put(8, 6, 1, 0, 2, 3)} {put(16, 2, 3, 1)}"
    )
    draws = "draw:8:4 draw-indexed:2:1:4:2 draw-indirect:0:2 draw-indexed-indirect:8:1"
    steps = (
        f"{entries}, bind begin {draws} draw-counted:0:9:16 end, dispatch-indirect:16, dispatch:5"
    )
    for passes in ("draw", "default,draw", "all"):
        run(box, steps, passes=passes).expect([32 + 2 + 34 + 6 + 34, 11])


def test_empty_commands_read_nothing(box):
    entries = f"{put(0, 99, 0, 99, 0, 0)} {put(5, 0, 9, 99, 0, 0)} {put(16, HUGE, 0, 1)}"
    draws = "draw:99:0 draw-indexed-indirect:0:2 draw-counted:0:9:20"
    expect(box, f"{entries}, begin {draws} end bind dispatch-indirect:16", [0, 0])


def test_vertices_past_their_range(box):
    vertex = fault("vertex-bounds", "vertex", 8, 8, location=0, line=9, severity="error")
    expect(box, "begin draw:2:1:7 end", [2, 0], vertex)
    expect(box, "begin draw-indexed:6:1:0:3 end", [6, 0], vertex)
    expect(box, f"{put(0, 9, 1, 0, 0)}, begin draw-indirect:0:1 end", [9, 0], vertex)


def test_instances_past_their_range(box):
    instance = fault("vertex-bounds", "instance", 4, 4, location=1)
    expect(box, "begin draw:1:2:0:3 end", [2, 0], instance)
    expect(box, f"{put(0, 1, 5, 0, 0)}, begin draw-indirect:0:1 end", [5, 0], instance)


def index_reports(outcome):
    """The indices past the end may be anything, and so may the vertices that they name."""
    outcome.records = [r for r in outcome.records if r["kind"] != "vertex-bounds"]
    return outcome


def test_indices_past_their_range(box):
    indices = fault("index-bounds", "index", 7, 6, resource="indices", severity="error")
    direct = run(box, "begin draw-indexed:3:1:4 end", allowed=["VUID-vkCmdDrawIndexed"])
    index_reports(direct).expect(None, {**indices, "action": "vkCmdDrawIndexed #0"})
    steps = (
        f"{put(0, 6, 1, 0, 0, 0)} {put(5, 3, 1, 4, 0, 0)}, begin:{{}} draw-indexed-indirect:0:2 end"
    )
    for flags in (0, SECONDARIES):
        index_reports(run(box, steps.format(flags))).expect(None, {**indices, "entry": "1"})


def test_a_robust_fetch_is_no_fault(box):
    outcome = run(box, "begin draw:2:1:7 draw-indexed:3:1:4 end", "-robust")
    assert outcome.results == [5, 0], outcome
    assert (outcome.summary["faults"], outcome.summary["robust_accesses"]) == (0, 2), outcome


def test_the_last_of_many_entries(box):
    last = WORDS // 5 - 1
    steps = f"{put(5 * last, 1, 1, 6, 0, 0)}, begin draw-indexed-indirect:0:{last + 1} end"
    index_reports(run(box, steps)).expect(None, {"kind": "index-bounds", "entry": str(last)})


def test_a_count_past_the_buffer_skips_its_draw(box):
    near_end = WORDS - 8
    entries = f"{put(near_end, 1, 1, 0, 0)} {put(near_end + 4, 2, 1, 0, 0)} {put(0, 2, 3)}"
    draws = f"draw-counted:{near_end}:9:0 draw-counted:{near_end}:9:1 draw:4:1"
    past = fault("indirect-arguments", "buffer", 3, 2, resource="data")
    for flags in (0, SECONDARIES):
        steps = f"{entries}, begin:{flags} {draws} end"
        expect(box, steps, [3 + 4, 0], past, allowed=["VUID-vkCmdDrawIndirectCount-maxDrawCount"])


def test_a_first_instance_needs_its_feature(box):
    steps = (
        f"{put(0, 3, 1, 0, 0)} {put(4, 2, 1, 0, 1)}, begin draw-indirect:0:1 draw-indirect:0:2 end"
    )
    expect(box, steps, [8, 0])
    first = fault("indirect-arguments", "first-instance", 1, 0, entry="1")
    expect(box, steps, [3, 0], first, variant="-first")


def test_a_launch_that_is_too_large_does_not_run(box):
    steps = f"{put(0, 2, HUGE, 1)} {put(4, 3, 1, 1)}, bind dispatch-indirect:0, dispatch-indirect:4"
    wanted = {"kind": "indirect-arguments", "what": "y", "value": HUGE, "labels": "4"}
    expect(box, steps, [0, 3], {**wanted, "action": "vkCmdDispatchIndirect #0"})


def test_each_submission_is_judged_by_its_own_values(box):
    steps = (
        f"{put(0, 1, 1, 1)}, submit bind dispatch-indirect:0, {put(1, HUGE)}, submit idle resubmit"
    )
    expect(box, steps, [0, 1], {"kind": "indirect-arguments", "count": 1})


def test_a_discarded_command_is_no_fault(box):
    entries = f"{put(0, 1, HUGE, 1)} {put(4, 1, 1, 6, 0, 0)} {put(16, 0, 1)}"
    work = "if:{0} dispatch-indirect:0 endif begin if:{0} draw-indexed-indirect:4:1 endif end"
    for condition in ("16:0", "17:1"):
        expect(box, f"{entries}, bind {work.format(condition)}", [0, 0], variant="-if")
    for condition in ("17:0", "16:1"):
        outcome = index_reports(run(box, f"{entries}, bind {work.format(condition)}", "-if"))
        outcome.expect([1, 0], {"kind": "indirect-arguments"}, {"kind": "index-bounds"})


def test_a_render_pass_in_parts(box):
    entry = put(0, 1, 1, 6, 0, 0)
    parts = f"begin:{SUSPENDING} draw:1:1 end begin:{RESUMING} draw-indexed-indirect:0:1 end"
    index_reports(run(box, f"{entry}, {parts}")).expect([2, 0], {"kind": "index-bounds"})


def test_the_input_of_builds(box):
    def built(steps, *whats):
        reports = ({"kind": "build-input", "what": what, "resource": "data"} for what in whats)
        expect(box, steps, [0, 0], *reports, variant="-builds")

    indices = put(0, 0 | 1 << 16, 2 | 3 << 16, 1 | 4 << 16)
    built(f"{indices}, triangles:0:2:4")
    built(f"{indices}, triangles:0:2:3", "index")
    tiny = 1e-20
    rows = f"{put(16, tiny)} {put(21, tiny)}"
    built(f"{rows} {put(26, tiny)}, triangles:0:1:2:16")
    built(f"{rows}, triangles:0:1:2:16", "transform")
    box_words = put(0, -1.0, -1.0, 1.0, 1.0, 1.0, 1.0)
    built(f"{box_words} {put(6, NAN, 5.0)}, boxes:0:2")
    built(f"{box_words} {put(6, 0.0, 5.0)}, boxes:0:2", "box")
    built(f"{box_words}, boxes:0:1, submit idle instances")
    built(f"{box_words}, boxes:0:1, submit idle instances:1", "reference")


def expect_of_builds(box, steps, *reports, unchecked=0, allowed=()):
    outcome = run(box, steps, "-builds", allowed=allowed)
    outcome.expect([0, 0], *({"kind": "build-input", **report} for report in reports))
    assert outcome.summary["unchecked"] == unchecked, outcome


def test_input_outside_live_buffers(box):
    def built(steps, *entries):
        reports = ({"what": "address", "resource": "short", "entry": entry} for entry in entries)
        expect_of_builds(box, steps, *reports)

    built(f"boxes:{WORDS + 4}:2")
    built(f"boxes:{WORDS + 6}:2", "1")
    built(f"triangles:{WORDS + 13}:2:2")
    built(f"triangles:{WORDS + 14}:2:2", "1")
    built(f"triangles:0:1:2:0:{NO_INDICES}:{WORDS + 7}")
    built(f"triangles:0:1:2:0:{NO_INDICES}:{WORDS + 8}", "2")
    indexed = f"triangles:0:1:99:0:{LONG_INDICES}:{WORDS}"
    built(f"{put(0, 0, 4, 1)}, {indexed}")
    built(f"{put(0, 0, 5, 1)}, {indexed}", "1")


MESH = f"triangles:0:2:8:0:{LONG_INDICES}"
FIRST, SECOND = put(0, 0, 1, 2, 3, 4, 5), put(0, 0, 1, 2, 3, 5, 4)


def other_indices(structure, **more):
    return {"what": "update-indices", "resource": str(structure), **more}


def test_an_update_keeps_its_indices(box):
    built = f"{FIRST}, into:1 {MESH}, into:1:1"
    moved = f"{put(8, 0, 1, 2, 3, 4, 5)} {SECOND}, triangles:8:2:8:0:{LONG_INDICES}"
    expect_of_builds(box, f"{built} {MESH}, {put(WORDS // 2, 7.0)} {moved}")
    changed = other_indices(1, text="in geometry 0", count=1)
    expect_of_builds(box, f"{built} {SECOND}, {MESH}, {FIRST}, {MESH}", changed)
    expect_of_builds(box, f"{built} {put(0, 3, 4, 5, 0, 1, 2)}, {MESH}", changed)
    many = "triangles:0:3000:8"
    expect_of_builds(box, f"into:1 {many}, into:1:1 {many}, {put(4499, 1 << 16)}, {many}", changed)


def test_an_update_names_the_geometry(box):
    for last, text in ((7, "in geometry 7"), (19, "among geometries 18 to 19")):
        steps = f"{FIRST}, into:1:0:{last} {MESH}, into:1:1:{last} {MESH}, {SECOND}, {MESH}"
        expect_of_builds(box, steps, other_indices(1, text=text, count=1))


def test_an_update_keeps_its_counts(box):
    steps = "into:1 boxes:0:2, into:1:1 boxes:0:1"
    allowed = ["VUID-vkCmdBuildAccelerationStructuresKHR-primitiveCount-03769"]
    expect_of_builds(box, steps, {"what": "update-geometry"}, allowed=allowed)


def test_an_update_keeps_primitives_active_or_inactive(box):
    def updated(build, before, after, *counts):
        text = "in geometry 0; inactive: {} in the build, {} in the update"
        reports = ({"what": "update-activity", "text": text.format(*pair)} for pair in counts)
        steps = f"{FIRST} {before}, into:1 {build}, {after}, into:1:1 {build}"
        expect_of_builds(box, steps, *reports)

    def x(vertex, value):
        return put(WORDS // 2 + 3 * vertex, value)

    for build in (MESH, f"triangles:0:2:8:0:{NO_INDICES}"):
        updated(build, x(4, NAN), f"{x(4, 1.0)} {x(5, NAN)} {x(6, NAN)} {x(0, float('inf'))}")
        updated(build, x(4, NAN), x(4, 1.0), (1, 0))
        updated(build, x(4, NAN), f"{x(4, 1.0)} {x(2, NAN)}", (1, 1))
    halves = f"triangles:0:2:8:0:{NO_INDICES}:16:1"
    updated(halves, "", put(17, 0x7C00 << 16))
    updated(halves, "", put(17, 0xFC01 << 16), (0, 1))
    updated("boxes:16:2", put(22, NAN), put(16, -1.0))
    updated("boxes:16:2", put(22, NAN), put(16, NAN), (1, 2))


def test_an_update_keeps_instances_active_or_inactive(box):
    built = "boxes:0:1, into:1 instances, submit idle into:1:1"
    expect_of_builds(box, f"{built} instances")
    expect_of_builds(box, f"{built} instances:0:1", {"what": "update-activity", "resource": "1"})


def test_an_update_is_compared_with_what_its_source_holds(box):
    built = f"{FIRST}, into:1 {MESH}, {SECOND}, into:2 {MESH},"
    expect_of_builds(box, f"{built} into:1 {MESH}, into:1:1 {MESH}")
    expect_of_builds(box, f"{built} into:2:1 {MESH}", other_indices(2))
    for handed_on in (f"into:1:2 {MESH}", "clone:2:1:0", "clone:2:1:1"):
        steps = f"{built} {handed_on}, into:1:1 {MESH}, {FIRST}, into:3:1 {MESH}"
        expect_of_builds(box, steps, other_indices(3))


def test_updates_are_compared_in_the_order_in_which_they_run(box):
    rebuilt = f"{FIRST}, into:1 {MESH}, {SECOND}, secondary {MESH}, execute into:1:1 {MESH}"
    expect_of_builds(box, rebuilt)
    again = f"{FIRST}, into:1 {MESH}, submit into:1:1 {MESH},"
    expect_of_builds(box, f"{again} submit idle resubmit idle resubmit")
    expect_of_builds(box, f"{again} {SECOND}, submit idle resubmit", other_indices(1, count=1))


def test_an_update_of_an_unknown_build_is_counted(box):
    built = f"{SECOND}, into:2 {MESH}, {FIRST}, into:1 {MESH}, {SECOND},"
    loaded = f"{built} serialize:2, deserialize:1, into:1:1 {MESH}"
    expect_of_builds(box, loaded, unchecked=1)
    expect_of_builds(box, f"{loaded}, {FIRST}, {MESH}", other_indices(1), unchecked=1)
    unseen = f"{built} if:1 {MESH} endif, clone:1:3:0,"
    expect_of_builds(box, unseen, unchecked=2)
    expect_of_builds(box, f"{unseen} into:1:1 {MESH}, into:3:3 {MESH}", unchecked=4)


def test_a_ray_needs_a_structure_that_was_built(box):
    def traced(steps, results, *reports):
        steps = f"{put(0, 0.0, 0.0, 0.0, 1.0, 1.0, 1.0)}, boxes:0:1, top:1 {steps}"
        run(box, steps, "-rays", "mismatch").expect(results, *reports)

    text = "the shader expects a structure that has been built, and the descriptor holds one that"
    unbuilt = {"kind": "descriptor-mismatch", "text": f"{text} never was", "count": 1}
    # lavapipe does not find an instance that follows an inactive one.
    built, hit = "into:1 instances:0:1,", [1, 1]
    traced("aim:1 trace", [1, 0], unbuilt)
    traced(f"aim:1 {built} trace", hit)
    traced(f"aim:1 trace, submit idle {built} trace", [2, 1], unbuilt)
    traced(f"aim:1 secondary {built} execute trace", hit)
    traced(f"top:2:1 aim:2 {built} trace", [1, 0], unbuilt)
    traced(f"top:2:1 aim:2 {built} clone:1:2, trace", hit)
    traced(f"top:2 aim:2 {built} trace", hit)
    traced(f"{built} submit idle top:2 aim:2 trace", hit)


def test_depths_that_are_copied(box):
    rows = put(4, 0.0, 1.0, 2.0, -0.0, 0.5, -1.0)
    expect(box, f"{rows}, depths:4:3", [0, 0])
    expect(box, f"{rows}, depths:4:2", [0, 0], {"kind": "depth-range", "entry": "2"})
    expect(box, f"{rows}, depths:8:2", [0, 0], {"kind": "depth-range", "entry": "1"})


def expect_of_copies(box, step, *whats):
    """Of its two entries, only a bad one is left out."""
    reports = ({"kind": "indirect-copy", "what": what, "entry": "1"} for what in whats)
    expect(box, step, [1, 0 if whats else 1], *reports, variant="-copies")


def test_indirect_copies(box):
    expect_of_copies(box, "copy:32:0:32")
    expect_of_copies(box, "copy:36:0:32", "source")
    expect_of_copies(box, f"copy:{HUGE}:0:4", "source")
    expect_of_copies(box, "copy:0:1:4", "destination")
    expect_of_copies(box, "copy:0:0:6", "alignment")


def test_indirect_copies_to_an_image(box):
    expect_of_copies(box, "upload:60")
    expect_of_copies(box, f"upload:{HUGE}", "source")


main(globals())
