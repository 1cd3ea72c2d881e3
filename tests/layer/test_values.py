"""What nan, uninit and diverge learn from the layer: subgroup operations, and attachments."""

from harness import main

DIVERGE = ("--passes", "bounds,diverge")


def test_divergence_in_an_old_module_of_several_entry_points(box):
    outcome = box.run("diverge-1.1 0", *DIVERGE).expect([100, 100])
    assert not outcome.summary["unchecked"], outcome
    fault = {"kind": "nonuniform-index", "set": 1, "binding": 0, "index": 1}
    box.run("diverge-1.1 1", *DIVERGE).expect(None, fault)


def test_a_program_of_vulkan_1_0_gets_no_ballots(box):
    outcome = box.run("diverge-1.0 0", *DIVERGE).expect([100, 100])
    assert outcome.summary["unchecked"] == 1 and "ballots" in outcome.stderr, outcome


main(globals())
