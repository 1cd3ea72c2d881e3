/* Beyond a stated limit the passes refuse, and say which it is. */
#include "tests/unit/passes_fixture.h"

#define BOUND_WORD 3
#define MAX_ID_BOUND 0x3fffffu

START_TEST(the_id_bound)
{
    const struct module module = SHADER(0);
    struct spvd_arena small = { .limit = 1 << 16 };
    module.words[BOUND_WORD] = _i ? UINT32_MAX : MAX_ID_BOUND + 1;
    expect_refusal(run_in(&small, module, USUAL_REQUEST), SPVD_ERROR_LIMIT,
                   "id bound at word 3 .* 4194303");
    spvd_arena_free(&small);
}
END_TEST

START_TEST(the_id_bound_of_the_output)
{
    const struct module module = SHADER(0);
    module.words[BOUND_WORD] = MAX_ID_BOUND;
    expect_refusal(run(module, USUAL_REQUEST), SPVD_ERROR_LIMIT, "output would need .* 4194303");
    ck_assert_int_eq(run(module, REQUEST(.passes = "address")).status, SPVD_OK);
}
END_TEST

START_TEST(bindings_and_descriptors)
{
    const struct module module = SHADER(0);
    struct spvd_binding *layout = keep(test_alloc(SPVD_MAX_BINDINGS + 1, sizeof(*layout)));
    for (uint32_t i = 0; i <= SPVD_MAX_BINDINGS; i++)
        layout[i] =
            (struct spvd_binding){ .binding = i, .type = SPVD_DESCRIPTOR_MUTABLE, .count = 1 };
    struct spvd_request request = REQUEST(.bindings = layout, .binding_count = SPVD_MAX_BINDINGS);
    instrument(module, request);
    request.binding_count++;
    expect_refusal(run(module, request), SPVD_ERROR_LIMIT, "65537 bindings.* 65536");

    request.binding_count = 2;
    layout[0].count = layout[1].count = 1u << 31;
    expect_refusal(run(module, request), SPVD_ERROR_LIMIT, "set 0 has more than [0-9]+ descr");
}
END_TEST

START_TEST(entry_points)
{
    const char *entry = "OpEntryPoint GLCompute %main \"#\"\n";
    ck_assert_int_eq(run(SHADER(.entry_points = REPEAT(entry, 4095)), USUAL_REQUEST).status, 0);
    expect_refusal(run(SHADER(.entry_points = REPEAT(entry, 4096)), USUAL_REQUEST),
                   SPVD_ERROR_LIMIT, "more than 4096 entry points");
}
END_TEST

/* %deep is a buffer of structs that nest to that depth around one integer. */
static struct module loading_whole(unsigned depth)
{
    return SHADER(.decorations =
                      text_of("OpDecorate %%s%u Block\n OpDecorate %%deep DescriptorSet 1\n"
                              "OpDecorate %%deep Binding 0\n%s",
                              depth, REPEAT("OpMemberDecorate %s# 0 Offset 0\n", depth)),
                  .globals = text_of(
                      "%%s0 = OpTypeInt 32 1\n%s%%to_s0 = OpTypePointer StorageBuffer %%s0\n"
                      "%%to_deep = OpTypePointer StorageBuffer %%s%u\n"
                      "%%deep = OpVariable %%to_deep StorageBuffer",
                      REPEAT("%s# = OpTypeStruct %s<\n", depth), depth),
                  .body = text_of("%%whole = OpLoad %%s%u %%deep", depth));
}

/* One access that cannot be checked does not cost the module its other checks. */
START_TEST(nesting_beyond_the_specification_is_listed_as_unchecked)
{
    ck_assert_uint_eq(run(loading_whole(255), USUAL_REQUEST).product.sites->unchecked.count, 0);
    const struct outcome outcome = run(loading_whole(50000), USUAL_REQUEST);
    ck_assert_int_eq(outcome.status, SPVD_OK);
    const struct spvd_site_table *table = outcome.product.sites;
    ck_assert_uint_eq(table->unchecked.count, 1);
    ck_assert_uint_eq(spvd_unchecked_at(table, 0)->checks, SPVD_CHECK_BOUNDS);
    ck_assert_str_ne(spvd_site_string(table, spvd_unchecked_at(table, 0)->reason), "");
    ck_assert_uint_ge(table->sites.count, 1);
}
END_TEST

START_TEST(output_growth)
{
    const struct module module =
        SHADER(.body = REPEAT("%p# = OpAccessChain %to_item %values %zero %choice\n"
                              "%v# = OpAtomicIAdd %uint %p# %one %zero %one\n",
                              10000));
    struct spvd_arena arena = { .limit = 2 << 20 };
    ck_assert_int_eq(run_in(&arena, module, REQUEST(.passes = "")).status, SPVD_OK);
    spvd_arena_reset(&arena);
    expect_refusal(run_in(&arena, module, USUAL_REQUEST), SPVD_ERROR_LIMIT, "2 MiB of memory");
    spvd_arena_free(&arena);
}
END_TEST

/* Each round of these doubles the group's decorations. */
START_TEST(a_group_that_decorates_itself)
{
    const char *round = _i ? "OpGroupDecorate %g %g\n" : "OpGroupMemberDecorate %g %g 0\n";
    const struct module module =
        SHADER(.decorations = text_of("OpDecorate %%g Restrict\n %%g = OpDecorationGroup\n%s",
                                      REPEAT(round, 60)));
    expect_refusal(run(module, USUAL_REQUEST), SPVD_ERROR_LIMIT, "decorations.* word [0-9]+");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("passes-limits");
    TCase *tests = add_case(suite, "limits");
    tcase_add_loop_test(tests, the_id_bound, 0, 2);
    tcase_add_test(tests, the_id_bound_of_the_output);
    tcase_add_test(tests, bindings_and_descriptors);
    tcase_add_test(tests, entry_points);
    tcase_add_test(tests, nesting_beyond_the_specification_is_listed_as_unchecked);
    tcase_add_test(tests, output_growth);
    tcase_add_loop_test(tests, a_group_that_decorates_itself, 0, 2);
    return suite;
}
