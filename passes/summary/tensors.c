#include "passes/summary/tensors.h"

#include "passes/analysis/decoders.h"

/* Also resets the slice, and packs the strides. */
static void set_dimensions(struct spvd_values *values, spvd_symbol *layout, uint32_t count,
                           const uint32_t *inst)
{
    struct spvd_graph *graph = values->graph;
    spvd_symbol stride = spvd_constant_symbol(graph, 1);
    for (uint32_t i = count; i-- > 0;) {
        spvd_symbol *own = layout + i * SPVD_TENSOR_FIELDS;
        const spvd_symbol size = spvd_index_symbol(values, spvd_inst_word(inst, 4 + i));
        const spvd_symbol block = own[SPVD_TENSOR_BLOCK_SIZE];
        own[SPVD_TENSOR_DIMENSION] = own[SPVD_TENSOR_SPAN] = size;
        own[SPVD_TENSOR_OFFSET] = spvd_constant_symbol(graph, 0);
        own[SPVD_TENSOR_STRIDE] = stride;
        const spvd_symbol padded =
            spvd_less_one(graph, spvd_symbol_of(graph, SPVD_IS_SUM, size, block));
        stride = spvd_symbol_of(graph, SPVD_IS_PRODUCT, stride,
                                spvd_symbol_of(graph, SPVD_IS_QUOTIENT, padded, block));
    }
}

static spvd_symbol word_after(struct spvd_values *values, const uint32_t *inst, uint32_t dimension,
                              enum spvd_tensor_field field)
{
    struct spvd_graph *graph = values->graph;
    const spvd_symbol before =
        spvd_layout_symbol(values, spvd_inst_word(inst, 3), dimension, field);
    const uint32_t op = spvd_inst_op(inst);
    switch (op) {
    case SPVD_OP_CREATE_TENSOR_LAYOUT:
        return spvd_constant_symbol(graph, field == SPVD_TENSOR_BLOCK_SIZE);
    case SPVD_OP_TENSOR_SET_STRIDE:
    case SPVD_OP_TENSOR_SET_BLOCK_SIZE:
        return field == (op == SPVD_OP_TENSOR_SET_STRIDE ? SPVD_TENSOR_STRIDE
                                                         : SPVD_TENSOR_BLOCK_SIZE)
                   ? spvd_index_symbol(values, spvd_inst_word(inst, 4 + dimension))
                   : before;
    case SPVD_OP_TENSOR_SLICE:
        if (field == SPVD_TENSOR_SPAN)
            return spvd_index_symbol(values, spvd_inst_word(inst, 5 + 2 * dimension));
        if (field != SPVD_TENSOR_OFFSET)
            return before;
        return spvd_symbol_of(graph, SPVD_IS_SUM, before,
                              spvd_index_symbol(values, spvd_inst_word(inst, 4 + 2 * dimension)));
    case SPVD_OP_TENSOR_SET_DIMENSION:
    case SPVD_OP_TENSOR_SET_CLAMP_VALUE:
    case SpvOpCopyObject:
        return before;
    case SpvOpSelect:
        return spvd_choice_symbol(
            graph, spvd_index_symbol(values, spvd_inst_word(inst, 3)),
            spvd_layout_symbol(values, spvd_inst_word(inst, 4), dimension, field),
            spvd_layout_symbol(values, spvd_inst_word(inst, 5), dimension, field));
    default:
        return 0;
    }
}

void spvd_layout_compute(struct spvd_values *values, const uint32_t *inst)
{
    spvd_symbol layout[SPVD_MAX_VALUE_SCALARS] = { 0 };
    const uint32_t words = spvd_followed_scalars(values, inst[1]);
    for (uint32_t i = 0; i < words; i++)
        layout[i] = word_after(values, inst, i / SPVD_TENSOR_FIELDS, i % SPVD_TENSOR_FIELDS);
    if (spvd_inst_op(inst) == SPVD_OP_TENSOR_SET_DIMENSION)
        set_dimensions(values, layout, words / SPVD_TENSOR_FIELDS, inst);
    spvd_value_define(values, inst[2], layout);
}

