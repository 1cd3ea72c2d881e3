"""`uninit` follows what writes or discards a buffer or an image, in the order of the device."""

from pathlib import Path

from harness import SPY, main, skip_on_old_lavapipe
from streams import ALL_ORDERED, COMPUTE

SMALL, LARGE = 256, 1 << 20
LOAD, CLEAR, UNLOADED = 0, 1, 2
STORED, UNSTORED = 0, 1
SUSPENDING, RESUMING = 2, 4
SOURCES = [Path(__file__).parent / f"shaders/layer-contents.{stage}" for stage in ("comp", "frag")]
LINES = {
    text.rpartition("// ")[2]: number
    for source in SOURCES
    for number, text in enumerate(source.read_text().splitlines(), 1)
}


def run(box, steps, words=SMALL, passes="uninit", options=(), env=None):
    """A comma stands for a barrier."""
    scenario = f"contents {words} " + steps.replace(",", f" {ALL_ORDERED}")
    outcome = box.run(scenario, "--passes", passes, *options, env=env, allowed=["SYNC-HAZARD"])
    return skip_on_old_lavapipe(outcome)


def expect(box, steps, memory, *reads, **options):
    """Each read is the name of a step, and how many of its invocations are at fault."""
    outcome = run(box, steps, **options)
    found = {(r["kind"], r["memory"], r["line"], r["count"]) for r in outcome.reports}
    assert found == {("uninitialized", memory, LINES[name], n) for name, n in reads}, outcome
    assert outcome.summary["unchecked"] == 0, outcome
    return outcome


def expect_clean(box, steps, **options):
    expect(box, steps, None, **options)


def test_a_transfer_that_is_one_word_short(box):
    for words in (SMALL, LARGE):
        last = words // 2 - 1
        steps = f"fill:0:{last}, read:0:{last + 1} load:0:{last + 3} read-texels:0:100"
        outcome = expect(box, steps, "buffer", ("read", 1), ("load", 3), words=words)
        assert {report["other_line"] for report in outcome.reports} == {LINES["use"]}, outcome


def test_every_way_to_write_a_buffer(box):
    written = "clear:0:0:0, write:0:8 store:8:8 write-texels:16:8 write-bytes:96:32 copy:32:8"
    reads = "read:0:{0} load:0:{0} read-texels:0:{0} read-bytes:0:{1}"
    expect_clean(box, f"{written} download:0:0:0:40, {reads.format(44, 176)}", passes="all")
    steps = f"{written} download:0:0:0:40, {reads.format(45, 177)}"
    expect(box, steps, "buffer", ("read", 1), ("load", 1), ("read-texels", 1), ("read-bytes", 1))


def test_a_write_through_a_sparse_buffer(box):
    expect_clean(box, "sparse, read:0:4", words=LARGE)


def test_bytes_are_told_apart(box):
    expect(box, "write-bytes:1:6, read-bytes:0:8 read:0:2", "buffer", ("read-bytes", 2))


def test_a_dynamic_offset(box):
    steps = "offset:64 write:0:4, read:0:4 offset:0 read:64:4 load:63:5"
    expect(box, steps, "buffer", ("load", 1))


def test_a_read_before_the_write_in_one_command_buffer(box):
    expect(box, f"read:0:4, fill:0:{SMALL}, load:0:4 submit idle resubmit", "buffer", ("read", 4))
    expect(box, "sample:0:0, clear:0:0:0, fetch:0:0 submit idle resubmit", "image", ("sample", 1))


def test_secondaries_and_other_queues(box):
    steps = (
        f"secondary fill:0:4 execute write:4:4 submit:1 second-queue read:0:9 submit:0:1:{COMPUTE}"
    )
    expect(box, steps, "buffer", ("read", 1))


def test_an_atomic_uses_what_it_finds(box):
    expect(box, "fill:0:3, add:0:4, add:0:4", "buffer", ("add", 1))


