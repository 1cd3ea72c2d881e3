#include "passes/guard/extent.h"

#include "passes/guard/slices.h"
#include "passes/runtime/memory.h"

/* A sum this large may have saturated, so nothing is taken off it. */
#define SATURATED 0xfff00000u

/* The rows of a row-major matrix, or its columns if is_along; and the reverse for a column-major
 * one. */
static spvd_id matrix_side(struct spvd_guard *g, const struct spvd_access *access, bool is_along)
{
    struct spvd_builder *b = g->b;
    spvd_id first = spvd_index_value(b, access->matrix.type[is_along ? 4 : 5]);
    spvd_id second = spvd_index_value(b, access->matrix.type[is_along ? 5 : 4]);
    spvd_id by_column = access->matrix.layout;
    if (spvd_type_of(g->module, by_column) != b->bool_type)
        by_column = spvd_test_k(b, SpvOpINotEqual, spvd_index_value(b, by_column), 0);
    return spvd_select(b, by_column, first, second);
}

spvd_id spvd_matrix_line_size(struct spvd_guard *g, const struct spvd_access *access)
{
    return spvd_scale_bytes(g->b, matrix_side(g, access, true),
                            spvd_scalar_size(g->module, access->matrix.type[2]), SPVD_MOST_BYTES);
}

static spvd_id matrix_size(struct spvd_guard *g, const struct spvd_access *access)
{
    struct spvd_builder *b = g->b;
    spvd_id line = spvd_matrix_line_size(g, access);
    if (!access->matrix.stride)
        return line;
    spvd_id strides = spvd_math_k(b, SpvOpISub, matrix_side(g, access, false), 1);
    spvd_id unit_bytes = spvd_math_k(b, SpvOpIMul, strides, access->matrix.unit);
    spvd_id before_last =
        spvd_multiply_bytes(b, unit_bytes, spvd_index_value(b, access->matrix.stride));
    return spvd_add_bytes(b, before_last, line, SPVD_MOST_BYTES);
}

const char *spvd_size_of(struct spvd_guard *g, const struct spvd_access *access,
                         struct spvd_operand *size)
{
    struct spvd_builder *b = g->b;
    uint32_t known = (uint32_t)MIN(access->extent.size, SPVD_MOST_BYTES);
    int64_t count;
    if (access->problem)
        return access->problem;
    switch (access->footprint) {
    case SPVD_FOOTPRINT_MATRIX:
        *size = spvd_run_time(matrix_size(g, access));
        return NULL;
    case SPVD_FOOTPRINT_TENSOR:
        return spvd_tensor_size(g, access, size);
    case SPVD_FOOTPRINT_COUNTED:
        if (spvd_constant_value(g->module, access->operand, &count))
            *size = spvd_literal((uint32_t)MIN((uint64_t)count, SPVD_MOST_BYTES));
        else
            *size = spvd_run_time(
                spvd_scale_bytes(b, spvd_index_value(b, access->operand), 1, SPVD_MOST_BYTES));
        return NULL;
    default:
        *size = spvd_literal(known);
        if (access->extent.length) {
            spvd_id more = spvd_math_k(b, SpvOpISub, spvd_index_value(b, access->extent.length), 1);
            more = spvd_scale_bytes(b, more, access->extent.stride, SPVD_MOST_BYTES - known);
            *size = spvd_run_time(spvd_math_k(b, SpvOpIAdd, more, known));
        }
        return NULL;
    }
}

