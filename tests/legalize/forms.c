/* What legalize, amd-to-khr and dead-inputs make of known shaders. The device cases run them. */
#include <check.h>
#include <stdlib.h>
#include <string.h>

#include "tests/legalize/indices.h"

static struct spvd_arena arena;
static uint32_t *original;
static size_t original_size;

static void set_up(void)
{
    arena = (struct spvd_arena){ .limit = (size_t)1 << 28 };
}

static void tear_down(void)
{
    spvd_arena_free(&arena);
    free(original);
    original = NULL;
}

/* The output is valid. */
static struct spvd_product run(const char *shader, struct spvd_request request)
{
    free(original);
    original = test_read_shader(shader, &original_size);
    request.struct_size = sizeof(request);
    request.flags = request.bindings ? 0 : SPVD_REQUEST_REFLECT_LAYOUT;
    request.passes = request.passes ? request.passes : "legalize";
    request.code = original;
    request.code_size = original_size;

    struct spvd_product out;
    struct spvd_error error;
    int status = spvd_passes_run(&request, 1, &arena, &out, &error);
    ck_assert_msg(status == SPVD_OK, "%s: %s", shader, error.message);
    struct validator *validator = validator_create();
    bool is_valid = validator_accepts(validator, out.code, out.code_size, &error);
    validator_destroy(validator);
    ck_assert_msg(is_valid, "%s: %s", shader, error.message);
    return out;
}

static size_t count(const struct spvd_product *out, SpvOp op)
{
    return count_opcode(out->code, out->code_size, op);
}

/* A switch with no case is how an unrolled copy continues. */
static size_t count_choices(const struct spvd_product *out)
{
    size_t choices = 0;
    EACH_INST (inst, out->code, out->code_size)
        choices += (*inst & SpvOpCodeMask) == SpvOpSwitch && *inst >> 16 > 3;
    return choices;
}

static const char *const rewritten[] = {
    "legalize-addresses.comp",
    "legalize-buffer-operations.comp",
    "legalize-buffer-operations.comp.debug",
    "legalize-buffer-operations.comp.storage-class",
    "legalize-counted-loops.comp.debug",
    "legalize-half-bits.comp",
    "legalize-half-swap.spvasm",
    "legalize-image-array-parameter.comp",
    "legalize-image-array-parameter.comp.debug",
    "legalize-image-operations.comp",
    "legalize-image-parameter.spvasm",
    "legalize-loop-headers.spvasm",
    "legalize-nonuniform.comp",
    "legalize-pointer-forms.spvasm",
    "legalize-small-types.comp",
    "legalize-storage-block-read-write.comp",
    "legalize-variable-pointers.spvasm",
};

START_TEST(no_dynamic_index_remains)
{
    struct spvd_product out = run(rewritten[_i], (struct spvd_request){ 0 });
    ck_assert_uint_gt(count_dynamic_indices(original, original_size), 0);
    ck_assert_msg(count_dynamic_indices(out.code, out.code_size) == 0, "%s", rewritten[_i]);
    ck_assert_uint_eq(out.sites->unchecked.count, 0);
    ck_assert(!out.unchanged);
}
END_TEST

static const struct {
    const char *shader;
    uint32_t budget;
    size_t writes, loops, choices;
} nests[] = {
    { "legalize-image-loop-nest.comp", 0, 4, 2, 0 },
    { "legalize-budget.comp", 0, 64, 0, 0 },
    { "legalize-budget.comp", 63, 4, 2, 1 },
    { "legalize-budget.comp.too-large", 0, 4, 2, 1 },
    { "legalize-budget.comp.too-large", 65, 65, 0, 0 },
    { "legalize-budget.comp.outer", 0, 3, 3, 0 },
    { "legalize-budget.comp.outer", 1, 4, 2, 1 },
    { "legalize-budget.comp.dont-unroll", 0, 4, 1, 1 },
    { "legalize-budget.comp.open", 0, 4, 1, 1 },
    { "legalize-budget.comp.two-writes", 0, 8 + 8 * 4, 8, 8 },
    { "legalize-budget.comp.counter-escapes", 0, 4, 1, 1 },
    /* Two of its loops have a second way to their merge, and so keep a loop that runs once. */
    { "legalize-counted-loops.comp", 0, 0, 2, 0 },
};

