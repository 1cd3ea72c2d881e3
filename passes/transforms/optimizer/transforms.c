/* The passes `amd-to-khr` and `dead-inputs`. The optimizer is slow, so it sees only the modules
 * that it might change. */
#include <stdio.h>
#include <string.h>

#include "passes/transforms/optimizer/optimizer.h"
#include "passes/transforms/transforms.h"

static void list(struct spvd_job *job, const uint32_t *inst, const char *reason)
{
    spvd_sites_decline(&job->sites, spvd_sites_row(&job->sites, job->analysis->module, inst),
                       reason);
}

/* cause is the instruction that made it worth trying. */
static bool optimize(struct spvd_job *job, enum spvd_optimization optimization,
                     const uint32_t *cause)
{
    const uint32_t *code = job->code;
    size_t size = job->code_size;
    struct spvd_error objection;
    int status = spvd_optimize(optimization, job->context->arena, &code, &size, &objection);
    if (status == SPVD_ERROR_LIMIT)
        spvd_fail(job->context, status, "SPIRV-Tools' optimizer needs more memory than is allowed");
    if (status != SPVD_OK) {
        char reason[300];
        (void)snprintf(reason, sizeof(reason), "SPIRV-Tools refuses the module: %.*s",
                       (int)MIN(strcspn(objection.message, "\n"), 250), objection.message);
        list(job, cause, reason);
        return false;
    }
    if (size == job->code_size && memcmp(code, job->code, size) == 0)
        return false;
    job->code = code;
    job->code_size = size;
    job->analysis = NULL;
    return true;
}

static bool has_khronos_form(const char *extension)
{
    return strcmp(extension, "SPV_AMD_gcn_shader") == 0 ||
           strcmp(extension, "SPV_AMD_shader_ballot") == 0 ||
           strcmp(extension, "SPV_AMD_shader_trinary_minmax") == 0;
}

static const uint32_t *first_amd_declaration(const struct spvd_module *module)
{
    /* Some compilers import the instructions without declaring the extension. */
    SPVD_EACH_INST (module, inst, SPVD_HEADER_WORDS, module->section_ends[SPVD_SECTION_IMPORTS]) {
        uint32_t op = spvd_inst_op(inst);
        if ((op == SpvOpExtension || op == SpvOpExtInstImport) &&
            has_khronos_form(spvd_inst_string(inst, op == SpvOpExtension ? 1 : 2)))
            return inst;
    }
    return NULL;
}

/* The optimizer keeps these, but removes the extension that lets Vulkan have them. */
static bool list_uniform_group_operations(struct spvd_job *job)
{
    const struct spvd_module *module = job->analysis->module;
    uint32_t listed = job->sites.unchecked.count;
    SPVD_EACH_INST (module, inst, module->section_ends[SPVD_SECTION_GLOBALS], module->word_count)
        if (spvd_inst_op(inst) >= SpvOpGroupAll && spvd_inst_op(inst) <= SpvOpGroupSMax)
            list(job, inst, "SPIRV-Tools has no Khronos form for this group operation");
    return job->sites.unchecked.count > listed;
}

/* The optimizer leaves the capability Groups, which is now invalid, and declares an extension for
 * built-ins that SPIR-V 1.3 has without it. */
static void drop_stale_declarations(struct spvd_job *job)
{
    const struct spvd_module *module = spvd_job_analysis(job)->module;
    const uint32_t *ballot = spvd_has_capability(module, SpvCapabilitySubgroupBallotKHR)
                                 ? NULL
                                 : spvd_find_extension(module, "SPV_KHR_shader_ballot");
    uint32_t unneeded = ballot ? spvd_inst_offset(module, ballot) : 0;
    uint32_t *words = SPVD_NEW(job->context, uint32_t, module->word_count);
    uint32_t count = SPVD_HEADER_WORDS;
    memcpy(words, module->words, count * sizeof(*words));
    SPVD_EACH_INST (module, inst, SPVD_HEADER_WORDS, module->word_count) {
        if (spvd_inst_offset(module, inst) == unneeded ||
            (spvd_inst_op(inst) == SpvOpCapability && inst[1] == SpvCapabilityGroups))
            continue;
        memcpy(words + count, inst, spvd_inst_words(inst) * sizeof(*words));
        count += spvd_inst_words(inst);
    }
    job->code = words;
    job->code_size = count * sizeof(*words);
    job->analysis = NULL;
}

bool spvd_amd_to_khr(struct spvd_job *job)
{
    const uint32_t *declaration = first_amd_declaration(spvd_job_analysis(job)->module);
    if (!declaration || list_uniform_group_operations(job) ||
        !optimize(job, SPVD_OPTIMIZE_AMD_TO_KHR, declaration))
        return false;
    drop_stale_declarations(job);
    return true;
}

static const uint32_t *first_composite_input(const struct spvd_module *module)
{
    for (uint32_t i = 0; i < module->variables.count; i++) {
        const uint32_t *variable = spvd_def(module, module->variables.items[i]);
        uint32_t op = spvd_def_op(module, spvd_variable_type(module, variable[2]));
        if (variable[3] == SpvStorageClassInput && (op == SpvOpTypeArray || op == SpvOpTypeStruct))
            return variable;
    }
    return NULL;
}

bool spvd_dead_inputs(struct spvd_job *job)
{
    const struct spvd_module *module = spvd_job_analysis(job)->module;
    uint32_t vertex_count = 0;
    for (uint32_t i = 0; i < module->entry_points.count; i++)
        vertex_count += module->entry_points.items[i].model == SpvExecutionModelVertex;
    const uint32_t *input = vertex_count ? first_composite_input(module) : NULL;
    if (!input)
        return false;
    if (vertex_count == module->entry_points.count)
        return optimize(job, SPVD_OPTIMIZE_DEAD_INPUTS, input);
    /* The optimizer takes the first entry point's stage for that of every input. */
    list(job, input, "the module has entry points of other stages than vertex");
    return false;
}
