#include "passes/analysis/scalars.h"

#include "passes/analysis/access.h"

static uint32_t count_elements(struct spvd_analysis *analysis, const uint32_t *type)
{
    uint32_t each = spvd_scalars_in(analysis, type[2]);
    int64_t length = type[3];
    if (each && spvd_inst_op(type) == SpvOpTypeArray &&
        !spvd_constant_length(analysis->module, type[3], &length))
        return spvd_scalar_bits(analysis->module, spvd_type_of(analysis->module, type[3])) == 32
                   ? SPVD_SPECIALIZED_SCALARS
                   : 0;
    if (each == SPVD_SPECIALIZED_SCALARS)
        return spvd_inst_op(type) == SpvOpTypeArray ? each : 0;
    return each && length > 0 && length <= SPVD_MAX_TYPE_SCALARS / each ? each * (uint32_t)length
                                                                        : 0;
}

static uint32_t count_scalars(struct spvd_analysis *analysis, const uint32_t *type)
{
    uint64_t sum = 0;
    switch (spvd_inst_op(type)) {
    case SpvOpTypeBool:
    case SpvOpTypeInt:
    case SpvOpTypeFloat:
    case SPVD_OP_TYPE_MATRIX_KHR:
        return 1;
    case SpvOpTypePointer:
        return type[2] == SpvStorageClassPhysicalStorageBuffer;
    case SpvOpTypeVector:
    case SpvOpTypeMatrix:
    case SpvOpTypeArray:
        return count_elements(analysis, type);
    case SpvOpTypeStruct:
        for (uint32_t word = 2; word < spvd_inst_words(type); word++) {
            uint32_t own = spvd_scalars_in(analysis, type[word]);
            sum += own ? own : UINT32_MAX;
        }
        return sum <= SPVD_MAX_TYPE_SCALARS ? (uint32_t)sum : 0;
    default:
        return 0;
    }
}

uint32_t spvd_scalars_in(struct spvd_analysis *analysis, spvd_id type)
{
    const struct spvd_module *module = analysis->module;
    if (!analysis->scalar_counts) {
        analysis->scalar_counts = SPVD_NEW(module->context, uint32_t, module->types.count + 1);
        for (uint32_t i = 0; i < module->types.count; i++)
            analysis->scalar_counts[i] =
                count_scalars(analysis, spvd_def(module, module->types.items[i]));
    }
    if (spvd_op_info(spvd_def_op(module, type))->op_class != SPVD_CLASS_TYPE)
        return 0;
    /* A struct may name such a pointer before it is declared. */
    if (spvd_kind_of(module, type) == SPVD_KIND_ADDRESS)
        return 1;
    return analysis->scalar_counts[spvd_info(module, type)->slot];
}

uint32_t spvd_scalars_of(struct spvd_analysis *analysis, spvd_id value)
{
    if (spvd_def_op(analysis->module, value) == SpvOpFunction)
        return 0;
    uint32_t count = spvd_scalars_in(analysis, spvd_type_of(analysis->module, value));
    return count <= SPVD_MAX_VALUE_SCALARS ? count : 0;
}

uint32_t spvd_enter_part(struct spvd_analysis *analysis, spvd_id *type, uint32_t index)
{
    const uint32_t *def = spvd_def(analysis->module, *type);
    if (spvd_inst_op(def) != SpvOpTypeStruct) {
        *type = spvd_inst_word(def, 2);
        return spvd_inst_op(def) == SPVD_OP_TYPE_MATRIX_KHR
                   ? 0
                   : index * spvd_scalars_in(analysis, *type);
    }
    uint32_t before = 0;
    index = MIN(index, spvd_inst_words(def) - 2);
    for (uint32_t i = 0; i < index; i++)
        before += spvd_scalars_in(analysis, def[2 + i]);
    *type = spvd_inst_word(def, 2 + index);
    return before;
}

spvd_id spvd_float_type_in(const struct spvd_module *module, spvd_id type)
{
    const uint32_t *def = spvd_def(module, type);
    uint32_t rows, columns = spvd_inst_op(def) == SpvOpTypeMatrix ? def[3] : 0;
    const uint32_t *scalar = spvd_scalar_of(module, columns ? def[2] : type, &rows);
    bool is_ieee = spvd_inst_op(scalar) == SpvOpTypeFloat && spvd_inst_words(scalar) == 3;
    return is_ieee && rows >= 1 && rows <= 4 && columns <= 4 ? scalar[1] : 0;
}

