/* Which two accesses share a test. The device cases address-clusters and bounds-read-runs run such
 * code. */
#include <string.h>

#include "tests/unit/passes_fixture.h"

#define WHOLE SPVD_REQUEST_WHOLE_LOOPS

static const struct {
    const char *variable, *decorations, *between;
    uint32_t flags;
    bool share;
} pairs[] = {
    { "%index", "", "", WHOLE, true },
    { "%index", "", "", 0, false },
    { "%index", "OpDecorate %index Volatile", "", WHOLE, false },
    { "%own", "", "", WHOLE, true },
    { "%own", "", "OpStore %own %zero", WHOLE, false },
};

START_TEST(an_index_that_is_loaded_twice_must_not_change)
{
    const struct module module = assemble(text_of(
        "OpCapability Shader\n OpCapability Int64\n OpCapability PhysicalStorageBufferAddresses\n"
        "OpExtension \"SPV_KHR_physical_storage_buffer\"\n"
        "OpMemoryModel PhysicalStorageBuffer64 GLSL450\n"
        "OpEntryPoint GLCompute %%main \"main\" %%index\n OpExecutionMode %%main LocalSize 1 1 1\n"
        "OpDecorate %%index BuiltIn LocalInvocationIndex\n OpDecorate %%Words ArrayStride 4\n"
        "OpDecorate %%Data Block\n OpMemberDecorate %%Data 0 Offset 0\n %s\n"
        "%%void = OpTypeVoid\n %%action = OpTypeFunction %%void\n %%uint = OpTypeInt 32 0\n"
        "%%ulong = OpTypeInt 64 0\n %%zero = OpConstant %%uint 0\n"
        "%%address = OpConstant %%ulong 4096\n %%Words = OpTypeRuntimeArray %%uint\n"
        "%%Data = OpTypeStruct %%Words\n %%to_Data = OpTypePointer PhysicalStorageBuffer %%Data\n"
        "%%to_word = OpTypePointer PhysicalStorageBuffer %%uint\n"
        "%%to_input = OpTypePointer Input %%uint\n %%index = OpVariable %%to_input Input\n"
        "%%to_own = OpTypePointer Private %%uint\n %%own = OpVariable %%to_own Private\n"
        "%%main = OpFunction %%void None %%action\n %%start = OpLabel\n"
        "%%data = OpConvertUToPtr %%to_Data %%address\n"
        "%%i = OpLoad %%uint %s\n %%first = OpAccessChain %%to_word %%data %%zero %%i\n"
        "OpStore %%first %%i Aligned 4\n %s\n"
        "%%k = OpLoad %%uint %s\n %%second = OpAccessChain %%to_word %%data %%zero %%k\n"
        "OpStore %%second %%zero Aligned 4\n OpReturn\n OpFunctionEnd",
        pairs[_i].decorations, pairs[_i].variable, pairs[_i].between, pairs[_i].variable));
    const struct spvd_product product = instrument(module, REQUEST(.flags = pairs[_i].flags));
    const char *text = disassemble(product.code, product.code_size);
    ck_assert(strstr(text, "%spvd_judge_cluster = OpFunction"));
    ck_assert_int_eq(!strstr(text, "%spvd_judge_cluster_0 = OpFunction"), pairs[_i].share);
}
END_TEST

static const struct {
    const char *decorations, *between;
    bool share;
} reads[] = {
    { "", "", true },
    { "OpMemberDecorate %Data 0 Volatile", "", false },
    { "OpDecorate %data Volatile", "", false },
    { "", "OpStore %first %i", false },
    { "", "OpMemoryBarrier %one %acquires", false },
};

START_TEST(a_read_moves_only_where_order_does_not_matter)
{
    const struct module module = assemble(text_of(
        "OpCapability Shader\n OpExtension \"SPV_KHR_storage_buffer_storage_class\"\n"
        "OpMemoryModel Logical GLSL450\n"
        "OpEntryPoint GLCompute %%main \"main\" %%index\n OpExecutionMode %%main LocalSize 1 1 1\n"
        "OpDecorate %%index BuiltIn LocalInvocationIndex\n OpDecorate %%Words ArrayStride 4\n"
        "OpDecorate %%Data Block\n OpMemberDecorate %%Data 0 Offset 0\n"
        "OpDecorate %%data DescriptorSet 0\n OpDecorate %%data Binding 0\n %s\n"
        "%%void = OpTypeVoid\n %%action = OpTypeFunction %%void\n %%uint = OpTypeInt 32 0\n"
        "%%zero = OpConstant %%uint 0\n %%one = OpConstant %%uint 1\n"
        "%%acquires = OpConstant %%uint 66\n %%Words = OpTypeRuntimeArray %%uint\n"
        "%%Data = OpTypeStruct %%Words\n %%to_Data = OpTypePointer StorageBuffer %%Data\n"
        "%%data = OpVariable %%to_Data StorageBuffer\n"
        "%%to_word = OpTypePointer StorageBuffer %%uint\n"
        "%%to_input = OpTypePointer Input %%uint\n %%index = OpVariable %%to_input Input\n"
        "%%main = OpFunction %%void None %%action\n %%start = OpLabel\n"
        "%%i = OpLoad %%uint %%index\n %%first = OpAccessChain %%to_word %%data %%zero %%i\n"
        "%%a = OpLoad %%uint %%first Nontemporal\n %s\n %%k = OpIAdd %%uint %%i %%one\n"
        "%%second = OpAccessChain %%to_word %%data %%zero %%k\n"
        "%%b = OpLoad %%uint %%second\n OpReturn\n OpFunctionEnd",
        reads[_i].decorations, reads[_i].between));
    const struct spvd_product product = instrument(module, REQUEST(.flags = WHOLE));
    /* Only a run has two copies of its first read. */
    const char *first = strstr(disassemble(product.code, product.code_size), "Nontemporal");
    ck_assert(first);
    ck_assert_int_eq(strstr(first + 1, "Nontemporal") != NULL, reads[_i].share);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("passes-clusters");
    tcase_add_loop_test(add_case(suite, "clusters"), an_index_that_is_loaded_twice_must_not_change,
                        0, ARRAY_LEN(pairs));
    tcase_add_loop_test(add_case(suite, "runs"), a_read_moves_only_where_order_does_not_matter, 0,
                        ARRAY_LEN(reads));
    return suite;
}
