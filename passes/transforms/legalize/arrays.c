#include "passes/transforms/legalize/arrays.h"

#include <stdio.h>

static uint32_t dimensions_of(const struct spvd_module *module, enum spvd_arrays arrays,
                              uint32_t storage_class, spvd_id type)
{
    enum { STORAGE = 2 };
    uint32_t dimensions = 0;
    for (; dimensions < SPVD_MAX_DIMENSIONS && spvd_is_array(spvd_def(module, type)); dimensions++)
        type = spvd_def(module, type)[2];

    const uint32_t *element = spvd_def(module, type);
    uint32_t flags = spvd_info(module, type)->flags;
    if (arrays == SPVD_UNIFORM_ARRAYS)
        return flags & SPVD_ID_BLOCK && storage_class == SpvStorageClassUniform ? dimensions : 0;
    bool is_storage =
        spvd_inst_op(element) == SpvOpTypeImage
            ? element[SPVD_IMAGE_SAMPLED] == STORAGE && element[SPVD_IMAGE_DIM] != SpvDimSubpassData
            : flags & SPVD_ID_BUFFER_BLOCK ||
                  (flags & SPVD_ID_BLOCK && storage_class == SpvStorageClassStorageBuffer);
    return is_storage ? dimensions : 0;
}

uint32_t spvd_array_dimensions(const struct spvd_module *module, enum spvd_arrays arrays,
                               spvd_id id)
{
    spvd_id type = spvd_type_of(module, id);
    bool is_handle = spvd_kind_of(module, type) == SPVD_KIND_HANDLE;
    return dimensions_of(module, arrays, spvd_storage_class(module, type),
                         is_handle ? type : spvd_variable_type(module, id));
}

uint32_t spvd_indexed_dimensions(const struct spvd_module *module, enum spvd_arrays arrays,
                                 const uint32_t *chain)
{
    if (spvd_chain_base_word(chain) == 3)
        return spvd_array_dimensions(module, arrays, chain[3]);
    return dimensions_of(module, arrays, spvd_storage_class(module, chain[1]), chain[3]);
}

static bool may_have_array(const struct spvd_module *module, enum spvd_arrays arrays)
{
    for (uint32_t i = 0; i < module->variables.count; i++) {
        spvd_id id = module->variables.items[i];
        if (spvd_kind_has_descriptor(spvd_kind_of(module, id)) &&
            (spvd_array_dimensions(module, arrays, id) || !spvd_variable_type(module, id)))
            return true;
    }
    return false;
}

bool spvd_may_index_dynamically(const struct spvd_module *module, enum spvd_arrays arrays)
{
    if (!may_have_array(module, arrays))
        return false;
    SPVD_EACH_INST (module, inst, module->section_ends[SPVD_SECTION_GLOBALS], module->word_count) {
        if (spvd_op_info(spvd_inst_op(inst))->op_class != SPVD_CLASS_CHAIN)
            continue;
        uint32_t base_word = spvd_chain_base_word(inst);
        uint32_t first = spvd_chain_index_word(inst);
        bool has_arithmetic = first > base_word + 1;
        if (has_arithmetic && spvd_kind_has_descriptor(spvd_kind_of(module, inst[base_word])))
            return true;
        uint32_t end = first + spvd_indexed_dimensions(module, arrays, inst);
        int64_t value;
        for (uint32_t word = first; word < MIN(end, spvd_inst_words(inst)); word++)
            if (!spvd_constant_value(module, inst[word], &value))
                return true;
    }
    return false;
}

/* 0 if the layout does not say. One that was read from the module knows no more than the module. */
static uint32_t layout_count(const struct spvd_trace *trace, spvd_id variable)
{
    const struct spvd_module *module = trace->module;
    uint32_t set, number;
    if (trace->analysis->request->flags & SPVD_REQUEST_REFLECT_LAYOUT ||
        !spvd_find_decoration(module, variable, SPVD_NO_MEMBER, SpvDecorationDescriptorSet, &set) ||
        !spvd_find_decoration(module, variable, SPVD_NO_MEMBER, SpvDecorationBinding, &number))
        return 0;
    const struct spvd_binding *binding =
        spvd_binding_of(spvd_resources_of(trace->analysis), set, number);
    return binding ? binding->count : 0;
}

static const char *too_long(const struct spvd_trace *trace, uint32_t count)
{
    enum { SIZE = 80 };
    char *text = SPVD_NEW(trace->module->context, char, SIZE);
    (void)snprintf(text, SIZE, "the array has %u elements, more than the limit of %u", count,
                   trace->array_limit);
    return text;
}

const char *spvd_array_measure(const struct spvd_trace *trace, struct spvd_reference *variable)
{
    const struct spvd_module *module = trace->module;
    struct spvd_array_size *array = &variable->array;
    const uint32_t *type = spvd_def(module, spvd_variable_type(module, variable->id));
    uint32_t bound = variable->dimensions == 1 ? layout_count(trace, variable->id) : 0;
    uint64_t count = 1;
    for (uint32_t i = 0; i < variable->dimensions; i++, type = spvd_def(module, type[2])) {
        spvd_id length_id = spvd_inst_word(type, 3);
        int64_t value;
        uint32_t length = bound;
        if (spvd_constant_value(module, length_id, &value))
            length = (uint32_t)MIN((uint64_t)value, bound ? bound : UINT32_MAX);
        else
            array->specialized_length = length_id;
        if (length == 0 && array->specialized_length)
            return "the array's length is a specialization constant, and no layout gives it";
        if (length == 0)
            return "the array's length is known from neither the module nor the layout";
        array->lengths[i] = length;
        count = MIN(count * length, UINT32_MAX);
    }
    if (count > trace->array_limit)
        return too_long(trace, (uint32_t)count);
    array->count = (uint32_t)count;
    return NULL;
}