static bool is_shuffle(uint32_t op)
{
    return op == SpvOpGroupNonUniformBroadcast || op == SpvOpGroupNonUniformBroadcastFirst ||
           (op >= SpvOpGroupNonUniformShuffle && op <= SpvOpGroupNonUniformShuffleDown) ||
           op == SpvOpGroupNonUniformQuadBroadcast || op == SpvOpGroupNonUniformQuadSwap ||
           op == SpvOpGroupNonUniformRotateKHR;
}

enum spvd_flow spvd_flow_of(struct spvd_analysis *analysis, const uint32_t *inst)
{
    uint32_t op = spvd_inst_op(inst);
    switch (op) {
    case SpvOpCompositeExtract:
    case SpvOpCompositeInsert:
        return spvd_is_cooperative(
                   analysis->module,
                   spvd_type_of(analysis->module, inst[op == SpvOpCompositeInsert ? 4 : 3]))
                   ? SPVD_FLOW_COMPUTE
                   : SPVD_FLOW_MOVE;
    case SPVD_OP_MATRIX_MULTIPLY_ADD_KHR:
        return spvd_op_info(op)->result_at ? SPVD_FLOW_COMPUTE : SPVD_FLOW_NONE;
    case SpvOpCompositeConstruct:
    case SpvOpVectorShuffle:
    case SpvOpCopyObject:
    case SpvOpCopyLogical:
    case SpvOpTranspose:
        return SPVD_FLOW_MOVE;
    case SpvOpBitcast:
        return spvd_scalars_of(analysis, inst[2]) == spvd_scalars_of(analysis, inst[3])
                   ? SPVD_FLOW_MOVE
                   : SPVD_FLOW_COMPUTE;
    case SpvOpSelect:
        return SPVD_FLOW_SELECT;
    case SpvOpVectorExtractDynamic:
    case SpvOpVectorInsertDynamic:
        return SPVD_FLOW_DYNAMIC_MOVE;
    case SpvOpExtInst:
        return spvd_is_glsl(analysis->module, inst) ? SPVD_FLOW_COMPUTE : SPVD_FLOW_NONE;
    default:
        if (is_shuffle(op))
            return SPVD_FLOW_SHUFFLE;
        if (op >= SpvOpGroupNonUniformIAdd && op <= SpvOpGroupNonUniformLogicalXor)
            return SPVD_FLOW_REDUCE;
        bool is_derivative = op >= SpvOpDPdx && op <= SpvOpFwidthCoarse;
        const struct spvd_op_info *info = spvd_op_info(op);
        bool is_pure = info->flags & SPVD_OP_PURE && info->op_class != SPVD_CLASS_CALL;
        return is_derivative || is_pure ? SPVD_FLOW_COMPUTE : SPVD_FLOW_NONE;
    }
}

struct spvd_inputs spvd_inputs_of(struct spvd_analysis *analysis, const uint32_t *inst)
{
    uint32_t op = spvd_inst_op(inst), end = 3;
    switch (spvd_flow_of(analysis, inst)) {
    case SPVD_FLOW_NONE:
        return (struct spvd_inputs){ 0, 0 };
    case SPVD_FLOW_SHUFFLE:
        return (struct spvd_inputs){ 4, 5 };
    case SPVD_FLOW_REDUCE:
        return (struct spvd_inputs){ 5, 6 };
    case SPVD_FLOW_DYNAMIC_MOVE:
        return (struct spvd_inputs){ 3, op == SpvOpVectorExtractDynamic ? 4 : 5 };
    default:
        if (op == SpvOpExtInst)
            return (struct spvd_inputs){
                5, MIN(spvd_inst_words(inst),
                       spvd_writes_second_result(analysis->module, inst) ? 6 : 8)
            };
        while (end < spvd_inst_words(inst) && spvd_op_word_is_id(spvd_op_info(op), end))
            end++;
        return (struct spvd_inputs){ 3, end };
    }
}

static uint32_t scalars_before(struct spvd_analysis *analysis, const uint32_t *inst, uint32_t word)
{
    spvd_id type = spvd_type_of(analysis->module, inst[word - 1]);
    uint32_t before = 0;
    for (; word < spvd_inst_words(inst) && spvd_scalars_in(analysis, type); word++)
        before += spvd_enter_part(analysis, &type, inst[word]);
    return before;
}

static uint32_t rows_of(const struct spvd_module *module, spvd_id matrix)
{
    uint32_t rows;
    spvd_scalar_of(module, spvd_inst_word(spvd_def(module, spvd_type_of(module, matrix)), 2),
                   &rows);
    return MAX(MIN(rows, 8), 1);
}

