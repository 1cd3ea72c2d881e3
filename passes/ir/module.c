#include <string.h>

#include "passes/ir/module.h"

#define MAX_CHAINS 16

const uint32_t spvd_no_inst[16] = { 0 };

const char *spvd_inst_string(const uint32_t *inst, uint32_t word)
{
    uint32_t words = spvd_inst_words(inst);
    if (word >= words)
        return "";
    /* Most strings are last, and so end in the last byte. */
    const char *text = (const char *)(inst + word);
    size_t size = (size_t)(words - word) * 4;
    return text[size - 1] == 0 || memchr(text, 0, size) ? text : "";
}

const char *spvd_string_of(const struct spvd_module *module, spvd_id id)
{
    const uint32_t *def = spvd_def(module, id);
    return spvd_inst_op(def) == SpvOpString ? spvd_inst_string(def, 2) : "";
}

const char *spvd_name_of(const struct spvd_module *module, spvd_id id)
{
    const struct spvd_id_info *info = spvd_info(module, id);
    for (uint32_t i = info->annotations, n = info->own_annotations; n--;
         i = module->annotations.items[i].next) {
        const uint32_t *inst = module->words + module->annotations.items[i].at;
        if (spvd_inst_op(inst) == SpvOpName)
            return spvd_inst_string(inst, 2);
    }
    return "";
}

uint32_t spvd_decoration_of(const struct spvd_module *module,
                            const struct spvd_annotation *annotation, uint32_t *value)
{
    const uint32_t *inst = module->words + annotation->at;
    uint32_t op = spvd_inst_op(inst);
    const bool is_of_member = op == SpvOpMemberDecorate || op == SPVD_OP_MEMBER_DECORATE_ID;
    uint32_t word = is_of_member ? 3 : 2;
    *value = spvd_inst_word(inst, word + 1);
    return is_of_member || op == SpvOpDecorate || op == SpvOpDecorateId ? inst[word] : UINT32_MAX;
}

bool spvd_find_decoration(const struct spvd_module *module, spvd_id id, uint32_t member,
                          uint32_t decoration, uint32_t *value)
{
    for (uint32_t i = spvd_info(module, id)->annotations; i;
         i = module->annotations.items[i].next) {
        const struct spvd_annotation *annotation = &module->annotations.items[i];
        if (member == SPVD_NO_MEMBER && annotation->member != member)
            break;
        uint32_t operand;
        if (annotation->member == member &&
            spvd_decoration_of(module, annotation, &operand) == decoration) {
            if (value)
                *value = operand;
            return true;
        }
    }
    return false;
}

bool spvd_has_built_in(const struct spvd_module *module, spvd_id id, uint32_t built_in)
{
    for (uint32_t i = spvd_info(module, id)->annotations, value; i;
         i = module->annotations.items[i].next)
        if (spvd_decoration_of(module, &module->annotations.items[i], &value) ==
                SpvDecorationBuiltIn &&
            value == built_in)
            return true;
    return false;
}

bool spvd_constant_value(const struct spvd_module *module, spvd_id id, int64_t *value)
{
    const uint32_t *def = spvd_def(module, id);
    uint32_t op = spvd_inst_op(def);
    if (op == SpvOpConstantTrue || op == SpvOpConstantFalse) {
        *value = op == SpvOpConstantTrue;
        return true;
    }
    if (op != SpvOpConstant && op != SpvOpConstantNull)
        return false;
    const uint32_t *type = spvd_def(module, def[1]);
    if (spvd_inst_op(type) != SpvOpTypeInt || type[2] == 0 || type[2] > 64)
        return false;
    uint64_t bits = spvd_inst_word(def, 3) | (uint64_t)spvd_inst_word(def, 4) << 32;
    uint32_t unused = 64 - type[2];
    *value = (int64_t)(bits << unused) >> unused;
    return true;
}

bool spvd_constant_length(const struct spvd_module *module, spvd_id id, int64_t *length)
{
    if (!spvd_constant_value(module, id, length))
        return false;
    const uint32_t *type = spvd_def(module, spvd_type_of(module, id));
    if (*length < 0 && type[2] < 32)
        *length += INT64_C(1) << type[2];
    return true;
}

bool spvd_is_constant(const struct spvd_module *module, spvd_id id)
{
    return spvd_op_info(spvd_def_op(module, id))->op_class == SPVD_CLASS_CONSTANT;
}

