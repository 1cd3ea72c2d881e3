"""However work is recorded and submitted, it is reported, and the program's state is kept."""

from harness import SPY, USUAL_FAULT, USUAL_RESULTS, has_validation_layer, main, printed_last, skip


def test_indirect_dispatch(box):
    fault = {**USUAL_FAULT, "action": "vkCmdDispatchIndirect #1"}
    box.run("dispatch-indirect").expect(USUAL_RESULTS, fault)


def test_secondary(box):
    fault = {**USUAL_FAULT, "count": 2, "command_buffer": "inner", "labels": "outer"}
    box.run("secondary").expect([*USUAL_RESULTS, 100], fault)


def test_repeats_are_counted_and_not_printed(box):
    outcome = box.run("resubmitted").expect(USUAL_RESULTS, {**USUAL_FAULT, "count": 6})
    assert outcome.stderr.count("[buffer-bounds]") == 1
    assert "spvd: 1 fault (6 times in all)" in outcome.stderr


def test_reset_before_submission(box):
    box.run("never-submitted").expect([313])


def test_thousands_of_command_buffers(box):
    box.run("many-buffers", env={}).expect(USUAL_RESULTS, USUAL_FAULT)


def test_two_devices(box):
    index_fault = {"kind": "descriptor-index", "index": 4}
    box.run("two-devices").expect([0, 400, *USUAL_RESULTS], index_fault, USUAL_FAULT)


def test_wait_submitted_before_its_signal(box):
    text = box.run("timeline", mixed=True).expect(USUAL_RESULTS, USUAL_FAULT).stdout
    assert text.index("submitted") < text.index("[buffer-bounds]") < text.index("finished"), text


def test_buffer_made_while_work_waits(box):
    assert box.run("late-buffer").expect([800]).summary["instrumented"] == 1


def test_reported_when_a_poll_succeeds(box):
    text = box.run("polled", mixed=True).expect(USUAL_RESULTS, USUAL_FAULT).stdout
    assert text.index("[buffer-bounds]") < text.index("finished"), text


def test_a_command_buffer_that_is_never_idle(box):
    fault = {**USUAL_FAULT, "count": 6}
    text = box.run("never-idle", mixed=True).expect(USUAL_RESULTS, fault).stdout
    assert text.index("[buffer-bounds]") < text.index("frame 2"), text


def test_no_wait_is_added(box):
    for scenario in ("resubmitted", "timeline"):
        alone = box.start(["layer-app", scenario], SPY).finish().lines("wait")
        assert alone and box.run(scenario, env=SPY).lines("wait") == alone


def test_root_in_the_last_set(box):
    box.run("full-push").expect(USUAL_RESULTS, USUAL_FAULT)
    box.run("full-push-vulkan-1.0").expect(USUAL_RESULTS, USUAL_FAULT)


def test_no_room_for_the_root(box):
    summary = box.run("no-room").expect([313]).summary
    reason = "the layout uses every push constant and every set"
    assert (summary["instrumented"], summary["unchecked"]) == (0, 1)
    assert summary["reasons"] == [{"shaders": 1, "reason": reason}]


def test_push_constants_survive_the_root(box):
    box.run("pushes-survive").expect([101, 313])


def test_push_constants_survive_a_compatible_layout(box):
    box.run("compatible-pushes-survive").expect([101, 313])


def test_push_constants_stay_with_their_bind_point(box):
    box.run("draw-interleaved").expect([101, 202, 503, 607, 503, 607])


def test_compatible_layouts_stay_compatible(box):
    box.run("sets-survive").expect([313, 763, 0], USUAL_FAULT)


HELLO = {"kind": "printf", "text": "hello"}


def test_pushed_descriptors_survive_the_root(box):
    printed_last(box.run("push-interrupted")).expect(
        [401, 201, *USUAL_RESULTS], USUAL_FAULT, HELLO, HELLO
    )


def test_many_dynamic_offsets_survive_the_root(box):
    box.run("many-offsets-interrupted").expect([171], HELLO)


def test_a_layout_that_is_destroyed_while_recording(box):
    printed_last(box.run("layout-destroyed")).expect([0], USUAL_FAULT, HELLO)


def test_root_in_the_push_constants_of_another_stage(box):
    box.run("room-in-between").expect(USUAL_RESULTS, USUAL_FAULT)


def test_random_streams_of_binds_and_pushes(box):
    for seed in range(1, 7):
        alone = box.start(["layer-app", "stream", str(seed), "sets"]).finish()
        if "should be" in alone.stdout + alone.stderr:
            skip("the driver loses sets even without the layer, as lavapipe 22.3 does")
        assert alone.lines("actions") == ["actions 720"], alone
        outcome = box.run(f"stream {seed}").expect([])
        assert outcome.lines("actions") == ["actions 720"], outcome
        reasons = {entry["reason"] for entry in outcome.summary["reasons"]}
        assert reasons <= {"the layout uses every push constant and every set"}, outcome


def test_the_validation_layer_is_watching(box):
    """Or else the silence that every other test demands of it would mean nothing."""
    if not has_validation_layer():
        skip("Khronos' validation layer is not installed")
    outcome = box.run("hazard", allowed=["SYNC-HAZARD-WRITE-AFTER-WRITE"])
    assert outcome.lines("message|SYNC-HAZARD-WRITE-AFTER-WRITE"), outcome
    env = {"VK_INSTANCE_LAYERS": "VK_LAYER_KHRONOS_validation", "VK_LOADER_DEBUG": "layer"}
    stack = box.run("clean", env=env).stderr.split("vkCreateDevice layer callstack")[1]
    assert stack.index("VK_LAYER_SPVD_instrument") < stack.index("VK_LAYER_KHRONOS_validation")


main(globals())
