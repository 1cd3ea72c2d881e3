/* Tensor loads, which lavapipe cannot run. The added arithmetic is worked out here instead, and
 * compared with the specification's addressing of each cell. */
#include <spirv/unified1/GLSL.std.450.h>
#include <spirv/unified1/spirv.h>
#include <spvd/proofs.h>
#include <stdlib.h>
#include <string.h>

#include "passes/ir/opcodes.h"
#include "tests/unit/passes_fixture.h"

enum { DIMENSIONS = 3, ROWS = 4, COLUMNS = 4, OP_LOAD_TENSOR = 5367 };
enum { UNDEFINED, CONSTANT, TO_EDGE, REPEAT, MIRROR, MODES };

struct tensor {
    int mode, stores, order[DIMENSIONS];
    int block_words; /* a specialization constant */
    int size[DIMENSIONS], stride[DIMENSIONS], offset[DIMENSIONS], span[DIMENSIONS];
};

static int pick(unsigned *seed, int least, int most)
{
    return least + rand_r(seed) % (most - least + 1);
}

static struct tensor invent(unsigned seed)
{
    struct tensor t = { .mode = pick(&seed, 0, MODES - 1), .stores = pick(&seed, 0, 3) == 0 };
    const int turn = pick(&seed, 0, DIMENSIONS - 1);
    for (int d = 0; d < DIMENSIONS; d++) {
        t.order[d] = (d + turn) % DIMENSIONS;
        t.size[d] = pick(&seed, 2, 9);
        t.stride[d] = pick(&seed, 1, 50);
        t.span[d] = pick(&seed, 1, 5);
        t.offset[d] = pick(&seed, t.mode == UNDEFINED ? 0 : -4, 6);
    }
    t.block_words = pick(&seed, 1, 9);
    return t;
}

/* -1 where the cell is left out. */
static int clamp(const struct tensor *t, int at, int size)
{
    if (t->mode == UNDEFINED || (at >= 0 && at < size))
        return at;
    if (t->mode == CONSTANT || t->stores)
        return -1;
    if (t->mode == TO_EDGE)
        return at < 0 ? 0 : size - 1;
    const int period = t->mode == REPEAT ? size : 2 * size - 2;
    at = (at % period + period) % period;
    return at < size ? at : period - at;
}

static uint32_t bytes_touched(const struct tensor *t)
{
    int end = 0;
    for (int cell = 0; cell < ROWS * COLUMNS; cell++) {
        int rest = cell, element = 0;
        bool touches = true;
        for (int n = DIMENSIONS; n-- > 0;) {
            const int d = t->order[n];
            const int at = clamp(t, t->offset[d] + rest % t->span[d], t->size[d]);
            rest /= t->span[d];
            touches &= at >= 0;
            element += at * t->stride[d];
        }
        end = touches ? MAX(end, 4 * element + 4) : end;
    }
    return (uint32_t)end;
}

/* decoding follows the tensor operands' mask. */
static struct module module_of(const struct tensor *t, const char *decoding)
{
    const char *numbers = "";
    for (int d = 0; d < DIMENSIONS; d++)
        numbers = text_of("%s%%size%d = OpConstant %%uint %d\n %%stride%d = OpConstant %%uint %d\n"
                          "%%offset%d = OpConstant %%uint %u\n %%span%d = OpConstant %%uint %d\n"
                          "%%order%d = OpConstant %%uint %d\n",
                          numbers, d, t->size[d], d, t->stride[d], d, (unsigned)t->offset[d], d,
                          t->span[d], d, t->order[d]);
    return SHADER(
            .globals = text_of(
                "%s%%mode = OpConstant %%uint %d\n %%three = OpConstant %%uint 3\n"
                "%%four = OpConstant %%uint 4\n %%false = OpConstantFalse %%bool\n"
                "%%Matrix = OpTypeCooperativeMatrixKHR %%uint %%three %%four %%four %%zero\n"
                "%%Layout = OpTypeTensorLayoutNV %%three %%mode\n"
                "%%View = OpTypeTensorViewNV %%three %%false %%order0 %%order1 %%order2\n"
                "%%matrix = OpUndef %%Matrix\n"
                "%%block_words = OpSpecConstant %%uint %d\n"
                "%%Block = OpTypeArray %%uint %%block_words\n"
                "%%to_block = OpTypePointer PhysicalStorageBuffer %%Block\n"
                "%%to_word = OpTypePointer PhysicalStorageBuffer %%uint\n"
                "%%Place = OpTypeArray %%uint %%three\n"
                "%%Decode = OpTypeFunction %%uint %%to_block %%Place %%Place",
                numbers, t->mode, t->block_words),
            .decorations = "OpDecorate %Block ArrayStride 4",
            .names = "OpName %decode1 \"one\"\n OpName %decode2 \"several\"",
            .body = text_of(
                "%%view = OpCreateTensorViewNV %%View\n %%l0 = OpCreateTensorLayoutNV %%Layout\n"
                "%%l1 = OpTensorLayoutSetDimensionNV %%Layout %%l0 %%size0 %%size1 %%size2\n"
                "%%l2 = OpTensorLayoutSetStrideNV %%Layout %%l1 %%stride0 %%stride1 %%stride2\n"
                "%%l3 = OpTensorLayoutSliceNV %%Layout %%l2 %%offset0 %%span0 %%offset1 %%span1 "
                "%%offset2 %%span2\n"
                "%%first = OpAccessChain %%to_item %%values %%zero %%zero\n"
                "%s %%first %%matrix %%l3 None %s",
                t->stores ? "OpCooperativeMatrixStoreTensorNV"
                          : "%loaded = OpCooperativeMatrixLoadTensorNV %Matrix",
                decoding),
            .functions = REPEAT("%decode# = OpFunction %uint None %Decode\n"
                                "%block# = OpFunctionParameter %to_block\n"
                                "%outer# = OpFunctionParameter %Place\n"
                                "%inner# = OpFunctionParameter %Place\n %begin# = OpLabel\n"
                                "%at# = OpAccessChain %to_word %block# %zero\n"
                                "%word# = OpLoad %uint %at# Aligned 4\n"
                                "OpReturnValue %word#\n OpFunctionEnd\n",
                                2));
}

