/* The passes `amd-to-khr` and `dead-inputs`. The optimizer is slow, so it sees only the modules
 * that it might change. */
#include <stdio.h>
#include <string.h>

#include "passes/optimizer/optimizer.h"
#include "passes/transform.h"

static void list(struct spvd_job *job, const uint32_t *inst, const char *reason)
{
    struct spvd_site row = {
        .word_offset = spvd_inst_offset(job->module, inst),
        .result_id = spvd_inst_result(inst),
        .variable = SPVD_NO_VARIABLE,
    };
    row.opcode = spvd_sites_opcode(&job->sites, spvd_inst_op(inst));
    row.reason = spvd_sites_string(&job->sites, reason);
    *SPVD_APPEND(job->context, job->sites.unchecked) = row;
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
    job->module = NULL;
    return true;
}

bool spvd_amd_to_khr(struct spvd_job *job)
{
    static const char *const extensions[] = { "SPV_AMD_gcn_shader", "SPV_AMD_shader_ballot",
                                              "SPV_AMD_shader_trinary_minmax" };
    for (size_t i = 0; i < ARRAY_LEN(extensions); i++) {
        const uint32_t *extension = spvd_find_extension(spvd_job_module(job), extensions[i]);
        if (extension)
            return optimize(job, SPVD_OPTIMIZE_AMD_TO_KHR, extension);
    }
    return false;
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
    const struct spvd_module *module = spvd_job_module(job);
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
