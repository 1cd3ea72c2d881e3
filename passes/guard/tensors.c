#include "passes/guard/tensors.h"

#include "passes/guard/extent.h"

uint32_t spvd_tensor_words(const struct spvd_module *module, spvd_id type)
{
    int64_t count = 0;
    spvd_constant_value(module, spvd_inst_word(spvd_def(module, type), 2), &count);
    return count > 0 && count <= SPVD_MAX_TENSOR_DIMENSIONS ? (uint32_t)count * SPVD_TENSOR_FIELDS
                                                            : 0;
}

/* Also resets the slice, and packs the strides. */
static void set_dimensions(struct spvd_builder *b, spvd_id *shadow, uint32_t count,
                           const uint32_t *inst)
{
    spvd_id stride = spvd_u32(b, 1);
    for (uint32_t i = count; i-- > 0;) {
        spvd_id *own = shadow + i * SPVD_TENSOR_FIELDS;
        own[SPVD_TENSOR_DIMENSION] = own[SPVD_TENSOR_SPAN] =
            spvd_index_value(b, spvd_inst_word(inst, 4 + i));
        own[SPVD_TENSOR_OFFSET] = spvd_u32(b, 0);
        own[SPVD_TENSOR_STRIDE] = stride;
        if (i == 0)
            break;
        spvd_id padded = spvd_math_k(
            b, SpvOpISub,
            spvd_math(b, SpvOpIAdd, own[SPVD_TENSOR_DIMENSION], own[SPVD_TENSOR_BLOCK_SIZE]), 1);
        spvd_id divisor = spvd_glsl(b, GLSLstd450UMax, own[SPVD_TENSOR_BLOCK_SIZE], spvd_u32(b, 1));
        stride = spvd_math(b, SpvOpIMul, stride, spvd_math(b, SpvOpUDiv, padded, divisor));
    }
}

void spvd_tensor_follow(struct spvd_guard *g, const uint32_t *inst)
{
    struct spvd_builder *b = g->b;
    uint32_t op = spvd_inst_op(inst);
    uint32_t words = spvd_tensor_words(g->module, inst[1]);
    uint32_t count = words / SPVD_TENSOR_FIELDS;
    spvd_id shadow[SPVD_MAX_TENSOR_WORDS];
    const spvd_id *before = spvd_tensor_shadow(g, spvd_inst_word(inst, 3));
    if (!words || (op != SPVD_OP_CREATE_TENSOR_LAYOUT && !before))
        return;
    for (uint32_t i = 0; i < words; i++)
        shadow[i] =
            before ? before[i] : spvd_u32(b, i % SPVD_TENSOR_FIELDS == SPVD_TENSOR_BLOCK_SIZE);

    spvd_cursor_before(b, inst);
    if (op == SPVD_OP_TENSOR_SET_DIMENSION)
        set_dimensions(b, shadow, count, inst);
    for (uint32_t i = 0; i < count; i++) {
        spvd_id *own = shadow + i * SPVD_TENSOR_FIELDS;
        if (op == SPVD_OP_TENSOR_SET_STRIDE || op == SPVD_OP_TENSOR_SET_BLOCK_SIZE) {
            own[op == SPVD_OP_TENSOR_SET_STRIDE ? SPVD_TENSOR_STRIDE : SPVD_TENSOR_BLOCK_SIZE] =
                spvd_index_value(b, spvd_inst_word(inst, 4 + i));
        } else if (op == SPVD_OP_TENSOR_SLICE) {
            own[SPVD_TENSOR_OFFSET] =
                spvd_math(b, SpvOpIAdd, own[SPVD_TENSOR_OFFSET],
                          spvd_index_value(b, spvd_inst_word(inst, 4 + 2 * i)));
            own[SPVD_TENSOR_SPAN] = spvd_index_value(b, spvd_inst_word(inst, 5 + 2 * i));
        }
    }
    spvd_tensor_set_shadow(g, inst[2], shadow);
}

/* A block that ends in a run-time array counts with one element. */
static uint32_t size_of_type(struct spvd_guard *g, spvd_id type)
{
    const struct spvd_member *tail = spvd_run_time_tail(g->analysis, type);
    if (tail)
        return (uint32_t)MIN((uint64_t)tail->offset +
                                 spvd_array_stride(g->module, tail->place.type),
                             SPVD_MOST_BYTES / 2);
    struct spvd_extent extent = spvd_extent_of(g->analysis, (struct spvd_place){ .type = type });
    return extent.length ? 0 : (uint32_t)MIN(extent.size, SPVD_MOST_BYTES / 2);
}

static spvd_id decoded_block_type(const struct spvd_module *module, spvd_id decoder)
{
    const uint32_t *signature = spvd_def(module, spvd_inst_word(spvd_def(module, decoder), 4));
    return spvd_pointee(module, spvd_inst_word(signature, 3));
}

const char *spvd_tensor_size(struct spvd_guard *g, const struct spvd_access *access,
                             struct spvd_operand *size)
{
    const struct spvd_module *module = g->module;
    const uint32_t *matrix = access->matrix.type;
    const spvd_id *shadow = spvd_tensor_shadow(g, access->operand);
    struct spvd_tensor_operands operands = spvd_tensor_operands(access->inst);
    spvd_id decoder = operands.decoder;
    uint32_t unit = size_of_type(g, decoder ? decoded_block_type(module, decoder) : matrix[2]);
    if (!shadow || !spvd_tensor_words(module, spvd_type_of(module, access->operand)))
        return "the tensor layout went through a composite or aliased memory";
    if (operands.has_unknown)
        return "this build does not know one of the instruction's operands";
    if (operands.view && module->reshapes_tensors)
        return "a tensor view may clip or reshape it";
    if (!unit)
        return "the type has no known size";

    *size = spvd_run_time(spvd_slice_bytes(g, access, shadow, operands.view, unit));
    return NULL;
}

spvd_id spvd_tensor_block_offset(struct spvd_guard *g, const spvd_id *shadow, spvd_id block_type,
                                 spvd_id coordinates)
{
    struct spvd_builder *b = g->b;
    const struct spvd_module *module = g->module;
    const uint32_t *array = spvd_def(module, spvd_type_of(module, coordinates));
    int64_t count = 0;
    if (spvd_inst_op(array) == SpvOpTypeArray)
        spvd_constant_value(module, array[3], &count);
    /* The load's own check has shown that none of this wraps. */
    spvd_id blocks = spvd_u32(b, 0);
    for (uint32_t i = 0; i < MIN((uint64_t)count, SPVD_MAX_TENSOR_DIMENSIONS); i++) {
        spvd_id coordinate = spvd_value(b, SpvOpCompositeExtract, array[2], coordinates, i);
        blocks = spvd_math(b, SpvOpIAdd, blocks,
                           spvd_math(b, SpvOpIMul, coordinate,
                                     shadow[i * SPVD_TENSOR_FIELDS + SPVD_TENSOR_STRIDE]));
    }
    return spvd_scale_bytes(b, blocks, size_of_type(g, block_type), SPVD_MOST_BYTES);
}
