/* Which checks are left out because they cannot fail. tests/generator runs such shaders too. */
#include <stdlib.h>
#include <string.h>

#include "passes/analysis/range.h"
#include "tests/unit/passes_fixture.h"

#define TRIALS 20000

static const struct {
    const char *prefix, *passes;
    unsigned functions;
    bool has_sites;
} kinds[] = {
    { "proven_", "local,arith", 23, false },
    { "checked_", "local,arith", 29, true },
    { "short_", "loop", 7, false },
    { "counted_", "loop", 8, true },
};

static bool has_site_in(const struct spvd_site_table *table, const char *function)
{
    for (uint32_t i = 0; i < table->sites.count; i++) {
        const char *name = spvd_site_string(table, spvd_site_at(table, i)->function);
        if (strcspn(name, "(") == strlen(function) &&
            strncmp(name, function, strlen(function)) == 0)
            return true;
    }
    return false;
}

START_TEST(only_what_can_fail_is_checked)
{
    struct module module;
    module.words = keep(
        test_read_file(keep(test_build_path("shaders/passes_needless.comp.spv")), &module.size));
    const struct spvd_site_table *table =
        instrument(module, REQUEST(.passes = kinds[_i].passes)).sites;
    const char *opening = text_of("\"%s", kinds[_i].prefix);
    unsigned functions = 0;
    for (const char *at = disassemble(module.words, module.size); (at = strstr(at, opening));
         functions++) {
        at++;
        const char *name = keep(strndup(at, strcspn(at, "(")));
        ck_assert_msg(has_site_in(table, name) == kinds[_i].has_sites, "%s", name);
    }
    ck_assert_uint_eq(functions, kinds[_i].functions);
    ck_assert_uint_eq(table->unchecked.count, 0);
}
END_TEST

/* Mostly near where a word wraps, with a sign or without. */
static int64_t near_an_edge(unsigned *seed)
{
    static const int64_t edges[] = { 0, 0, 0, 32, 1 << 16, 1 << 30, INT32_MAX };
    return edges[(size_t)rand_r(seed) % ARRAY_LEN(edges)] + rand_r(seed) % 9 - 4;
}

/* Also fills in a term with one of the range's words. */
static struct spvd_word_range invent_range(unsigned *seed, struct spvd_term *member)
{
    int64_t least = near_an_edge(seed), width = llabs(near_an_edge(seed));
    const int64_t offsets[] = { 0, width, rand_r(seed) % (width + 1) };
    *member =
        (struct spvd_term){ .width = 32, .value = (uint32_t)(least + offsets[rand_r(seed) % 3]) };
    return (struct spvd_word_range){ least, least + width };
}

static bool holds(struct spvd_word_range range, uint64_t word)
{
    return (uint32_t)(word - (uint64_t)range.least) <= range.most - range.least;
}

static const uint32_t operations[] = {
    SpvOpIAdd,
    SpvOpISub,
    SpvOpSNegate,
    SpvOpIMul,
    SpvOpUDiv,
    SpvOpSDiv,
    SpvOpUMod,
    SpvOpSMod,
    SpvOpSRem,
    SpvOpShiftLeftLogical,
    SpvOpShiftRightLogical,
    SpvOpShiftRightArithmetic,
    SpvOpBitwiseAnd,
    SpvOpBitwiseOr,
    SpvOpBitwiseXor,
    SpvOpSelect,
    SPVD_GLSL_OPERATION(SAbs),
    SPVD_GLSL_OPERATION(UMin),
    SPVD_GLSL_OPERATION(SMin),
    SPVD_GLSL_OPERATION(UMax),
    SPVD_GLSL_OPERATION(SMax),
    SPVD_GLSL_OPERATION(UClamp),
    SPVD_GLSL_OPERATION(SClamp),
};

START_TEST(a_range_holds_every_result)
{
    unsigned seed = (unsigned)_i, narrow = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        struct spvd_term words[3],
            result = { .operation = operations[_i], .operands = { 0, 1, 2 }, .width = 32 };
        struct spvd_word_range operands[3];
        for (size_t i = 0; i < ARRAY_LEN(operands); i++)
            operands[i] = invent_range(&seed, &words[i]);
        struct spvd_word_range range = spvd_range_compute(operations[_i], operands);
        bool is_any = range.most - range.least == UINT32_MAX;
        narrow += !is_any;
        if (spvd_compute(words, &result) ? !holds(range, result.value) : !is_any)
            ck_abort_msg("trial %d", trial);
    }
    ck_assert_uint_gt(narrow, TRIALS / 20);
}
END_TEST

START_TEST(a_comparison_keeps_every_word_that_passes_it)
{
    unsigned seed = (unsigned)_i, narrowed = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        struct spvd_term words[2],
            passes = { .operation = (uint32_t)_i, .operands = { 0, 1 }, .width = 1 };
        struct spvd_word_range own = invent_range(&seed, &words[0]);
        struct spvd_word_range left =
            spvd_range_narrow(own, (uint32_t)_i, invent_range(&seed, &words[1]));
        narrowed += left.most - left.least < own.most - own.least;
        if (spvd_compute(words, &passes) && passes.value && !holds(left, words[0].value))
            ck_abort_msg("trial %d", trial);
    }
    ck_assert_uint_gt(narrowed, 0);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("passes-needless");
    TCase *tests = add_case(suite, "proofs");
    tcase_add_loop_test(tests, only_what_can_fail_is_checked, 0, ARRAY_LEN(kinds));
    tcase_add_loop_test(tests, a_range_holds_every_result, 0, ARRAY_LEN(operations));
    tcase_add_loop_test(tests, a_comparison_keeps_every_word_that_passes_it, SpvOpIEqual,
                        SpvOpSLessThanEqual + 1);
    return suite;
}
