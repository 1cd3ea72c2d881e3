/* spvd_root_write() fills a root, and refuses one that would crash a shader. */
#include <check.h>
#include <string.h>

#include "tests/support/support.h"
#include "tests/unit/shim_fixture.h"

#define UNTOUCHED 0xee

/* Two stages. The second has the address check and uses set 2; the layout also has a set 0. */
static struct fixture stages[2];
static const struct spvd_site_table *tables[2];
static const struct spvd_binding layout[] = { { .set = 2, .count = 1 }, { .set = 0, .count = 1 } };
static uint64_t sets[3];
static struct spvd_root_info info;
static uint8_t memory[sizeof(struct spvd_root)];

static void set_up(void)
{
    for (size_t i = 0; i < ARRAY_LEN(stages); i++) {
        fixture_init(&stages[i]);
        tables[i] = &stages[i].table.header;
    }
    stages[0].table.header.checks = SPVD_CHECK_COVER;
    stages[1].table.header.checks = SPVD_CHECK_ADDRESS | SPVD_CHECK_BOUNDS;
    fixture_variable(&stages[1], (struct spvd_variable){ .set = 2, .mark = 1 });
    fixture_variable(&stages[1], (struct spvd_variable){ .set = 1 });
    memcpy(sets, (uint64_t[]){ 0x600000010, 0, 0x700000010 }, sizeof(sets));
    info = *SPVD_ROOT_INFO(.command = 7, .disabled = SPVD_CHECK_ADDRESS, .loop_budget = 9,
                           .self = 0x100000010, .output = 0x200000010, .ranges = 0x300000010,
                           .scratch = 0x400000100, .counters = 0x500000010, .sets = sets,
                           .set_count = 3, .bindings = layout, .binding_count = 2, .tables = tables,
                           .table_count = 2);
    memset(memory, UNTOUCHED, sizeof(memory));
}

static void assert_untouched_from(size_t start)
{
    for (size_t i = start; i < sizeof(memory); i++)
        ck_assert_uint_eq(memory[i], UNTOUCHED);
}

static void assert_refused(const char *cause)
{
    struct spvd_error error;
    ck_assert_int_eq(spvd_root_write(&info, memory, sizeof(memory), &error), SPVD_ERROR_ARGUMENT);
    ck_assert_msg(strstr(error.message, cause), "'%s' lacks '%s'", error.message, cause);
    ck_assert_int_eq(spvd_root_write(&info, memory, sizeof(memory), NULL), SPVD_ERROR_ARGUMENT);
    assert_untouched_from(0);
}

START_TEST(every_field_is_written_and_nothing_after_the_last_set)
{
    const struct spvd_root want = {
        .self = 0x100000010,
        .command = 7,
        .disabled = SPVD_CHECK_ADDRESS,
        .output = 0x200000010,
        .ranges = 0x300000010,
        .scratch = 0x400000100,
        .counters = 0x500000010,
        .loop_budget = 9,
        .sets = { 0x600000010, 0, 0x700000010 },
    };
    ck_assert_int_eq(spvd_root_write(&info, memory, SPVD_ROOT_SIZE(3) - 1, NULL),
                     SPVD_ERROR_ARGUMENT);
    assert_untouched_from(0);
    ck_assert_int_eq(spvd_root_write(&info, memory, SPVD_ROOT_SIZE(3), NULL), SPVD_OK);
    ck_assert_mem_eq(memory, &want, SPVD_ROOT_SIZE(3));
    assert_untouched_from(SPVD_ROOT_SIZE(3));
}
END_TEST

static const struct {
    uint64_t *address;
    uint64_t value;
    const char *cause;
} bad_addresses[] = {
    { &info.self, 0, "self is missing" },
    { &info.output, 0, "output is missing" },
    { &info.ranges, 0, "ranges is missing" },
    { &info.scratch, 0, "scratch is missing" },
    { &sets[0], 0, "sets[0] is missing" },
    { &sets[2], 0, "sets[2] is missing" },
    { &info.self, 0x108, "self is 0x108, which is not a multiple of 16" },
    { &info.output, 0x108, "output is 0x108" },
    { &info.ranges, 0x108, "ranges is 0x108" },
    { &info.scratch, 0x100000080, "scratch is 0x100000080, which is not a multiple of 256" },
    { &info.counters, 0x108, "counters is 0x108" },
    { &sets[2], 0x108, "sets[2] is 0x108" },
};