bool spvd_may_lie_in(const struct spvd_module *module, spvd_id id, int64_t least, int64_t most)
{
    const uint32_t *def = spvd_def(module, id);
    bool is_vector = spvd_inst_op(def) == SpvOpConstantComposite;
    for (uint32_t word = 3; word < (is_vector ? spvd_inst_words(def) : 4); word++) {
        int64_t value;
        if (!spvd_constant_value(module, is_vector ? def[word] : id, &value) ||
            (value >= least && value <= most))
            return true;
    }
    return false;
}

bool spvd_has_capability(const struct spvd_module *module, uint32_t capability)
{
    SPVD_EACH_INST (module, inst, SPVD_HEADER_WORDS,
                    module->section_ends[SPVD_SECTION_CAPABILITIES])
        if (spvd_inst_op(inst) == SpvOpCapability && inst[1] == capability)
            return true;
    return false;
}

const uint32_t *spvd_find_extension(const struct spvd_module *module, const char *name)
{
    SPVD_EACH_INST (module, inst, SPVD_HEADER_WORDS, module->section_ends[SPVD_SECTION_EXTENSIONS])
        if (spvd_inst_op(inst) == SpvOpExtension && strcmp(spvd_inst_string(inst, 1), name) == 0)
            return inst;
    return NULL;
}

spvd_id spvd_pointee(const struct spvd_module *module, spvd_id type)
{
    const uint32_t *def = spvd_def(module, type);
    return spvd_inst_op(def) == SpvOpTypePointer ? def[3] : 0;
}

uint32_t spvd_storage_class(const struct spvd_module *module, spvd_id type)
{
    const uint32_t *def = spvd_def(module, type);
    uint32_t op = spvd_inst_op(def);
    return op == SpvOpTypePointer || op == SPVD_OP_TYPE_UNTYPED_POINTER ? def[2] : UINT32_MAX;
}

spvd_id spvd_variable_type(const struct spvd_module *module, spvd_id variable)
{
    const uint32_t *def = spvd_def(module, variable);
    return spvd_inst_op(def) == SPVD_OP_UNTYPED_VARIABLE
               ? spvd_inst_word(def, 4)
               : spvd_pointee(module, spvd_type_of(module, variable));
}

spvd_id spvd_copied_type(const struct spvd_module *module, const uint32_t *copy)
{
    spvd_id target = spvd_pointee(module, spvd_type_of(module, copy[1]));
    return target ? target : spvd_pointee(module, spvd_type_of(module, copy[2]));
}

const uint32_t *spvd_scalar_of(const struct spvd_module *module, spvd_id type, uint32_t *count)
{
    const uint32_t *def = spvd_def(module, type);
    bool is_vector = spvd_inst_op(def) == SpvOpTypeVector;
    *count = is_vector ? def[3] : 1;
    return is_vector ? spvd_def(module, def[2]) : def;
}

uint32_t spvd_scalar_bits(const struct spvd_module *module, spvd_id type)
{
    uint32_t count;
    return MAX(MIN(spvd_inst_word(spvd_scalar_of(module, type, &count), 2), 64), 1);
}

struct spvd_function *spvd_function_of(const struct spvd_module *module, spvd_id id)
{
    if (spvd_def_op(module, id) != SpvOpFunction)
        return NULL;
    return &module->functions.items[spvd_info(module, id)->slot];
}

uint32_t spvd_skip_memory_operands(const uint32_t *inst, uint32_t word, uint32_t *alignment)
{
    const uint32_t with_operand =
        SpvMemoryAccessAlignedMask | SpvMemoryAccessMakePointerAvailableMask |
        SpvMemoryAccessMakePointerVisibleMask | SpvMemoryAccessAliasScopeINTELMaskMask |
        SpvMemoryAccessNoAliasINTELMaskMask;
    uint32_t mask = spvd_inst_word(inst, word);
    *alignment = mask & SpvMemoryAccessAlignedMask ? spvd_inst_word(inst, word + 1) : 0;
    for (mask &= with_operand; mask; mask &= mask - 1)
        word++;
    return word + 1;
}

struct spvd_tensor_operands spvd_tensor_operands(const uint32_t *inst)
{
    enum { HAS_VIEW = 0x1, HAS_DECODER = 0x2, HAS_VECTOR_DECODER = 0x4 };
    uint32_t alignment;
    uint32_t word = spvd_skip_memory_operands(
        inst, spvd_inst_op(inst) == SPVD_OP_MATRIX_LOAD_TENSOR ? 6 : 4, &alignment);
    uint32_t mask = spvd_inst_word(inst, word++);
    struct spvd_tensor_operands operands = { .has_unknown = mask >= 2 * HAS_VECTOR_DECODER };
    operands.view = mask & HAS_VIEW ? spvd_inst_word(inst, word++) : 0;
    operands.decoder = mask & HAS_DECODER ? spvd_inst_word(inst, word++) : 0;
    operands.vector_decoder = mask & HAS_VECTOR_DECODER ? spvd_inst_word(inst, word++) : 0;
    operands.has_unknown |= word < spvd_inst_words(inst);
    return operands;
}

