/* Legalize on damaged modules, and short of memory. Sanitizers give these their full force. */
#include <check.h>
#include <stdlib.h>
#include <string.h>

#include "tests/legalize/indices.h"

#define DEFAULT_ROUNDS 3000

static const char *const shaders[] = {
    "legalize-addresses.comp",           "legalize-buffer-operations.comp.debug",
    "legalize-counted-loops.comp",       "legalize-image-array-parameter.comp",
    "legalize-image-parameter.spvasm",   "legalize-left-whole.comp",
    "legalize-loop-headers.spvasm",      "legalize-pointer-forms.spvasm",
    "legalize-variable-pointers.spvasm", "legalize-two-entry-points.spvasm",
};

static int legalize(struct spvd_arena *arena, const uint32_t *code, size_t size,
                    struct spvd_product *out)
{
    struct spvd_error error = { "" };
    int status = spvd_passes_run(SPVD_REQUEST(.flags = SPVD_REQUEST_REFLECT_LAYOUT, .code = code,
                                              .code_size = size, .passes = "legalize"),
                                 1, arena, out, &error);
    if (status != SPVD_OK)
        ck_assert_msg(error.message[0] && status != SPVD_ERROR_INTERNAL, "%d: %s", status,
                      error.message);
    return status;
}

static uint32_t next_random(uint64_t *state, size_t limit)
{
    *state = *state * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)((*state >> 33) % limit);
}

/* Mostly one id for another, which the reader cannot tell from a sound module. */
static void damage(uint32_t *code, size_t size, uint64_t *state)
{
    uint32_t *word = &code[5 + next_random(state, size / 4 - 5)];
    if (*word < code[3])
        *word = next_random(state, code[3] + 1);
    else
        *word = (*word & ~SpvOpCodeMask) | (code[next_random(state, size / 4)] & SpvOpCodeMask);
}

START_TEST(damage_is_survived)
{
    const char *wanted = getenv("SPVD_DAMAGE_ROUNDS");
    size_t rounds = wanted ? strtoul(wanted, NULL, 10) : DEFAULT_ROUNDS;
    size_t size, rewritten = 0;
    uint32_t *original = test_read_shader(shaders[_i], &size), *code = test_alloc(size, 1);
    struct spvd_arena arena = { .limit = (size_t)1 << 26 };
    uint64_t state = (uint64_t)_i;
    for (size_t round = 0; round < rounds; round++) {
        memcpy(code, original, size);
        for (size_t i = 0; i <= round % 4; i++)
            damage(code, size, &state);
        struct spvd_product out;
        if (legalize(&arena, code, size, &out) == SPVD_OK) {
            ck_assert_int_eq(spvd_site_table_check(out.sites, out.sites->size), SPVD_OK);
            rewritten += !out.unchanged;
        }
        spvd_arena_reset(&arena);
    }
    ck_assert_uint_gt(rewritten, rounds / 20);
    spvd_arena_free(&arena);
    free(code);
    free(original);
}
END_TEST

START_TEST(each_allocation_may_fail)
{
    size_t size;
    uint32_t *code = test_read_shader(shaders[_i], &size);
    int status = SPVD_ERROR_LIMIT;
    size_t fail_at = 0;
    while (status == SPVD_ERROR_LIMIT) {
        struct spvd_arena arena = { .limit = (size_t)1 << 26, .fail_at = ++fail_at };
        struct spvd_product out;
        status = legalize(&arena, code, size, &out);
        ck_assert((status == SPVD_OK) == (arena.allocations < fail_at));
        spvd_arena_free(&arena);
    }
    ck_assert_int_eq(status, SPVD_OK);
    free(code);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("legalize");
    TCase *tests = tcase_create("damage");
    tcase_add_loop_test(tests, damage_is_survived, 0, ARRAY_LEN(shaders));
    tcase_add_loop_test(tests, each_allocation_may_fail, 0, ARRAY_LEN(shaders));
    suite_add_tcase(suite, tests);
    return suite;
}
