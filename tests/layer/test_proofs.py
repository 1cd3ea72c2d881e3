"""A command that the host proves safe runs without its checks, and any other with all of them."""

import random

from harness import SPY, USUAL_FAULT, main

DESTROYED = {"kind": "descriptor-destroyed", "set": 1, "binding": 0, "index": 2}
DESTROYED |= {"pipeline": "prober", "action": "vkCmdDispatch #0"}
CLEAN_CUTOUT = "cutout 1 2 0"


def steps(box, script, *options, **more):
    return box.run(f"steps-of-proof {script}", *options, **more)


def counts(outcome):
    return [outcome.summary[key] for key in ("commands", "proved", "sampled_out")]


def at_the_driver(outcome, *marks):
    """In order: what the spy below the layer sees, and the scenario's own marks."""
    wanted = ("compute pipeline", "dispatch with", "destroy a buffer", *marks)
    lines = [line for line in outcome.stdout.splitlines() if line.startswith(wanted)]
    return lines[: lines.index("end")] if "end" in lines else lines


def test_only_the_programs_own_shader_is_compiled(box):
    outcome = steps(box, "look:2:13 look:0:15 indirect end", env=SPY).expect([313, 115, 201])
    assert at_the_driver(outcome, "end") == [
        "compute pipeline as written",
        *["dispatch with 0"] * 2,
    ]
    assert counts(outcome) == [3, 3, 0] and outcome.summary["instrumented"] == 1, outcome
    steps(box, "look:2:13 secondary look:0:15 secondary", "--error-exitcode", "9").expect(
        [313, 115]
    )


def test_a_command_one_word_over_gets_the_checked_variant(box):
    script = "look:2:13 over look:2:14 look:2:12 look:2:14 end"
    fault = {**USUAL_FAULT, "pipeline": "prober", "action": "vkCmdDispatch #1", "count": 2}
    outcome = steps(box, script, env=SPY).expect([313, 0, 312, 0], fault)
    assert at_the_driver(outcome, "over", "end") == [
        "compute pipeline as written",
        "dispatch with 0",
        "over",
        "compute pipeline with checks",
        *(f"dispatch with {number}" for number in (1, 0, 1)),
    ], outcome
    assert counts(outcome) == [4, 2, 0]


def test_no_variant_is_compiled_while_work_waits_for_the_host(box):
    steps(box, "look:2:13 host-event", env={}).expect([313, 0], USUAL_FAULT)


def test_every_mode_gives_the_same_reports(box):
    script = "look:2:13 look:2:14 look:4:0 look:1:1073741824 look:1:4294967295 look:3:12"
    seen = []
    for mode, proved in (("off", 0), ("on", 2), ("VERIFY", 2)):
        outcome = steps(box, script, "--proofs", mode)
        assert counts(outcome) == [6, proved, 0] and outcome.summary["faults"] == 3, outcome
        seen.append((outcome.results, [{**report, "pid": 0} for report in outcome.reports]))
    assert seen[0] == seen[1] == seen[2], seen
    refused = box.spvctl_run("--proofs", "maybe", "true")
    assert refused.status == 2 and "is not on, off or verify" in refused.stderr, refused


def test_a_proof_for_a_range_of_commands_ends_at_the_last_word(box):
    """Element N has 16 - N words. Runs of looks rise, fall or jump about, and some go too far."""
    for seed in range(6):
        dice, looks = random.Random(seed), []
        while len(looks) < 200:
            element, words = dice.randrange(1 + seed % 4), list(range(dice.choice([5, 13, 18])))
            order = dice.choice([words, words[::-1], dice.sample(words, len(words))])
            looks += [(element, word) for word in order]
        script = " ".join(f"look:{e}:{w}" + " flush" * (dice.random() < 0.05) for e, w in looks)
        results = [100 * (e + 1) + w if w < 16 - e else 0 for e, w in looks]
        for mode in ("on", "verify"):
            outcome = steps(box, script, "--proofs", mode, env={})
            assert outcome.results == results, (seed, outcome)
            assert counts(outcome) == [len(looks), len(looks) - results.count(0), 0], outcome
            assert all(report["kind"] == "buffer-bounds" for report in outcome.reports), outcome
            assert sum(report["count"] for report in outcome.reports) == results.count(0), outcome


def test_a_proof_for_a_range_of_instances_ends_at_the_last_one(box):
    """Of each frame's 10,000 draws, nine are of the sprite that the buffer's range leaves out."""
    outcome = box.spvctl_run("workload", "--overrun", "numbered")
    outcome.expect(None, {"kind": "buffer-bounds", "stage": "vertex", "limit": 1023 * 256})
    assert counts(outcome) == [100_000, 100_000 - 90, 0], outcome