def test_a_plain_copy_of_what_is_undefined(box):
    expect(box, "fill:0:8, copy-pairs:0:4, read:0:8 load:0:1", "buffer", ("read", 4))


def test_through_shared_memory(box):
    expect_clean(box, "fill:32:32, stage:0:32")
    expect(box, "fill:32:32, stage:0:33", "buffer", ("stage", 1))


def test_mapped_and_aliased_memory(box):
    for step in ("map", "alias"):
        expect_clean(box, f"read:0:4 load:0:4 {step}")
        expect(box, f"read:0:4 {step}:1", "buffer", ("read", 4))


def test_levels_and_layers(box):
    written = "clear:0:1:0 upload:0:2:1 write-image:5:1,"
    expect_clean(box, f"{written} sample:1:0 fetch:2:1 read-image:0:1 sample:9:9", passes="all")
    steps = f"{written} sample:1:1 fetch:2:0 read-image:0:0"
    expect(box, steps, "image", ("sample", 1), ("fetch", 1), ("read-image", 1))


def test_a_sampler_that_moves_the_level(box):
    expect_clean(box, "coarse clear:0:1:0, sample:0:0")
    expect(box, "coarse clear:0:1:0, sample:0:1", "image", ("sample", 1))


def test_an_implicit_level(box):
    steps = "fill:0:3 clear:0:0:0, begin:1:0:1:0 draw:1:{}:0 end"
    expect_clean(box, steps.format(0))
    expect(box, steps.format(1), "image", ("draw", 64))


def test_an_undefined_layout(box):
    steps = "clear:0:0:0 clear:0:0:1 discard:0:0:1 sample:0:0 fetch:0:1, "
    steps += "write-image:0:1, read-image:0:1"
    expect(box, steps, "image", ("fetch", 1))


def test_what_a_render_pass_keeps(box):
    reads = "end, sample:0:0 fetch:0:1"
    for begin in ("begin", "pass"):
        steps = f"fill:0:3 clear:0:0:1, {begin}:0:0:{UNLOADED}:{STORED} draw end, "
        steps += f"{begin}:0:1:{LOAD}:{UNSTORED} draw {reads}"
        expect(box, steps, "image", ("fetch", 1))
    steps = f"clear:0:0:1, begin:0:0:{CLEAR}:{STORED} end begin:0:1:{UNLOADED}:{STORED} {reads}"
    expect(box, steps, "image", ("fetch", 1))
    expect_clean(box, f"clear:0:0:0 clear:0:0:1, begin:0:1:{LOAD}:{UNSTORED}:1 {reads}")


def test_a_suspended_render_pass(box):
    halves = "fill:0:3, begin:0:0:{0}:0:{1} draw end begin:0:0:{0}:0:{2} end, sample:0:0"
    expect_clean(box, halves.format(f"{UNLOADED}:{STORED}", SUSPENDING, RESUMING))
    expect(box, halves.format(f"{CLEAR}:{UNSTORED}", SUSPENDING, RESUMING), "image", ("sample", 1))


def test_an_unchecked_shader_may_have_written_anything(box):
    steps = "fill:0:3, begin:1:0:1:0 draw:2:8 end, read:8:64"
    expect_clean(box, steps)
    outcome = run(box, steps, options=("--only", "compute")).expect(None)
    assert "an unchecked shader ran" in outcome.stderr, outcome


def test_the_program_gets_the_memory_that_it_needs(box):
    env = {**SPY, "SPY_FAILURE": "little-memory"}
    outcome = run(box, "read:0:4 submit idle hungry load:0:4", 1 << 23, env=env)
    outcome.expect(None, {"kind": "uninitialized", "line": LINES["read"]})
    assert "the program needed its shadow's memory" in outcome.stderr, outcome
    outcome = run(box, "read:0:4", 1 << 24, env=env).expect(None)
    assert "its shadow found no room" in outcome.stderr, outcome


main(globals())
