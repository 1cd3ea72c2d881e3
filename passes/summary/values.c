#include "passes/summary/values.h"

#include "passes/analysis/compute.h"
#include "passes/analysis/tensor_layouts.h"

enum { SWAPS = 0x100, NEGATES = 0x200 };

bool spvd_is_words(const struct spvd_module *module, spvd_id type)
{
    uint32_t count;
    const uint32_t *scalar = spvd_scalar_of(module, type, &count);
    return spvd_inst_op(scalar) == SpvOpTypeBool ||
           (spvd_inst_op(scalar) == SpvOpTypeInt && scalar[2] == 32);
}

/* Of a type, with all its parts. A driver may cut a relaxed word short in any store or load, so
 * nothing is followed in a value that has one. */
enum contents { NO_WORDS, WORDS, RELAXED_WORDS };

static enum contents contents_of(const struct spvd_values *values, spvd_id type)
{
    return spvd_op_info(spvd_def_op(values->module, type))->op_class == SPVD_CLASS_TYPE
               ? values->contents[spvd_info(values->module, type)->slot]
               : NO_WORDS;
}

uint32_t spvd_followed_scalars(const struct spvd_values *values, spvd_id type)
{
    if (spvd_is_layout(values->module, type))
        return spvd_tensor_words(values->module, type);
    const uint32_t count =
        contents_of(values, type) == WORDS ? spvd_scalars_in(values->analysis, type) : 0;
    return count <= SPVD_MAX_VALUE_SCALARS ? count : 0;
}

static uint32_t scalars_of(const struct spvd_values *values, spvd_id id)
{
    return spvd_followed_scalars(values, spvd_type_of(values->module, id));
}

spvd_symbol spvd_scalar_symbol(const struct spvd_values *values, spvd_id id, uint32_t index)
{
    return index < scalars_of(values, id) && values->starts[id]
               ? values->scalars.items[values->starts[id] + index]
               : 0;
}

spvd_symbol spvd_index_symbol(const struct spvd_values *values, spvd_id id)
{
    int64_t constant;
    if (spvd_constant_value(values->module, id, &constant))
        return constant == (int32_t)constant || constant == (uint32_t)constant
                   ? spvd_constant_symbol(values->graph, (uint32_t)constant)
                   : 0;
    return spvd_is_words(values->module, spvd_type_of(values->module, id))
               ? spvd_scalar_symbol(values, id, 0)
               : 0;
}

spvd_symbol spvd_extent_symbol(const struct spvd_values *values, struct spvd_extent extent)
{
    struct spvd_graph *graph = values->graph;
    if (extent.size == 0 || extent.size > INT32_MAX)
        return 0;
    const spvd_symbol first = spvd_constant_symbol(graph, (uint32_t)extent.size);
    if (!extent.length)
        return first;
    const spvd_symbol more = spvd_less_one(graph, spvd_index_symbol(values, extent.length));
    return spvd_symbol_add(graph, SPVD_IS_REACH, first, more,
                           spvd_constant_symbol(graph, extent.stride));
}

/* A device may work out a relaxed integer in 16 bits. */
void spvd_value_define(struct spvd_values *values, spvd_id id, const spvd_symbol *symbols)
{
    const uint32_t count = scalars_of(values, id);
    if (count == 0)
        return;
    if (spvd_info(values->module, id)->flags & SPVD_ID_RELAXED)
        symbols = NULL;
    values->graph->work_left -= count;
    values->starts[id] = values->scalars.count;
    for (uint32_t i = 0; i < count; i++)
        *SPVD_APPEND(values->graph->context, values->scalars) =
            symbols && symbols[i] ? symbols[i] : spvd_any_symbol(values->graph);
}

