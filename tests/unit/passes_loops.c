/* Which loops report their faults as they go, and which get a fast copy. The device cases hang-*
 * and mixed-fast-loops show that those work. */
#include <stdlib.h>
#include <string.h>

#include "tests/unit/passes_fixture.h"

#define REPORT "OpFunctionCall %void %spvd_report_pending"

START_TEST(only_a_loop_without_a_bound_reports_in_each_round)
{
    struct module module;
    module.words =
        keep(test_read_file(keep(test_build_path("shaders/hang-bounds.comp.spv")), &module.size));
    const struct spvd_product product = instrument(module, USUAL_REQUEST);
    char *text = keep(strdup(disassemble(product.code, product.code_size)));
    unsigned bounded = 0, endless = 0;
    bool must_report = false, is_judged = false, reports = false;
    const char *function = NULL;
    for (const char *line; (line = strsep(&text, "\n"));) {
        if (strstr(line, " = OpFunction ")) {
            function = line;
            must_report = strstr(line, "%endless_");
            is_judged = must_report || strstr(line, "%bounded_");
            reports = false;
        }
        reports |= strstr(line, REPORT) != NULL;
        if (strstr(line, "OpFunctionEnd") && is_judged) {
            ck_assert_msg(reports == must_report, "%s", function);
            ++*(must_report ? &endless : &bounded);
        }
    }
    ck_assert_uint_eq(bounded, 19);
    ck_assert_uint_eq(endless, 16);
}
END_TEST

/* As an optimiser leaves them: %i counts, and %next is its value in the next round. */
static const struct {
    const char *next, *test;
    bool reports;
} counters[] = {
    { "OpIAdd %uint %i %one", "OpULessThan %bool %i %choice", false },
    { "OpIAdd %uint %one %i", "OpUGreaterThan %bool %choice %next", false },
    { "OpISub %uint %i %one", "OpSGreaterThanEqual %bool %i %zero", false },
    { "OpISub %uint %i %one", "OpUGreaterThanEqual %bool %i %zero", true },
    { "OpIAdd %uint %i %zero", "OpULessThan %bool %i %choice", true },
    { "OpIAdd %uint %i %choice", "OpULessThan %bool %i %one", true },
    { "OpIAdd %uint %i %one", "OpULessThan %bool %i %next", true },
};

static const char *instrument_loop(const char *next, const char *test)
{
    const struct module module =
        SHADER(.body = text_of("OpBranch %%head\n %%head = OpLabel\n"
                               "%%i = OpPhi %%uint %%zero %%start %%next %%head\n"
                               "%%next = %s\n %%again = %s\n OpLoopMerge %%end %%head None\n"
                               "OpBranchConditional %%again %%head %%end\n %%end = OpLabel",
                               next, test));
    const struct spvd_product product = instrument(module, USUAL_REQUEST);
    return disassemble(product.code, product.code_size);
}

START_TEST(a_counter_may_be_a_phi)
{
    ck_assert_int_eq(strstr(instrument_loop(counters[_i].next, counters[_i].test), REPORT) != NULL,
                     counters[_i].reports);
}
END_TEST

static const char *const fast_shaders[] = { "shaders/mixed-fast-loops.comp.spv",
                                            "shaders/mixed-fast-loops.comp.optimised.spv" };

static unsigned count_in(const char *text, const char *part)
{
    unsigned count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

START_TEST(only_an_unsigned_countdown_has_its_limit_disguised)
{
    const char *const mask = "OpBitwiseAnd", *const down = "OpISub %uint %i %one";
    unsigned usual = count_in(instrument_loop(down, "OpSLessThanEqual %bool %i %choice"), mask);
    ck_assert_uint_eq(count_in(instrument_loop(down, "OpULessThanEqual %bool %i %choice"), mask),
                      usual + 1);
    ck_assert_uint_eq(count_in(instrument_loop(down, "OpUGreaterThan %bool %choice %next"), mask),
                      usual + 1);
    ck_assert_uint_eq(count_in(instrument_loop(down, "OpULessThanEqual %bool %i %one"), mask),
                      usual);
}
END_TEST

START_TEST(every_check_of_all_keeps_fast_loops)
{
    struct module module;
    module.words = keep(test_read_file(keep(test_build_path(fast_shaders[_i])), &module.size));
    const struct spvd_product product = instrument(module, REQUEST(.passes = "all"));
    const struct spvd_product slow =
        instrument(module, REQUEST(.passes = "local,image,arith,loop,nan,uninit"));
    /* A copy is made only to leave out checks of descriptors or addresses. */
    ck_assert_uint_eq(count_in(disassemble(product.code, product.code_size), "OpLoopMerge"),
                      count_in(disassemble(slow.code, slow.code_size), "OpLoopMerge") + 5);
}
END_TEST

/* Its ids end in the number, and it follows the loop of the number before. */
static const char *counted_loop(unsigned number, const char *body)
{
    return count_out(text_of("OpBranch %%head#\n %%head# = OpLabel\n"
                             "%%i# = OpPhi %%uint %%zero %%end< %%next# %%head#\n"
                             "%%next# = OpIAdd %%uint %%i# %%one\n %s\n"
                             "%%again# = OpULessThan %%bool %%i# %%one\n"
                             "OpLoopMerge %%end# %%head# Unroll\n"
                             "OpBranchConditional %%again# %%head# %%end#\n %%end# = OpLabel\n",
                             body),
                     number, number);
}

START_TEST(only_a_loop_around_a_recorded_access_stays_rolled)
{
    static const char *const passes[] = { "race", "hazard", "bounds" };
    const struct module module =
        SHADER(.body = text_of("OpBranch %%end0\n %%end0 = OpLabel\n%s%s%s",
                               counted_loop(1, "%item = OpAccessChain %to_item %values %zero %i1\n"
                                               "OpStore %item %one"),
                               counted_loop(2, "%call = OpFunctionCall %void %put"),
                               counted_loop(3, "")),
               .functions = "%put = OpFunction %void None %action\n %put_start = OpLabel\n"
                            "%first = OpAccessChain %to_item %values %zero %zero\n"
                            "OpStore %first %one\n OpReturn\n OpFunctionEnd");
    const struct spvd_product product =
        instrument(module, REQUEST(.passes = passes[_i], .flags = SPVD_REQUEST_WHOLE_LOOPS));
    ck_assert_uint_eq(count_in(disassemble(product.code, product.code_size), " Unroll"),
                      _i < 2 ? 1 : 3);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("passes-loops");
    TCase *tests = add_case(suite, "loops");
    tcase_add_test(tests, only_a_loop_without_a_bound_reports_in_each_round);
    tcase_add_loop_test(tests, a_counter_may_be_a_phi, 0, ARRAY_LEN(counters));
    tcase_add_test(tests, only_an_unsigned_countdown_has_its_limit_disguised);
    tcase_add_loop_test(tests, every_check_of_all_keeps_fast_loops, 0, ARRAY_LEN(fast_shaders));
    tcase_add_loop_test(tests, only_a_loop_around_a_recorded_access_stays_rolled, 0, 3);
    return suite;
}