def test_verify_runs_everything_checked(box):
    outcome = steps(box, "look:2:13 end", "--proofs", "verify", env=SPY).expect([313])
    assert at_the_driver(outcome, "end") == ["compute pipeline with checks", "dispatch with 0"]


def test_verify_reports_a_fault_in_a_proved_command(box):
    """The spy changes a push constant behind the layer's back, which no program can."""
    lying = {**SPY, "SPY_FAILURE": "next-word"}
    wrong = {"kind": "wrong-proof", "severity": "error", "action": "vkCmdDispatch #1"}
    outcome = steps(box, "look:2:12 look:2:13", "--proofs", "verify", env=lying)
    assert "a bug in spvd" in outcome.expect([313, 0], USUAL_FAULT, wrong).stderr


def test_a_command_buffer_that_may_run_again_is_not_proved(box):
    assert counts(steps(box, "reusable look:2:13").expect([313])) == [1, 0, 0]


def test_a_binding_that_may_change_is_not_proved(box):
    outcome = box.run("steps-with-indexing after-bind look:2:13 shorten:2:13")
    assert counts(outcome.expect([0], {**USUAL_FAULT, "offset": 52, "limit": 52})) == [1, 0, 0]


def test_a_write_between_binding_and_dispatch_is_seen(box):
    outcome = steps(box, "shorten:2:13 look:2:13", env={})
    outcome.expect([0], {**USUAL_FAULT, "offset": 52, "limit": 52})


def test_a_write_after_the_dispatch_ends_all_proofs(box):
    script = "look:2:13 shorten:2:13 flush look:2:12 look:2:13"
    outcome = steps(box, script, "--error-exitcode", "9", env={}, status=9)
    outcome.expect(None, {**USUAL_FAULT, "offset": 52, "limit": 52})
    assert "1 command ran unchecked: a descriptor was written" in outcome.stderr, outcome
    assert counts(outcome) == [3, 1, 0]
    assert steps(box, script, "--proofs", "verify", env={}).summary["faults"] == 1
    assert steps(box, "look:2:12 shorten:2:13", env={}).summary["unchecked"] == 0


def test_a_needed_buffer_outlives_its_destruction(box):
    """The validation layer below sees nothing wrong, since the driver is told only later."""
    for script in ("destroy:2 free:2", "free:2 destroy:2", "submit destroy:2 free:2 open anew"):
        outcome = steps(box, f"look:2:13 {script}", allowed=["VUID-vkBindBufferMemory"])
        outcome.expect([313], DESTROYED)
    steps(box, "secondary look:2:13 secondary destroy:2 free:2").expect([313], DESTROYED)
    outcome = steps(box, "look:2:13 destroy:2 destroyed flush ran destroy:0 end", env=SPY)
    order = [
        line for line in at_the_driver(outcome, "destroyed", "ran", "end") if " with" not in line
    ]
    assert order[1:] == ["destroyed", "destroy a buffer", "ran", "destroy a buffer"], outcome


def test_under_verify_the_guard_reports_a_destruction(box):
    steps(box, "look:2:13 destroy:2", "--proofs", "verify", env={}).expect([0], DESTROYED)


def test_all_that_a_sample_needs_outlives_its_destruction(box):
    for doomed in ("view", "image", "sampler", "image view sampler"):
        outcome = box.run(f"proved-sample {doomed}")
        assert counts(outcome.expect([77], {"kind": "descriptor-destroyed"})) == [1, 1, 0]


def test_what_no_command_needs_is_destroyed_at_once(box):
    for script in ("look:2:13 destroy:1", "look:2:13 flush destroy:2"):
        outcome = steps(box, f"{script} end", env=SPY).expect([313])
        assert at_the_driver(outcome, "end")[-1] == "destroy a buffer", outcome


def test_work_that_is_never_submitted_gives_no_report(box):
    outcome = steps(box, "look:2:13 destroy:2 anew look:1:1 flush destroy:0 end", env=SPY)
    assert counts(outcome.expect([9000, 201])) == [1, 1, 0]
    assert at_the_driver(outcome, "end")[-2:] == ["destroy a buffer"] * 2, outcome


def test_work_that_is_reset_puts_nothing_off(box):
    for drop in ("drop", "drop-pool"):
        outcome = steps(box, f"look:2:13 {drop} destroy:2 destroyed look:1:1 end", env=SPY)
        assert counts(outcome.expect([9000, 201])) == [1, 1, 0]
        assert at_the_driver(outcome, "destroyed", "end")[2:4] == ["destroy a buffer", "destroyed"]


def test_a_proof_outlasts_a_submission_that_is_refused(box):
    refusing = {**SPY, "SPY_FAILURE": "first-submission"}
    outcome = steps(box, "look:2:13 twice-destroying", env=refusing).expect([313], DESTROYED)
    assert outcome.summary["unchecked"] == 0, outcome


