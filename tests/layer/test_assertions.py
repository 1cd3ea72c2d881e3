"""The assertions of <spvd/assert.glsl> and <spvd/assert.hlsl>, and --printf-at."""

from pathlib import Path

from harness import main, printed_last

SHADERS = Path(__file__).resolve().parent / "shaders"
GATE = ("--error-exitcode", "9")
VALUES, BARE, SIX_WORDS, SEVEN_WORDS, PRINTING = range(5)
LAST = {"kind": "assertion", "severity": "error", "invocation": [7, 0, 0], "count": 1}


def grid(form, limit, groups="1 1 1", shader="comp"):
    return f"grid layer-assert.{shader} {form} {limit} {groups}"


def place(name, text):
    lines = (SHADERS / name).read_text().splitlines()
    (number,) = (n for n, line in enumerate(lines, 1) if text in line)
    return {"file": name, "line": number}


def test_a_false_one_fails_the_gate_and_the_shader_goes_on(box):
    for shader in ("comp", "comp.debug-info", "hlsl"):
        where = place("layer-assert." + shader.split(".")[0], "light %u")
        outcome = box.run(grid(VALUES, 7, shader=shader), *GATE, env={}, status=9)
        outcome.expect([8], {**LAST, **where, "text": "light 7 of 7"})
        assert ": error: assertion failed: light 7 of 7 [assertion]\n" in outcome.stderr


def test_in_optimised_code_and_under_every_check(box):
    for shader, passes in (("comp.optimised", "default"), ("comp", "all")):
        outcome = box.run(grid(VALUES, 7, shader=shader), "--passes", passes)
        outcome.expect([8], {**LAST, "text": "light 7 of 7"})


def test_a_true_one_is_silent(box):
    for shader in ("comp", "hlsl"):
        box.run(grid(VALUES, 8, shader=shader), *GATE, env={}).expect([8])


def test_without_spvd_or_compiled_out_it_does_nothing(box):
    for shader in ("comp", "hlsl"):
        outcome = box.start(["layer-app", *grid(VALUES, 0, shader=shader).split()]).finish()
        assert (outcome.status, outcome.stdout, outcome.stderr) == (0, "results 8\n", ""), outcome
    box.run(grid(VALUES, 0, shader="comp.off"), *GATE).expect([8])


def test_the_text_of_each_form(box):
    for form, shader, text in (
        (BARE, "comp", "SPVD_ASSERT(x < limit);"),
        (BARE, "comp.optimised", "its condition is false"),
        (SIX_WORDS, "comp", "7, 0.5, -2 -7 7 ff"),
        (SEVEN_WORDS, "comp", "%v3g %v3g %u (values of more than 6 words are not kept)"),
    ):
        box.run(grid(form, 7, shader=shader), env={}).expect([8], {**LAST, "text": text})


def test_a_bad_format_is_told_whether_or_not_it_fails(box):
    bad = {"kind": "printf-format", **place("layer-assert.comp", "%u and %u")}
    box.run(grid(VALUES, 8, shader="comp.bad-format"), *GATE, env={}).expect([8], bad)
    options = ("--printf-at", "99")
    box.run(grid(PRINTING, 7, shader="comp.bad-format"), *options, env={}).expect([8], bad, LAST)


def test_many_with_different_values_are_one_report(box):
    outcome = box.run(grid(SIX_WORDS, 100, "4096 1 1"), env={})
    (report,) = outcome.expect([32768], {"kind": "assertion", "count": 32668}).reports
    x = report["invocation"][0]
    assert x >= 100 and report["text"] == f"{x}, 0.5, -2 -{x} {x} ff"


def test_a_flood_of_messages_cannot_hide_one(box):
    outcome = box.run(grid(PRINTING, 8191, "1024 1 1"), "--output-kib=16", *GATE, env={}, status=9)
    others = {r["kind"]: r for r in outcome.reports if r["kind"] != "printf"}
    assert (others["assertion"]["text"], others["dropped"]["severity"]) == ("too far", "warning")


def test_one_can_be_suppressed(box):
    (box.folder / "rules").write_text("kind=assertion file=*.comp\n")
    outcome = box.run(grid(VALUES, 0), "--suppress", "rules", *GATE, env={}).expect([8])
    assert outcome.summary["suppressed"] == 1


def test_only_the_chosen_invocation_prints_and_takes_room(box):
    for at, text in (("4000,2,1", "4000, 2, 1"), ("5,1", "5, 1, 0"), ("0", "0, 0, 0")):
        outcome = box.run(grid(PRINTING, 9999, "512 3 2"), "--output-kib=16", "--printf-at", at)
        outcome.expect([4096 * 6], {"kind": "printf", "text": "at " + text})


def test_only_the_chosen_pixel_prints_though_any_may_fail(box):
    outcome = box.run(grid(0, 63, "", "frag"), env={"SPVD_PRINTF_AT": "40,9"})
    failed = {"kind": "assertion", "stage": "fragment", "text": "column 63.5", "count": 64}
    printed_last(outcome).expect([0], failed, {"text": "at 40.5, 9.5", "invocation": [40, 9, 0]})


def test_what_is_no_invocation_is_refused(box):
    for at in ("x", "1,", "1,2,3,4", "-1", "1.5", "4294967295"):
        outcome = box.spvctl_run(f"--printf-at={at}", "--", "true")
        assert outcome.status == 2 and f"'{at}' is not X, X,Y or X,Y,Z" in outcome.stderr, outcome


main(globals())
