/* The forms of a shader from which a draw with an alpha test is put together, and the flags that
 * say when they may be used. tests/layer/test_variants.py runs them. */
#include <string.h>

#include "tests/unit/passes_fixture.h"

#define EARLY SPVD_REQUEST_EARLY_FRAGMENT_TESTS
#define PROBE (EARLY | SPVD_REQUEST_EARLY_DESPITE_DISCARD | SPVD_REQUEST_ZERO_OUTPUTS)
#define LATE SPVD_RESULT_LATE_TESTS
#define REPEATABLE SPVD_RESULT_REPEATABLE
#define DISCARDS SPVD_RESULT_DISCARDS
#define PRINTF_IMPORT                                                                              \
    "OpExtension \"SPV_KHR_non_semantic_info\"\n %printf = OpExtInstImport "                       \
    "\"NonSemantic.DebugPrintf\""
#define ORIGIN "OpExecutionMode %main OriginUpperLeft\n"
#define DISCARD                                                                                    \
    "%low = OpULessThan %bool %value %one\n OpSelectionMerge %kept None\n"                         \
    "OpBranchConditional %low %dropped %kept\n %dropped = OpLabel\n OpKill\n %kept = OpLabel"

static const struct shape {
    const char *model, *head, *modes, *body;
    uint32_t request_flags, result_flags;
} shapes[] = {
    { "Fragment", "", ORIGIN, DISCARD, EARLY, LATE | REPEATABLE | DISCARDS },
    { "Fragment", "", ORIGIN, DISCARD, PROBE, REPEATABLE | DISCARDS },
    { "Fragment", "", ORIGIN, DISCARD, SPVD_REQUEST_NO_REPORTS, REPEATABLE | DISCARDS },
    { "Fragment", "", ORIGIN, "", EARLY, REPEATABLE },
    { "Fragment", "", ORIGIN, "", 0, LATE | REPEATABLE },
    { "Fragment", "", ORIGIN "OpExecutionMode %main EarlyFragmentTests", DISCARD, EARLY,
      REPEATABLE | DISCARDS },
    { "Fragment", "", ORIGIN "OpExecutionMode %main DepthReplacing", DISCARD, EARLY,
      REPEATABLE | DISCARDS },
    { "Fragment", "", ORIGIN, "OpStore %item %one\n" DISCARD, EARLY, DISCARDS },
    { "Fragment", PRINTF_IMPORT, ORIGIN, DISCARD, EARLY, DISCARDS },
    { "Vertex", "", "", "", 0, REPEATABLE },
    { "Vertex", "", "", "%old = OpAtomicIAdd %uint %item %one %zero %one", 0, 0 },
    { "Vertex", "OpCapability TransformFeedback", "OpExecutionMode %main Xfb", "", 0, 0 },
};

/* It reads a word of a buffer, runs the body, and outputs the word. */
static struct module shader_like(const struct shape *shape)
{
    return assemble(text_of(
        "OpCapability Shader\n %s\n OpMemoryModel Logical GLSL450\n"
        "OpEntryPoint %s %%main \"main\" %%out\n %s\n OpName %%out \"out\"\n"
        "OpDecorate %%out Location 0\n"
        "OpDecorate %%data DescriptorSet 0\n OpDecorate %%data Binding 0\n"
        "OpDecorate %%Data Block\n OpMemberDecorate %%Data 0 Offset 0\n"
        "%%void = OpTypeVoid\n %%action = OpTypeFunction %%void\n %%bool = OpTypeBool\n"
        "%%uint = OpTypeInt 32 0\n %%zero = OpConstant %%uint 0\n %%one = OpConstant %%uint 1\n"
        "%%to_out = OpTypePointer Output %%uint\n %%out = OpVariable %%to_out Output\n"
        "%%Data = OpTypeStruct %%uint\n %%to_Data = OpTypePointer StorageBuffer %%Data\n"
        "%%to_item = OpTypePointer StorageBuffer %%uint\n"
        "%%data = OpVariable %%to_Data StorageBuffer\n"
        "%%main = OpFunction %%void None %%action\n %%start = OpLabel\n"
        "%%item = OpAccessChain %%to_item %%data %%zero\n %%value = OpLoad %%uint %%item\n"
        "%s\n OpStore %%out %%value\n OpReturn\n OpFunctionEnd",
        shape->head, shape->model, shape->modes, shape->body));
}

