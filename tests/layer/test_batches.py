"""The layer waits for the daemon no longer than it must."""

import os

from harness import USUAL_FAULT, USUAL_RESULTS, main
from processes import wait_until

# The faulty daemon holds back the modules from this generator word up, until its gate exists.
HELD = 0x51000000
NEVER_GIVES_UP = ("--timeout-ms", "3600000")


def hold_back(box):
    gate = box.folder / "gate"
    os.environ["SPVD_TEST_VERDICTS"] = str(gate)
    box.stop_daemon()
    box.start_daemon("--validate-timeout", "1h", "--workers", "4", program="spvd-faulty")
    return gate


def wait_for(box, name, count):
    wait_until(lambda: box.stats()[name] >= count, f"there are {count} {name}")


def expect_batch(box, pipelines, made):
    outcome = box.run("pipelines " + " ".join(pipelines), *NEVER_GIVES_UP)
    assert outcome.lines("made") == [f"made {made} compile-required"], outcome
    names = [name for name, sign in zip(pipelines, made, strict=True) if sign == "+"]
    outcome.expect(USUAL_RESULTS * len(names), *({**USUAL_FAULT, "pipeline": n} for n in names))
    summary = outcome.summary
    assert (summary["shaders"], summary["instrumented"]) == (len(names), len(names)), outcome


def test_what_must_not_compile_does_not_wait_and_its_job_goes_on(box):
    gate = hold_back(box)
    expect_batch(box, [f"{HELD}f"], "-")
    gate.touch()
    wait_for(box, "entries", 1)
    box.run(f"pipelines {HELD}").expect(USUAL_RESULTS, USUAL_FAULT)
    assert box.stats()["jobs"] == 1


def test_the_rest_of_its_batch_is_made_and_checked(box):
    hold_back(box)
    expect_batch(box, [f"{HELD}f", "1", f"{HELD + 1}f", "2d1", "3d3"], "-+-++")


def test_an_early_return_ends_the_batch(box):
    hold_back(box)
    expect_batch(box, ["1e", f"{HELD}fe", "2"], "+--")


def test_every_stage_is_sent_before_the_first_is_waited_for(box):
    gate = hold_back(box)
    pipelines = [str(HELD + n) for n in range(3)]
    running = box.start(["spvctl", "run", *NEVER_GIVES_UP, "layer-app", "pipelines", *pipelines])
    wait_for(box, "jobs", 3)
    gate.touch()
    running.finish().expect(USUAL_RESULTS * 3, *[USUAL_FAULT] * 3)
    assert (box.stats()["misses"], box.stats()["hits"]) == (3, 0)
    box.run("pipelines " + " ".join(pipelines))
    assert (box.stats()["misses"], box.stats()["hits"]) == (3, 3)


main(globals())
