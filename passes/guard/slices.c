#include "passes/guard/slices.h"

struct slice {
    struct spvd_builder *b;
    const spvd_id *shadow;
    uint32_t count;
    struct spvd_extent element;
    spvd_id mode;
    uint32_t modes; /* a bit for each that it may be */
};

/* Coordinates of one dimension, from the slice's own start. */
struct interval {
    spvd_id first, length;
};

static spvd_id at_least_one(struct spvd_builder *b, spvd_id value)
{
    return spvd_glsl(b, GLSLstd450UMax, value, spvd_u32(b, 1));
}

/* OpSMod is not defined for a negative operand on every device. */
static spvd_id wrap(struct spvd_builder *b, spvd_id value, spvd_id period)
{
    spvd_id below = spvd_math(b, SpvOpUMod, spvd_value(b, SpvOpNot, b->u32, value), period);
    spvd_id negative = spvd_math(b, SpvOpISub, spvd_math_k(b, SpvOpISub, period, 1), below);
    spvd_id positive = spvd_math(b, SpvOpUMod, value, period);
    return spvd_select(b, spvd_test_k(b, SpvOpSLessThan, value, 0), negative, positive);
}

/* A mirrored run rises to edge, falls to zero, and rises again. */
static spvd_id highest_mirrored(struct spvd_builder *b, spvd_id first, spvd_id more, spvd_id edge)
{
    spvd_id period = at_least_one(b, spvd_math_k(b, SpvOpIMul, edge, 2));
    spvd_id start = wrap(b, first, period);
    spvd_id end = spvd_math(b, SpvOpIAdd, start, more);
    spvd_id falling = spvd_math(b, SpvOpISub, period, start);
    spvd_id again = spvd_glsl(b, GLSLstd450SMax, falling, spvd_math(b, SpvOpISub, end, period));
    return spvd_min(b, spvd_select(b, spvd_test(b, SpvOpULessThanEqual, start, edge), end, again),
                    edge);
}

/* The highest coordinate of the tensor that a run comes to in one mode, or -1 for none. */
static spvd_id highest_in_mode(struct spvd_builder *b, enum spvd_clamp_mode mode, spvd_id first,
                               spvd_id more, spvd_id dimension)
{
    spvd_id last = spvd_math(b, SpvOpIAdd, first, more);
    spvd_id edge = spvd_math_k(b, SpvOpISub, dimension, 1);
    switch (mode) {
    case SPVD_CLAMP_UNDEFINED:
        return spvd_select(b, spvd_test_k(b, SpvOpSLessThan, first, 0), spvd_u32(b, INT32_MAX),
                           spvd_min(b, last, spvd_u32(b, INT32_MAX)));
    case SPVD_CLAMP_CONSTANT:
        return spvd_select(b, spvd_test(b, SpvOpSGreaterThan, first, edge), spvd_u32(b, UINT32_MAX),
                           spvd_glsl(b, GLSLstd450SMin, last, edge));
    case SPVD_CLAMP_TO_EDGE:
        return spvd_glsl(b, GLSLstd450SMin, spvd_glsl(b, GLSLstd450SMax, last, spvd_u32(b, 0)),
                         edge);
    case SPVD_CLAMP_REPEAT:
        return spvd_glsl(b, GLSLstd450SMin,
                         spvd_math(b, SpvOpIAdd, wrap(b, first, at_least_one(b, dimension)), more),
                         edge);
    default:
        return highest_mirrored(b, first, more, edge);
    }
}

spvd_id spvd_element_bytes(struct spvd_builder *b, struct spvd_extent element)
{
    uint32_t first = (uint32_t)element.size;
    if (!element.length)
        return spvd_u32(b, first);
    spvd_id more = spvd_math_k(b, SpvOpISub, spvd_index_value(b, element.length), 1);
    return spvd_math_k(b, SpvOpIAdd, spvd_scale_bytes(b, more, element.stride, INT32_MAX), first);
}

/* Of so many elements. */
static spvd_id bytes_of(struct spvd_builder *b, spvd_id count, struct spvd_extent element)
{
    return element.length ? spvd_multiply_bytes(b, count, spvd_element_bytes(b, element))
                          : spvd_scale_bytes(b, count, (uint32_t)element.size, SPVD_MOST_BYTES);
}

