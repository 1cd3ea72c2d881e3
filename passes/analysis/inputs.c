#include "passes/analysis/inputs.h"

/* A device's limit is the least that Vulkan allows, or lies at or above the second. */
#define LEAST_LIMIT 64u
#define NEXT_LIMIT 112u
#define ADDED_COMPONENTS 4u
#define MAX_WORK 1024u

/* Of a value of that type: four a location, or for a built-in those that it has. */
/* NOLINTNEXTLINE(misc-no-recursion): bounded by MAX_WORK */
static uint32_t components_of(const struct spvd_module *module, spvd_id type, bool is_built_in,
                              uint32_t *work)
{
    const uint32_t *def = spvd_def(module, type);
    uint32_t op = spvd_inst_op(def), count, sum = 0;
    int64_t length = op == SpvOpTypeMatrix ? def[3] : 1;
    if (++*work > MAX_WORK)
        return NEXT_LIMIT;
    if (op == SpvOpTypeStruct) {
        is_built_in |= spvd_find_decoration(module, type, 0, SpvDecorationBuiltIn, NULL);
        for (uint32_t word = 2; word < spvd_inst_words(def) && sum < NEXT_LIMIT; word++)
            sum += components_of(module, def[word], is_built_in, work);
        return sum;
    }
    if (op == SpvOpTypeArray)
        spvd_constant_length(module, def[3], &length);
    if (op == SpvOpTypeArray || op == SpvOpTypeMatrix) {
        uint64_t each = components_of(module, def[2], is_built_in, work);
        return (uint32_t)MIN(each * (uint32_t)length, NEXT_LIMIT);
    }
    spvd_scalar_of(module, type, &count);
    return is_built_in ? MIN(count, 4) : count > 2 && spvd_scalar_bits(module, type) == 64 ? 8 : 4;
}

bool spvd_has_room_for_inputs(const struct spvd_module *module,
                              const struct spvd_entry_point *entry)
{
    if (entry->model == SpvExecutionModelVertex || entry->model > SpvExecutionModelFragment)
        return true;
    uint64_t located = 0, built_in = 0;
    uint32_t work = 0;
    for (uint32_t word = entry->interface_at; word < spvd_inst_words(entry->inst); word++) {
        spvd_id variable = entry->inst[word], type = spvd_variable_type(module, variable);
        if (spvd_storage_class(module, spvd_type_of(module, variable)) != SpvStorageClassInput)
            continue;
        bool is_built_in =
            spvd_find_decoration(module, variable, SPVD_NO_MEMBER, SpvDecorationBuiltIn, NULL);
        bool is_per_vertex =
            entry->model == SpvExecutionModelFragment
                ? spvd_find_decoration(module, variable, SPVD_NO_MEMBER, SpvDecorationPerVertexKHR,
                                       NULL)
                : !spvd_find_decoration(module, variable, SPVD_NO_MEMBER, SpvDecorationPatch, NULL);
        if (is_per_vertex && spvd_def_op(module, type) == SpvOpTypeArray)
            type = spvd_def(module, type)[2];
        uint32_t location = 0;
        bool has_location = spvd_find_decoration(module, variable, SPVD_NO_MEMBER,
                                                 SpvDecorationLocation, &location) ||
                            spvd_find_decoration(module, type, 0, SpvDecorationLocation, &location);
        uint32_t components = components_of(module, type, is_built_in, &work);
        if (has_location)
            located = MAX(located, 4 * (uint64_t)location + components);
        else
            built_in += components;
    }
    uint64_t used = located + built_in;
    return used + ADDED_COMPONENTS <= (used <= LEAST_LIMIT ? LEAST_LIMIT : NEXT_LIMIT);
}

bool spvd_is_loaded(const struct spvd_module *module, spvd_id variable)
{
    SPVD_EACH_INST (module, inst, module->section_ends[SPVD_SECTION_GLOBALS], module->word_count)
        if (spvd_inst_op(inst) == SpvOpLoad && inst[3] == variable)
            return true;
    return false;
}