START_TEST(a_bad_address_is_named)
{
    *bad_addresses[_i].address = bad_addresses[_i].value;
    assert_refused(bad_addresses[_i].cause);
}
END_TEST

START_TEST(what_no_shader_follows_may_be_missing)
{
    const struct spvd_root_info *least = SPVD_ROOT_INFO(.self = 16, .output = 32, .scratch = 256,
                                                        .tables = tables, .table_count = 1);
    ck_assert_int_eq(spvd_root_write(least, memory, SPVD_ROOT_SIZE(0), NULL), SPVD_OK);
}
END_TEST

START_TEST(under_heaps_only_set_0_has_a_block)
{
    stages[1].table.header.root_kind = SPVD_ROOT_PUSH_DATA;
    info.binding_count = info.set_count = 0;
    assert_refused("sets[0] is missing");
    info.set_count = 1;
    ck_assert_int_eq(spvd_root_write(&info, memory, sizeof(memory), NULL), SPVD_OK);
}
END_TEST

START_TEST(tables_name_sets_where_the_layout_is_left_out)
{
    info.binding_count = 0;
    info.set_count = 2;
    assert_refused("sets[2] is missing");

    struct {
        struct spvd_site_table header;
        struct spvd_binding binding;
    } reflected = { .header = *tables[0], .binding.set = SPVD_MAX_SETS - 1 };
    reflected.header.bindings =
        (struct spvd_section){ sizeof(reflected.header), 1, sizeof(reflected.binding) };
    tables[1] = &reflected.header;
    assert_refused("sets[31] is missing");
    tables[1] = NULL;
}
END_TEST

START_TEST(wrong_calls_are_refused)
{
    ck_assert_int_eq(spvd_root_write(NULL, memory, sizeof(memory), NULL), SPVD_ERROR_ARGUMENT);
    ck_assert_int_eq(spvd_root_write(&info, NULL, sizeof(memory), NULL), SPVD_ERROR_ARGUMENT);
    stages[1].table.header.magic = 0;
    assert_refused("tables[1] is not a site table");
    tables[0] = NULL;
    assert_refused("tables[0] is not a site table");
    info.bindings = NULL;
    assert_refused("bindings is NULL");
    info.table_count = 0;
    assert_refused("tables is empty");
    info.sets = NULL;
    assert_refused("sets is NULL");
    info.set_count = SPVD_MAX_SETS + 1;
    assert_refused("set_count is 33");
    info.struct_size = 0;
    assert_refused("struct_size is 0");
}
END_TEST

START_TEST(a_newer_struct_is_taken_unless_it_sets_a_new_field)
{
    struct {
        struct spvd_root_info known;
        uint64_t later;
    } newer = { info, 1 };
    newer.known.struct_size = sizeof(newer);
    ck_assert_int_eq(spvd_root_write(&newer.known, memory, sizeof(memory), NULL),
                     SPVD_ERROR_UNSUPPORTED);
    newer.later = 0;
    ck_assert_int_eq(spvd_root_write(&newer.known, memory, sizeof(memory), NULL), SPVD_OK);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("shim root");
    TCase *tests = tcase_create("all");
    tcase_add_checked_fixture(tests, set_up, NULL);
    tcase_add_test(tests, every_field_is_written_and_nothing_after_the_last_set);
    tcase_add_loop_test(tests, a_bad_address_is_named, 0, ARRAY_LEN(bad_addresses));
    tcase_add_test(tests, what_no_shader_follows_may_be_missing);
    tcase_add_test(tests, under_heaps_only_set_0_has_a_block);
    tcase_add_test(tests, tables_name_sets_where_the_layout_is_left_out);
    tcase_add_test(tests, wrong_calls_are_refused);
    tcase_add_test(tests, a_newer_struct_is_taken_unless_it_sets_a_new_field);
    suite_add_tcase(suite, tests);
    return suite;
}
