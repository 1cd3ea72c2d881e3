/* What is no shader comes back as it is, and what this build does not know is counted. */
#include <spirv/unified1/spirv.h>
#include <string.h>

#include "passes/ir/opcodes.h"
#include "tests/support/heap_request.h"
#include "tests/unit/passes_fixture.h"

/* Words, since older assemblers know none of these instructions. */
START_TEST(a_tensor_graph_comes_back_unchanged)
{
    enum { TENSOR = 4163, ENTRY = 4182, GRAPH, INPUT, SET_OUTPUT, END, TYPE_GRAPH = 4190 };
#define OP(op, words) ((words) << SpvWordCountShift | (op))
    /* clang-format off */
    uint32_t words[] = {
        SpvMagicNumber, 0x10600, 0, 10, 0,
        OP(SpvOpCapability, 2), 4191,
        OP(SpvOpMemoryModel, 3), SpvAddressingModelLogical, SpvMemoryModelVulkan,
        OP(SpvOpTypeInt, 4), 1, 32, 0,
        OP(SpvOpConstant, 4), 1, 2, 0,
        OP(TENSOR, 3), 3, 1,
        OP(SpvOpTypePointer, 4), 4, SpvStorageClassUniformConstant, 3,
        OP(SpvOpVariable, 4), 4, 5, SpvStorageClassUniformConstant,
        OP(SpvOpVariable, 4), 4, 6, SpvStorageClassUniformConstant,
        OP(TYPE_GRAPH, 5), 7, 1, 3, 3,
        OP(ENTRY, 5), 8, 'g', 5, 6,
        OP(GRAPH, 3), 7, 8,
        OP(INPUT, 4), 3, 9, 2,
        OP(SET_OUTPUT, 3), 9, 2,
        OP(END, 1),
    };
    /* clang-format on */
    const struct outcome outcome = run((struct module){ words, sizeof(words) },
                                       REQUEST(.passes = every_pass(), .entry_point = "g"));
    ck_assert_msg(outcome.status == SPVD_OK, "%s", outcome.error.message);
    ck_assert(outcome.product.unchanged);
    ck_assert_uint_eq(outcome.product.code_size, sizeof(words));
    ck_assert_mem_eq(outcome.product.code, words, sizeof(words));
    ck_assert_uint_eq(outcome.product.sites->unchecked.count, 0);
}
END_TEST

/* Returns how many accesses are unchecked, of one store through a storage buffer's pointer. */
static uint32_t unchecked_in_heap(uint32_t class_of_chain)
{
    enum { POINTER = 4417, VARIABLE, CHAIN, BUFFER = 5115, BUFFER_POINTER = 5119, HEAP = 5123 };
    /* clang-format off */
    uint32_t words[] = {
        SpvMagicNumber, 0x10600, 0, 16, 0,
        OP(SpvOpCapability, 2), SpvCapabilityShader,
        OP(SpvOpCapability, 2), 5128,
        OP(SpvOpMemoryModel, 3), SpvAddressingModelLogical, SpvMemoryModelGLSL450,
        OP(SpvOpEntryPoint, 5), SpvExecutionModelGLCompute, 1, 'm', 2,
        OP(SpvOpDecorate, 4), 2, SpvDecorationBuiltIn, HEAP,
        OP(SpvOpDecorate, 4), 10, SpvDecorationArrayStride, 32,
        OP(SpvOpTypeVoid, 2), 3,
        OP(SpvOpTypeFunction, 3), 4, 3,
        OP(SpvOpTypeInt, 4), 5, 32, 0,
        OP(SpvOpConstant, 4), 5, 6, 1,
        OP(POINTER, 3), 7, SpvStorageClassUniformConstant,
        OP(POINTER, 3), 8, SpvStorageClassStorageBuffer,
        OP(BUFFER, 3), 9, class_of_chain,
        OP(SpvOpTypeRuntimeArray, 3), 10, 9,
        OP(VARIABLE, 4), 7, 2, SpvStorageClassUniformConstant,
        OP(SpvOpFunction, 5), 3, 1, 0, 4,
        OP(SpvOpLabel, 2), 11,
        OP(CHAIN, 6), 7, 12, 10, 2, 6,
        OP(SpvOpCopyObject, 4), 7, 13, 12,
        OP(BUFFER_POINTER, 4), 8, 14, 13,
        OP(SpvOpStore, 3), 14, 6,
        OP(SpvOpReturn, 1),
        OP(SpvOpFunctionEnd, 1),
    };
    /* clang-format on */
    struct spvd_request request =
        REQUEST(.passes = "index,bounds", .root_kind = SPVD_ROOT_PUSH_DATA, .root_offset = 248);
    map_to_heaps(&request);
    const struct outcome outcome = run((struct module){ words, sizeof(words) }, request);
    ck_assert_msg(outcome.status == SPVD_OK, "%s", outcome.error.message);
    return outcome.product.sites->unchecked.count;
}

