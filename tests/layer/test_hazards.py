"""`hazard` names the two commands that lack a barrier, and takes any legal order for order."""

import os

import streams
from harness import main, skip_on_old_lavapipe
from streams import (
    ALL_ORDERED,
    COMPUTE,
    INDIRECT,
    INDIRECT_READ,
    SHADER_READ,
    SHADER_WRITE,
    TRANSFER,
    TRANSFER_READ,
    TRANSFER_WRITE,
)

WRITE_TO_READ = f"{COMPUTE}:{SHADER_WRITE}:{COMPUTE}:{SHADER_READ}"

CONTENTS = {"scenario": "contents 256"}
VERTEX_INPUT, VERTEX, FRAGMENT = 0x4, 0x8, 0x80
INDEX_READ, VERTEX_READ = 0x2, 0x4
COLOUR_OUTPUT, COLOUR_WRITE = 0x400, 0x100
TESTS, DEPTH_READ, DEPTH_WRITE = 0x300, 0x200, 0x400
EXTERNAL, DEPTH, STENCIL = 0xFFFFFFFF, 2, 4
LOAD, CLEAR = 0, 1
GENERAL, COLOUR_LAYOUT, DEPTH_STENCIL_LAYOUT, SHADER_READ_ONLY = 1, 2, 3, 5
DEPTH_LAYOUT, STENCIL_LAYOUT, STENCIL_READ_ONLY = 1000241000, 1000241002, 1000241003


def run(box, steps, passes="hazard", scenario="steps"):
    """Khronos' layer guesses accesses from what is bound, so its own hazards mean nothing here."""
    allowed = ["SYNC-HAZARD", "Undefined-Value-ShaderOutputNotConsumed"]
    outcome = box.run(f"{scenario} {steps}", "--passes", passes, allowed=allowed)
    return skip_on_old_lavapipe(outcome)


def pairs_of(outcome):
    return {(int(each["other_label"]), int(each["labels"])) for each in outcome.reports}


def expect_hazard(box, steps, earlier, later, what="read-after-write", **options):
    wanted = {"kind": "missing-barrier", "severity": "error", "what": what}
    outcome = run(box, steps, **options).expect(None, wanted)
    assert pairs_of(outcome) == {(earlier, later)}, outcome
    return outcome


def expect_clean(box, steps, **options):
    summary = run(box, steps, **options).expect(None).summary
    assert summary["sites"] > 0 and summary["unchecked"] == 0, summary


def test_by_descriptor_and_by_address(box):
    for steps in ("write:1 read:1", "store:1 read:1", "write:1 load:1", "fill:1 load:1"):
        (report,) = expect_hazard(box, steps, 0, 1).reports
        assert report["resource"] == "first", report
    expect_hazard(box, "read:5 store:5", 0, 1, "write-after-read")
    expect_hazard(box, "write:5 copy:0:5", 0, 1, "write-after-write")


def test_transfers_are_told_apart(box):
    steps = "copy:0:1 fill:7 secondary copy:0:2 copy:0:3 execute copy:0:4 copy:3:5"
    [report] = expect_hazard(box, steps, 4, 7).reports
    assert report["text"].split("; ")[1:] == [
        "the earlier is vkCmdCopyBuffer 2 of 2 in its command buffer",
        "the later is vkCmdCopyBuffer 3 of 3 in its command buffer",
    ], report
    assert report["fix"] == "a barrier from TRANSFER (TRANSFER_WRITE) to TRANSFER (TRANSFER_READ)"


def test_what_does_not_conflict(box):
    expect_clean(box, "write:0 write:1 store:2 fill:3 read:4 load:4 copy:4:5 add:6 add:6")


def test_says_what_the_barrier_lacks(box):
    for barrier, lack in (
        (f"part-barrier:{WRITE_TO_READ}:1", "this part of the resource"),
        (f"barrier:{COMPUTE}:0:{COMPUTE}:{SHADER_READ}", "the source access"),
        (f"barrier2:{COMPUTE}:{SHADER_WRITE}:{TRANSFER}:{TRANSFER_READ}", "the destination stage"),
    ):
        assert f"leaves out {lack}" in expect_hazard(box, f"write:0 {barrier} read:0", 0, 2).stderr


def test_indirect_arguments(box):
    filled = f"fill:0 barrier:{TRANSFER}:{TRANSFER_WRITE}"
    expect_hazard(box, f"{filled}:{COMPUTE}:{SHADER_READ} indirect:0", 0, 2)
    expect_clean(box, f"{filled}:{INDIRECT}:{INDIRECT_READ} indirect:0")


