/* Formatting what shaders print. */
#include <check.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/support/support.h"
#include "tests/unit/shim_fixture.h"

#define F(bits, n) SPVD_ARGUMENT(SPVD_SCALAR_FLOAT, bits, n)
#define I(bits, n) SPVD_ARGUMENT(SPVD_SCALAR_SIGNED, bits, n)
#define U(bits, n) SPVD_ARGUMENT(SPVD_SCALAR_UNSIGNED, bits, n)
#define BOOL SPVD_ARGUMENT(SPVD_SCALAR_BOOL, 32, 1)
#define POINTER SPVD_ARGUMENT(SPVD_SCALAR_POINTER, 64, 1)
#define UNPRINTABLE SPVD_ARGUMENT(SPVD_SCALAR_NONE, 0, 1)
#define ONE_AND_A_HALF 0x3fc00000

struct row {
    const char *format;
    uint32_t types[4];
    uint32_t words[8];
    const char *want;
};

static const struct row good[] = {
    { "%%u %%%u%%", { U(32, 1) }, { 40 }, "%u %40%" },
    { "%d %i %u", { I(32, 1), U(32, 1), I(32, 1) }, { -5u, -1u, -1u }, "-5 -1 4294967295" },
    { "%d %x %u %d",
      { I(8, 1), I(8, 1), I(16, 1), U(8, 1) },
      { -1u, -1u, -2u, 255 },
      "-1 ff 65534 255" },
    { "%u %lu %ld",
      { U(32, 1), U(64, 1), I(64, 1) },
      { 5, 1, 5, 0, 0x80000000 },
      "5 21474836481 -9223372036854775808" },
    { "%ul %ul", { U(64, 1), U(32, 1) }, { 10, 1, 3 }, "10000000a 3l" },
    { "%lu %lx", { U(64, 1), U(64, 1) }, { 10, 1, 10, 1 }, "4294967306 10000000a" },
    { "%v2ul", { U(64, 2) }, { 10, 0, 255, 0 }, "a, ff" },
    { "%p", { POINTER }, { 0x10, 0xab }, "0xab00000010" },
    { "%u %d", { BOOL, BOOL }, { 1, 0 }, "1 0" },
    { "%f %.1f", { F(16, 1), F(64, 1) }, { ONE_AND_A_HALF, 0, 0x40040000 }, "1.500000 2.5" },
    { "%v3d end %u", { I(32, 3), U(32, 1) }, { 3, -3u, 0, 7 }, "3, -3, 0 end 7" },
    { "%02v4x", { U(32, 4) }, { 3, 30, 255, 0 }, "03, 1e, ff, 00" },
    { "%1.2v2f", { F(32, 2) }, { ONE_AND_A_HALF, 0xbe800000 }, "1.50, -0.25" },
    { "%v2lu", { U(64, 2) }, { 1, 0, 0, 1 }, "1, 4294967296" },
};

static const struct row bad[] = {
    { "%u and %u", { U(32, 1) }, { 0 }, "%u has no argument" },
    { "name %s", { U(32, 1) }, { 0 }, "%s is not a known conversion" },
    { "%n", { U(32, 1) }, { 0 }, "%n is not a known conversion" },
    { "%*d", { U(32, 1), U(32, 1) }, { 0 }, "%* is not a known conversion" },
    { "%u %", { U(32, 1) }, { 0 }, "% is cut short by the end of the format" },
    { "%v3u", { U(32, 2) }, { 0 }, "%v3u is given another number of components" },
    { "%v5u", { U(32, 4) }, { 0 }, "%v5 has a vector size other than 2, 3 or 4" },
    { "%99999999999d", { U(32, 1) }, { 0 }, "%99999999999 has a width or precision over 255" },
    { "%f", { U(32, 1) }, { 0 }, "%f is given an integer" },
    { "%d", { F(32, 1) }, { 0 }, "%d is given a float" },
    { "%d", { UNPRINTABLE }, { 0 }, "%d is given a type that cannot be printed" },
};

/* These print, and then warn. */
static const struct doubtful {
    struct row row;
    const char *warning;
} doubtful[] = {
    { { "spare %u", { U(32, 1), F(32, 1) }, { 1, 2 }, "spare 1" },
      "only 1 of 2 arguments are printed" },
    { { "100%%", { U(32, 1) }, { 1 }, "100%" }, "only 0 of 1 arguments are printed" },
    { { "%u %lx", { U(32, 1), U(32, 1) }, { 1, 255 }, "1 ff" }, "%lx is given fewer than 64 bits" },
    { { "%u", { U(64, 1) }, { 0, 1 }, "4294967296" }, "%u is given 64 bits without an l" },
    { { "%v2x", { U(64, 2) }, { 1, 0, 0, 1 }, "1, 100000000" },
      "%v2x is given 64 bits without an l" },
    { { "%p", { U(64, 1) }, { 16, 0 }, "0x10" }, "%p is given no pointer" },
    { { "%lx", { POINTER }, { 0x10, 0xab }, "ab00000010" },
      "%lx is given a pointer, which takes %p" },
    { { "", { 0 }, { 0 }, "" }, "nothing is printed" },
};