/* An enum spvd_operator of the same operands, perhaps with SWAPS and NEGATES. */
static uint32_t operator_of(uint32_t operation)
{
    static const uint32_t rows[][2] = {
        { SpvOpIAdd, SPVD_IS_SUM },
        { SpvOpISub, SPVD_IS_DIFFERENCE },
        { SpvOpIMul, SPVD_IS_PRODUCT },
        { SpvOpUDiv, SPVD_IS_QUOTIENT },
        { SpvOpSDiv, SPVD_IS_SIGNED_QUOTIENT },
        { SpvOpUMod, SPVD_IS_REMAINDER },
        { SpvOpSMod, SPVD_IS_SIGNED_REMAINDER },
        { SpvOpSRem, SPVD_IS_SIGNED_REMAINDER },
        { SpvOpShiftLeftLogical, SPVD_IS_SHIFT_LEFT },
        { SpvOpShiftRightLogical, SPVD_IS_SHIFT_RIGHT },
        { SpvOpShiftRightArithmetic, SPVD_IS_SIGNED_SHIFT_RIGHT },
        { SpvOpBitwiseAnd, SPVD_IS_BIT_AND },
        { SpvOpBitwiseOr, SPVD_IS_BIT_OR },
        { SpvOpBitwiseXor, SPVD_IS_BIT_XOR },
        { SpvOpLogicalAnd, SPVD_IS_AND },
        { SpvOpLogicalOr, SPVD_IS_OR },
        { SpvOpLogicalNot, SPVD_IS_NOT },
        { SpvOpLogicalEqual, SPVD_IS_EQUAL },
        { SpvOpLogicalNotEqual, SPVD_IS_EQUAL | NEGATES },
        { SpvOpIEqual, SPVD_IS_EQUAL },
        { SpvOpINotEqual, SPVD_IS_EQUAL | NEGATES },
        { SpvOpULessThan, SPVD_IS_LESS },
        { SpvOpUGreaterThan, SPVD_IS_LESS | SWAPS },
        { SpvOpULessThanEqual, SPVD_IS_LESS | SWAPS | NEGATES },
        { SpvOpUGreaterThanEqual, SPVD_IS_LESS | NEGATES },
        { SpvOpSLessThan, SPVD_IS_SIGNED_LESS },
        { SpvOpSGreaterThan, SPVD_IS_SIGNED_LESS | SWAPS },
        { SpvOpSLessThanEqual, SPVD_IS_SIGNED_LESS | SWAPS | NEGATES },
        { SpvOpSGreaterThanEqual, SPVD_IS_SIGNED_LESS | NEGATES },
        { SPVD_GLSL_OPERATION(UMin), SPVD_IS_MINIMUM },
        { SPVD_GLSL_OPERATION(SMin), SPVD_IS_SIGNED_MINIMUM },
        { SPVD_GLSL_OPERATION(UMax), SPVD_IS_MAXIMUM },
        { SPVD_GLSL_OPERATION(SMax), SPVD_IS_SIGNED_MAXIMUM },
        { SPVD_GLSL_OPERATION(UClamp), SPVD_IS_CLAMP },
        { SPVD_GLSL_OPERATION(SClamp), SPVD_IS_SIGNED_CLAMP },
    };
    for (size_t i = 0; i < ARRAY_LEN(rows); i++)
        if (rows[i][0] == operation)
            return rows[i][1];
    return SPVD_IS_ANY;
}

static spvd_symbol apply(struct spvd_graph *graph, uint32_t operation, const spvd_symbol x[3])
{
    switch (operation) {
    case SpvOpSelect:
        return spvd_choice_symbol(graph, x[0], x[1], x[2]);
    case SpvOpSNegate:
    case SpvOpNot:
        return spvd_symbol_of(graph, SPVD_IS_DIFFERENCE,
                              spvd_constant_symbol(graph, operation == SpvOpNot ? UINT32_MAX : 0),
                              x[0]);
    case SPVD_GLSL_OPERATION(SAbs): {
        const spvd_symbol is_negative =
            spvd_symbol_of(graph, SPVD_IS_SIGNED_LESS, x[0], spvd_constant_symbol(graph, 0));
        return spvd_choice_symbol(graph, is_negative, apply(graph, SpvOpSNegate, x), x[0]);
    }
    default: {
        const uint32_t row = operator_of(operation), kind = row % SWAPS;
        const bool swaps = row & SWAPS;
        const spvd_symbol result = kind == SPVD_IS_ANY
                                       ? 0
                                       : spvd_symbol_add(graph, kind, x[swaps], x[!swaps],
                                                         spvd_operand_count(kind) == 3 ? x[2] : 0);
        return row & NEGATES ? spvd_negation(graph, result) : result;
    }
    }
}

