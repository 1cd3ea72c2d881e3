/* Which reads of a tensor's decode function the load's own check answers for. */
#include <spirv/unified1/spirv.h>
#include <string.h>

#include "passes/ir/opcodes.h"
#include "tests/unit/passes_fixture.h"

#define OR(text, otherwise) ((text) ? (text) : (otherwise))
#define ROBUST (SPVD_ROBUST_STORAGE_BUFFERS | SPVD_ROBUST_COOPERATIVE_MATRICES)
#define LOAD(name, layout, operands)                                                               \
    "%" name " = OpCooperativeMatrixLoadTensorNV %Matrix %first %matrix %" layout                  \
    " None " operands "\n"
#define READ(type, pointer)                                                                        \
    "%at = OpAccessChain %to_word " pointer "\n %word = OpLoad %" type " %at Aligned 4\n"
#define READ_WORD READ("uint", "%block %c1 %i")
#define CLIP "%clipped = OpTensorViewSetClipNV %View %view %c0 %c4 %c0 %c4\n"

/* A block has a word and then an array of them. %x and %y are the coordinates within it, and %row
 * is one of the block's own. %cN is a constant, and %special a specialized one. */
struct kernel {
    const char *name;
    const char *index;      /* code that makes %i */
    const char *read;       /* code that makes %word */
    const char *block_size; /* both dimensions */
    const char *length;     /* of the array */
    const char *loads;
    uint32_t robustness;
};

static struct module module_of(struct kernel kernel)
{
    const struct module module = assemble(text_of(
        "OpCapability Shader\n OpCapability VulkanMemoryModel\n"
        "OpCapability PhysicalStorageBufferAddresses\n OpCapability CooperativeMatrixKHR\n"
        "OpCapability TensorAddressingNV\n OpCapability CooperativeMatrixTensorAddressingNV\n"
        "OpCapability CooperativeMatrixBlockLoadsNV\n"
        "OpExtension \"SPV_KHR_cooperative_matrix\"\n OpExtension \"SPV_NV_tensor_addressing\"\n"
        "OpExtension \"SPV_NV_cooperative_matrix2\"\n"
        "OpMemoryModel PhysicalStorageBuffer64 Vulkan\n"
        "OpEntryPoint GLCompute %%main \"main\" %%data\n OpExecutionMode %%main LocalSize 32 1 1\n"
        "OpName %%main \"main\"\n OpName %%decode \"decode\"\n"
        "OpDecorate %%data DescriptorSet 0\n OpDecorate %%data Binding 0\n"
        "OpDecorate %%special SpecId 0\n OpDecorate %%block Aliased\n"
        "OpDecorate %%Items ArrayStride 4\n OpDecorate %%Words ArrayStride 4\n"
        "OpDecorate %%Data Block\n OpMemberDecorate %%Data 0 Offset 0\n"
        "OpDecorate %%Block Block\n OpMemberDecorate %%Block 0 Offset 0\n"
        "OpMemberDecorate %%Block 1 Offset 4\n"
        "OpDecorate %%Other Block\n OpMemberDecorate %%Other 0 Offset 32\n"
        "OpMemberDecorate %%Other 1 Offset 36\n"
        "%%void = OpTypeVoid\n %%bool = OpTypeBool\n %%uint = OpTypeInt 32 0\n %s"
        "%%special = OpSpecConstant %%uint 8\n %%false = OpConstantFalse %%bool\n"
        "%%Action = OpTypeFunction %%void\n %%Items = OpTypeRuntimeArray %%uint\n"
        "%%Data = OpTypeStruct %%Items\n %%to_data = OpTypePointer StorageBuffer %%Data\n"
        "%%to_item = OpTypePointer StorageBuffer %%uint\n"
        "%%data = OpVariable %%to_data StorageBuffer\n"
        "%%Words = OpTypeArray %%uint %s\n %%Block = OpTypeStruct %%uint %%Words\n"
        "%%Other = OpTypeStruct %%uint %%uint\n"
        "%%to_block = OpTypePointer PhysicalStorageBuffer %%Block\n"
        "%%to_other = OpTypePointer PhysicalStorageBuffer %%Other\n"
        "%%to_word = OpTypePointer PhysicalStorageBuffer %%uint\n"
        "%%Matrix = OpTypeCooperativeMatrixKHR %%uint %%c3 %%c16 %%c16 %%c0\n"
        "%%Layout = OpTypeTensorLayoutNV %%c2 %%c1\n %%Loose = OpTypeTensorLayoutNV %%c2 %%c0\n"
        "%%View = OpTypeTensorViewNV %%c2 %%false %%c1 %%c0\n"
        "%%Place = OpTypeArray %%uint %%c2\n %%Pair = OpTypeVector %%uint 2\n"
        "%%Holder = OpTypeStruct %%Layout\n"
        "%%Decode = OpTypeFunction %%uint %%to_block %%Place %%Place\n"
        "%%DecodePair = OpTypeFunction %%Pair %%to_block %%Place %%Place\n"
        "%%matrix = OpUndef %%Matrix\n %%place = OpConstantNull %%Place\n"
        "%%address = OpConstantComposite %%Pair %%c16 %%c1\n"
        "%%main = OpFunction %%void None %%Action\n %%start = OpLabel\n"
        "%%view = OpCreateTensorViewNV %%View\n %%plain = OpCreateTensorLayoutNV %%Layout\n"
        "%%blocked = OpTensorLayoutSetBlockSizeNV %%Layout %%plain %s\n"
        "%%layout = OpTensorLayoutSetDimensionNV %%Layout %%blocked %%c16 %%c16\n"
        "%%first = OpAccessChain %%to_item %%data %%c0 %%c0\n %s OpReturn\n OpFunctionEnd\n"
        "%%decode = OpFunction %%uint None %%Decode\n %%block = OpFunctionParameter %%to_block\n"
        "%%outer = OpFunctionParameter %%Place\n %%inner = OpFunctionParameter %%Place\n"
        "%%begin = OpLabel\n %%row = OpCompositeExtract %%uint %%outer 1\n"
        "%%y = OpCompositeExtract %%uint %%inner 0\n %%x = OpCompositeExtract %%uint %%inner 1\n"
        "%s\n %s OpReturnValue %%word\n OpFunctionEnd\n",
        count_out("%c# = OpConstant %uint #\n", 0, 17), OR(kernel.length, "%c8"),
        OR(kernel.block_size, "%c1 %c8"),
        OR(kernel.loads, LOAD("loaded", "layout", "DecodeFunc %decode")),
        OR(kernel.index, "%i = OpCopyObject %uint %x"), OR(kernel.read, READ_WORD)));
    module.words[1] = 0x10600;
    return module;
}

