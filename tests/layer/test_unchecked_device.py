"""On a device that it cannot check, the layer says why, and changes nothing."""

from harness import main

UNCHECKABLE = {"LAYER_APP_UNCHECKABLE": "1"}
MODES = ([], ["--passes", "all"], ["--budget", "5"], ["--breadcrumbs"])


def expect_untouched(box, scenario):
    plain = box.start(["layer-app", *scenario.split()]).finish()
    for options in MODES:
        outcome = box.run(scenario, *options, env=UNCHECKABLE).expect(plain.results)
        assert outcome.summary["instrumented"] == 0, outcome


def test_without_device_addresses(box):
    for version in range(3):
        expect_untouched(box, f"vulkan-1.{version}")
    assert "NVIDIA's per-stage sets" in box.run("plain", env=UNCHECKABLE).stderr


def test_with_commands_that_take_addresses(box):
    expect_untouched(box, "in-buffer -")


main(globals())