uint32_t spvd_callees_of(const uint32_t *inst, spvd_id callees[SPVD_MAX_CALLEES])
{
    uint32_t op = spvd_inst_op(inst), count = 0;
    if (op == SpvOpFunctionCall || op == SPVD_OP_MATRIX_PER_ELEMENT ||
        op == SPVD_OP_MATRIX_REDUCE) {
        uint32_t word = op == SpvOpFunctionCall ? 3 : op == SPVD_OP_MATRIX_PER_ELEMENT ? 4 : 5;
        callees[count++] = spvd_inst_word(inst, word);
    } else if (op == SPVD_OP_MATRIX_LOAD_TENSOR) {
        struct spvd_tensor_operands operands = spvd_tensor_operands(inst);
        if (operands.decoder)
            callees[count++] = operands.decoder;
        if (operands.vector_decoder)
            callees[count++] = operands.vector_decoder;
    }
    return count;
}

const uint32_t *spvd_next_parameter(const uint32_t *inst)
{
    uint32_t op = spvd_inst_op(inst);
    if (op != SpvOpFunction && op != SpvOpFunctionParameter)
        return NULL;
    do
        inst += spvd_inst_words(inst);
    while (spvd_op_info(spvd_inst_op(inst))->op_class == SPVD_CLASS_LINE);
    return spvd_inst_op(inst) == SpvOpFunctionParameter ? inst : NULL;
}

const uint32_t *spvd_element_parameter(const struct spvd_module *module, const uint32_t *inst)
{
    const uint32_t *parameter = spvd_def(module, spvd_inst_word(inst, 4));
    /* The row and the column come first. */
    for (int i = 0; parameter && i < 3; i++)
        parameter = spvd_next_parameter(parameter);
    return parameter;
}

uint32_t spvd_chain_base_word(const uint32_t *chain)
{
    uint32_t op = spvd_inst_op(chain);
    return op >= SPVD_OP_UNTYPED_CHAIN && op <= SPVD_OP_UNTYPED_IN_BOUNDS_PTR_CHAIN ? 4 : 3;
}

uint32_t spvd_chain_index_word(const uint32_t *chain)
{
    uint32_t op = spvd_inst_op(chain);
    bool has_element = op == SpvOpPtrAccessChain || op == SpvOpInBoundsPtrAccessChain ||
                       op == SPVD_OP_UNTYPED_PTR_CHAIN || op == SPVD_OP_UNTYPED_IN_BOUNDS_PTR_CHAIN;
    return spvd_chain_base_word(chain) + 1 + has_element;
}

spvd_id spvd_chain_element(const struct spvd_module *module, const uint32_t *chain)
{
    uint32_t word = spvd_chain_base_word(chain) + 1;
    int64_t value;
    if (word == spvd_chain_index_word(chain))
        return 0;
    return spvd_constant_value(module, chain[word], &value) && value == 0 ? 0 : chain[word];
}

spvd_id spvd_base_of(const struct spvd_module *module, spvd_id pointer, bool *is_fixed)
{
    if (is_fixed)
        *is_fixed = true;
    for (int i = 0; i < MAX_CHAINS; i++) {
        const uint32_t *def = spvd_def(module, pointer);
        if (spvd_op_info(spvd_inst_op(def))->op_class != SPVD_CLASS_CHAIN)
            break;
        uint32_t word = spvd_chain_base_word(def);
        pointer = def[word];
        while (is_fixed && ++word < spvd_inst_words(def))
            *is_fixed &= spvd_is_constant(module, def[word]);
    }
    return pointer;
}

const uint32_t *spvd_line_after(const struct spvd_module *module, const uint32_t *inst,
                                const uint32_t *line)
{
    uint32_t op = spvd_inst_op(inst), debug = spvd_debug_op(module, inst);
    if (op == SpvOpLine || debug == SPVD_DEBUG(Line))
        return inst;
    return op == SpvOpLabel || op == SpvOpNoLine || debug == SPVD_DEBUG(NoLine) ? NULL : line;
}
