#include "passes/checks/operand/alignment.h"

#include "passes/checks/operand/expect.h"
#include "passes/guard/extent.h"
#include "passes/guard/scalar_places.h"
#include "passes/runtime/memory.h"

#define MOST_MATRIX_ALIGNMENT 16u
#define VECTOR_STRIDE_ALIGNMENT 16u
#define FIRST_OPTIMAL_LAYOUT 2u /* such a matrix has no stride */

/* The words of an instruction's operands. An offset in bytes follows a vector's pointer, and an
 * optional stride follows a layout by two words. */
static const struct aligned_form {
    uint16_t op;
    uint8_t pointer;
    uint8_t alignment; /* or 0 for a matrix's own */
    uint8_t layout;    /* or 0 */
} forms[] = {
    { SPVD_OP_MATRIX_LOAD_KHR, 3, 0, 0 },      { SPVD_OP_MATRIX_STORE_KHR, 1, 0, 0 },
    { SpvOpCooperativeMatrixLoadNV, 3, 0, 0 }, { SpvOpCooperativeMatrixStoreNV, 1, 0, 0 },
    { SPVD_OP_VECTOR_LOAD, 3, 16, 0 },         { SPVD_OP_VECTOR_STORE, 1, 16, 0 },
    { SPVD_OP_VECTOR_REDUCE_SUM, 1, 16, 0 },   { SPVD_OP_VECTOR_OUTER_PRODUCT, 1, 64, 0 },
    { SPVD_OP_VECTOR_MULTIPLY, 5, 64, 10 },    { SPVD_OP_VECTOR_MULTIPLY_ADD, 5, 64, 13 },
    { SPVD_OP_VECTOR_MULTIPLY_ADD, 8, 16, 0 },
};

static bool has_form(const uint32_t *inst, const struct aligned_form *form)
{
    return form->op == spvd_inst_op(inst) && spvd_inst_words(inst) > form->pointer + 1u;
}

bool spvd_needs_alignment(const uint32_t *inst)
{
    bool needs = false;
    for (size_t i = 0; i < ARRAY_LEN(forms); i++)
        needs |= has_form(inst, &forms[i]);
    return needs;
}

/* The low word of a pointer's distance from its buffer's or variable's start, which is taken to be
 * aligned. 0 if that is not known. */
static spvd_id first_byte(struct spvd_guard *g, const uint32_t *inst, spvd_id pointer)
{
    struct spvd_builder *b = g->b;
    const spvd_id type = spvd_type_of(g->module, pointer);
    if (spvd_kind_of(g->module, pointer) == SPVD_KIND_ADDRESS)
        return spvd_has_address_bits(g->module, type) ? spvd_pointer_bits(b, pointer).low : 0;
    const struct spvd_origin *origin = spvd_origin_of(g->analysis, pointer, inst);
    const bool is_local = origin->kind == SPVD_ORIGIN_LOCAL;
    if (origin->problem || (!is_local && origin->kind != SPVD_ORIGIN_RESOURCE) ||
        (is_local && spvd_def_op(g->module, origin->root) != SpvOpVariable))
        return 0;
    spvd_id byte = spvd_u32(b, (uint32_t)origin->offset);
    for (const struct spvd_step *step = origin->steps; step; step = step->outer) {
        if (is_local && !spvd_is_array(spvd_def(g->module, step->container)))
            return 0;
        if (!is_local && step->index)
            byte = spvd_math(
                b, SpvOpIAdd, byte,
                spvd_math_k(b, SpvOpIMul, spvd_index_value(b, step->index), step->stride));
    }
    if (!is_local || !origin->steps)
        return is_local ? spvd_u32(b, 0) : byte;
    return spvd_math_k(b, SpvOpIMul, spvd_use(g->rt, spvd_place_of(g, pointer)),
                       spvd_scalar_bits(g->module, spvd_pointee(g->module, type)) / 8);
}

/* A GPU may fault on such an access, so it does not run. */
static void expect_multiple(struct spvd_guard *g, const uint32_t *inst,
                            enum spvd_operand_fault what, spvd_id bytes, spvd_id alignment)
{
    spvd_id is_aligned =
        spvd_test_k(g->b, SpvOpIEqual, spvd_math(g->b, SpvOpUMod, bytes, alignment), 0);
    spvd_run_only_if(
        g, spvd_expect_operand(g, inst, is_aligned, spvd_literal(what), bytes, alignment));
}

/* Returns the matrix's alignment, or 0 if that is not known. */
static spvd_id check_matrix_stride(struct spvd_guard *g, const uint32_t *inst, uint32_t word)
{
    struct spvd_builder *b = g->b;
    struct spvd_access accesses[SPVD_MAX_ACCESSES];
    if (!spvd_accesses_of(g->analysis, inst, accesses))
        *accesses = spvd_local_access(g->analysis, inst, word);
    if (accesses->footprint != SPVD_FOOTPRINT_MATRIX || !accesses->matrix.type ||
        spvd_inst_words(accesses->matrix.type) < 6)
        return 0;
    spvd_id line = spvd_matrix_line_size(g, accesses);
    /* Its greatest power of two, so that the wrapping of a word cannot matter. */
    line = spvd_math(b, SpvOpBitwiseAnd, line, spvd_value(b, SpvOpSNegate, b->u32, line));
    spvd_id alignment = spvd_min(b, line, spvd_u32(b, MOST_MATRIX_ALIGNMENT));
    if (accesses->matrix.stride)
        expect_multiple(g, inst, SPVD_COOPERATIVE_STRIDE,
                        spvd_math_k(b, SpvOpIMul, spvd_index_value(b, accesses->matrix.stride),
                                    accesses->matrix.unit),
                        alignment);
    return alignment;
}

static void check_vector_stride(struct spvd_guard *g, const uint32_t *inst, uint32_t layout)
{
    struct spvd_builder *b = g->b;
    if (!layout || !spvd_inst_word(inst, layout + 2))
        return;
    spvd_id has_stride =
        spvd_test_k(b, SpvOpULessThan, spvd_index_value(b, inst[layout]), FIRST_OPTIMAL_LAYOUT);
    spvd_id stride = spvd_index_value(b, inst[layout + 2]);
    stride = spvd_select(b, has_stride, stride, spvd_u32(b, 0));
    expect_multiple(g, inst, SPVD_COOPERATIVE_STRIDE, stride, spvd_u32(b, VECTOR_STRIDE_ALIGNMENT));
}

void spvd_check_alignment(struct spvd_guard *g, const uint32_t *inst)
{
    struct spvd_builder *b = g->b;
    spvd_cursor_before(b, inst);
    for (const struct aligned_form *form = forms; form < forms + ARRAY_LEN(forms); form++) {
        if (!has_form(inst, form))
            continue;
        check_vector_stride(g, inst, form->layout);
        spvd_id alignment = form->alignment ? spvd_u32(b, form->alignment)
                                            : check_matrix_stride(g, inst, form->pointer);
        spvd_id start = alignment ? first_byte(g, inst, inst[form->pointer]) : 0;
        if (start && form->alignment)
            start = spvd_math(b, SpvOpIAdd, start, spvd_index_value(b, inst[form->pointer + 1]));
        if (start)
            expect_multiple(g, inst, SPVD_COOPERATIVE_START, start, alignment);
        else
            spvd_decline_operand(g, inst, "the byte where a matrix or vector starts is not known");
    }
}
