#include "passes/analysis/early_tests.h"

#include <string.h>

#include "passes/analysis/resources.h"

enum {
    CAPABILITY_TILE_COLOUR_READ = 4166,
    CAPABILITY_TILE_DEPTH_READ = 4167,
    CAPABILITY_TILE_STENCIL_READ = 4168,
    CAPABILITY_TILE_SHADING = 4495,
};

static bool has_own_order(const struct spvd_module *module, spvd_id function)
{
    SPVD_EACH_INST (module, inst, module->section_ends[SPVD_SECTION_ENTRY_POINTS],
                    module->section_ends[SPVD_SECTION_MODES]) {
        if (spvd_inst_op(inst) != SpvOpExecutionMode || inst[1] != function)
            continue;
        uint32_t mode = inst[2];
        if (mode == SpvExecutionModeEarlyFragmentTests || mode == SpvExecutionModeDepthReplacing ||
            mode == SpvExecutionModeStencilRefReplacingEXT ||
            mode == SpvExecutionModeEarlyAndLateFragmentTestsAMD ||
            (mode >= SpvExecutionModePixelInterlockOrderedEXT &&
             mode <= SpvExecutionModeShadingRateInterlockUnorderedEXT))
            return true;
    }
    return false;
}

/* The input SampleMask counts too: early tests may move the test of the pipeline's mask. */
static bool touches_coverage(const struct spvd_module *module, spvd_id id)
{
    return spvd_has_built_in(module, id, SpvBuiltInFragDepth) ||
           spvd_has_built_in(module, id, SpvBuiltInSampleMask) ||
           spvd_has_built_in(module, id, SpvBuiltInFragStencilRefEXT);
}

/* It might read the depth that the early test has just written. */
static bool reads_attachments(struct spvd_analysis *analysis)
{
    const struct spvd_resources *resources = spvd_resources_of(analysis);
    for (uint32_t i = 0; i < resources->count; i++)
        if (resources->items[i].row.type == SPVD_DESCRIPTOR_INPUT_ATTACHMENT)
            return true;
    return spvd_has_capability(analysis->module, CAPABILITY_TILE_COLOUR_READ) ||
           spvd_has_capability(analysis->module, CAPABILITY_TILE_DEPTH_READ) ||
           spvd_has_capability(analysis->module, CAPABILITY_TILE_STENCIL_READ) ||
           spvd_has_capability(analysis->module, CAPABILITY_TILE_SHADING);
}

static bool is_free_to_move_tests(struct spvd_analysis *analysis,
                                  const struct spvd_entry_point *entry)
{
    const struct spvd_module *module = analysis->module;
    if (entry->model != SpvExecutionModelFragment ||
        spvd_function_of(module, entry->function)->flags & SPVD_FUNCTION_WRITES)
        return false;
    for (uint32_t word = entry->interface_at; word < spvd_inst_words(entry->inst); word++) {
        spvd_id variable = entry->inst[word];
        if (touches_coverage(module, variable) ||
            touches_coverage(module, spvd_variable_type(module, variable)))
            return false;
    }
    return !has_own_order(module, entry->function) && !reads_attachments(analysis);
}

bool spvd_discards(const struct spvd_module *module, const struct spvd_entry_point *entry)
{
    return entry->model == SpvExecutionModelFragment &&
           spvd_function_of(module, entry->function)->flags & SPVD_FUNCTION_TERMINATES;
}

enum spvd_tests spvd_tests_of(struct spvd_analysis *analysis, const struct spvd_entry_point *entry)
{
    uint32_t flags = analysis->request->flags;
    if (flags & SPVD_REQUEST_NO_REPORTS || !is_free_to_move_tests(analysis, entry))
        return SPVD_TESTS_AS_WRITTEN;
    return flags & SPVD_REQUEST_EARLY_DESPITE_DISCARD ||
                   (flags & SPVD_REQUEST_EARLY_FRAGMENT_TESTS &&
                    !spvd_discards(analysis->module, entry))
               ? SPVD_TESTS_MADE_EARLY
               : SPVD_TESTS_MADE_LATE;
}

/* A printf counts even without our pass for it, since another layer may print it. */
bool spvd_is_repeatable(const struct spvd_module *module, const struct spvd_entry_point *entry)
{
    SPVD_EACH_INST (module, inst, module->section_ends[SPVD_SECTION_EXTENSIONS],
                    module->section_ends[SPVD_SECTION_IMPORTS])
        if (spvd_inst_op(inst) == SpvOpExtInstImport &&
            strcmp(spvd_inst_string(inst, 2), SPVD_PRINTF_IMPORT) == 0)
            return false;
    SPVD_EACH_INST (module, inst, module->section_ends[SPVD_SECTION_ENTRY_POINTS],
                    module->section_ends[SPVD_SECTION_MODES])
        if (spvd_inst_op(inst) == SpvOpExecutionMode && inst[1] == entry->function &&
            inst[2] == SpvExecutionModeXfb)
            return false;
    return !(spvd_function_of(module, entry->function)->flags & SPVD_FUNCTION_WRITES);
}