static struct spvd_product product_of(struct kernel kernel)
{
    return instrument(module_of(kernel),
                      REQUEST(.passes = "index,bounds", .robustness = kernel.robustness));
}

static const char *text_of_function(struct spvd_product product, const char *name)
{
    const char *start =
        strstr(disassemble(product.code, product.code_size), text_of("%%%s = OpFunction ", name));
    ck_assert_ptr_nonnull(start);
    return keep(strndup(start, (size_t)(strstr(start, "OpFunctionEnd") - start)));
}

static const struct spvd_site *site_of(struct spvd_product product, const char *opcode)
{
    for (uint32_t i = 0; i < product.sites->sites.count; i++) {
        const struct spvd_site *site = spvd_site_at(product.sites, i);
        if (strstr(spvd_site_string(product.sites, site->opcode), opcode))
            return site;
    }
    test_fail("no %s is a site", opcode);
}

static bool has_guard(struct spvd_product product)
{
    return strstr(text_of_function(product, "decode"), "%spvd_") != NULL;
}

#define CHOOSE(limit)                                                                              \
    "%low = OpULessThan %bool %x %c" #limit "\n OpSelectionMerge %both None\n"                     \
    "OpBranchConditional %low %yes %no\n %yes = OpLabel\n OpBranch %both\n %no = OpLabel\n"        \
    "%less = OpISub %uint %x %c8\n OpBranch %both\n %both = OpLabel\n"                             \
    "%i = OpPhi %uint %x %yes %less %no"
#define REMAINDER(plus, times)                                                                     \
    "%sum = OpIAdd %uint %row %c" #plus "\n %fours = OpUDiv %uint %row %c4\n"                      \
    "%whole = OpIMul %uint %fours %c" #times "\n %i = OpISub %uint %sum %whole"
#define READ_IN_SOME_ROWS                                                                          \
    "%is_early = OpULessThan %bool %row %c2\n OpSelectionMerge %end None\n"                        \
    "OpBranchConditional %is_early %some %end\n %some = OpLabel\n"                                 \
    "%at = OpAccessChain %to_word %block %c0\n %value = OpLoad %uint %at Aligned 4\n"              \
    "OpBranch %end\n %end = OpLabel\n %word = OpPhi %uint %value %some %c0 %begin\n"
#define CAST "%other = OpBitcast %to_other %block"
#define SECOND_LAYOUT(size)                                                                        \
    "%loose = OpCreateTensorLayoutNV %Loose\n"                                                     \
    "%second = OpTensorLayoutSetBlockSizeNV %Loose %loose %c1 %c" #size "\n"
#define BOTH_LOADS                                                                                 \
    LOAD("a", "layout", "DecodeFunc %decode") LOAD("b", "second", "DecodeFunc %decode")