/* The index is (x & 7) * (rows + 2) + y % rows, where rows is specialized. */
static struct module indexing_module(uint32_t rows)
{
    return SHADER(
            .globals = text_of(
                "%%rows = OpSpecConstant %%uint %u\n %%stride = OpSpecConstant %%uint %u\n"
                "%%length = OpSpecConstant %%uint 1040\n %%seven = OpConstant %%uint 7\n"
                "%%Table = OpTypeArray %%uint %%length\n"
                "%%to_table = OpTypePointer Workgroup %%Table\n"
                "%%to_entry = OpTypePointer Workgroup %%uint\n"
                "%%table = OpVariable %%to_table Workgroup\n"
                "%%Matrix = OpTypeCooperativeMatrixKHR %%uint %%one %%seven %%seven %%zero\n"
                "%%Layout = OpTypeTensorLayoutNV %%one %%zero\n %%matrix = OpUndef %%Matrix\n"
                "%%to_block = OpTypePointer PhysicalStorageBuffer %%uint\n"
                "%%Place = OpTypeArray %%uint %%one\n"
                "%%Decode = OpTypeFunction %%uint %%to_block %%Place %%Place",
                rows, rows + 2),
            .body = "%plain = OpCreateTensorLayoutNV %Layout\n"
                    "%layout = OpTensorLayoutSetBlockSizeNV %Layout %plain %rows\n"
                    "%first = OpAccessChain %to_item %values %zero %zero\n"
                    "%loaded = OpCooperativeMatrixLoadTensorNV %Matrix %first %matrix %layout None "
                    "DecodeFunc %decode",
            .functions = "%decode = OpFunction %uint None %Decode\n"
                         "%block = OpFunctionParameter %to_block\n"
                         "%outer = OpFunctionParameter %Place\n"
                         "%inner = OpFunctionParameter %Place\n %begin = OpLabel\n"
                         "%y = OpCompositeExtract %uint %outer 0\n"
                         "%x = OpCompositeExtract %uint %inner 0\n"
                         "%part = OpBitwiseAnd %uint %x %seven\n %row = OpUMod %uint %y %rows\n"
                         "%whole = OpIMul %uint %part %stride\n %i = OpIAdd %uint %whole %row\n"
                         "%at = OpAccessChain %to_entry %table %i\n %word = OpLoad %uint %at\n"
                         "OpReturnValue %word\n OpFunctionEnd");
}

static uint32_t extended(uint32_t function, uint32_t a, uint32_t b)
{
    const bool is_signed = function == GLSLstd450SMin || function == GLSLstd450SMax;
    const bool is_less = is_signed ? (int32_t)a < (int32_t)b : a < b;
    return is_less == (function == GLSLstd450SMin || function == GLSLstd450UMin) ? a : b;
}

