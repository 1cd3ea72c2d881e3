#include "passes/analysis/decoders.h"

#include "passes/analysis/calls.h"

/* Two of these add up without wrapping. */
#define MAX_ELEMENT_BYTES (INT32_MAX - 1u)

struct decoder {
    bool has_other_callers; /* which may give it any arguments */
    bool has_unmeasured_load;
    uint32_t most_in_block[SPVD_MAX_TENSOR_DIMENSIONS];
};

struct spvd_decoders {
    struct decoder *all;           /* by function */
    struct spvd_map most_in_block; /* by type of layout and dimension */
    bool loses_layouts;            /* one goes through a composite or aliased memory */
};

struct spvd_extent spvd_tensor_element(struct spvd_analysis *analysis, spvd_id type)
{
    const struct spvd_member *tail = spvd_run_time_tail(analysis, type);
    struct spvd_extent extent =
        tail
            ? (struct spvd_extent){ .size = (uint64_t)tail->offset +
                                            spvd_array_stride(analysis->module, tail->object.type) }
            : spvd_extent_of(analysis, (struct spvd_memory_object){ .type = type });
    extent.size = MIN(extent.size, MAX_ELEMENT_BYTES);
    return extent;
}

/* Of a function, from 0; or 0 if it has none such. */
static spvd_id parameter_of(const struct spvd_module *module, spvd_id function, uint32_t number)
{
    const uint32_t *parameter = spvd_next_parameter(spvd_def(module, function));
    while (parameter && number--)
        parameter = spvd_next_parameter(parameter);
    return parameter ? parameter[2] : 0;
}

struct spvd_extent spvd_decoded_block(struct spvd_analysis *analysis, spvd_id decoder)
{
    const struct spvd_module *module = analysis->module;
    spvd_id pointer = spvd_type_of(module, parameter_of(module, decoder, 0));
    return spvd_tensor_element(analysis, spvd_pointee(module, pointer));
}

static uint64_t key_of(spvd_id layout_type, uint32_t dimension)
{
    return (uint64_t)(dimension + 1) << 32 | layout_type;
}

/* A layout keeps its type wherever it goes, so the largest block of a type holds for them all. */
static void note_block_size(const struct spvd_module *module, struct spvd_decoders *decoders,
                            const uint32_t *inst)
{
    for (uint32_t i = 0; i < SPVD_MAX_TENSOR_DIMENSIONS; i++) {
        int64_t size;
        if (!spvd_constant_value(module, spvd_inst_word(inst, 4 + i), &size))
            size = 0;
        uint32_t *most = spvd_map_at(module->context, &decoders->most_in_block, key_of(inst[1], i));
        *most = MAX(*most, (uint32_t)size - 1);
    }
}

static bool is_followed_layout(const struct spvd_module *module, const uint32_t *inst)
{
    switch (spvd_inst_op(inst)) {
    case SpvOpLoad:
        return !module->indirect_escapes;
    case SpvOpCopyObject:
    case SpvOpFunction:
    case SpvOpFunctionCall:
    case SpvOpFunctionParameter:
    case SpvOpPhi:
    case SpvOpSelect:
    case SpvOpUndef:
        return true;
    default:
        return spvd_op_info(spvd_inst_op(inst))->op_class == SPVD_CLASS_TENSOR;
    }
}

static void note_instruction(const struct spvd_module *module, struct spvd_decoders *decoders,
                             const uint32_t *inst)
{
    const struct spvd_op_info *info = spvd_op_info(spvd_inst_op(inst));
    if (spvd_inst_op(inst) == SPVD_OP_TENSOR_SET_BLOCK_SIZE && info->result_at == 2)
        note_block_size(module, decoders, inst);
    if (info->result_at == 2 && spvd_kind_of(module, inst[1]) == SPVD_KIND_TENSOR)
        decoders->loses_layouts |= !is_followed_layout(module, inst);
    if (info->op_class != SPVD_CLASS_UNKNOWN)
        return;
    /* It may call a function that it names, or make a layout with any blocks. */
    for (uint32_t word = 1; word < spvd_inst_words(inst); word++) {
        if (spvd_function_of(module, inst[word]))
            decoders->all[spvd_function_index(module, inst[word])].has_other_callers = true;
        if (spvd_def_op(module, inst[word]) != SPVD_OP_TYPE_TENSOR_LAYOUT)
            continue;
        decoders->loses_layouts = true;
        for (uint32_t i = 0; i < SPVD_MAX_TENSOR_DIMENSIONS; i++)
            *spvd_map_at(module->context, &decoders->most_in_block, key_of(inst[word], i)) =
                UINT32_MAX;
    }
}

