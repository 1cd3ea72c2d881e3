/* The layer reads its settings and rules inside a program, which may have chosen any locale. */
#include <check.h>
#include <locale.h>
#include <stdlib.h>

#include "client/run/rule.h"
#include "client/run/settings.h"
#include "tests/support/support.h"

static void choose_locale(int category, const char *name)
{
    char *folder = test_build_path("locales");
    setenv("LOCPATH", folder, 1);
    free(folder);
    ck_assert_ptr_nonnull(setlocale(category, name));
}

static void restore_locale(void)
{
    setlocale(LC_ALL, "C");
}

START_TEST(numbers_have_a_point_where_the_program_writes_a_comma)
{
    choose_locale(LC_NUMERIC, "comma");
    setenv("SPVD_BUDGET", "2.5", 1);
    setenv("SPVD_PRINTF_AT", "10,20", 1);
    ck_assert(settings_read());
    ck_assert_double_eq(settings.budget, 2.5);
    ck_assert_mem_eq(settings.print_at, ((uint32_t[]){ 11, 21, 1 }), sizeof(settings.print_at));
}
END_TEST

START_TEST(names_match_where_the_program_has_a_dotless_i)
{
    choose_locale(LC_CTYPE, "dotless");
    setenv("SPVD_PROOFS", "VERIFY", 1);
    ck_assert(settings_read());
    ck_assert_uint_eq(settings.proofs, PROOFS_VERIFY);

    struct rule *rule;
    ck_assert(rule_parse("KIND=assertion FILE=light.frag", &rule, NULL));
    ck_assert_uint_eq(rule->fields, FIELD_BIT(FIELD_KIND) | FIELD_BIT(FIELD_FILE));
    free(rule);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("run settings");
    TCase *tests = tcase_create("all");
    tcase_add_checked_fixture(tests, NULL, restore_locale);
    tcase_add_test(tests, numbers_have_a_point_where_the_program_writes_a_comma);
    tcase_add_test(tests, names_match_where_the_program_has_a_dotless_i);
    suite_add_tcase(suite, tests);
    return suite;
}