START_TEST(a_descriptor_that_is_used_as_another_type_than_its_chain_is_counted)
{
    const bool knows_heaps = spvd_op_info(SPVD_OP_BUFFER_POINTER)->op_class != SPVD_CLASS_UNKNOWN;
    ck_assert_uint_eq(unchecked_in_heap(SpvStorageClassStorageBuffer) == 0, knows_heaps);
    ck_assert_uint_gt(unchecked_in_heap(SpvStorageClassUniform), 0);
}
END_TEST

static void expect_one_unchecked(struct module module, const char *reason)
{
    const struct outcome outcome = run(module, USUAL_REQUEST);
    ck_assert_msg(outcome.status == SPVD_OK, "%s", outcome.error.message);
    const struct spvd_site_table *table = outcome.product.sites;
    ck_assert_uint_eq(table->unchecked.count, 1);
    ck_assert(strstr(spvd_site_string(table, spvd_unchecked_at(table, 0)->reason), reason));
}

START_TEST(a_pointer_that_goes_to_an_unknown_instruction_set_is_counted)
{
    const struct module module = SHADER(.imports = "%set = OpExtInstImport \"GLSL.std.450\"",
                                        .body = "%1 = OpAccessChain %to_item %values %zero %one\n"
                                                "%2 = OpExtInst %uint %set UMin %one %1");
    memcpy(module.words + find_op(module, SpvOpExtInstImport) + 2, "News", 4);
    expect_one_unchecked(module, "does not know");
}
END_TEST

START_TEST(a_function_that_only_an_unknown_instruction_calls_is_counted)
{
    const struct module module =
        SHADER(.body = "%1 = OpFunctionCall %void %helper",
               .functions = "%helper = OpFunction %void None %action\n %2 = OpLabel\n"
                            "OpReturn\n OpFunctionEnd");
    module.words[find_op(module, SpvOpFunctionCall)] = 4u << SpvWordCountShift | 60000;
    expect_one_unchecked(module, "calls a function");
}
END_TEST

START_TEST(a_load_of_an_unknown_kind_of_descriptor_is_counted)
{
    expect_one_unchecked(SHADER(.globals = "%Queue = OpTypeQueue\n"
                                           "%to_Queue = OpTypePointer UniformConstant %Queue\n"
                                           "%queue = OpVariable %to_Queue UniformConstant",
                                .body = "%1 = OpLoad %Queue %queue"),
                         "descriptor set");
}
END_TEST

START_TEST(an_acceleration_structure_without_a_descriptor_is_counted)
{
    expect_one_unchecked(
        SHADER(.globals = "%Scene = OpTypeAccelerationStructureKHR\n"
                          "%Query = OpTypeRayQueryKHR\n"
                          "%to_Query = OpTypePointer Private %Query\n"
                          "%query = OpVariable %to_Query Private",
               .body = "%1 = OpConvertUToAccelerationStructureKHR %Scene %choice\n"
                       "OpRayQueryInitializeKHR %query %1 %one %one %one %one %one %one"),
        "by its address");
}
END_TEST

START_TEST(each_import_of_the_standard_set_is_known)
{
    const struct module module =
        SHADER(.imports = "%first = OpExtInstImport \"GLSL.std.450\"\n"
                          "%second = OpExtInstImport \"GLSL.std.450\"",
               .globals = "%float = OpTypeFloat 32\n %half = OpConstant %float 0.5",
               .body = "%1 = OpAccessChain %to_item %values %zero %one\n"
                       "%2 = OpExtInst %float %first Frexp %half %1\n"
                       "%3 = OpExtInst %float %second Frexp %half %1");
    ck_assert_uint_eq(instrument(module, USUAL_REQUEST).sites->sites.count, 3);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("passes-unknown");
    TCase *tests = add_case(suite, "unknown");
    tcase_add_test(tests, a_tensor_graph_comes_back_unchanged);
    tcase_add_test(tests, a_pointer_that_goes_to_an_unknown_instruction_set_is_counted);
    tcase_add_test(tests, a_function_that_only_an_unknown_instruction_calls_is_counted);
    tcase_add_test(tests, a_load_of_an_unknown_kind_of_descriptor_is_counted);
    tcase_add_test(tests, an_acceleration_structure_without_a_descriptor_is_counted);
    tcase_add_test(tests, a_descriptor_that_is_used_as_another_type_than_its_chain_is_counted);
    tcase_add_test(tests, each_import_of_the_standard_set_is_known);
    return suite;
}
