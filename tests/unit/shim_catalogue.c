/* The host's side of a catalogue, read back as <spvd/heaps.h> says a shader reads it. */
#include <check.h>
#include <spvd/heaps.h>
#include <spvd/spvd.h>
#include <stdlib.h>

#include "tests/support/support.h"

enum { ORDER = 10, ENTRIES = SPVD_CATALOGUE_ENTRIES(ORDER), STATE = 66 };
#define STORAGE SPVD_DESCRIPTOR_STORAGE_BUFFER

static struct {
    struct spvd_descriptor_state states[ENTRIES];
    struct spvd_catalogue_key keys[ENTRIES];
} memory;
static struct spvd_catalogue *catalogue;

static void create(void)
{
    ck_assert_uint_eq(sizeof(memory), SPVD_CATALOGUE_SIZE(ORDER));
    ck_assert_int_eq(spvd_catalogue_create(ORDER, &memory, &catalogue), SPVD_OK);
}

static void destroy(void)
{
    spvd_catalogue_destroy(catalogue);
}

static int add(uint64_t bytes, uint32_t type, uint32_t state, uint32_t *entry)
{
    return spvd_catalogue_add(catalogue, &bytes, sizeof(bytes), type, state, entry);
}

static uint32_t search(uint32_t tag)
{
    uint32_t at = SPVD_FIRST_ENTRY + (tag >> (32 - ORDER));
    while (memory.keys[at].tag && memory.keys[at].tag != tag)
        at++;
    return memory.keys[at].tag ? at : SPVD_ENTRY_ABSENT;
}

START_TEST(equal_bytes_share_an_entry)
{
    uint32_t first, second;
    ck_assert_int_eq(add(1, STORAGE, STATE, &first), SPVD_CATALOGUED_NEW);
    ck_assert_int_eq(add(1, SPVD_DESCRIPTOR_UNIFORM_BUFFER, STATE - 4, &second),
                     SPVD_CATALOGUED_AGAIN);
    ck_assert_uint_eq(first, second);
    ck_assert_uint_eq(memory.states[first].state, STATE);
    ck_assert_uint_eq(memory.keys[first].classes,
                      1u << STORAGE | 1u << SPVD_DESCRIPTOR_UNIFORM_BUFFER);

    spvd_catalogue_retire(catalogue, first);
    ck_assert_uint_eq(memory.states[first].state, SPVD_STATE_DESTROYED);
    ck_assert_int_eq(add(1, STORAGE, STATE - 8, &second), SPVD_CATALOGUED_NEW);
    ck_assert_uint_eq(memory.states[second].state, STATE - 8);
    ck_assert_uint_eq(memory.keys[second].classes, 1u << STORAGE);
}
END_TEST

START_TEST(a_pinned_entry_passes_for_good)
{
    uint32_t entry;
    add(1, STORAGE, STATE, &entry);
    spvd_catalogue_pin(catalogue, entry);
    spvd_catalogue_retire(catalogue, entry);
    ck_assert_int_eq(add(1, STORAGE, STATE, &entry), SPVD_CATALOGUED_UNSURE);
    ck_assert_uint_eq(memory.states[entry].state, SPVD_STATE_UNLIMITED);
}
END_TEST

/* A program that streams its resources makes descriptors without end. */
START_TEST(retired_entries_make_room)
{
    enum { LIVE = (1 << ORDER) / 4 };
    uint32_t live[LIVE] = { 0 };
    for (uint64_t i = 0; i < 400 * (uint64_t)LIVE; i++) {
        uint32_t *entry = &live[i % LIVE];
        spvd_catalogue_retire(catalogue, *entry);
        ck_assert_int_eq(add(i << 8, STORAGE, STATE, entry), SPVD_CATALOGUED_NEW);
        ck_assert_uint_eq(search(memory.keys[*entry].tag), *entry);
    }
    ck_assert_uint_eq(memory.states[SPVD_ENTRY_ABSENT].state, SPVD_STATE_UNWRITTEN);
}
END_TEST

START_TEST(a_full_one_lets_unknown_bytes_pass)
{
    uint32_t entry, count = 0;
    while (add((uint64_t)count << 8, STORAGE, STATE, &entry) >= 0)
        count++;
    ck_assert_uint_ge(count, 3 << (ORDER - 2));
    ck_assert_uint_eq(memory.states[SPVD_ENTRY_ABSENT].state, SPVD_STATE_UNLIMITED);
    ck_assert_uint_eq(memory.keys[ENTRIES - 1].tag, 0);
}
END_TEST

START_TEST(bad_arguments_are_refused)
{
    uint32_t entry, words[2] = { 0 };
    ck_assert_int_eq(spvd_catalogue_create(SPVD_MOST_CATALOGUE_ORDER + 1, &memory, &catalogue),
                     SPVD_ERROR_ARGUMENT);
    ck_assert_int_eq(spvd_catalogue_add(catalogue, words, 6, STORAGE, STATE, &entry),
                     SPVD_ERROR_ARGUMENT);
    ck_assert_int_eq(add(1, SPVD_DESCRIPTOR_INLINE_UNIFORM_BLOCK, STATE, &entry),
                     SPVD_ERROR_ARGUMENT);
    ck_assert_int_eq(add(1, STORAGE, SPVD_STATE_DESTROYED, &entry), SPVD_ERROR_ARGUMENT);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("shim catalogue");
    TCase *tests = tcase_create("all");
    tcase_add_checked_fixture(tests, create, destroy);
    tcase_add_test(tests, equal_bytes_share_an_entry);
    tcase_add_test(tests, a_pinned_entry_passes_for_good);
    tcase_add_test(tests, retired_entries_make_room);
    tcase_add_test(tests, a_full_one_lets_unknown_bytes_pass);
    tcase_add_test(tests, bad_arguments_are_refused);
    suite_add_tcase(suite, tests);
    return suite;
}
