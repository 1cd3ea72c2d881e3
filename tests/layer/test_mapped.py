"""Descriptors in a descriptor buffer or a heap are checked as those of a set are."""

from harness import USUAL_FAULT, USUAL_RESULTS, main, printed_last

SOURCES = ("constant", "push-index", "indirect-index", "indirect-array")
OVERRUN = {**USUAL_FAULT, "resource": "input", "limit_rounded": None}
LONE_OVERRUN = {**OVERRUN, "index": 0}
VARIANTS = ("-", ".uniform", ".texel", ".image", ".separate")


def run(box, scenario, *options):
    """Khronos' layer watches only descriptor buffers, since it knows too little of heaps."""
    return box.run(scenario, *options, env=None if scenario.startswith("in-buffer") else {})


def expect(box, scenario, results, *reports, options=()):
    outcome = run(box, scenario, *options).expect(results, *reports)
    assert outcome.summary["unchecked"] == 0, outcome


def twice(kind, **more):
    return {"kind": f"descriptor-{kind}", "set": 1, "count": 2, **more}


def check_ranges(box, place):
    texel = {"kind": "texel-bounds", "texel": 14, "limit": 14, "resource": "input"}
    for way in ("", "copied"):
        expect(box, f"{place} - {way}", USUAL_RESULTS, OVERRUN)
        expect(box, f"{place} .uniform {way}", USUAL_RESULTS, LONE_OVERRUN)
        expect(box, f"{place} .texel {way}", USUAL_RESULTS, texel)
        expect(box, f"{place} .image {way}", [313, 313])
    expect(box, f"{place} .separate", [313, 313])
    expect(box, f"{place} - null", [0, 0])
    expect(box, f"{place} - far", [0, 0], twice("index", index=1 << 28, limit=4))


def check_states(box, place):
    for variant in VARIANTS:
        expect(box, f"{place} {variant} unwritten", [0, 0], twice("unwritten", binding=0))
        expect(box, f"{place} {variant} destroyed", [0, 0], twice("destroyed", binding=0))
    expect(box, f"{place} - destroyed copied", [0, 0], twice("destroyed", index=2))
    expect(box, f"{place} .separate no-sampler", [0, 0], twice("unwritten", binding=1))
    other = twice("mismatch", text="it was written as another type of descriptor")
    for variant in ("-", ".texel", ".image"):
        expect(box, f"{place} {variant} other-type", [0, 0], other)


def check_robust_nulls(box, place):
    empty = {"limit": 0, "robust": True, "severity": "warning", "count": 2}
    for variant, kind in (("-", "buffer"), (".uniform", "buffer"), (".texel", "texel")):
        expect(box, f"{place} {variant} null", [0, 0], {**empty, "kind": f"{kind}-bounds"})


def check_wrong_sizes(box, place):
    """The program is invalid, so Khronos' layer is left out."""
    box.run(f"{place} - wrong-size", env={}).expect(USUAL_RESULTS, OVERRUN)
    box.run(f"{place} .separate wrong-size", env={}).expect([313, 313])


def check_other_passes(box, place):
    view = twice(
        "mismatch", text="the shader expects a 3D view, and the descriptor holds a 2D view"
    )
    expect(
        box,
        f"{place} .volume",
        None,
        {**view, "resource": "input"},
        options=("--passes", "mismatch"),
    )
    outcome = run(box, f"{place} -", "--passes", "all").expect(USUAL_RESULTS, OVERRUN)
    assert outcome.summary["unchecked"] == 0, outcome
    unordered = box.run(f"{place} .image unordered", "--passes", "hazard", env={})
    unordered.expect([], {"kind": "missing-barrier"})


def check_interruption(box, place):
    printed_last(run(box, f"{place} - interrupted")).expect(
        USUAL_RESULTS, OVERRUN, {"kind": "printf"}
    )


def test_ranges_in_a_buffer(box):
    check_ranges(box, "in-buffer")


def test_robust_nulls_in_a_buffer(box):
    check_robust_nulls(box, "in-buffer-robust")


def test_robust_nulls_in_a_heap(box):
    check_robust_nulls(box, "in-heap-robust")


def test_wrong_sizes_in_a_buffer(box):
    check_wrong_sizes(box, "in-buffer")


def test_wrong_sizes_in_a_heap(box):
    check_wrong_sizes(box, "in-heap")


def test_ranges_in_a_heap(box):
    check_ranges(box, "in-heap")


def test_states_in_a_buffer(box):
    check_states(box, "in-buffer")


def test_states_in_a_heap(box):
    check_states(box, "in-heap")


def test_other_passes_in_a_buffer(box):
    check_other_passes(box, "in-buffer")


def test_other_passes_in_a_heap(box):
    check_other_passes(box, "in-heap")


def test_offsets_survive_a_root_in_a_set(box):
    check_interruption(box, "in-buffer")


def test_heaps_survive_a_root_in_a_set(box):
    check_interruption(box, "in-heap")