static struct spvd_product alpha_test(uint32_t flags)
{
    return instrument(shader_like(&shapes[0]),
                      REQUEST(.passes = "all,track,cover", .flags = flags));
}

static const char *listing(struct spvd_product product)
{
    return disassemble(product.code, product.code_size);
}

START_TEST(a_result_says_how_it_may_be_drawn)
{
    const struct shape *shape = &shapes[_i];
    ck_assert_uint_eq(instrument(shader_like(shape), REQUEST(.flags = shape->request_flags)).flags,
                      shape->result_flags);
}
END_TEST

START_TEST(an_unchanged_shader_keeps_its_own_tests)
{
    struct spvd_product product = instrument(shader_like(&shapes[0]), REQUEST(.passes = "printf"));
    ck_assert(product.unchanged);
    ck_assert_uint_eq(product.flags, REPEATABLE | DISCARDS);
}
END_TEST

START_TEST(a_probe_is_early_overwrites_its_output_and_has_the_same_sites)
{
    struct spvd_product late = alpha_test(EARLY), probe = alpha_test(PROBE);
    ck_assert(!strstr(listing(late), "EarlyFragmentTests"));
    ck_assert(strstr(listing(probe), "EarlyFragmentTests"));
    ck_assert(!strstr(strstr(listing(late), "OpStore %out ") + 1, "OpStore %out "));
    ck_assert(strstr(strstr(listing(probe), "OpStore %out ") + 1, "OpStore %out "));
    ck_assert_uint_eq(probe.sites->size, late.sites->size);
    ck_assert_mem_eq(probe.sites, late.sites, late.sites->size);
}
END_TEST

START_TEST(without_reports_a_shader_writes_no_memory)
{
    struct spvd_product quiet = alpha_test(SPVD_REQUEST_NO_REPORTS);
    ck_assert(!quiet.unchanged);
    ck_assert_uint_eq(quiet.features, SPVD_FEATURE_BUFFER_DEVICE_ADDRESS);
    const struct module output = { (uint32_t *)quiet.code, quiet.code_size };
    ck_assert(run(output, USUAL_REQUEST).product.flags & REPEATABLE);
}
END_TEST

START_TEST(without_reports_a_loop_that_cannot_be_ended_writes_no_memory)
{
    /* The inner loop lies in a continue construct, and not every round passes its exit. */
    const struct shape shape = {
        "Vertex", "", "",
        .body = "%low = OpULessThan %bool %value %one\n OpBranch %outer\n"
                "%outer = OpLabel\n OpLoopMerge %done %latch None\n OpBranch %latch\n"
                "%latch = OpLabel\n OpBranch %inner\n"
                "%inner = OpLabel\n OpLoopMerge %after %round None\n OpBranch %test\n"
                "%test = OpLabel\n OpSelectionMerge %skip None\n"
                "OpBranchConditional %low %maybe %skip\n"
                "%maybe = OpLabel\n OpBranchConditional %low %after %skip\n"
                "%skip = OpLabel\n OpBranch %round\n %round = OpLabel\n OpBranch %inner\n"
                "%after = OpLabel\n OpBranchConditional %low %done %outer\n %done = OpLabel"
    };
    struct spvd_product quiet = instrument(
        shader_like(&shape), REQUEST(.passes = "loop", .flags = SPVD_REQUEST_NO_REPORTS));
    ck_assert(!strstr(listing(quiet), "OpAtomic"));
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("passes-variants");
    TCase *tests = add_case(suite, "variants");
    tcase_add_loop_test(tests, a_result_says_how_it_may_be_drawn, 0, ARRAY_LEN(shapes));
    tcase_add_test(tests, an_unchanged_shader_keeps_its_own_tests);
    tcase_add_test(tests, a_probe_is_early_overwrites_its_output_and_has_the_same_sites);
    tcase_add_test(tests, without_reports_a_shader_writes_no_memory);
    tcase_add_test(tests, without_reports_a_loop_that_cannot_be_ended_writes_no_memory);
    return suite;
}