spvd_symbol spvd_decoded_bytes_symbol(struct spvd_values *values, const uint32_t *load)
{
    const spvd_id decoder = spvd_tensor_operands(load).decoder;
    return decoder ? spvd_extent_symbol(values, spvd_decoded_block(values->analysis, decoder)) : 0;
}

/* Whether a mode is one of two that follow each other. */
static spvd_symbol is_in_pair(struct spvd_graph *graph, spvd_symbol mode, uint32_t first)
{
    const spvd_symbol from_first =
        spvd_symbol_of(graph, SPVD_IS_DIFFERENCE, mode, spvd_constant_symbol(graph, first));
    return spvd_symbol_of(graph, SPVD_IS_LESS, from_first, spvd_constant_symbol(graph, 2));
}

/* A negative offset counts as a huge one, which only clamping brings back into the tensor. */
static spvd_symbol highest_coordinate(struct spvd_values *values, spvd_id layout,
                                      uint32_t dimension)
{
    struct spvd_graph *graph = values->graph;
    const spvd_symbol last = spvd_symbol_add(
        graph, SPVD_IS_REACH, spvd_layout_symbol(values, layout, dimension, SPVD_TENSOR_OFFSET),
        spvd_less_one(graph, spvd_layout_symbol(values, layout, dimension, SPVD_TENSOR_SPAN)),
        spvd_constant_symbol(graph, 1));
    const spvd_symbol edge =
        spvd_less_one(graph, spvd_layout_symbol(values, layout, dimension, SPVD_TENSOR_DIMENSION));
    const spvd_symbol clamped = spvd_symbol_of(graph, SPVD_IS_MINIMUM, last, edge);
    const spvd_symbol by_mode[] = { [SPVD_CLAMP_UNDEFINED] = last,
                                    [SPVD_CLAMP_CONSTANT] = clamped,
                                    [SPVD_CLAMP_TO_EDGE] = clamped,
                                    [SPVD_CLAMP_REPEAT] = edge,
                                    [SPVD_CLAMP_MIRROR] = edge };
    const uint32_t *type = spvd_def(values->module, spvd_type_of(values->module, layout));
    const spvd_symbol mode = spvd_index_symbol(values, spvd_inst_word(type, 3));
    const struct spvd_expression known = spvd_symbol_def(graph, mode);
    if (known.kind == SPVD_IS_CONSTANT)
        return known.operands[0] < ARRAY_LEN(by_mode) ? by_mode[known.operands[0]] : 0;
    return spvd_choice_symbol(
        graph, is_in_pair(graph, mode, SPVD_CLAMP_CONSTANT), clamped,
        spvd_choice_symbol(graph, is_in_pair(graph, mode, SPVD_CLAMP_REPEAT), edge, last));
}

/* Of the whole slice, even where the matrix has fewer cells. A view only permutes those. */
spvd_symbol spvd_tensor_bytes_symbol(struct spvd_values *values, const struct spvd_access *access)
{
    struct spvd_graph *graph = values->graph;
    const spvd_id layout = access->operand, type = spvd_type_of(values->module, layout);
    if (!spvd_is_layout(values->module, type) || !spvd_followed_scalars(values, type))
        return 0;
    spvd_symbol last = spvd_constant_symbol(graph, 0);
    for (uint32_t i = 0; i < spvd_followed_scalars(values, type) / SPVD_TENSOR_FIELDS; i++) {
        const spvd_symbol block =
            spvd_symbol_of(graph, SPVD_IS_QUOTIENT, highest_coordinate(values, layout, i),
                           spvd_layout_symbol(values, layout, i, SPVD_TENSOR_BLOCK_SIZE));
        last = spvd_symbol_add(graph, SPVD_IS_REACH, last, block,
                               spvd_layout_symbol(values, layout, i, SPVD_TENSOR_STRIDE));
    }
    const spvd_symbol element =
        spvd_tensor_operands(access->inst).decoder
            ? spvd_decoded_bytes_symbol(values, access->inst)
            : spvd_extent_symbol(values,
                                 spvd_tensor_element(values->analysis, access->matrix.type[2]));
    return spvd_symbol_add(graph, SPVD_IS_REACH, element, last, element);
}