/* The scalar at that index, counting through the operands before the word end. */
static struct spvd_scalar_name operand_scalar(struct spvd_analysis *analysis, const uint32_t *inst,
                                              uint32_t end, uint32_t index)
{
    for (uint32_t word = 3; word < MIN(end, 3 + SPVD_MAX_VALUE_SCALARS); word++) {
        if (index < spvd_scalars_of(analysis, inst[word]))
            return (struct spvd_scalar_name){ inst[word], index };
        index -= spvd_scalars_of(analysis, inst[word]);
    }
    return (struct spvd_scalar_name){ 0, 0 };
}

struct spvd_scalar_name spvd_moved_from(struct spvd_analysis *analysis, const uint32_t *inst,
                                        uint32_t index)
{
    uint32_t at;
    switch (spvd_inst_op(inst)) {
    case SpvOpCompositeConstruct:
        return operand_scalar(analysis, inst, spvd_inst_words(inst), index);
    case SpvOpVectorShuffle:
        return operand_scalar(analysis, inst, 5, spvd_inst_word(inst, 5 + index));
    case SpvOpCompositeExtract:
        return operand_scalar(analysis, inst, 4, scalars_before(analysis, inst, 4) + index);
    case SpvOpCompositeInsert:
        at = index - scalars_before(analysis, inst, 5);
        return at < spvd_scalars_of(analysis, inst[3]) ? (struct spvd_scalar_name){ inst[3], at }
               : index < spvd_scalars_of(analysis, inst[4])
                   ? (struct spvd_scalar_name){ inst[4], index }
                   : (struct spvd_scalar_name){ 0, 0 };
    case SpvOpTranspose:
        at = rows_of(analysis->module, inst[2]);
        return operand_scalar(analysis, inst, 4,
                              index % at * rows_of(analysis->module, inst[3]) + index / at);
    default:
        return operand_scalar(analysis, inst, 4, index);
    }
}

static bool mixes_components(const struct spvd_module *module, const uint32_t *inst)
{
    uint32_t op = spvd_inst_op(inst);
    if (spvd_is_glsl(module, inst))
        return inst[4] == GLSLstd450MatrixInverse ||
               (inst[4] >= GLSLstd450Length && inst[4] <= GLSLstd450Refract);
    return op >= SpvOpVectorTimesMatrix && op <= SpvOpDot;
}

bool spvd_is_componentwise(struct spvd_analysis *analysis, const uint32_t *inst)
{
    struct spvd_inputs inputs = spvd_inputs_of(analysis, inst);
    uint32_t count = spvd_scalars_of(analysis, inst[2]);
    for (uint32_t word = inputs.first; word < inputs.end; word++) {
        uint32_t own = spvd_scalars_of(analysis, inst[word]);
        if (own != count && (own != 1 || word == inputs.first))
            return false;
    }
    return !mixes_components(analysis->module, inst);
}

static uint64_t row_bits(uint32_t rows, uint32_t row)
{
    uint64_t bits = 0;
    for (uint32_t at = row; at < 64; at += rows)
        bits |= 1ull << at;
    return bits;
}

static uint64_t column_bits(uint32_t rows, uint32_t column)
{
    return spvd_first_bits(rows) << (column * rows % 64);
}

uint64_t spvd_depends_on(struct spvd_analysis *analysis, const uint32_t *inst, uint32_t word,
                         uint32_t index)
{
    const struct spvd_module *module = analysis->module;
    uint32_t op = spvd_inst_op(inst), own = spvd_scalars_of(analysis, inst[word]);
    uint32_t count = spvd_scalars_of(analysis, inst[2]), rows = rows_of(module, inst[word]);
    uint64_t all = spvd_first_bits(own);
    if (own <= 1)
        return all;
    if (op == SpvOpMatrixTimesVector || op == SpvOpMatrixTimesMatrix) {
        uint32_t height = rows_of(module, inst[3]);
        return word == 3                      ? all & row_bits(height, index % height)
               : op == SpvOpMatrixTimesMatrix ? all & column_bits(rows, index / height)
                                              : all;
    }
    if (op == SpvOpVectorTimesMatrix)
        return word == 4 ? all & column_bits(rows, index) : all;
    if (op == SpvOpOuterProduct)
        return all & 1ull << (word == 3 ? index % own : index / rows_of(module, inst[2]));
    if (spvd_is_glsl(module, inst) && inst[4] == GLSLstd450Cross)
        return all & ~(1ull << index);
    if (op == SpvOpBitcast && count)
        return own > count ? all & column_bits(own / count, index) : 1ull << index * own / count;
    /* A result of two members, such as a sum and its carry, has each component twice. */
    return mixes_components(module, inst) || count % own ? all : 1ull << index % own;
}