struct spvd_operand spvd_offset_of(struct spvd_guard *g, const struct spvd_origin *origin,
                                   const struct spvd_descriptor *descriptor, spvd_id displacement,
                                   uint32_t ceiling)
{
    struct spvd_builder *b = g->b;
    uint32_t constant = (uint32_t)MIN(MAX(origin->offset, 0), ceiling);
    uint32_t room = ceiling - constant;
    spvd_id forward = 0;
    spvd_id back = origin->offset < 0 ? spvd_u32(b, (uint32_t)MIN(-origin->offset, ceiling)) : 0;
    if (descriptor->fields[SPVD_FIELD_OFFSET].kind != SPVD_OPERAND_CONSTANT)
        forward =
            spvd_scale_bytes(b, spvd_use(g->rt, descriptor->fields[SPVD_FIELD_OFFSET]), 1, room);
    if (displacement)
        forward = spvd_add_bytes(
            b, forward, spvd_scale_bytes(b, spvd_index_value(b, displacement), 1, room), room);

    for (const struct spvd_step *step = origin->steps; step; step = step->outer) {
        if (!step->index)
            continue;
        spvd_id index = spvd_index_value(b, step->index);
        if (step->may_be_negative) {
            spvd_id ahead = spvd_glsl(b, GLSLstd450SMax, index, spvd_u32(b, 0));
            spvd_id behind = spvd_math(b, SpvOpISub, ahead, index);
            back = spvd_add_bytes(b, back, spvd_scale_bytes(b, behind, step->stride, ceiling),
                                  ceiling);
            index = ahead;
        }
        forward = spvd_add_bytes(b, forward, spvd_scale_bytes(b, index, step->stride, room), room);
    }
    if (!forward)
        return spvd_literal(back ? ceiling : constant);
    if (constant)
        forward = spvd_math_k(b, SpvOpIAdd, forward, constant);
    if (!back)
        return spvd_run_time(forward);
    spvd_id is_exact = spvd_and(b, spvd_test(b, SpvOpULessThanEqual, back, forward),
                                spvd_test_k(b, SpvOpULessThan, forward, SATURATED));
    return spvd_run_time(
        spvd_select(b, is_exact, spvd_math(b, SpvOpISub, forward, back), spvd_u32(b, ceiling)));
}

spvd_id spvd_limit_state(struct spvd_guard *g, const struct spvd_descriptor *descriptor,
                         spvd_id size, spvd_id limit)
{
    struct spvd_builder *b = g->b;
    spvd_id sized =
        spvd_math(b, SpvOpBitwiseOr, spvd_math_k(b, SpvOpIAdd, limit, SPVD_STATE_DESTROYED),
                  spvd_off_mask(g->rt, spvd_checks_with(g, SPVD_NEEDS_SIZES)));
    spvd_id state = spvd_use(g->rt, descriptor->fields[SPVD_FIELD_STATE]);
    return spvd_select(b, spvd_test_k(b, SpvOpIEqual, size, 0), state, spvd_min(b, state, sized));
}

/* length gets the elements of its last array. */
static spvd_id measure_opaque(struct spvd_guard *g, const struct spvd_origin *origin,
                              const struct spvd_descriptor *descriptor, uint32_t *rounding,
                              spvd_id *length)
{
    struct spvd_builder *b = g->b;
    const struct spvd_module *module = g->module;
    const struct spvd_resource *resource = origin->resource;
    spvd_id block = resource->element_type;
    const struct spvd_member *tail = spvd_run_time_tail(g->analysis, block);
    uint32_t stride = tail ? spvd_array_stride(module, tail->object.type) : 0;
    if (resource->row.type != SPVD_DESCRIPTOR_STORAGE_BUFFER ||
        spvd_def_op(module, origin->root) != SpvOpVariable || !stride ||
        (uint64_t)tail->offset + stride > SPVD_MOST_BYTES)
        return 0;

    spvd_id pointer = origin->root;
    if (origin->index) {
        uint32_t storage = spvd_storage_class(module, spvd_type_of(module, pointer));
        pointer = spvd_value(b, SpvOpAccessChain, spvd_type(b, SpvOpTypePointer, storage, block),
                             pointer, descriptor->index);
        spvd_inherit(b, pointer, origin->descriptor / 2);
    }
    /* The range ends somewhere in the element after the last whole one. */
    *rounding = stride - 1;
    uint32_t slack = tail->offset + *rounding;
    *length = spvd_value(b, SpvOpArrayLength, b->u32, pointer,
                         spvd_inst_words(spvd_def(module, block)) - 3);
    spvd_id whole = spvd_scale_bytes(b, *length, stride, SPVD_MOST_BYTES - slack);
    return spvd_math_k(b, SpvOpIAdd, whole, slack);
}

spvd_id spvd_opaque_size(struct spvd_guard *g, const struct spvd_origin *origin,
                         const struct spvd_descriptor *descriptor)
{
    uint32_t rounding;
    spvd_id length;
    return measure_opaque(g, origin, descriptor, &rounding, &length);
}

spvd_id spvd_opaque_state(struct spvd_guard *g, const struct spvd_origin *origin,
                          const struct spvd_descriptor *descriptor, uint32_t *rounding)
{
    spvd_id length, size = measure_opaque(g, origin, descriptor, rounding, &length);
    return size ? spvd_limit_state(g, descriptor, length, size) : 0;
}
