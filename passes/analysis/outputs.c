#include "passes/analysis/outputs.h"

static bool is_position(const struct spvd_module *module, spvd_id id, uint32_t member)
{
    uint32_t built_in;
    return spvd_find_decoration(module, id, member, SpvDecorationBuiltIn, &built_in) &&
           built_in == SpvBuiltInPosition;
}

static bool is_of_fragment_shader(const struct spvd_module *module, spvd_id variable)
{
    for (uint32_t i = 0; i < module->entry_points.count; i++) {
        const struct spvd_entry_point *entry = &module->entry_points.items[i];
        for (uint32_t word = entry->interface_at;
             entry->model == SpvExecutionModelFragment && word < spvd_inst_words(entry->inst);
             word++)
            if (entry->inst[word] == variable)
                return true;
    }
    return false;
}

spvd_id spvd_stored_type(const struct spvd_module *module, const uint32_t *store)
{
    return spvd_pointee(module, spvd_type_of(module, store[1]));
}

enum spvd_output_role spvd_role_of_store(struct spvd_analysis *analysis, const uint32_t *store)
{
    const struct spvd_module *module = analysis->module;
    if (spvd_storage_class(module, spvd_type_of(module, store[1])) != SpvStorageClassOutput)
        return SPVD_OUTPUT_OTHER;
    const struct spvd_origin *origin = spvd_origin_of(analysis, store[1], store);
    spvd_id type = spvd_stored_type(module, store);
    bool found = is_position(module, origin->root, SPVD_NO_MEMBER) ||
                 spvd_has_built_in(module, type, SpvBuiltInPosition);
    for (const struct spvd_step *step = origin->steps; step && !found; step = step->outer)
        found = step->member && is_position(module, step->container, (uint32_t)step->value);
    if (found)
        return SPVD_OUTPUT_POSITION;

    uint32_t count;
    const uint32_t *def = spvd_def(module, type);
    const uint32_t *scalar =
        spvd_scalar_of(module, spvd_inst_op(def) == SpvOpTypeArray ? def[2] : type, &count);
    bool is_colour =
        spvd_inst_op(scalar) == SpvOpTypeFloat && scalar[2] <= 32 &&
        spvd_find_decoration(module, origin->root, SPVD_NO_MEMBER, SpvDecorationLocation, NULL) &&
        is_of_fragment_shader(module, origin->root);
    return is_colour ? SPVD_OUTPUT_COLOUR : SPVD_OUTPUT_OTHER;
}