/* A scalar operand stands for every component. */
static spvd_symbol component(const struct spvd_values *values, spvd_id id, uint32_t index)
{
    if (!spvd_is_words(values->module, spvd_type_of(values->module, id)))
        return 0;
    return spvd_scalar_symbol(values, id, scalars_of(values, id) == 1 ? 0 : index);
}

static spvd_symbol fold(struct spvd_values *values, uint32_t kind, spvd_id vector)
{
    spvd_symbol all = component(values, vector, 0);
    for (uint32_t i = 1; i < scalars_of(values, vector); i++)
        all = spvd_symbol_of(values->graph, kind, all, component(values, vector, i));
    return all;
}

static spvd_symbol compute_scalar(struct spvd_values *values, const uint32_t *inst, uint32_t index)
{
    const struct spvd_module *module = values->module;
    struct spvd_graph *graph = values->graph;
    const uint32_t op = spvd_inst_op(inst);
    const spvd_id operand_type = spvd_type_of(module, spvd_inst_word(inst, 3));
    if (op == SpvOpUMulExtended) {
        const uint32_t half = MAX(scalars_of(values, inst[3]), 1);
        return spvd_symbol_of(graph, index < half ? SPVD_IS_PRODUCT : SPVD_IS_HIGH_PRODUCT,
                              component(values, inst[3], index % half),
                              component(values, inst[4], index % half));
    }
    if (op == SpvOpBitcast &&
        !(spvd_is_words(module, inst[1]) && spvd_is_words(module, operand_type)))
        return 0;
    if (spvd_flow_of(values->analysis, inst) == SPVD_FLOW_MOVE) {
        const struct spvd_scalar_name source = spvd_moved_from(values->analysis, inst, index);
        return spvd_scalar_symbol(values, source.value, source.index);
    }
    if (!spvd_is_words(module, inst[1]))
        return 0;
    if (op == SpvOpAll || op == SpvOpAny)
        return fold(values, op == SpvOpAll ? SPVD_IS_AND : SPVD_IS_OR, inst[3]);
    if (op == SpvOpUConvert && spvd_scalar_bits(module, operand_type) < 32)
        return spvd_symbol_of(
            graph, SPVD_IS_BELOW,
            spvd_constant_symbol(graph, 1u << spvd_scalar_bits(module, operand_type)), 0);
    uint32_t word;
    const uint32_t operation = spvd_operation_of(module, inst, &word);
    spvd_symbol operands[3];
    for (uint32_t i = 0; i < ARRAY_LEN(operands); i++)
        operands[i] = operation ? component(values, spvd_inst_word(inst, word + i), index) : 0;
    return apply(graph, operation, operands);
}

void spvd_value_compute(struct spvd_values *values, const uint32_t *inst)
{
    if (spvd_op_info(spvd_inst_op(inst))->result_at != 2)
        return;
    spvd_symbol symbols[SPVD_MAX_VALUE_SCALARS] = { 0 };
    for (uint32_t i = 0, count = scalars_of(values, inst[2]); i < count; i++)
        symbols[i] = compute_scalar(values, inst, i);
    spvd_value_define(values, inst[2], symbols);
}

static void define_scalar_constant(struct spvd_values *values, const uint32_t *inst, uint32_t value)
{
    const uint32_t op = spvd_inst_op(inst);
    uint32_t id;
    const bool is_specialized =
        op >= SpvOpSpecConstantTrue &&
        spvd_find_decoration(values->module, inst[2], SPVD_NO_MEMBER, SpvDecorationSpecId, &id);
    const spvd_symbol symbols[SPVD_MAX_VALUE_SCALARS] = {
        is_specialized ? spvd_symbol_add(values->graph, SPVD_IS_SPECIALIZED, id, value,
                                         op != SpvOpSpecConstant)
                       : spvd_constant_symbol(values->graph, value)
    };
    spvd_value_define(values, inst[2], symbols);
}