/* To the end of the last element of a box in the slice; 0 if it touches none. */
static spvd_id box_bytes(const struct slice *slice, const struct interval *runs, bool stores)
{
    struct spvd_builder *b = slice->b;
    spvd_id last = 0, touches = 0;
    for (uint32_t i = 0; i < slice->count; i++) {
        const spvd_id *own = slice->shadow + i * SPVD_TENSOR_FIELDS;
        spvd_id first = own[SPVD_TENSOR_OFFSET];
        if (runs[i].first)
            first = spvd_math(b, SpvOpIAdd, first, runs[i].first);
        spvd_id more = spvd_math_k(b, SpvOpISub, runs[i].length, 1), highest = 0;
        for (enum spvd_clamp_mode mode = SPVD_CLAMP_UNDEFINED; mode <= SPVD_CLAMP_MIRROR; mode++) {
            if (!(slice->modes >> mode & 1))
                continue;
            /* Whatever the mode, a store outside the tensor is dropped. */
            spvd_id here = highest_in_mode(b, stores ? MIN(mode, SPVD_CLAMP_CONSTANT) : mode, first,
                                           more, own[SPVD_TENSOR_DIMENSION]);
            highest = highest ? spvd_select(b, spvd_test_k(b, SpvOpIEqual, slice->mode, mode), here,
                                            highest)
                              : here;
        }
        touches = spvd_and(b, touches, spvd_test_k(b, SpvOpINotEqual, runs[i].length, 0));
        touches = spvd_and(b, touches, spvd_test_k(b, SpvOpSGreaterThanEqual, highest, 0));
        spvd_id block =
            spvd_math(b, SpvOpUDiv, highest, at_least_one(b, own[SPVD_TENSOR_BLOCK_SIZE]));
        last = spvd_add_bytes(b, last, spvd_multiply_bytes(b, block, own[SPVD_TENSOR_STRIDE]),
                              SPVD_MOST_BYTES);
    }
    spvd_id bytes = bytes_of(b, spvd_math_k(b, SpvOpIAdd, last, 1), slice->element);
    return spvd_select(b, touches, bytes, spvd_u32(b, 0));
}

/* The dimension that changes n-th slowest from one cell of the matrix to the next. */
static uint32_t nth_dimension(const struct spvd_module *module, const struct slice *slice,
                              spvd_id view, uint32_t n)
{
    int64_t dimension = n;
    if (view)
        spvd_constant_value(module,
                            spvd_inst_word(spvd_def(module, spvd_type_of(module, view)), 4 + n),
                            &dimension);
    return (uint32_t)MIN((uint64_t)dimension, slice->count - 1);
}

/* The first cells of a slice are one box for each dimension: whole planes, then whole rows, then
 * part of a row. */
static spvd_id partial_bytes(const struct spvd_module *module, const struct slice *slice,
                             const struct interval *whole, spvd_id view, spvd_id cells, bool stores)
{
    struct spvd_builder *b = slice->b;
    spvd_id digits[SPVD_MAX_TENSOR_DIMENSIONS], most = spvd_u32(b, 0);
    for (uint32_t n = slice->count; n-- > 0;) {
        spvd_id span = at_least_one(b, whole[nth_dimension(module, slice, view, n)].length);
        digits[n] = spvd_math(b, SpvOpUMod, cells, span);
        cells = spvd_math(b, SpvOpUDiv, cells, span);
    }
    struct interval runs[SPVD_MAX_TENSOR_DIMENSIONS];
    memcpy(runs, whole, sizeof(runs));
    for (uint32_t n = 0; n < slice->count; n++) {
        struct interval *run = &runs[nth_dimension(module, slice, view, n)];
        run->length = digits[n];
        most = spvd_glsl(b, GLSLstd450UMax, most, box_bytes(slice, runs, stores));
        *run = (struct interval){ digits[n], spvd_u32(b, 1) };
    }
    return most;
}