static void note_load(struct spvd_analysis *analysis, struct decoder *decoder, spvd_id callee,
                      const uint32_t *load)
{
    const struct spvd_module *module = analysis->module;
    const struct spvd_tensor_operands operands = spvd_tensor_operands(load);
    spvd_id layout_type = spvd_type_of(module, spvd_inst_word(load, 5));
    int64_t count = 0;
    spvd_constant_value(module, spvd_inst_word(spvd_def(module, layout_type), 2), &count);
    decoder->has_other_callers |=
        operands.has_unknown || count < 1 || count > SPVD_MAX_TENSOR_DIMENSIONS;

    /* A load is measured in the blocks of its scalar function; the vector one may name others. */
    struct spvd_extent own = spvd_decoded_block(analysis, callee);
    struct spvd_extent measured = spvd_decoded_block(analysis, operands.decoder);
    decoder->has_unmeasured_load |= (operands.view && module->reshapes_tensors) || !own.size ||
                                    own.size != measured.size || own.length != measured.length ||
                                    own.stride != measured.stride;

    /* A vector starts at a multiple of its length, in the last dimension. */
    uint32_t length = 1;
    if (callee != operands.decoder)
        spvd_scalar_of(module, spvd_type_of(module, callee), &length);
    for (uint32_t i = 0; i < SPVD_MAX_TENSOR_DIMENSIONS; i++) {
        uint32_t most = spvd_map_get(&analysis->decoders->most_in_block, key_of(layout_type, i));
        if (i == count - 1)
            most -= most % MAX(length, 1);
        decoder->most_in_block[i] = MAX(decoder->most_in_block[i], most);
    }
}

static void survey(struct spvd_analysis *analysis)
{
    const struct spvd_module *module = analysis->module;
    struct spvd_decoders *decoders = SPVD_NEW(module->context, struct spvd_decoders, 1);
    decoders->all = SPVD_NEW(module->context, struct decoder, module->functions.count);
    analysis->decoders = decoders;
    for (uint32_t i = 0; i < module->functions.count; i++)
        SPVD_EACH_INST (module, inst, module->functions.items[i].start,
                        module->functions.items[i].end)
            note_instruction(module, decoders, inst);
    for (uint32_t i = 0; i < module->calls.count; i++) {
        const struct spvd_call *call = &module->calls.items[i];
        if (!spvd_function_of(module, call->callee))
            continue;
        struct decoder *callee = &decoders->all[spvd_function_index(module, call->callee)];
        if (spvd_inst_op(module->words + call->at) == SPVD_OP_MATRIX_LOAD_TENSOR)
            note_load(analysis, callee, call->callee, module->words + call->at);
        else
            callee->has_other_callers = true;
    }
}

/* NULL unless tensor loads, and nothing else, call it. */
static const struct decoder *decoder_of(struct spvd_analysis *analysis,
                                        const struct spvd_function *function)
{
    if (!(function->flags & SPVD_FUNCTION_DECODES))
        return NULL;
    if (!analysis->decoders)
        survey(analysis);
    const struct decoder *decoder =
        &analysis->decoders->all[function - analysis->module->functions.items];
    return decoder->has_other_callers ? NULL : decoder;
}

bool spvd_blocks_are_measured(struct spvd_analysis *analysis, const struct spvd_function *function)
{
    const struct decoder *decoder = decoder_of(analysis, function);
    return decoder && !decoder->has_unmeasured_load && !analysis->decoders->loses_layouts;
}

uint32_t spvd_most_in_block(struct spvd_analysis *analysis, const struct spvd_function *function,
                            spvd_id id)
{
    const struct decoder *decoder = decoder_of(analysis, function);
    const uint32_t *def = spvd_def(analysis->module, id);
    if (!decoder || spvd_inst_op(def) != SpvOpCompositeExtract || spvd_inst_words(def) != 5 ||
        def[3] != parameter_of(analysis->module, function->id, 2) ||
        def[4] >= SPVD_MAX_TENSOR_DIMENSIONS)
        return UINT32_MAX;
    return decoder->most_in_block[def[4]];
}