/* A product keeps its high word above its low one. What the size cannot depend on gives zero. */
static uint64_t result_of(const uint32_t *inst, const uint64_t *values, uint32_t bound)
{
    uint32_t in[4] = { 0 };
    for (uint32_t i = 0; i < 4 && i + 3 < inst[0] >> SpvWordCountShift; i++)
        in[i] = inst[3 + i] < bound ? (uint32_t)values[inst[3 + i]] : 0;
    const uint32_t op = inst[0] & SpvOpCodeMask, a = in[0], b = in[1];
    if (op == SpvOpUDiv || op == SpvOpUMod) {
        if (b)
            return op == SpvOpUDiv ? a / b : a % b;
        ck_abort_msg("the added code divides by zero");
    }
    /* clang-format off */
    switch (op) {
    case SpvOpConstant: case SpvOpSpecConstant: return inst[3];
    case SpvOpIAdd: return a + b;
    case SpvOpISub: return a - b;
    case SpvOpIMul: return (uint32_t)(a * b);
    case SpvOpUMulExtended: return (uint64_t)a * b;
    case SpvOpCompositeExtract: return (uint32_t)(values[inst[3]] >> (inst[4] ? 32 : 0));
    case SpvOpNot: return ~a;
    case SpvOpSelect: return a ? b : in[2];
    case SpvOpLogicalAnd: return a && b;
    case SpvOpIEqual: return a == b;
    case SpvOpINotEqual: return a != b;
    case SpvOpULessThan: return a < b;
    case SpvOpULessThanEqual: return a <= b;
    case SpvOpSLessThan: return (int32_t)a < (int32_t)b;
    case SpvOpSGreaterThan: return (int32_t)a > (int32_t)b;
    case SpvOpSGreaterThanEqual: return (int32_t)a >= (int32_t)b;
    case SpvOpExtInst: return extended(inst[4], in[2], in[3]);
    default: return 0;
    }
    /* clang-format on */
}

/* Works out the code up to the first such instruction: a phi after one branch, or its first
 * operand. */
static uint32_t value_at_first(struct spvd_product product, uint32_t last_op)
{
    const uint32_t bound = product.code[3];
    uint64_t *values = keep(test_alloc(bound, sizeof(*values))), taken = 0;
    for (const uint32_t *inst = product.code + 5; inst < product.code + product.code_size / 4;
         inst += inst[0] >> SpvWordCountShift) {
        const uint32_t op = inst[0] & SpvOpCodeMask;
        if (op == SpvOpBranchConditional)
            taken = values[inst[1]];
        else if (op == last_op)
            return (uint32_t)values[inst[taken || op != SpvOpPhi ? 3 : 5]];
        else if (op == SpvOpConstant || op == SpvOpSpecConstant || op == SpvOpExtInst ||
                 (op >= SpvOpCompositeExtract && op <= SpvOpNot))
            values[inst[2]] = result_of(inst, values, bound);
    }
    test_fail("the code has no such instruction");
}

static uint32_t size_that_is_checked(struct spvd_product product)
{
    return value_at_first(product, SpvOpPhi);
}

static struct spvd_product instrument_unvalidated(struct module module)
{
    const struct outcome outcome = run(module, REQUEST(.passes = "bounds"));
    ck_assert_msg(outcome.status == SPVD_OK, "%s", outcome.error.message);
    return outcome.product;
}

START_TEST(the_size_ends_with_the_last_cell_that_is_touched)
{
    for (unsigned seed = 0; seed < 500; seed++) {
        const struct tensor t = invent(seed);
        const uint32_t got =
            size_that_is_checked(instrument_unvalidated(module_of(&t, "TensorView %view")));
        ck_assert_msg(got == bytes_touched(&t), "seed %u: %u bytes, not %u", seed, got,
                      bytes_touched(&t));
    }
}
END_TEST

START_TEST(the_size_counts_in_blocks_as_they_are_specialized)
{
    for (unsigned seed = 0; seed < 100; seed++) {
        struct tensor t = invent(seed);
        t.stores = false;
        const struct module module = module_of(&t, "TensorView|DecodeFunc %view %decode1");
        ck_assert_uint_eq(size_that_is_checked(instrument_unvalidated(module)),
                          (uintmax_t)bytes_touched(&t) * (unsigned)t.block_words);
    }
}
END_TEST

/* The fixture's own store needs 4 bytes of the same buffer. */
static uint32_t size_that_is_proved(struct module module)
{
    const struct outcome outcome =
        run(module, REQUEST(.passes = "bounds", .flags = SPVD_REQUEST_SUMMARY));
    ck_assert_msg(outcome.status == SPVD_OK, "%s", outcome.error.message);
    const struct spvd_site_table *table = outcome.product.sites;
    for (uint32_t i = 0; i < table->sites.count; i++)
        ck_assert(spvd_site_at(table, i)->flags & SPVD_SITE_PROVABLE);
    struct spvd_prover *prover = NULL;
    ck_assert_int_eq(spvd_prover_create(table, NULL, 0, NULL, 0, &prover), SPVD_OK);
    const uint32_t push[5] = { 0 };
    const struct spvd_proof *proof =
        spvd_prove(prover, SPVD_COMMAND_FACTS(.known_push = 0x1f, .push = push));
    ck_assert(proof && proof->premise_count == 1);
    const uint32_t size = proof->premises[0].state - SPVD_STATE_DESTROYED;
    spvd_prover_destroy(prover);
    return size;
}

