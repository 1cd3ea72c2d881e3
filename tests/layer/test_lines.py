"""The passes that look at a shader's own code: local, image, arith, loop, uninit and cover."""

import shutil
from pathlib import Path

from harness import main, skip

SHADER = "layer-lines.comp"
SOURCE = Path(__file__).parent / "shaders" / SHADER
LINES = SOURCE.read_text().splitlines()
LOCAL, IMAGE, ARITH, LOOP = range(4)
INVOCATIONS = 3
COVERAGE = ("--coverage", "lcov.info")


def line_of(mark):
    (number,) = (n for n, text in enumerate(LINES, 1) if text.endswith("// " + mark))
    return number


def check_pass(box, name, choice, clean, faulty, mark, fault, *options):
    """clean and faulty are each a word to push and the result. Only that pass sees the fault."""
    fault = {"file": SHADER, "line": line_of(mark), "count": INVOCATIONS, **fault}
    for passes in (name, "all"):
        gate = ("--passes", passes, "--error-exitcode", "9", *options)
        box.run(f"lines {SHADER} {choice} {clean[0]}", *gate).expect([clean[1]])
        outcome = box.run(f"lines {SHADER} {choice} {faulty[0]}", *gate, status=9)
        outcome.expect([faulty[1]], fault)
        assert f"[{fault['kind']}]" in outcome.stderr


def test_local(box):
    # Only the first invocation uses what it has read.
    fault = {"kind": "local-bounds", "index": 4, "limit": 4, "count": 1}
    check_pass(box, "local", LOCAL, (3, 13), (4, 0), "local", fault)


def test_local_is_a_default(box):
    scenario = f"lines {SHADER} {LOCAL} 4 {ARITH} 0"
    local = {"kind": "local-bounds", "line": line_of("local")}
    box.run(scenario).expect([0, 0], local)
    box.run(scenario, "--passes", "arith, Default").expect([0, 0], local, {"kind": "arithmetic"})


def test_image(box):
    fault = {"kind": "image-bounds", "set": 1, "binding": 0, "limit": 2}
    check_pass(box, "image", IMAGE, (1, 42), (2, 0), "image", fault)


def test_arith(box):
    check_pass(box, "arith", ARITH, (1, 0), (0, 0), "arith", {"kind": "arithmetic"})


def test_loop(box):
    fault = {"kind": "loop-limit", "limit": 10}
    budget = ("--loop-budget", "10")
    check_pass(box, "loop", LOOP, (10, 25), (4000000000, 25), "the loop", fault, *budget)


def test_a_long_loop_keeps_its_rounds(box):
    """Just under what lavapipe 22.3 allows a shader, so that it has none to spare for ours."""
    box.run("lines layer-rounds.comp 0 65000 1 65000").expect([65000, 65000])