static struct fixture f;

static const char *report(const struct row *row, int count)
{
    fixture_init(&f);
    struct spvd_site site = { .checks = SPVD_CHECK_PRINTF,
                              .format = fixture_string(&f, row->format) };
    while (site.detail_count < ARRAY_LEN(row->types) && row->types[site.detail_count])
        site.detail_count++;
    fixture_log(&f, SPVD_LOG_PRINTF, fixture_site(&f, site, row->types), row->words, 8);
    ck_assert_int_eq(fixture_drain(&f), count);
    return f.message;
}

static const char *print(const struct row *row)
{
    return report(row, 1);
}

START_TEST(doubtful_format_prints_and_warns)
{
    const struct row *row = &doubtful[_i].row;
    char *want = test_format("%s, in \"%s\"", doubtful[_i].warning, row->format);
    ck_assert_str_eq(report(row, 2), want);
    ck_assert_uint_eq(f.kind, SPVD_REPORT_PRINTF_FORMAT);
    ck_assert_ptr_nonnull(strstr(f.text, row->want));
    free(want);
}
END_TEST

START_TEST(good_format_prints)
{
    ck_assert_str_eq(print(&good[_i]), good[_i].want);
    ck_assert_uint_eq(f.kind, SPVD_REPORT_PRINTF);
}
END_TEST

START_TEST(bad_format_is_explained)
{
    char *want = test_format("%s, in \"%s\"", bad[_i].want, bad[_i].format);
    ck_assert_str_eq(print(&bad[_i]), want);
    ck_assert_uint_eq(f.kind, SPVD_REPORT_PRINTF_FORMAT);
    free(want);
}
END_TEST

#pragma GCC diagnostic ignored "-Wformat-nonliteral"
static void compare_with_c(const char *format, char conversion)
{
    static const int32_t integers[] = { 0, 7, -300, INT32_MIN };
    static const float floats[] = { -0.0f, 1234.5678f, -__builtin_inff(), 1e-20f };
    for (size_t i = 0; i < ARRAY_LEN(integers); i++) {
        char want[128];
        struct row row = { .format = format,
                           .types = { I(32, 1) },
                           .words = { (uint32_t)integers[i] } };
        if (strchr("diouxX", conversion)) {
            snprintf(want, sizeof(want), format, integers[i]);
        } else {
            snprintf(want, sizeof(want), format, floats[i]);
            row.types[0] = F(32, 1);
            memcpy(row.words, &floats[i], sizeof(floats[i]));
        }
        const char *got = print(&row);
        ck_assert_msg(strcmp(got, want) == 0, "%s: got \"%s\", want \"%s\"", format, got, want);
    }
}

static const char conversions[] = "diouxXaAeEfFgG";

START_TEST(flags_work_as_in_c)
{
    static const char *const flags[] = { "", "-", "+", " ", "#", "0", "#0", "-0", "+0" };
    static const char *const fields[] = { "", "14", ".0", "14.3" };
    for (size_t i = 0; i < ARRAY_LEN(flags) * ARRAY_LEN(fields); i++) {
        char *format = test_format("%%%s%s%c", flags[i / ARRAY_LEN(fields)],
                                   fields[i % ARRAY_LEN(fields)], conversions[_i]);
        compare_with_c(format, conversions[_i]);
        free(format);
    }
}
END_TEST

START_TEST(long_text_is_whole)
{
    const struct row row = { .format = "%255v4u", .types = { U(32, 4) }, .words = { 1, 2, 3, 4 } };
    ck_assert_uint_eq(strlen(print(&row)), 4 * 255 + 6);
    ck_assert_int_eq(f.message[4 * 255 + 5], '4');
}
END_TEST

START_TEST(the_programs_locale_has_no_say)
{
    char *folder = test_build_path("locales");
    setenv("LOCPATH", folder, 1);
    ck_assert_ptr_nonnull(setlocale(LC_NUMERIC, "comma"));
    const struct row row = { .format = "%.2f", .types = { F(32, 1) }, .words = { ONE_AND_A_HALF } };
    ck_assert_str_eq(print(&row), "1.50");
    ck_assert_str_eq(localeconv()->decimal_point, ",");
    setlocale(LC_NUMERIC, "C");
    free(folder);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("shim printf");
    TCase *tests = tcase_create("all");
    tcase_add_loop_test(tests, good_format_prints, 0, ARRAY_LEN(good));
    tcase_add_loop_test(tests, bad_format_is_explained, 0, ARRAY_LEN(bad));
    tcase_add_loop_test(tests, doubtful_format_prints_and_warns, 0, ARRAY_LEN(doubtful));
    tcase_add_loop_test(tests, flags_work_as_in_c, 0, sizeof(conversions) - 1);
    tcase_add_test(tests, long_text_is_whole);
    tcase_add_test(tests, the_programs_locale_has_no_say);
    suite_add_tcase(suite, tests);
    return suite;
}
