"""However a shader reaches the driver, it is checked."""

import os

from harness import SPY, USUAL_FAULT, USUAL_RESULTS, main, skip

# lavapipe has neither identifiers nor binaries.
STAND_IN = {} if os.environ.get("SPVD_TEST_DRIVER") else SPY

DRAW_RESULTS = [503, 607, 0, 607, 503, 0]
FRAGMENT_FAULT = {"stage": "fragment", "set": 1, "offset": 32, "limit": 32, "count": 4}


def expect_usual(box, scenario, **fields):
    outcome = box.run(scenario).expect(USUAL_RESULTS, {**USUAL_FAULT, **fields})
    summary = outcome.summary
    assert (summary["shaders"], summary["instrumented"], summary["unchecked"]) == (1, 1, 0), outcome


def expect_draws(box, scenario, first_stage="vertex", command="vkCmdDraw", **options):
    first = {"stage": first_stage, "set": 0, "offset": 16, "limit": 16, "action": f"{command} #1"}
    box.run(scenario, **options).expect(
        DRAW_RESULTS, first, {**FRAGMENT_FAULT, "action": f"{command} #2"}
    )


def test_module(box):
    expect_usual(box, "plain", file="layer-probe.comp", action="vkCmdDispatch #1")


def test_features_on_vulkan_1_0(box):
    expect_usual(box, "vulkan-1.0")
    expect_draws(box, "draw-vulkan-1.0")


def test_features_in_read_only_chains(box):
    expect_usual(box, "vulkan-1.1")
    expect_usual(box, "vulkan-1.2")


def test_vulkan_1_4_commands(box):
    expect_usual(box, "vulkan-1.4")


def test_inline_module(box):
    expect_usual(box, "inline-module", module="inline probe")


def test_shader_object(box):
    expect_usual(box, "shader-object")


def test_shader_binary(box):
    expect_usual(box, "shader-binary")


def test_ray_tracing(box):
    expect_usual(box, "ray-tracing", stage="ray-generation", action="vkCmdTraceRaysKHR #1")


def test_ray_tracing_library(box):
    expect_usual(box, "ray-library", stage="ray-generation")


def test_threads(box):
    """Each of four threads overruns three buffers, which are gone before the next one's run."""
    box.run("threads").expect(USUAL_RESULTS * 12, *[{**USUAL_FAULT, "count": 4}] * 3)


def test_graphics(box):
    expect_draws(box, "draw")


def test_indirect_draw(box):
    expect_draws(box, "draw-indirect", command="vkCmdDrawIndirect")


def test_mesh(box):
    expect_draws(box, "draw-mesh", "mesh", "vkCmdDrawMeshTasksEXT")


def test_graphics_libraries(box):
    expect_draws(box, "draw-libraries")


def test_graphics_shader_objects(box):
    expect_draws(box, "draw-shader-objects")


def test_libraries_with_other_sets_where_they_use_none(box):
    if box.start(["layer-app", "draw-libraries", "other"]).finish().results[:2] != DRAW_RESULTS[:2]:
        skip("without the layer too, this driver needs the libraries to agree on unused sets")
    expect_draws(box, "draw-libraries other", env={})


def test_shader_objects_with_independent_sets(box):
    """Khronos' layer is older than maintenance11."""
    expect_draws(box, "draw-independent-objects", env={})


def test_refused_by_the_driver(box):
    refusing = {**SPY, "SPY_FAILURE": "first-pipeline"}
    outcome = box.run("steps-of-proof reusable look:2:13", "--proofs", "off", env=refusing)
    assert outcome.expect([313]).summary["instrumented"] == 0
    assert "1 shader: the driver refused the instrumented code" in outcome.stderr


def test_legalize(box):
    alone = box.run("clean", "--passes", "legalize").expect([313])
    assert (alone.summary["instrumented"], alone.summary["sites"]) == (1, 0), alone
    box.run("plain", "--passes", "all,legalize").expect(USUAL_RESULTS, USUAL_FAULT)


def test_no_extension_is_hidden(box):
    offered = box.start(["layer-app", "extensions"], SPY).finish().lines("extension")
    assert len(offered) == 5 and box.run("extensions", env=SPY).lines("extension") == offered


def test_an_identifier_asks_for_its_module(box):
    outcome = box.run("by-identifier", env=STAND_IN).expect(USUAL_RESULTS, USUAL_FAULT)
    assert outcome.lines("status") == ["status 1000297000"], outcome
    assert outcome.summary["unchecked"] == 0, outcome


def test_pipeline_binaries_last_for_one_process(box):
    first, second = (box.run("by-binaries", env=STAND_IN) for _ in range(2))
    first.expect([0, 313], USUAL_FAULT)
    assert first.lines("key") != second.lines("key"), first
    assert "the program made its pipeline from binaries" in first.stderr, first


def test_a_capture_below_is_warned_of(box):
    warning = "spvd: The spy records spvd's own commands and addresses"
    assert warning not in box.run("clean", env=SPY).stderr
    assert box.run("clean", env={**SPY, "SPY_FAILURE": "captures"}).stderr.startswith(warning)


main(globals())