def test_arguments_of_a_trace_by_address(box):
    wanted = {"kind": "missing-barrier", "what": "read-after-write", "count": 1}
    [report] = run(box, "", scenario="ray-indirect").expect(None, wanted).reports
    assert report["action"].startswith("vkCmdTraceRaysIndirectKHR #1"), report
    assert report["other_action"].startswith("vkCmdFillBuffer"), report


def test_events(box):
    expect_clean(box, f"write:0 set:{COMPUTE} write:1 wait:{WRITE_TO_READ} read:0")
    expect_hazard(box, f"write:0 set:{COMPUTE} write:1 wait:{WRITE_TO_READ} read:1", 2, 4)


def test_secondary_and_resubmitted_command_buffers(box):
    expect_hazard(box, "secondary write:0 execute secondary read:0 execute", 1, 4)
    expect_clean(box, f"write:0 secondary barrier:{WRITE_TO_READ} execute read:0")
    expect_clean(box, "write:0 submit idle resubmit idle read:0")
    expect_hazard(box, "write:0 submit idle resubmit read:0", 0, 4)


def test_semaphores_and_waits_on_the_host(box):
    """A device with one queue has no second, and the verdicts are the same."""
    start = "write:0 submit:1 second-queue"
    expect_hazard(box, f"{start} read:0", 0, 3)
    expect_hazard(box, f"{start} read:0 submit:0:1:{TRANSFER}", 0, 3)
    expect_clean(box, f"{start} read:0 submit:0:1:{COMPUTE}")
    expect_clean(box, f"{start} await:1 read:0")


def test_the_fence_of_a_present(box):
    expect_clean(box, "write:0 submit present read:0", scenario="presented-steps")
    expect_hazard(box, "write:0 present submit read:0", 0, 3, scenario="presented-steps")


def test_levels_layers_and_texels(box):
    apart = "clear:0:1:0 clear:0:2:1 write-image:1:0 sample:2:0 fetch:1:1 read-image:2:0"
    expect_clean(box, apart, **CONTENTS)
    for steps in (
        "clear:0:1:0 sample:1:0",
        "clear:0:0:1 fetch:0:1",
        "write-image:3:1 read-image:3:1",
    ):
        expect_hazard(box, steps, 0, 1, **CONTENTS)
    run(box, "upload:0:0:1 sample:0:1", **CONTENTS).expect(None, {"severity": "warning"})


def test_attachments_and_subpasses(box):
    outcome = run(box, "begin:0:1:1:0 end sample:0:0 sample:0:1", **CONTENTS)
    outcome.expect(None, {"what": "read-after-write", "other_action": "vkCmdEndRendering"})
    expect_clean(
        box, f"pass:0:0:1:0:{FRAGMENT}:{COMPUTE} draw:2:8 next draw:3:8 end sample:0:0", **CONTENTS
    )
    expect_hazard(box, "pass:1:0:1:0 draw:2:8 next draw:3:8 end", 1, 3, **CONTENTS)
    expect_hazard(box, f"pass:0:0:1:0:0:{VERTEX} end sample:0:0", 1, 2, **CONTENTS)


def test_the_transitions_of_a_render_pass(box):
    """A barrier that names the attachment's stage orders its use, but not its transitions."""
    before = f"sample:0:0 barrier:{COMPUTE}:0:{COLOUR_OUTPUT}:0 pass:0:0:1:0:0:0:{{}} end"
    expect_clean(box, before.format(0), **CONTENTS)
    expect_clean(box, before.format(f"1:{COMPUTE}"), **CONTENTS)
    (report,) = expect_hazard(box, before.format(1), 0, 2, "write-after-read", **CONTENTS).reports
    assert report["action"].startswith("vkCmdBeginRenderPass's layout transition"), report
    assert report["fix"] == "an external subpass dependency from COMPUTE_SHADER", report

    barrier = f"barrier:{COLOUR_OUTPUT}:{COLOUR_WRITE}:{COMPUTE}:{SHADER_READ}"
    after = f"pass:0:0:1:0:0:{{}} end {barrier} sample:0:0"
    expect_clean(box, after.format(0), **CONTENTS)
    expect_clean(box, after.format(f"{COLOUR_OUTPUT}:1"), **CONTENTS)
    (report,) = expect_hazard(box, after.format("0:1"), 1, 3, **CONTENTS).reports
    assert report["other_action"].startswith("vkCmdEndRenderPass's layout transition"), report


def target(layout, stencil_layout=0):
    return f"subpass:1:{layout}:{stencil_layout}"


def as_input(layout):
    return f"subpass:2:{layout}"


