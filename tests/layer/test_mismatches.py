"""`mismatch` holds each use to what its own instruction needs."""

from pathlib import Path

from harness import USUAL_FAULT, main, skip_on_old_lavapipe

SOURCE = Path(__file__).parent / "shaders/layer-mismatch.comp"
LINES = {
    text.rpartition("// ")[2]: number
    for number, text in enumerate(SOURCE.read_text().splitlines(), 1)
    if "use ==" in text
}


def expect(box, use, ways, *faults):
    """Each fault is a binding, and what the shader expects of it."""
    outcome = box.run(f"mismatch {list(LINES).index(use)} {ways}", "--passes", "mismatch", env={})
    found = {(r["kind"], r["line"], r["binding"], r["text"].split(",")[0]) for r in outcome.reports}
    assert found == {
        ("descriptor-mismatch", LINES[use], binding, f"the shader expects {text}")
        for binding, text in faults
    }, outcome
    assert outcome.summary["unchecked"] == 0, outcome


def test_depth_comparison(box):
    for way in ("", "immutable"):
        expect(box, "sample", way)
        expect(box, "compare", f"{way} comparing")
        expect(box, "compare", way, (1, "a sampler that compares"))
        expect(box, "sample", f"{way} comparing", (1, "a sampler that does not compare"))
        expect(box, "project", f"{way} comparing", (2, "a sampler that does not compare"))
    expect(box, "fetch", "comparing")


def test_a_format_that_cannot_be_compared(box):
    # That driver crashes on it, as it does without the layer.
    skip_on_old_lavapipe(box.run("clean", "--passes", "race"))
    expect(box, "compare", "comparing colour", (0, "a format with depth comparison"))


def test_unnormalized_coordinates(box):
    for use in ("sample", "fetch"):
        expect(box, use, "unnormalized")
    for use, binding in (("offset", 1), ("project", 2)):
        expect(box, use, "")
        expect(box, use, "unnormalized", (binding, "normalized coordinates"))


def test_atomics(box):
    for use, binding in (("atomic", 3), ("buffer-atomic", 4)):
        expect(box, use, "")
        expect(box, use, "bytes", (binding, "a format with atomics"))


def test_another_kind_of_resource_is_guarded(box):
    text = "the shader expects a buffer, and the descriptor holds an image"
    outcome = box.run("mutable as-buffer", "--passes", "default,mismatch")
    outcome.expect([0, 313, 0], {"text": text, "index": 1}, USUAL_FAULT)


def test_all_has_it_without_a_log_of_uses(box):
    outcome = box.run("wrong-view-type", "--passes", "all", env={})
    outcome.expect(None, {"kind": "descriptor-mismatch", "resource": "bricks"})


main(globals())