def test_the_default_budget_ends_a_hang(box):
    outcome = box.run(f"lines {SHADER} {LOOP} 4000000000", "--passes", "loop")
    if not outcome.reports and outcome.results == [(32768 // 2) ** 2]:
        skip("the driver ends the loop by itself, after 32,768 rounds")
    assert outcome.expect(None, {"kind": "loop-limit"}).reports[0]["limit"] in (50000, 1000000)


def read_coverage(box):
    """Returns the only source file, and the count of each of its lines."""
    rows = (box.folder / "lcov.info").read_text().splitlines()
    (path,) = (Path(row[3:]) for row in rows if row.startswith("SF:"))
    pairs = [tuple(map(int, row[3:].split(","))) for row in rows if row.startswith("DA:")]
    counts = dict(pairs)
    assert len(counts) == len(pairs) and f"LF:{len(pairs)}" in rows, rows
    assert f"LH:{sum(count > 0 for count in counts.values())}" in rows, rows
    return path, counts


def expect_counts(counts, calls, rounds, odd_rounds):
    wanted = {
        "always": calls * INVOCATIONS,
        "once a call": calls * INVOCATIONS,
        "the loop": (rounds + calls) * INVOCATIONS,
        "each round": rounds * INVOCATIONS,
        "odd rounds": odd_rounds * INVOCATIONS,
        "first invocation": calls,
        "local": 0,
    }
    assert {mark: counts[line_of(mark)] for mark in wanted} == wanted, counts


def test_coverage_by_embedded_source(box):
    for shader in (SHADER, SHADER + ".nonsemantic"):
        box.run(f"lines {shader} {LOOP} 7 {LOOP} 4", *COVERAGE).expect([9, 4])
        path, counts = read_coverage(box)
        expect_counts(counts, 2, 11, 5)
        assert (path.name, path.read_text().splitlines()) == (SHADER, LINES)


def test_coverage_sums_processes_and_prefers_the_file(box):
    shutil.copy(SOURCE, box.folder)
    one = f"layer-app lines {SHADER} {LOOP}"
    box.spvctl_run(*COVERAGE, "--", "sh", "-c", f"{one} 7 & {one} 4 && wait")
    path, counts = read_coverage(box)
    assert path == box.folder / SHADER
    expect_counts(counts, 2, 11, 5)


def test_coverage_sums_pipelines(box):
    outcome = box.run(f"lines-in-many-layouts {SHADER} {LOOP} 7", *COVERAGE, env={})
    assert outcome.summary["instrumented"] == 5
    expect_counts(read_coverage(box)[1], 5, 35, 15)


def test_coverage_of_a_shader_that_never_ran(box):
    box.run(f"lines {SHADER}", *COVERAGE)
    expect_counts(read_coverage(box)[1], 0, 0, 0)


def test_coverage_of_a_killed_program(box):
    box.run(f"lines-then-killed {SHADER} {LOOP} 7", *COVERAGE, env={}, status=128 + 9)
    expect_counts(read_coverage(box)[1], 1, 7, 3)


def test_coverage_by_disassembly(box):
    box.run(f"lines {SHADER}.stripped {LOOP} 7", *COVERAGE).expect([9])
    path, counts = read_coverage(box)
    text = path.read_text().splitlines()

    def counts_of(opcode):
        return [counts.get(n) for n, line in enumerate(text, 1) if opcode in line.split()]

    assert counts_of("OpUMod") == [7 * INVOCATIONS]
    assert counts_of("OpReturnValue") == [INVOCATIONS]
    assert counts_of("OpImageFetch") == [0]
    assert set(counts_of("OpFunction") + counts_of("OpFunctionEnd")) == {None}
    assert None not in counts_of("OpLabel")


def test_coverage_of_draws(box):
    box.run("draw", *COVERAGE)
    records = (box.folder / "lcov.info").read_text().split("end_of_record\n")
    (fragment,) = (record for record in records if "layer-draw.frag" in record)
    assert "DA:11,12\n" in fragment  # 3 draws of 4 pixels
    assert len(records) == 3


def test_a_constant_that_was_not_pushed(box):
    box.run("clean", "--passes", "uninit").expect(None)
    outcome = box.run("unpushed", "--passes", "bounds,uninit", allowed=["VUID-vkCmdDispatch"])
    # What the word holds is undefined, and so is whether it leads out of bounds.
    (report,) = (each for each in outcome.reports if each["kind"] != "buffer-bounds")
    assert (report["memory"], report["path"]) == ("push-constant", "word"), outcome


def check_outputs(box, scenario):
    fault = {"kind": "uninitialized", "memory": "output", "path": "value", "severity": "error"}
    passes = ("--passes", "bounds,uninit")
    for env, faults in (({}, []), ({"FORGET_OUTPUT": "1"}, [fault])):
        outcome = box.run(scenario, *passes, env=env)
        outcome.records = [each for each in outcome.records if each["kind"] != "buffer-bounds"]
        outcome.expect(None, *faults)


def test_an_unwritten_output_of_a_pipeline(box):
    check_outputs(box, "draw")


def test_an_unwritten_output_of_a_library(box):
    check_outputs(box, "draw-libraries")


def test_an_unwritten_output_of_a_shader_object(box):
    check_outputs(box, "draw-shader-objects")


def test_cover_without_a_file(box):
    box.run(f"lines {SHADER} {LOOP} 7", "--passes", "cover").expect([9])


main(globals())
