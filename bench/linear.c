/* Whether the passes' time grows in step with a module's accesses. */
#include <malloc.h>
#include <spirv-tools/libspirv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/corpus/corpus.h"

#define ROUNDS 9
#define FEW 10000u
#define MANY 100000u

static const char start[] =
    "OpCapability Shader\n OpMemoryModel Logical GLSL450\n OpEntryPoint GLCompute %main \"main\"\n"
    "OpExecutionMode %main LocalSize 1 1 1\n OpDecorate %array ArrayStride 4\n"
    "OpMemberDecorate %block 0 Offset 0\n OpDecorate %block Block\n"
    "OpDecorate %buffer DescriptorSet 0\n OpDecorate %buffer Binding 0\n"
    "%void = OpTypeVoid\n %bool = OpTypeBool\n %uint = OpTypeInt 32 0\n"
    "%signature = OpTypeFunction %void\n %array = OpTypeRuntimeArray %uint\n"
    "%block = OpTypeStruct %array\n %to_block = OpTypePointer StorageBuffer %block\n"
    "%to_uint = OpTypePointer StorageBuffer %uint\n %buffer = OpVariable %to_block StorageBuffer\n"
    "%zero = OpConstant %uint 0\n %main = OpFunction %void None %signature\n %first = OpLabel\n"
    "%v0 = OpArrayLength %uint %buffer 0\n %test = OpINotEqual %bool %v0 %zero\n";

enum shape { ONE_BLOCK, OWN_BRANCHES, OWN_RETURNS, SHAPES };
static const char *const shape_names[] = { "in one block", "each in its own branch",
                                           "each before its own return" };

static void write_access(FILE *text, enum shape shape, unsigned i)
{
    if (shape != ONE_BLOCK)
        fprintf(text,
                "OpSelectionMerge %%m%u None\n OpBranchConditional %%test %%t%u %%m%u\n %%t%u = "
                "OpLabel\n",
                i, i, i, i);
    fprintf(text, "%%p%u = OpAccessChain %%to_uint %%buffer %%zero %%v%u\n", i,
            shape == ONE_BLOCK ? i - 1 : 0);
    fprintf(text, "%%v%u = OpLoad %%uint %%p%u\n", i, i);
    if (shape == OWN_BRANCHES)
        fprintf(text, "OpBranch %%m%u\n", i);
    if (shape != ONE_BLOCK)
        fprintf(text, "%s %%m%u = OpLabel\n", shape == OWN_RETURNS ? "OpReturn\n" : "", i);
}

static spv_binary assemble(enum shape shape, unsigned accesses)
{
    char *source;
    size_t length;
    FILE *text = open_memstream(&source, &length);
    if (!text)
        test_fail("out of memory");
    fputs(start, text);
    for (unsigned i = 1; i <= accesses; i++)
        write_access(text, shape, i);
    fputs("OpReturn\n OpFunctionEnd\n", text);
    fclose(text);

    spv_context context = spvContextCreate(SPV_ENV_VULKAN_1_2);
    spv_binary binary;
    if (spvTextToBinary(context, source, length, &binary, NULL) != SPV_SUCCESS)
        test_fail("the module does not assemble");
    spvContextDestroy(context);
    free(source);
    return binary;
}

/* With fresh memory each time, as a module of either size would find it. */
static double time_passes(spv_binary binary, unsigned accesses)
{
    struct spvd_arena arena = { .limit = (size_t)1 << 30 };
    struct spvd_product product;
    struct spvd_error error;
    malloc_trim(0);
    double begun = test_cpu_seconds();
    if (spvd_passes_run(SPVD_REQUEST(.flags = SPVD_REQUEST_REFLECT_LAYOUT, .code = binary->code,
                                     .code_size = binary->wordCount * 4,
                                     .passes = CORPUS_FIVE_PASSES),
                        1, &arena, &product, &error) < 0)
        test_fail("%s", error.message);
    double seconds = test_cpu_seconds() - begun;
    if (product.sites->sites.count != accesses + 1)
        test_fail("%u accesses gave %u sites", accesses + 1, product.sites->sites.count);
    spvd_arena_free(&arena);
    return seconds;
}

int main(void)
{
    printf("The five passes' CPU time in ms, the best of %d\n%-28s %8u %8u %6s\n", ROUNDS,
           "accesses", FEW, MANY, "ratio");
    for (enum shape shape = 0; shape < SHAPES; shape++) {
        spv_binary small = assemble(shape, FEW), large = assemble(shape, MANY);
        double few = time_passes(small, FEW), many = time_passes(large, MANY);
        for (int round = 1; round < ROUNDS; round++) {
            double again[] = { time_passes(small, FEW), time_passes(large, MANY) };
            few = MIN(few, again[0]);
            many = MIN(many, again[1]);
        }
        printf("%-28s %8.2f %8.2f %5.1fx\n", shape_names[shape], few * 1e3, many * 1e3, many / few);
        spvBinaryDestroy(small);
        spvBinaryDestroy(large);
    }
    return EXIT_SUCCESS;
}