static const struct kernel covered[] = {
    { .name = "a coordinate" },
    { "the other coordinate", "%i = OpIAdd %uint %y %c7", .block_size = "%c1 %c16" },
    { "a shift", "%i = OpShiftRightLogical %uint %x %c1", .block_size = "%c1 %c16" },
    { "a mask", "%i = OpBitwiseAnd %uint %x %c7", .block_size = "%c1 %special" },
    { "a choice", CHOOSE(8), .block_size = "%c1 %c16" },
    { "a remainder", .index = REMAINDER(4, 4) },
    { "a cast", CAST, .read = READ("uint", "%other %c0") },
    { "two loads", .loads = SECOND_LAYOUT(8) BOTH_LOADS },
    { "another load's larger blocks",
      .loads = SECOND_LAYOUT(9) LOAD("a", "layout", "DecodeFunc %decode") },
    { "a view", .loads = LOAD("a", "layout", "TensorView|DecodeFunc %view %decode") },
    { "some rows", .read = READ_IN_SOME_ROWS },
    { "the fixed part of a specialized block", .read = READ("uint", "%block %c1 %c0"),
      .length = "%special" },
    { "robust access", .robustness = ROBUST },
    { "robust access after a branch", CHOOSE(8), .block_size = "%c1 %c16", .robustness = ROBUST },
};

static const struct kernel guarded[] = {
    { "a coordinate", .block_size = "%c1 %c9" },
    { "the other coordinate", "%i = OpIAdd %uint %y %c7", .block_size = "%c2 %c1" },
    { "a shift", "%i = OpShiftRightLogical %uint %x %c1", .block_size = "%c1 %c17" },
    { "a specialized block size", .block_size = "%c1 %special" },
    { "a block's own coordinate", .index = "%i = OpCopyObject %uint %row" },
    { "a step back", .index = "%i = OpISub %uint %x %c1" },
    { "a choice", CHOOSE(7), .block_size = "%c1 %c16" },
    { "the other choice", CHOOSE(9), .block_size = "%c1 %c16" },
    { "a remainder", .index = REMAINDER(5, 4) },
    { "no remainder", .index = REMAINDER(0, 3) },
    { "a cast", CAST, .read = READ("uint", "%other %c1") },
    { "a write", .read = "%at = OpAccessChain %to_word %block %c0\n OpStore %at %x Aligned 4\n"
                         "%word = OpCopyObject %uint %x\n" },
    { "two loads", .loads = SECOND_LAYOUT(9) BOTH_LOADS },
    { "a clipped view",
      .loads = CLIP LOAD("a", "layout", "TensorView|DecodeFunc %clipped %decode") },
    { "a layout from a composite", .loads = "%holder = OpCompositeConstruct %Holder %layout\n"
                                            "%held = OpCompositeExtract %Layout %holder 0\n" LOAD(
                                                "a", "held", "DecodeFunc %decode") },
    { "robust access in some rows", .read = READ_IN_SOME_ROWS, .robustness = ROBUST },
};

START_TEST(a_read_that_stays_in_its_block_relies_on_the_load)
{
    const struct spvd_product product = product_of(covered[_i]);
    ck_assert_msg(!has_guard(product), "%s", covered[_i].name);
    ck_assert_uint_eq(site_of(product, "OpLoad")->checks, SPVD_CHECK_INDEX | SPVD_CHECK_BOUNDS);
    ck_assert_uint_eq(product.sites->unchecked.count, 0);

    const struct spvd_site *load = site_of(product, "LoadTensor");
    ck_assert_uint_eq(load->checks, SPVD_CHECK_INDEX | SPVD_CHECK_BOUNDS);
    ck_assert(!(load->flags & SPVD_SITE_ROBUST));
    ck_assert_ptr_null(strstr(text_of_function(product, "main"), "%spvd_shadow"));
}
END_TEST

START_TEST(a_read_that_can_leave_its_block_keeps_its_guard)
{
    ck_assert_msg(has_guard(product_of(guarded[_i])), "%s", guarded[_i].name);
}
END_TEST

START_TEST(robust_access_excuses_a_load_that_no_read_relies_on)
{
    const struct kernel kernel = { .block_size = "%c1 %c9", .robustness = ROBUST };
    ck_assert(site_of(product_of(kernel), "LoadTensor")->flags & SPVD_SITE_ROBUST);
}
END_TEST

START_TEST(a_plain_call_keeps_the_guards_and_is_counted)
{
    const struct spvd_product product = product_of((struct kernel){
        .read = READ("uint", "%block %c0"),
        .loads = "%any = OpBitcast %to_block %address\n"
                 "%called = OpFunctionCall %uint %decode %any %place %place\n" LOAD(
                     "a", "layout", "DecodeFunc %decode") });
    ck_assert(has_guard(product));
    ck_assert_uint_eq(product.sites->unchecked.count, 1);
}
END_TEST