START_TEST(a_proof_asks_for_every_cell_that_is_touched)
{
    unsigned exact = 0;
    for (unsigned seed = 0; seed < 500; seed++) {
        const struct tensor t = invent(seed);
        const bool decodes = !t.stores && seed % 2;
        const uint32_t needed = bytes_touched(&t) * (decodes ? (unsigned)t.block_words : 1);
        const uint32_t asked = size_that_is_proved(
            module_of(&t, decodes ? "TensorView|DecodeFunc %view %decode1" : "TensorView %view"));
        ck_assert_msg(asked >= needed, "seed %u: %u bytes of %u", seed, asked, needed);
        exact += asked == needed;
    }
    ck_assert_uint_gt(exact, 50);
}
END_TEST

/* 7 * 130 + 127 is below the length, and 7 * 131 + 128 is not. With 2^29 rows the sum wraps to 13.
 */
START_TEST(constants_waive_the_guard_of_an_index_that_they_keep_inside_its_array)
{
    static const struct {
        uint32_t rows;
        bool is_waived;
    } cases[] = {
        { 1, true }, { 128, true }, { 129, false }, { UINT32_MAX - 1, false }, { 1u << 29, false }
    };
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        const struct outcome outcome =
            run(indexing_module(cases[i].rows), REQUEST(.passes = "local"));
        ck_assert_msg(outcome.status == SPVD_OK, "%s", outcome.error.message);
        ck_assert_uint_eq(value_at_first(outcome.product, SpvOpLogicalOr), cases[i].is_waived);
    }
}
END_TEST

static unsigned sites_in(const struct spvd_site_table *table, const char *function)
{
    unsigned count = 0;
    for (uint32_t i = 0; i < table->sites.count; i++)
        count += strcmp(spvd_site_string(table, spvd_site_at(table, i)->function), function) == 0;
    return count;
}

/* The assembler knows neither DecodeVectorFunc, which is 4, nor 8, so the mask is patched. */
START_TEST(both_decode_functions_are_checked_and_a_newer_operand_is_counted)
{
    struct tensor t = invent(1);
    t.stores = false;
    const struct module module = module_of(&t, "TensorView|DecodeFunc %decode1 %decode2");
    uint32_t *mask = module.words + find_op(module, OP_LOAD_TENSOR) + 7;
    *mask = 2 | 4;
    const struct spvd_site_table *table = instrument_unvalidated(module).sites;
    ck_assert_uint_eq(sites_in(table, "one"), 1);
    ck_assert_uint_eq(sites_in(table, "several"), 1);
    ck_assert_uint_eq(table->unchecked.count, 0);

    *mask = 2 | 8;
    ck_assert_uint_eq(instrument_unvalidated(module).sites->unchecked.count, 1);
}
END_TEST

START_TEST(a_decode_function_leaves_marking_to_its_tensor_load)
{
    struct tensor t = invent(1);
    t.stores = false;
    const struct outcome outcome =
        run(module_of(&t, "TensorView|DecodeFunc %view %decode1"), REQUEST(.passes = "track"));
    ck_assert_msg(outcome.status == SPVD_OK, "%s", outcome.error.message);
    const char *text = disassemble(outcome.product.code, outcome.product.code_size);
    const char *start = strstr(text, "%one = OpFunction ");
    ck_assert_ptr_nonnull(start);
    const char *body = keep(strndup(start, (size_t)(strstr(start, "OpFunctionEnd") - start)));
    ck_assert_ptr_null(strstr(body, "OpFunctionCall"));
    ck_assert_ptr_null(strstr(body, "OpBranch"));
    ck_assert_uint_eq(sites_in(outcome.product.sites, "one"), 1);
    ck_assert_uint_eq(outcome.product.sites->unchecked.count, 0);
}
END_TEST

Suite *test_suite(void)
{
    if (spvd_op_info(OP_LOAD_TENSOR)->op_class == SPVD_CLASS_UNKNOWN)
        test_skip("these SPIRV-Headers have no tensor addressing");
    Suite *suite = suite_create("passes-tensors");
    TCase *tests = add_case(suite, "tensors");
    tcase_add_test(tests, the_size_ends_with_the_last_cell_that_is_touched);
    tcase_add_test(tests, the_size_counts_in_blocks_as_they_are_specialized);
    tcase_add_test(tests, a_proof_asks_for_every_cell_that_is_touched);
    tcase_add_test(tests, constants_waive_the_guard_of_an_index_that_they_keep_inside_its_array);
    tcase_add_test(tests, both_decode_functions_are_checked_and_a_newer_operand_is_counted);
    tcase_add_test(tests, a_decode_function_leaves_marking_to_its_tensor_load);
    return suite;
}
