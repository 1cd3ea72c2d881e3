"""The layer tells `race` which descriptors name the same memory, and which command is which."""

import itertools

from harness import SPY, main, skip_on_old_lavapipe

READ, WRITE = 41, 43
RACE = {"kind": "data-race", "severity": "error", "line": WRITE, "other_line": READ, "binding": 1}


def run(box, scenario, passes="race", env=None):
    return skip_on_old_lavapipe(box.run(scenario, "--passes", passes, env=env))


def expect_race(box, scenario, memory="buffer"):
    (report,) = run(box, scenario).expect(None, {**RACE, "memory": memory}).reports
    assert report["invocation"] != report["other_invocation"], report


def expect_clean(box, scenario):
    summary = run(box, scenario).expect(None).summary
    assert (summary["sites"], summary["unchecked"]) == (3, 0), summary


def check_ways(box, scenario, *ways):
    for way in ways:
        expect_race(box, f"{scenario} 1 1 {way}")
        expect_clean(box, f"{scenario} 1 2 {way}")


def test_two_descriptors_of_one_buffer(box):
    check_ways(box, "race", "", "dynamic", "pushed", "copied", "aliased", "texels")


def test_buffers_without_addresses(box):
    check_ways(box, "race-vulkan-1.0", "", "aliased")


def test_an_address_and_a_descriptor(box):
    check_ways(box, "race", "address", "address dynamic")


def test_levels_and_layers(box):
    expect_race(box, "race 3 3 image", "image")
    for source, target in itertools.combinations(range(4), 2):
        expect_clean(box, f"race {source} {target} image")


def test_what_touches_nothing(box):
    run(box, "race-robust 0 1 crowded").expect(None, {**RACE, "other_line": WRITE})
    expect_clean(box, "race-robust 0 1 crowded null")
    expect_clean(box, "race-robust 2 1 overrun")


def test_beside_the_other_checks(box):
    run(box, "race 1 1", "all").expect(None, RACE)


def test_a_command_buffer_that_runs_twice_at_once_is_counted(box):
    outcome = run(box, "race 1 2 overlapping").expect(None)
    assert "runs twice at once" in outcome.stderr, outcome


def test_the_program_gets_the_memory_that_it_needs(box):
    env = {**SPY, "SPY_FAILURE": "little-memory"}
    once = run(box, "race 1 1", env=env).expect(None, RACE)
    hungry = run(box, "race 1 1 hungry", env=env).expect(None, RACE)
    assert len(hungry.lines("out of memory")) == len(once.lines("out of memory")) + 1, hungry
    assert hungry.summary["failures"] == once.summary["failures"], hungry


main(globals())
