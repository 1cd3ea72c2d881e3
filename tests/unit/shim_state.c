/* The memory that shaders read: state blocks and address ranges. */
#include <check.h>
#include <spvd/shim.h>
#include <stdlib.h>
#include <string.h>

#include "tests/support/support.h"

#define NONE SPVD_NO_FALLBACK
#define WHOLE_SIZE UINT64_MAX
#define FOUR_GIB (UINT64_C(1) << 32)
#define BINDING(...)                                                                               \
    {                                                                                              \
        .set = 0, __VA_ARGS__                                                                      \
    }

static struct spvd_set *attached_set(const struct spvd_binding *bindings, size_t count,
                                     uint32_t variable_count, uint32_t **words)
{
    struct spvd_set *set;
    ck_assert_int_eq(spvd_set_create(bindings, count, 0, variable_count, &set), SPVD_OK);
    *words = test_alloc(spvd_set_size(set), 1);
    memset(*words, 0xee, spvd_set_size(set));
    spvd_set_attach(set, *words);
    return set;
}

START_TEST(block_has_the_documented_layout)
{
    const struct spvd_binding bindings[] = {
        BINDING(.binding = 900, .type = SPVD_DESCRIPTOR_STORAGE_BUFFER, .count = 64,
                .flags = SPVD_BINDING_VARIABLE_COUNT),
        { .set = 1, .binding = 1, .type = SPVD_DESCRIPTOR_SAMPLER, .count = 9 },
        BINDING(.binding = 4, .type = SPVD_DESCRIPTOR_INLINE_UNIFORM_BLOCK, .count = 48),
        BINDING(.binding = 2, .type = SPVD_DESCRIPTOR_SAMPLER, .count = 2,
                .flags = SPVD_BINDING_OPAQUE),
    };
    uint32_t *words;
    struct spvd_set *set = attached_set(bindings, ARRAY_LEN(bindings), 2, &words);
    ck_assert_int_eq(spvd_set_write(set, 900, 1, spvd_state_sized(16)), SPVD_OK);

    const uint32_t want[][2] = {
        { 2, NONE },       { 1, 0 },  { 2, 1 }, { UINT32_MAX, 0 },
        { UINT32_MAX, 0 }, { 50, 0 }, { 1, 0 }, { 18, 0 },
    };
    ck_assert_uint_eq(spvd_set_size(set), sizeof(want));
    ck_assert_mem_eq(words, want, sizeof(want));
    ck_assert_uint_eq(spvd_set_read(set, 900, 1), 18);
    ck_assert_uint_eq(spvd_set_read(set, 900, 2), SPVD_STATE_OUT_OF_RANGE);
    ck_assert_int_eq(spvd_set_write(set, 900, 2, 9), SPVD_ERROR_ARGUMENT);
    ck_assert_int_eq(spvd_set_write(set, 1, 0, 9), SPVD_ERROR_ARGUMENT);
    ck_assert_int_eq(spvd_set_write(set, 900, 0, SPVD_STATE_OUT_OF_RANGE), SPVD_ERROR_ARGUMENT);
    spvd_set_destroy(set);
    free(words);
}
END_TEST

START_TEST(only_the_last_binding_is_cut_short)
{
    const struct spvd_binding bindings[] = {
        BINDING(.binding = 0, .count = 3, .flags = SPVD_BINDING_VARIABLE_COUNT),
        BINDING(.binding = 1, .count = 1000, .flags = SPVD_BINDING_VARIABLE_COUNT),
    };
    uint32_t *words;
    struct spvd_set *set = attached_set(bindings, 2, 0, &words);
    const uint32_t want[] = { 0, NONE, 0, NONE, 1, 0, 1, 0, 1, 0, 1, 0 };
    ck_assert_uint_eq(spvd_set_size(set), sizeof(want));
    ck_assert_mem_eq(words, want, sizeof(want));
    spvd_set_destroy(set);
    free(words);
}
END_TEST