/* The read may end 36 bytes into the block. */
START_TEST(a_specialized_block_waives_a_guard_if_it_holds_the_read)
{
    const struct spvd_product product = product_of((struct kernel){ .length = "%special" });
    const char *text = text_of_function(product, "decode");
    const char *test = strstr(text, "OpUGreaterThanEqual %bool");
    ck_assert_ptr_nonnull(test);
    ck_assert_ptr_nonnull(strstr(keep(strndup(test, strcspn(test, "\n") + 1)), " %uint_36\n"));
    ck_assert_ptr_nonnull(strstr(test, "OpLogicalOr"));
    ck_assert_uint_eq(product.sites->unchecked.count, 0);
}
END_TEST

/* The assembler does not know DecodeVectorFunc, which is 4, so the mask is patched. */
static bool vector_function_has_guard(const char *block_type, const char *block_size)
{
    const struct module module = module_of((struct kernel){
        .block_size = block_size,
        .loads = LOAD("a", "layout", "TensorView|DecodeFunc %scalar %vector"),
        .read = text_of(
            "OpReturnValue %%x\n OpFunctionEnd\n"
            "%%scalar = OpFunction %%uint None %%Decode\n %%p1 = OpFunctionParameter %s\n"
            "%%p2 = OpFunctionParameter %%Place\n %%p3 = OpFunctionParameter %%Place\n"
            "%%l1 = OpLabel\n OpReturnValue %%c0\n OpFunctionEnd\n"
            "%%vector = OpFunction %%Pair None %%DecodePair\n"
            "%%q1 = OpFunctionParameter %%to_block\n %%q2 = OpFunctionParameter %%Place\n"
            "%%q3 = OpFunctionParameter %%Place\n %%l2 = OpLabel\n"
            "%%even = OpCompositeExtract %%uint %%q3 1\n %%odd = OpIAdd %%uint %%even %%c1\n"
            "%%at = OpAccessChain %%to_word %%q1 %%c1 %%odd\n"
            "%%second = OpLoad %%uint %%at Aligned 4\n"
            "%%word = OpCompositeConstruct %%Pair %%second %%second\n",
            block_type) });
    module.words[find_op(module, SPVD_OP_MATRIX_LOAD_TENSOR) + 7] = 2 | 4;
    const struct outcome outcome = run(module, REQUEST(.passes = "bounds"));
    ck_assert_msg(outcome.status == SPVD_OK, "%s", outcome.error.message);
    return memmem(outcome.product.code, outcome.product.code_size, "spvd_shadow", 11) != NULL;
}

START_TEST(a_vector_starts_at_a_multiple_of_its_length_in_blocks_of_the_same_size)
{
    ck_assert(!vector_function_has_guard("%to_block", "%c1 %c8"));
    ck_assert(vector_function_has_guard("%to_block", "%c1 %c10"));
    ck_assert(vector_function_has_guard("%to_word", "%c1 %c8"));
}
END_TEST

/* Its Object operand is undefined, as in most shaders. */
START_TEST(a_load_uses_no_matrix_and_counts_one_that_it_may_clip)
{
    const struct kernel kernels[] = {
        { .loads = LOAD("loaded", "layout", "None") },
        { .loads = CLIP LOAD("loaded", "layout", "TensorView %clipped") },
    };
    const struct spvd_product product =
        instrument(module_of(kernels[_i]), REQUEST(.passes = "uninit"));
    ck_assert_uint_eq(product.sites->sites.count, 0);
    ck_assert_uint_eq(product.sites->unchecked.count, _i);
}
END_TEST

Suite *test_suite(void)
{
    if (spvd_op_info(SPVD_OP_MATRIX_LOAD_TENSOR)->op_class == SPVD_CLASS_UNKNOWN)
        test_skip("these SPIRV-Headers have no tensor addressing");
    Suite *suite = suite_create("passes-decoders");
    TCase *tests = add_case(suite, "decoders");
    tcase_add_loop_test(tests, a_read_that_stays_in_its_block_relies_on_the_load, 0,
                        ARRAY_LEN(covered));
    tcase_add_loop_test(tests, a_read_that_can_leave_its_block_keeps_its_guard, 0,
                        ARRAY_LEN(guarded));
    tcase_add_test(tests, robust_access_excuses_a_load_that_no_read_relies_on);
    tcase_add_test(tests, a_plain_call_keeps_the_guards_and_is_counted);
    tcase_add_test(tests, a_specialized_block_waives_a_guard_if_it_holds_the_read);
    tcase_add_test(tests, a_vector_starts_at_a_multiple_of_its_length_in_blocks_of_the_same_size);
    tcase_add_loop_test(tests, a_load_uses_no_matrix_and_counts_one_that_it_may_clip, 0, 2);
    return suite;
}