START_TEST(nests_unroll_within_the_budget)
{
    struct spvd_product out =
        run(nests[_i].shader, (struct spvd_request){ .unroll_budget = nests[_i].budget });
    ck_assert_uint_eq(count_dynamic_indices(out.code, out.code_size), 0);
    ck_assert_uint_eq(count(&out, SpvOpImageWrite), nests[_i].writes);
    ck_assert_uint_eq(count(&out, SpvOpLoopMerge), nests[_i].loops);
    ck_assert_uint_eq(count_choices(&out), nests[_i].choices);
}
END_TEST

static const struct spvd_site *expect_listed(const struct spvd_product *out, uint32_t index,
                                             const char *name, const char *reason)
{
    const struct spvd_site *row = spvd_unchecked_at(out->sites, index);
    ck_assert_ptr_nonnull(row);
    const struct spvd_variable *variable = spvd_variable_at(out->sites, row->variable);
    ck_assert_str_eq(variable ? spvd_site_string(out->sites, variable->name) : "", name);
    const char *given = spvd_site_string(out->sites, row->reason);
    ck_assert_msg(strstr(given, reason), "'%s' lacks '%s'", given, reason);
    return row;
}

START_TEST(long_and_open_arrays_are_listed)
{
    struct spvd_product out = run("legalize-left-whole.comp", (struct spvd_request){ 0 });
    const struct spvd_site *row =
        expect_listed(&out, 0, "too_long", "33 elements, more than the limit of 32");
    ck_assert_uint_eq(row->line, 16);
    ck_assert_uint_eq(original[row->word_offset] & SpvOpCodeMask, SpvOpAccessChain);
    expect_listed(&out, 1, "open", "neither the module nor the layout");
    expect_listed(&out, 2, "special", "specialization constant");
    ck_assert_uint_eq(out.sites->unchecked.count, 3);
    ck_assert_uint_eq(count_dynamic_indices(out.code, out.code_size), 3);
    ck_assert_uint_eq(count(&out, SpvOpLoopMerge), 1);
    ck_assert_uint_eq(count_choices(&out), 1);
}
END_TEST

START_TEST(a_layout_and_a_limit_change_that)
{
    struct spvd_binding layout[] = {
        { .count = 32 }, { .count = 33 }, { .count = 5 }, { .count = 2 }
    };
    for (uint32_t i = 0; i < ARRAY_LEN(layout); i++) {
        layout[i].binding = i;
        layout[i].type = SPVD_DESCRIPTOR_STORAGE_BUFFER;
    }
    struct spvd_request request = { .bindings = layout, .binding_count = 4, .array_limit = 33 };
    struct spvd_product out = run("legalize-left-whole.comp", request);
    ck_assert_uint_eq(out.sites->unchecked.count, 0);
    ck_assert_uint_eq(count_dynamic_indices(out.code, out.code_size), 0);

    request.array_limit = 1;
    out = run("legalize-left-whole.comp", request);
    ck_assert_uint_eq(out.sites->unchecked.count, 4);
    ck_assert(out.unchanged);
}
END_TEST

START_TEST(nothing_is_half_rewritten)
{
    struct spvd_product out = run("legalize-shared-parameter.comp", (struct spvd_request){ 0 });
    ck_assert(out.unchanged);
    expect_listed(&out, 0, "few", "shares a parameter");
    expect_listed(&out, 1, "few", "shares a parameter");
    expect_listed(&out, 2, "many", "40 elements");
}
END_TEST

START_TEST(only_a_kept_half_needs_float16)
{
    struct spvd_product out = run("legalize-half-bits.comp", (struct spvd_request){ 0 });
    ck_assert_uint_eq(out.features, 0);
    ck_assert_uint_eq(count(&out, SpvOpCapability),
                      count_opcode(original, original_size, SpvOpCapability));
    out = run("legalize-half-swap.spvasm", (struct spvd_request){ 0 });
    ck_assert_uint_eq(out.features, SPVD_FEATURE_SHADER_FLOAT16);
    out = run("legalize-many-halves.comp", (struct spvd_request){ .array_limit = 65 });
    ck_assert_uint_eq(out.features, SPVD_FEATURE_SHADER_FLOAT16);
    ck_assert_uint_eq(count_choices(&out), 2);
}
END_TEST