START_TEST(writes_clear_marks_and_survive_a_move)
{
    const struct spvd_binding binding = BINDING(.type = SPVD_DESCRIPTOR_MUTABLE, .count = 2);
    uint32_t *words;
    struct spvd_set *set = attached_set(&binding, 1, 0, &words);
    words[3] = words[5] = 7;
    spvd_set_write(set, 0, 0, 30);
    spvd_set_attach(set, NULL);
    spvd_set_write(set, 0, 1, 40);
    ck_assert_mem_eq(words, ((uint32_t[]){ 2, NONE, 30, 0, 1, 7 }), 24);
    spvd_set_attach(set, words);
    ck_assert_mem_eq(words, ((uint32_t[]){ 2, NONE, 30, 0, 40, 0 }), 24);
    spvd_set_destroy(set);
    free(words);
}
END_TEST

START_TEST(bad_layouts_are_refused)
{
    struct spvd_set *set = NULL;
    const struct spvd_binding twice[] = { BINDING(.count = 1), BINDING(.count = 1) };
    const struct spvd_binding huge = BINDING(.count = UINT32_MAX);
    ck_assert_int_eq(spvd_set_create(twice, 2, 0, 0, &set), SPVD_ERROR_ARGUMENT);
    ck_assert_int_eq(spvd_set_create(&huge, 1, 0, 0, &set), SPVD_ERROR_LIMIT);
    ck_assert_int_eq(spvd_set_create(NULL, 1, 0, 0, &set), SPVD_ERROR_ARGUMENT);
    ck_assert_ptr_null(set);
}
END_TEST

START_TEST(fallback_is_usable_whenever_any_descriptor_is)
{
    enum { COUNT = 5 };
    const struct spvd_binding binding = BINDING(.count = COUNT);
    uint32_t *words;
    struct spvd_set *set = attached_set(&binding, 1, 0, &words);
    uint32_t usable = 0;
    unsigned seed = 1;
    for (int step = 0; step < 20000; step++) {
        uint32_t index = (uint32_t)rand_r(&seed) % COUNT, state = 1 + (uint32_t)rand_r(&seed) % 3;
        spvd_set_write(set, 0, index, state);
        usable = (usable & ~(1u << index)) | (uint32_t)(state > SPVD_STATE_DESTROYED) << index;
        if (usable ? words[1] >= COUNT || !(usable >> words[1] & 1) : words[1] != NONE)
            ck_abort_msg("step %d: fallback %u, usable %#x", step, words[1], usable);
    }
    spvd_set_destroy(set);
    free(words);
}
END_TEST

START_TEST(fallback_follows_a_million_descriptors)
{
    enum { COUNT = 1000000 };
    const struct spvd_binding binding = BINDING(.count = COUNT);
    uint32_t *words;
    struct spvd_set *set = attached_set(&binding, 1, 0, &words);
    for (uint32_t i = 0; i < COUNT; i++)
        spvd_set_write(set, 0, i, SPVD_STATE_UNLIMITED);
    for (uint32_t i = 0; i < COUNT; i++) {
        if (spvd_set_read(set, 0, words[1]) != SPVD_STATE_UNLIMITED)
            ck_abort_msg("after %u: fallback %u is not usable", i, words[1]);
        spvd_set_write(set, 0, words[1], SPVD_STATE_DESTROYED);
    }
    ck_assert_uint_eq(words[1], NONE);
    spvd_set_destroy(set);
    free(words);
}
END_TEST

START_TEST(whole_size_is_no_size)
{
    const uint64_t mistakes[] = { WHOLE_SIZE, WHOLE_SIZE - 4096, WHOLE_SIZE / 4, WHOLE_SIZE / 32 };
    const struct spvd_binding binding = BINDING(.type = SPVD_DESCRIPTOR_STORAGE_BUFFER, .count = 1);
    uint32_t *words;
    struct spvd_set *set = attached_set(&binding, 1, 0, &words);
    for (size_t i = 0; i < ARRAY_LEN(mistakes); i++) {
        ck_assert_int_eq(spvd_set_write(set, 0, 0, spvd_state_sized(16)), SPVD_OK);
        ck_assert_int_eq(spvd_set_write(set, 0, 0, spvd_state_sized(mistakes[i])),
                         SPVD_ERROR_ARGUMENT);
        ck_assert_uint_eq(words[1], NONE);
        ck_assert_uint_eq(words[2], SPVD_STATE_UNWRITTEN);
    }
    spvd_set_destroy(set);
    free(words);
}
END_TEST