/* As the instruction that it stands for. The words after its last read as no id. */
static void define_as(struct spvd_values *values, const uint32_t *constant, uint32_t op,
                      uint32_t first_word)
{
    uint32_t inst[16] = { 0, constant[1], constant[2] };
    const uint32_t count = spvd_inst_words(constant) - first_word;
    if (3 + count > ARRAY_LEN(inst) || op > SpvOpCodeMask)
        return;
    inst[0] = (3 + count) << SpvWordCountShift | op;
    memcpy(inst + 3, constant + first_word, count * sizeof(*inst));
    spvd_value_compute(values, inst);
}

static void define_constant(struct spvd_values *values, const uint32_t *inst)
{
    spvd_symbol zeros[SPVD_MAX_VALUE_SCALARS] = { 0 };
    const uint32_t op = spvd_inst_op(inst);
    switch (op) {
    case SpvOpConstantTrue:
    case SpvOpSpecConstantTrue:
    case SpvOpConstantFalse:
    case SpvOpSpecConstantFalse:
        define_scalar_constant(values, inst,
                               op == SpvOpConstantTrue || op == SpvOpSpecConstantTrue);
        break;
    case SpvOpConstant:
    case SpvOpSpecConstant:
        define_scalar_constant(values, inst, spvd_inst_word(inst, 3));
        break;
    case SpvOpConstantNull:
        for (uint32_t i = 0; i < scalars_of(values, inst[2]); i++)
            zeros[i] = spvd_constant_symbol(values->graph, 0);
        spvd_value_define(values, inst[2], zeros);
        break;
    case SpvOpConstantComposite:
    case SpvOpSpecConstantComposite:
        define_as(values, inst, SpvOpCompositeConstruct, 3);
        break;
    case SpvOpSpecConstantOp:
        define_as(values, inst, inst[3], 4);
        break;
    default:
        break;
    }
}

static enum contents find_contents(const struct spvd_values *values, const uint32_t *type)
{
    const uint32_t op = spvd_inst_op(type);
    const uint32_t end = op == SpvOpTypeStruct  ? spvd_inst_words(type)
                         : op == SpvOpTypeArray ? 3
                                                : 0;
    enum contents all = spvd_is_words(values->module, type[1]) ? WORDS : NO_WORDS;
    for (uint32_t word = 2; word < end; word++) {
        const enum contents part = contents_of(values, type[word]);
        if (part == WORDS && spvd_find_decoration(values->module, type[1], word - 2,
                                                  SpvDecorationRelaxedPrecision, NULL))
            return RELAXED_WORDS;
        all = MAX(all, part);
    }
    return all;
}

void spvd_values_create(struct spvd_values *values, struct spvd_graph *graph,
                        struct spvd_analysis *analysis)
{
    const struct spvd_module *module = analysis->module;
    *values = (struct spvd_values){
        .graph = graph,
        .analysis = analysis,
        .module = module,
        .starts = SPVD_NEW(graph->context, uint32_t, module->bound),
        .contents = SPVD_NEW(graph->context, uint8_t, module->types.count + 1),
    };
    *SPVD_APPEND(graph->context, values->scalars) = 0;
    for (uint32_t i = 0; i < module->types.count; i++)
        values->contents[i] =
            (uint8_t)find_contents(values, spvd_def(module, module->types.items[i]));
    SPVD_EACH_INST (module, inst, module->section_ends[SPVD_SECTION_ANNOTATIONS],
                    module->section_ends[SPVD_SECTION_GLOBALS])
        if (spvd_op_info(spvd_inst_op(inst))->op_class == SPVD_CLASS_CONSTANT &&
            graph->work_left > 0 && scalars_of(values, spvd_inst_result(inst)))
            define_constant(values, inst);
}