def depend(*numbers):
    return "depend:" + ":".join(map(str, numbers))


def expect_transition(box, steps, what, side, command, fix):
    """side is the field that names the transition."""
    wanted = {"kind": "missing-barrier", "severity": "error", "what": what, "fix": fix}
    (report,) = run(box, steps, **CONTENTS).expect(None, wanted).reports
    assert report[side].startswith(f"vkCmd{command}'s layout transition"), report


def expect_counted(box, steps, count):
    assert run(box, steps, **CONTENTS).expect(None).summary["unchecked"] == count


WRITTEN, FETCHED = (COLOUR_OUTPUT, COLOUR_WRITE), (FRAGMENT, SHADER_READ)
FETCH = "draw:4"


def test_a_transition_between_subpasses_follows_the_earlier(box):
    """Nothing else conflicts: without the transition, each stream is clean."""
    written = f"{{}} {as_input(GENERAL)} {{}} planned:0:{CLEAR} next end"
    weak = depend(0, 1, COLOUR_OUTPUT, 0, *FETCHED)
    expect_clean(box, written.format(target(GENERAL), weak), **CONTENTS)
    whole = depend(0, 1, *WRITTEN, *FETCHED)
    expect_clean(box, written.format(target(COLOUR_LAYOUT), whole), **CONTENTS)
    fix = "a subpass dependency from COLOR_ATTACHMENT_OUTPUT (COLOR_ATTACHMENT_WRITE)"
    steps = written.format(target(COLOUR_LAYOUT), weak)
    expect_transition(box, steps, "write-after-write", "action", "NextSubpass", fix)

    read = f"{as_input(GENERAL)} {as_input(SHADER_READ_ONLY)} {{}} planned {FETCH} next end"
    expect_clean(box, read.format(depend(0, 1, FRAGMENT, 0, FRAGMENT, 0)), **CONTENTS)
    steps, fix = read.format(depend(0, 1, VERTEX, 0, FRAGMENT, 0)), "a subpass dependency from"
    expect_transition(
        box, steps, "write-after-read", "action", "NextSubpass", f"{fix} FRAGMENT_SHADER"
    )


def test_a_transition_between_subpasses_precedes_the_later(box):
    read = f"{as_input(SHADER_READ_ONLY)} {as_input(GENERAL)} {{}} planned next {FETCH} end"
    expect_clean(box, read.format(depend(0, 1, FRAGMENT, 0, *FETCHED)), **CONTENTS)
    steps = read.format(depend(0, 1, FRAGMENT, 0, FRAGMENT, 0))
    fix = "a subpass dependency to FRAGMENT_SHADER (SHADER_READ)"
    expect_transition(box, steps, "read-after-write", "other_action", "NextSubpass", fix)

    drawn = f"{as_input(SHADER_READ_ONLY)} {target(GENERAL)} {{}} planned next end"
    expect_clean(box, drawn.format(depend(0, 1, FRAGMENT, 0, *WRITTEN)), **CONTENTS)
    fix = "a subpass dependency to COLOR_ATTACHMENT_OUTPUT (COLOR_ATTACHMENT_WRITE)"
    steps = drawn.format("")
    expect_transition(box, steps, "write-after-write", "other_action", "NextSubpass", fix)


def test_transitions_pass_order_on(box):
    """In each, no two dependencies chain but through a transition."""
    halves = f"{depend(0, 1, *WRITTEN, COLOUR_OUTPUT, 0)} {depend(1, 2, VERTEX, 0, *FETCHED)}"
    subpasses = f"{target(COLOUR_LAYOUT)} subpass {as_input(GENERAL)}"
    expect_clean(box, f"{subpasses} {halves} planned:0:{CLEAR} next next {FETCH} end", **CONTENTS)

    inputs = f"{as_input(SHADER_READ_ONLY)} {as_input(GENERAL)}"
    before = (
        f"{depend(EXTERNAL, 0, COMPUTE, 0, FRAGMENT, 0)} {depend(0, 1, VERTEX, 0, FRAGMENT, 0)}"
    )
    expect_clean(box, f"fetch:0:0 {inputs} {before} planned next end", **CONTENTS)

    inputs = (
        f"{as_input(GENERAL)} {as_input(SHADER_READ_ONLY)} {depend(0, 1, VERTEX, 0, FRAGMENT, 0)}"
    )
    after = depend(1, EXTERNAL, VERTEX, 0, COMPUTE, SHADER_READ)
    expect_clean(box, f"{inputs} {after} planned next end fetch:0:0", **CONTENTS)