def test_a_second_run_of_a_proof_is_counted_as_unchecked(box):
    outcome = steps(box, "look:2:13 twice look:2:13", "--error-exitcode=9", env={}, status=9)
    assert "was for one submission" in outcome.expect([313, 313]).stderr, outcome
    assert counts(outcome) == [3, 2, 0]


def test_a_smaller_draw_does_with_a_smaller_buffer(box):
    outcome = box.run("shrinking-draws").expect(None)
    assert counts(outcome) == [3, 3, 0], outcome


def test_a_destruction_is_found_among_many_proofs(box):
    """The first one is of no consequence, and comes while the command buffer is half recorded."""
    many = " ".join(f"look:0:{i % 16}" for i in range(100))
    for before, after, number in (("look:2:13", "", 0), ("", "look:2:13", 200)):
        outcome = steps(box, f"{before} {many} destroy:1 {many} {after} destroy:2", env={})
        outcome.expect(None, {**DESTROYED, "action": f"vkCmdDispatch #{number}"})
        assert counts(outcome) == [201, 201, 0] and outcome.results[number] == 313, outcome


def test_a_needed_buffer_is_destroyed_while_another_thread_records(box):
    many = " ".join(f"look:0:{i % 16} secondary" for i in range(100))
    outcome = steps(box, f"look:2:13 destroy-aside {many} join", env={})
    outcome.expect([313, *(100 + i % 16 for i in range(100))], DESTROYED)


def test_a_module_does_not_outlive_its_allocator(box):
    outcome = box.run("own-allocator").expect([313, 0], USUAL_FAULT)
    assert "0 live allocations" in outcome.stdout and counts(outcome) == [2, 1, 0], outcome


def test_a_proof_that_held_for_a_set_ends_with_any_change_to_it(box):
    for change, kind in (("shorten:2:13", "buffer-bounds"), ("free:2", "descriptor-destroyed")):
        outcome = steps(box, f"look:2:13 flush look:2:13 flush {change} anew look:2:13", env={})
        outcome.expect([313, 313, 0], {"kind": kind, "invocation": [0, 0, 0]})
        assert counts(outcome) == [3, 2, 0] and outcome.summary["unchecked"] == 0, outcome


def test_a_refused_variant_fails_the_gate(box):
    refusing = {**SPY, "SPY_FAILURE": "second-pipeline"}
    outcome = steps(box, "reusable look:2:13 end", "--error-exitcode=9", env=refusing, status=9)
    assert at_the_driver(outcome.expect([313]), "end")[-1] == "dispatch with 0"
    assert "1 command: the checked variant of its pipeline could not be made" in outcome.stderr


def test_a_destruction_under_a_proof_has_its_stacks_and_its_time(box):
    outcome = steps(box, "look:2:13 destroy:2", "--stacks", env={}).expect([313], DESTROYED)
    stacks = outcome.reports[0]["stacks"]
    assert [stack["what"] for stack in stacks] == ["recorded", "written", "created", "destroyed"]
    assert {stack["frames"][-1]["function"] for stack in stacks} == {"main"}
    assert "before its work had ended\n  compute shader\n" in outcome.stderr


def test_the_checked_variant_needs_no_daemon(box):
    command = ["layer-app", "steps-of-proof", "look:2:13", "pause", "look:2:14"]
    running = box.start(command, {"SPVD_ENABLE": "1"})
    running.wait_for_line("paused")
    box.stop_daemon()
    assert running.finish("\n").expect([313, 0], USUAL_FAULT).summary["unchecked"] == 0


def test_draws_are_proved(box):
    """Its vertex shader reads by a push constant, and its fragment shader at one pixel only."""
    for traits in ("", "secondary", "stencil", "shadow"):
        allowed = ["Undefined-Value-ShaderOutputNotConsumed"]
        plain = box.start(["layer-app", *CLEAN_CUTOUT.split(), *traits.split()]).finish()
        outcome = box.run(f"{CLEAN_CUTOUT} {traits}", allowed=allowed).expect(plain.results)
        assert counts(outcome) == [3, 0 if traits == "secondary" else 3, 0], outcome
        faulty = [
            box.run(f"cutout 4 4 7 {traits}", "--proofs", mode, allowed=allowed)
            for mode in ("on", "off")
        ]
        assert faulty[0].summary["faults"] == 2 and faulty[0].results == faulty[1].results, faulty


def test_a_draw_with_transform_feedback_keeps_one_variant(box):
    assert counts(box.run("cutout-extended 1 2 0 captured")) == [3, 0, 0]


if __name__ == "__main__":
    main(globals())
