#include "passes/summary/callbacks.h"

#include "passes/summary/tensors.h"

enum { ROW, COLUMN, ELEMENT, FIRST_OPERAND };
enum { PLACE_IN_BLOCK = 2 };

spvd_id spvd_callback_argument(const uint32_t *inst, uint32_t number)
{
    return spvd_inst_op(inst) == SPVD_OP_MATRIX_PER_ELEMENT && number >= FIRST_OPERAND
               ? spvd_inst_word(inst, 5 + number - FIRST_OPERAND)
               : 0;
}

/* A vector starts at a multiple of its length, in the last dimension. */
static void place_in_block(struct spvd_values *values, const uint32_t *load, spvd_id decoder,
                           spvd_symbol *place)
{
    struct spvd_graph *graph = values->graph;
    const spvd_id layout = spvd_inst_word(load, 5), type = spvd_type_of(values->module, layout);
    if (!spvd_is_layout(values->module, type))
        return;
    const uint32_t count = spvd_followed_scalars(values, type) / SPVD_TENSOR_FIELDS;
    for (uint32_t i = 0; i < count; i++)
        place[i] = spvd_symbol_of(graph, SPVD_IS_BELOW,
                                  spvd_layout_symbol(values, layout, i, SPVD_TENSOR_BLOCK_SIZE), 0);
    if (count == 0 || decoder == spvd_tensor_operands(load).decoder)
        return;
    uint32_t length = 1;
    spvd_scalar_of(values->module, spvd_type_of(values->module, decoder), &length);
    const spvd_symbol unit = spvd_constant_symbol(graph, length);
    place[count - 1] =
        spvd_symbol_of(graph, SPVD_IS_PRODUCT,
                       spvd_symbol_of(graph, SPVD_IS_QUOTIENT, place[count - 1], unit), unit);
}

void spvd_callback_define(struct spvd_values *values, const uint32_t *inst, spvd_id callback,
                          uint32_t number, spvd_id parameter)
{
    spvd_symbol symbols[SPVD_MAX_VALUE_SCALARS] = { 0 };
    const uint32_t op = spvd_inst_op(inst);
    if (op == SPVD_OP_MATRIX_LOAD_TENSOR && number == PLACE_IN_BLOCK) {
        place_in_block(values, inst, callback, symbols);
    } else if (op == SPVD_OP_MATRIX_PER_ELEMENT && number <= COLUMN) {
        const spvd_id side = spvd_inst_word(spvd_def(values->module, inst[1]), 4 + number);
        symbols[0] =
            spvd_symbol_of(values->graph, SPVD_IS_BELOW, spvd_index_symbol(values, side), 0);
    } else {
        return;
    }
    spvd_value_define(values, parameter, symbols);
}