def test_every_way_to_a_descriptor(box):
    for source in SOURCES:
        expect(box, f"in-heap - {source}", USUAL_RESULTS, OVERRUN)
        expect(box, f"in-heap - {source} destroyed", [0, 0], twice("destroyed", index=2))
        expect(box, f"in-heap .image {source}", [313, 313])
        expect(box, f"in-heap .image {source} no-sampler", [0, 0], twice("unwritten"))
        expect(box, f"in-heap .image {source} no-sampler embedded", [313, 313])


def test_an_array_without_a_length_ends_with_its_heap(box):
    expect(box, "in-heap .unsized", USUAL_RESULTS, OVERRUN)
    expect(box, "in-heap .unsized far", [0, 0], twice("index", index=1 << 28))


def test_buffers_without_a_descriptor(box):
    overrun = {**LONE_OVERRUN, "resource": None}
    for source in ("push-address", "indirect-address"):
        expect(box, f"in-heap .uniform {source}", USUAL_RESULTS, overrun)
    expect(box, "in-heap .uniform heap-data", [313, 314])
    expect(box, "in-heap .uniform heap-data far", [0, 0], twice("index"))


def test_mappings_to_bad_addresses(box):
    def bad(way, text):
        expect(box, f"in-heap {way}", [0, 0], twice("mapping", binding=0, text=text))

    for source in ("push-address", "indirect-address", "heap-data"):
        bad(f".uniform {source} odd", "the buffer's address is misaligned")
    bad(".lone push-address odd", "the buffer's address is misaligned")
    expect(box, "in-heap .lone push-address next-word", [312, 313])
    leading = "the address in push data, which leads to it, is"
    for way in ("- indirect-index", "- indirect-array", ".uniform indirect-address"):
        bad(f"{way} odd-pointer", f"{leading} misaligned")
        bad(f"{way} past-pointer", f"{leading} in no live buffer")


def direct(box, way, results, *reports, options=()):
    expect(box, f"in-heap-direct .direct{way}", results, *reports, options=options)


IN_RESOURCE_HEAP = {"set": -1, "binding": 0}
DIRECT_OVERRUN = {**IN_RESOURCE_HEAP, "kind": "buffer-bounds", "limit": 56, "resource": "input"}


def test_ranges_straight_from_a_heap(box):
    for way in ("", " copied", "-member", "-moved", "-uniform"):
        direct(box, way, USUAL_RESULTS, DIRECT_OVERRUN)
    direct(box, "-texel", USUAL_RESULTS, {"kind": "texel-bounds", "texel": 14, "limit": 14})
    direct(box, "-separate", [313, 313])
    direct(box, " null", [0, 0])
    direct(box, "", USUAL_RESULTS, DIRECT_OVERRUN, options=("--passes", "all"))
    outside = {**IN_RESOURCE_HEAP, "kind": "image-bounds", "coordinate": 99, "limit": 2}
    direct(box, "-atomic", [313, 0], outside, options=("--passes", "default,image"))


def test_states_straight_from_a_heap(box):
    for way in ("", "-member", "-moved", "-uniform", "-texel", "-separate", "-atomic"):
        for state in ("unwritten", "destroyed"):
            direct(box, f"{way} {state}", [0, 0], twice(state, **IN_RESOURCE_HEAP))
    for way in ("", "-separate"):
        direct(box, f"{way} far", [0, 0], twice("index", index=1 << 28, **IN_RESOURCE_HEAP))
        direct(box, f"{way} other-type", [0, 0], twice("mismatch", **IN_RESOURCE_HEAP))
    odd = twice("mapping", set=-1, text="the descriptor's offset in its heap is misaligned")
    direct(box, "-odd", [0, 0], odd)
    outcome = run(box, "in-heap-direct .direct-separate no-sampler")
    outcome.expect([0, 0], twice("unwritten", set=-1, binding=1, index=0))
    assert "the sampler heap, index 0" in outcome.stderr, outcome


def test_a_rule_can_name_a_heap(box):
    rules = box.folder / "rules"
    for binding, faults in ((0, 0), (1, 1)):
        rules.write_text(f"kind=buffer-bounds set=-1 binding={binding}\n")
        outcome = run(box, "in-heap-direct .direct", "--suppress", rules)
        assert outcome.summary["faults"] == faults, outcome


def test_inherited_heaps(box):
    for passes in ("default", "default,draw"):
        expect(
            box,
            "in-heap - push-index secondary",
            USUAL_RESULTS,
            OVERRUN,
            options=("--passes", passes),
        )


def test_generated_commands_keep_their_root(box):
    expect(box, "in-heap - generated", USUAL_RESULTS, OVERRUN)


def test_the_last_push_data_is_the_programs(box):
    expect(box, "in-heap - last", USUAL_RESULTS, OVERRUN)
    outcome = run(box, "in-heap .last-push-256 last")
    assert outcome.results[0] == 313, outcome
    assert "it may read the last 8 bytes of push data" in outcome.stderr, outcome


def test_a_stage_beside_one_that_reads_them(box):
    for way in ("whole", "libraries", "objects"):
        outcome = run(box, f"heap-draw - {way}")
        outcome.expect([8, 7, 8], {"kind": "buffer-bounds", "action": "vkCmdDraw #3"})
        assert "one of a command's stages may read the last 8 bytes" in outcome.stderr, outcome


main(globals())