START_TEST(entry_points_share_a_function)
{
    struct spvd_product out = run("legalize-two-entry-points.spvasm", (struct spvd_request){ 0 });
    expect_listed(&out, 0, "compared", "are compared");
    ck_assert_uint_eq(count_dynamic_indices(out.code, out.code_size), 1);
    ck_assert_uint_eq(count(&out, SpvOpStore), 1 + 2 * 2);
}
END_TEST

static const struct {
    const char *shader, *passes;
} untouched[] = {
    { "legalize-nothing.comp", "legalize,amd-to-khr,dead-inputs" },
    { "dead-inputs-kept.frag", "dead-inputs" },
};

START_TEST(nothing_to_do_is_unchanged)
{
    struct spvd_product out =
        run(untouched[_i].shader, (struct spvd_request){ .passes = untouched[_i].passes });
    ck_assert(out.unchanged);
    ck_assert_ptr_eq(out.code, original);
    ck_assert_uint_eq(out.sites->unchecked.count, 0);
}
END_TEST

START_TEST(amd_extensions_go)
{
    struct spvd_product out =
        run("amd-to-khr.comp", (struct spvd_request){ .passes = "amd-to-khr" });
    ck_assert_ptr_nonnull(memmem(original, original_size, "SPV_AMD", 7));
    ck_assert_ptr_null(memmem(out.code, out.code_size, "SPV_AMD", 7));

    out = run("amd-uniform-group.comp", (struct spvd_request){ .passes = "amd-to-khr" });
    ck_assert(out.unchanged);
    expect_listed(&out, 0, "", "no Khronos form");
}
END_TEST

START_TEST(inputs_of_other_stages_stay)
{
    struct spvd_product out =
        run("dead-inputs-two-stages.spvasm", (struct spvd_request){ .passes = "dead-inputs" });
    ck_assert(out.unchanged);
    expect_listed(&out, 0, "", "other stages");
}
END_TEST

START_TEST(the_optimizer_sees_no_invalid_module)
{
    original = test_read_shader("dead-inputs.vert", &original_size);
    ck_assert_uint_eq(original[6], SpvCapabilityShader);
    original[6] = SpvCapabilityMatrix;
    struct spvd_product out;
    ck_assert_int_eq(
        spvd_passes_run(SPVD_REQUEST(.flags = SPVD_REQUEST_REFLECT_LAYOUT, .code = original,
                                     .code_size = original_size, .passes = "dead-inputs"),
                        1, &arena, &out, NULL),
        SPVD_OK);
    ck_assert(out.unchanged);
    expect_listed(&out, 0, "", "SPIRV-Tools refuses the module: ");
}
END_TEST

START_TEST(a_descriptor_heap_is_listed)
{
    struct spvd_product out = run("legalize-untyped.spvasm", (struct spvd_request){ 0 });
    expect_listed(&out, 0, "", "descriptor heap");
    ck_assert_uint_eq(count_dynamic_indices(original, original_size), 2);
    ck_assert_uint_eq(count_dynamic_indices(out.code, out.code_size), 1);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("legalize");
    TCase *tests = tcase_create("forms");
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_loop_test(tests, no_dynamic_index_remains, 0, ARRAY_LEN(rewritten));
    tcase_add_loop_test(tests, nests_unroll_within_the_budget, 0, ARRAY_LEN(nests));
    tcase_add_test(tests, long_and_open_arrays_are_listed);
    tcase_add_test(tests, a_layout_and_a_limit_change_that);
    tcase_add_test(tests, nothing_is_half_rewritten);
    tcase_add_test(tests, only_a_kept_half_needs_float16);
    tcase_add_test(tests, entry_points_share_a_function);
    tcase_add_loop_test(tests, nothing_to_do_is_unchanged, 0, ARRAY_LEN(untouched));
    tcase_add_test(tests, amd_extensions_go);
    tcase_add_test(tests, inputs_of_other_stages_stay);
    tcase_add_test(tests, the_optimizer_sees_no_invalid_module);
    suite_add_tcase(suite, tests);

    /* Older tools cannot assemble its shader, and only the whole program can be skipped. */
    const char *chosen = getenv("CK_RUN_CASE");
    if (chosen && strcmp(chosen, "untyped") == 0)
        free(test_read_shader("legalize-untyped.spvasm", NULL));
    TCase *untyped = tcase_create("untyped");
    tcase_add_checked_fixture(untyped, set_up, tear_down);
    tcase_add_test(untyped, a_descriptor_heap_is_listed);
    suite_add_tcase(suite, untyped);
    return suite;
}