START_TEST(a_real_size_beyond_a_state_passes_every_check)
{
    ck_assert_uint_eq(spvd_state_sized(FOUR_GIB - 4), SPVD_STATE_UNLIMITED - 1);
    const uint64_t sizes[] = { 0, FOUR_GIB - 3, FOUR_GIB, FOUR_GIB + 16, FOUR_GIB << 16 };
    for (size_t i = 0; i < ARRAY_LEN(sizes); i++)
        ck_assert_uint_eq(spvd_state_sized(sizes[i]), SPVD_STATE_UNLIMITED);
}
END_TEST

START_TEST(a_range_is_measured_against_its_buffer)
{
    static const struct {
        uint64_t buffer_size, offset, range;
        uint64_t bound; /* 0 if it is refused */
    } rows[] = {
        { 1024, 256, 64, 64 },
        { 1024, 256, 768, 768 },
        { 1024, 256, WHOLE_SIZE, 768 },
        { 2 * FOUR_GIB, 2 * FOUR_GIB - 8, WHOLE_SIZE, 8 },
        { 2 * FOUR_GIB, 16, WHOLE_SIZE, 2 * FOUR_GIB - 16 },
        { 1024, 256, 769, 0 },
        { 1024, 256, 0, 0 },
        { 1024, 256, WHOLE_SIZE - 255, 0 },
        { 1024, 1024, WHOLE_SIZE, 0 },
        { 1024, 2048, 4, 0 },
        { 0, 0, WHOLE_SIZE, 0 },
        { WHOLE_SIZE, 16, WHOLE_SIZE, 0 },
    };
    for (size_t i = 0; i < ARRAY_LEN(rows); i++) {
        uint32_t got = spvd_state_buffer(rows[i].buffer_size, rows[i].offset, rows[i].range);
        uint32_t want = rows[i].bound ? spvd_state_sized(rows[i].bound) : SPVD_STATE_OUT_OF_RANGE;
        ck_assert_msg(got == want, "row %zu: got %u, want %u", i, got, want);
    }
}
END_TEST

START_TEST(ranges_are_sorted_and_carry_their_reach)
{
    struct spvd_range ranges[] = { { 300, 10 }, { UINT64_MAX - 1, 9 }, { 100, 150 }, { 120, 8 } };
    const uint64_t want[] = {
        5, 0, 0, 0, 100, 250, 120, 250, 300, 310, UINT64_MAX - 1, UINT64_MAX
    };
    uint64_t table[ARRAY_LEN(want)];
    ck_assert_uint_eq(spvd_range_table_size(4), sizeof(want));
    spvd_range_table_write(ranges, 4, table);
    ck_assert_mem_eq(table, want, sizeof(want));

    spvd_range_table_write(NULL, 0, table);
    ck_assert_mem_eq(table, ((uint64_t[]){ 1, 0, 0, 0 }), spvd_range_table_size(0));
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("shim state");
    TCase *tests = tcase_create("all");
    tcase_add_test(tests, block_has_the_documented_layout);
    tcase_add_test(tests, only_the_last_binding_is_cut_short);
    tcase_add_test(tests, writes_clear_marks_and_survive_a_move);
    tcase_add_test(tests, bad_layouts_are_refused);
    tcase_add_test(tests, fallback_is_usable_whenever_any_descriptor_is);
    tcase_add_test(tests, fallback_follows_a_million_descriptors);
    tcase_add_test(tests, whole_size_is_no_size);
    tcase_add_test(tests, a_real_size_beyond_a_state_passes_every_check);
    tcase_add_test(tests, a_range_is_measured_against_its_buffer);
    tcase_add_test(tests, ranges_are_sorted_and_carry_their_reach);
    suite_add_tcase(suite, tests);
    return suite;
}