/* view may only permute. */
static spvd_id slice_bytes(struct spvd_guard *g, const struct spvd_access *access,
                           const spvd_id *shadow, spvd_id view, struct spvd_extent element)
{
    struct spvd_builder *b = g->b;
    const struct spvd_module *module = g->module;
    const uint32_t *layout = spvd_def(module, spvd_type_of(module, access->operand));
    int64_t mode;
    bool is_known =
        spvd_constant_value(module, layout[3], &mode) && (uint64_t)mode <= SPVD_CLAMP_MIRROR;
    const struct slice slice = {
        .b = b,
        .shadow = shadow,
        .count = spvd_tensor_words(module, layout[1]) / SPVD_TENSOR_FIELDS,
        .element = element,
        .mode = spvd_index_value(b, layout[3]),
        .modes = is_known ? 1u << mode : UINT32_MAX,
    };
    bool stores = access->kind != SPVD_ACCESS_READ;
    struct interval whole[SPVD_MAX_TENSOR_DIMENSIONS] = { 0 };
    spvd_id elements = 0;
    for (uint32_t i = 0; i < slice.count; i++) {
        whole[i].length = shadow[i * SPVD_TENSOR_FIELDS + SPVD_TENSOR_SPAN];
        elements = elements ? spvd_multiply_bytes(b, elements, whole[i].length) : whole[i].length;
    }
    spvd_id rows = spvd_index_value(b, access->matrix.type[4]);
    spvd_id cells = spvd_math(b, SpvOpIMul, rows, spvd_index_value(b, access->matrix.type[5]));

    /* Spans are mostly constants, and a driver then compiles only one side. */
    struct spvd_if fills = spvd_if_begin(b, spvd_test(b, SpvOpULessThanEqual, elements, cells), 0);
    spvd_id all = box_bytes(&slice, whole, stores);
    spvd_else(b, &fills);
    spvd_id part = partial_bytes(module, &slice, whole, view, cells, stores);
    spvd_if_end(b, &fills);
    return spvd_if_phi(b, &fills, 0, b->u32, all, part);
}

const char *spvd_tensor_size(struct spvd_guard *g, const struct spvd_access *access,
                             struct spvd_operand *size)
{
    const struct spvd_module *module = g->module;
    const uint32_t *matrix = access->matrix.type;
    const spvd_id *shadow = spvd_tensor_shadow(g, access->operand);
    struct spvd_tensor_operands operands = spvd_tensor_operands(access->inst);
    struct spvd_extent element = operands.decoder
                                     ? spvd_decoded_block(g->analysis, operands.decoder)
                                     : spvd_tensor_element(g->analysis, matrix[2]);
    if (!shadow || !spvd_tensor_words(module, spvd_type_of(module, access->operand)))
        return "the tensor layout went through a composite or aliased memory";
    if (operands.has_unknown)
        return "this build does not know one of the instruction's operands";
    if (operands.view && module->reshapes_tensors)
        return "a tensor view may clip or reshape it";
    if (!element.size)
        return "the type has no known size";

    *size = spvd_run_time(slice_bytes(g, access, shadow, operands.view, element));
    return NULL;
}

spvd_id spvd_tensor_block_offset(struct spvd_guard *g, const spvd_id *shadow, spvd_id coordinates)
{
    struct spvd_builder *b = g->b;
    const struct spvd_module *module = g->module;
    const uint32_t *array = spvd_def(module, spvd_type_of(module, coordinates));
    int64_t count = 0;
    if (spvd_inst_op(array) == SpvOpTypeArray)
        spvd_constant_length(module, array[3], &count);
    /* The load's own check has shown that none of this wraps. */
    spvd_id blocks = spvd_u32(b, 0);
    for (uint32_t i = 0; i < MIN((uint64_t)count, SPVD_MAX_TENSOR_DIMENSIONS); i++) {
        spvd_id coordinate = spvd_value(b, SpvOpCompositeExtract, array[2], coordinates, i);
        blocks = spvd_math(b, SpvOpIAdd, blocks,
                           spvd_math(b, SpvOpIMul, coordinate,
                                     shadow[i * SPVD_TENSOR_FIELDS + SPVD_TENSOR_STRIDE]));
    }
    return bytes_of(b, blocks, spvd_decoded_block(g->analysis, b->function->id));
}