def test_the_transitions_of_stencil(box):
    """Depth keeps its layout, and the barriers order the attachment's own use."""
    stencil = f"{target(GENERAL, STENCIL_LAYOUT)} subpass"
    before = f"download-aspect:{{}} barrier:{TRANSFER}:0:{TESTS}:0 {stencil} {{}} planned:1 end"
    expect_clean(box, before.format(DEPTH, ""), **CONTENTS)
    outer = depend(EXTERNAL, 0, TRANSFER, 0, TESTS, DEPTH_READ | DEPTH_WRITE)
    expect_clean(box, before.format(STENCIL, outer), **CONTENTS)
    steps, fix = before.format(STENCIL, ""), "an external subpass dependency from TRANSFER"
    expect_transition(box, steps, "write-after-read", "action", "BeginRenderPass", fix)

    barrier = f"barrier:{TESTS}:{DEPTH_WRITE}:{TRANSFER}:{TRANSFER_READ}"
    after = f"{stencil} {{}} planned:1 end {barrier} download-aspect:{{}}"
    expect_clean(box, after.format("", DEPTH), **CONTENTS)
    outer = depend(0, EXTERNAL, TESTS, DEPTH_WRITE, TRANSFER, TRANSFER_READ)
    expect_clean(box, after.format(outer, STENCIL), **CONTENTS)
    steps, fix = (
        after.format("", STENCIL),
        "an external subpass dependency to TRANSFER (TRANSFER_READ)",
    )
    expect_transition(box, steps, "read-after-write", "other_action", "EndRenderPass", fix)


def test_a_transition_of_stencil_between_subpasses(box):
    steps = f"{target(DEPTH_LAYOUT, STENCIL_LAYOUT)} {{}} {{}} planned:1:{CLEAR} next end"
    weak, whole = (depend(0, 1, TESTS, access, TESTS, DEPTH_READ) for access in (0, DEPTH_WRITE))
    expect_clean(box, steps.format(target(DEPTH_STENCIL_LAYOUT), weak), **CONTENTS)
    read_only = target(DEPTH_LAYOUT, STENCIL_READ_ONLY)
    expect_clean(box, steps.format(read_only, whole), **CONTENTS)
    fix = "a subpass dependency from EARLY_FRAGMENT_TESTS|LATE_FRAGMENT_TESTS"
    fix += " (DEPTH_STENCIL_ATTACHMENT_WRITE)"
    steps = steps.format(read_only, weak)
    expect_transition(box, steps, "write-after-write", "action", "NextSubpass", fix)


def test_transitions_that_are_counted(box):
    """A subpass that only loads its attachment, and draws nothing, has no write to flush."""
    subpasses = f"{target(GENERAL)} {as_input(SHADER_READ_ONLY)}"
    weak = f"{subpasses} {depend(0, 1, COLOUR_OUTPUT, 0, *FETCHED)}"
    expect_counted(box, f"{weak} planned:0:{LOAD} next end", 1)
    run(box, f"{weak} planned:0:{LOAD} draw next end", **CONTENTS).expect(None, {"count": 1})
    expect_counted(box, f"{weak} planned:0:{CLEAR}:1 next end", 1)
    expect_counted(box, f"subpass subpass planned:0:{LOAD}:0:{COLOUR_LAYOUT} end", 1)


def test_vertices_and_indices(box):
    steps = (
        f"fill:0:64 {ALL_ORDERED} write:9:3 barrier:{COMPUTE}:{SHADER_WRITE}:{VERTEX_INPUT}:{{}} "
    )
    steps += "begin:1:0:1:0 draw:0:0:0:{} end"
    expect_clean(box, steps.format(0, 6), **CONTENTS)
    for given, other, draw in ((VERTEX_READ, INDEX_READ, "9"), (INDEX_READ, VERTEX_READ, "9:1")):
        expect_clean(box, steps.format(given, draw), **CONTENTS)
        expect_hazard(box, steps.format(other, draw), 2, 5, **CONTENTS)


def test_beside_the_other_checks(box):
    expect_hazard(box, "write:0 read:0", 0, 1, passes="all")


def test_random_streams_agree_with_the_model(box):
    first, count = map(int, os.environ.get("SPVD_STREAM_SEEDS", "0:6").split(":"))
    for seed in range(first, first + count):
        whole, broken = streams.generate(seed)
        expect_clean(box, streams.spell(whole))
        outcome = run(box, streams.spell(broken))
        known = {(old.index, new.index) for old, new in streams.unordered(broken, True)}
        assert pairs_of(outcome) <= known, (seed, outcome)
        assert bool(outcome.reports) == bool(streams.unordered(broken)), (seed, outcome)


main(globals())
