/* What nan, uninit and diverge may add to a module, and that they list all that they leave out. */
#include <string.h>

#include <spirv/unified1/spirv.h>

#include "tests/unit/passes_fixture.h"

#define VERSION_1_0 0x10000u
#define VERSION_1_3 0x10300u

static struct module read_module(const char *name)
{
    struct module module;
    module.words = keep(test_read_shader(name, &module.size));
    return module;
}

static bool has_text(struct spvd_product product, const char *text)
{
    return strstr(disassemble(product.code, product.code_size), text);
}

static uint32_t count_unchecked(struct spvd_product product, const char *reason)
{
    const struct spvd_site *site;
    uint32_t count = 0;
    for (uint32_t i = 0; (site = spvd_unchecked_at(product.sites, i)); i++)
        count += strstr(spvd_site_string(product.sites, site->reason), reason) != NULL;
    return count;
}

START_TEST(the_version_rises_only_for_ballots_that_are_granted_and_needed)
{
    const struct module module = read_module("gpu-diverge-vertex.vert");
    const uint32_t flag = SPVD_REQUEST_SUBGROUP_BALLOTS;
    const struct spvd_product plain = instrument(module, REQUEST(.passes = "bounds,diverge"));
    ck_assert_uint_eq(plain.code[1], VERSION_1_0);
    ck_assert(!has_text(plain, "GroupNonUniform"));
    ck_assert_uint_eq(count_unchecked(plain, "ballots"), 1);

    const struct spvd_product granted =
        instrument(module, REQUEST(.passes = "bounds,diverge", .flags = flag));
    ck_assert_uint_eq(granted.code[1], VERSION_1_3);
    ck_assert_uint_eq(granted.sites->unchecked.count, 0);
    ck_assert_uint_eq(instrument(module, REQUEST(.passes = "bounds", .flags = flag)).code[1],
                      VERSION_1_0);
}
END_TEST

/* A barrier, two shuffles and an index. */
START_TEST(shuffles_do_not_prove_ballots_and_every_site_is_counted)
{
    const struct spvd_product product =
        instrument(read_module("diverge-compute.comp"), REQUEST(.passes = "bounds,diverge"));
    ck_assert(!has_text(product, "Ballot"));
    ck_assert_uint_eq(count_unchecked(product, "ballots"), 4);
}
END_TEST

START_TEST(a_shader_with_ballots_of_its_own_needs_no_flag)
{
    const struct spvd_product product =
        instrument(read_module("passes_values.comp"), REQUEST(.passes = "diverge"));
    ck_assert_uint_eq(count_unchecked(product, "ballots"), 0);
    ck_assert(has_text(product, "OpGroupNonUniformElect"));
}
END_TEST

START_TEST(each_access_to_what_is_not_followed_is_counted)
{
    const struct spvd_product product =
        instrument(read_module("passes_values.comp"), REQUEST(.passes = "uninit"));
    ck_assert_uint_eq(count_unchecked(product, "only numbers that fill a word"), 2);
    ck_assert_uint_eq(count_unchecked(product, "into this shared memory"), 1);
    ck_assert_uint_eq(count_unchecked(product, "too large"), 2);
    ck_assert_uint_eq(count_unchecked(product, "followed from here"), 1);
    ck_assert_uint_eq(product.sites->unchecked.count, 6);
}
END_TEST

/* The walk of a tree pops a node that its next round reads, and a sum may drop its last term. */
START_TEST(only_a_read_that_may_be_dropped_has_a_shadow)
{
    const struct spvd_request request = REQUEST(.passes = "local");
    ck_assert(!has_text(instrument(read_module("bench-bvh.comp.opt"), request), "spvd_used"));
    ck_assert(
        has_text(instrument(read_module("local-sum-ahead.comp.optimised"), request), "spvd_used"));
}
END_TEST

START_TEST(reads_beyond_the_last_plane_are_counted)
{
    const struct module module =
        SHADER(.globals =
                   "%pair = OpTypeVector %uint 2\n %own = OpConstantComposite %pair %one %one\n",
               .body = text_of("%%keeps = OpIEqual %%bool %%choice %%one\n%s",
                               REPEAT("%v# = OpVectorExtractDynamic %uint %own %choice\n"
                                      "%s# = OpSelect %uint %keeps %v# %zero\n"
                                      "%p# = OpAccessChain %to_item %values %zero %one\n"
                                      "OpStore %p# %s#\n",
                                      1024 + 5)));
    const struct spvd_product product = instrument(module, REQUEST(.passes = "local"));
    ck_assert_uint_eq(product.sites->sites.count, 1024);
    ck_assert_uint_eq(count_unchecked(product, "too many values"), 5);
}
END_TEST

static uint32_t count_uses_of_first(const struct spvd_product product, uint32_t opcode)
{
    const uint32_t *code = product.code, *end = code + product.code_size / 4;
    uint32_t id = 0, uses = 0;
    for (const uint32_t *inst = code + 5; inst < end; inst += *inst >> 16) {
        for (uint32_t word = 1; id && word < *inst >> 16; word++)
            uses += inst[word] == id;
        if (!id && (*inst & 0xffff) == opcode)
            id = inst[2];
    }
    return uses;
}

/* A new use would keep a driver from fusing the two, and so change the sum's last bits. */
START_TEST(a_product_that_is_stored_and_added_gets_no_new_use)
{
    const struct module module =
        SHADER(.globals = "%real = OpTypeFloat 32\n %to_kept = OpTypePointer Private %real\n"
                          "%kept = OpVariable %to_kept Private\n",
               .body = "%factor = OpBitcast %real %choice\n %earlier = OpLoad %real %kept\n"
                       "%product = OpFMul %real %factor %factor\n OpStore %kept %product\n"
                       "%sum = OpFAdd %real %product %earlier\n %bits = OpBitcast %uint %sum\n"
                       "%p = OpAccessChain %to_item %values %zero %one\n OpStore %p %bits\n");
    const struct spvd_product product = instrument(module, REQUEST(.passes = "nan"));
    ck_assert_uint_gt(product.sites->sites.count, 1);
    ck_assert_uint_eq(count_uses_of_first(product, SpvOpFMul), 2);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("passes-values");
    TCase *tests = add_case(suite, "all");
    tcase_add_test(tests, the_version_rises_only_for_ballots_that_are_granted_and_needed);
    tcase_add_test(tests, shuffles_do_not_prove_ballots_and_every_site_is_counted);
    tcase_add_test(tests, a_shader_with_ballots_of_its_own_needs_no_flag);
    tcase_add_test(tests, each_access_to_what_is_not_followed_is_counted);
    tcase_add_test(tests, only_a_read_that_may_be_dropped_has_a_shadow);
    tcase_add_test(tests, reads_beyond_the_last_plane_are_counted);
    tcase_add_test(tests, a_product_that_is_stored_and_added_gets_no_new_use);
    return suite;
}
