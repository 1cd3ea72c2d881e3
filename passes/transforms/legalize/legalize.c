/* The pass `legalize`: every index into an array of storage blocks or images becomes a constant, as
 * GLSL ES demands. Counted loops are unrolled a level at a time, and switches do the rest. */
#include "passes/transforms/legalize/arrays.h"
#include "passes/transforms/legalize/loops.h"
#include "passes/transforms/legalize/rewrite.h"
#include "passes/transforms/legalize/trace.h"
#include "passes/transforms/transforms.h"

#define MAX_LEVELS 16u
#define MAX_COPIES 4096u
#define MAX_UNROLLED_WORDS (1u << 20)

static void decline(struct spvd_sites *sites, struct spvd_site row, struct spvd_reference *chain)
{
    const struct spvd_reference *group = spvd_group_of(chain), *root = chain->root;
    const struct spvd_reference *variable = root->path_count ? root->paths[0]->variable : root;
    const char *reason = group->problem;
    if (variable && variable->culprit == variable)
        reason = variable->problem;
    else if (group->culprit && group->culprit != variable && root == variable)
        reason = "it shares a parameter or a choice with an array that is left whole";
    for (uint32_t i = 0; variable && i < sites->variables.count; i++)
        if (sites->variables.items[i].id == variable->id)
            row.variable = i;
    spvd_sites_decline(sites, row, reason);
}

/* Returns how many dynamic chains that leaves to be rewritten. */
static uint32_t list_left_whole(struct spvd_job *job, const struct spvd_trace *trace)
{
    const struct spvd_module *module = trace->module, *original = NULL;
    const uint32_t *marker = NULL;
    spvd_id function = 0;
    uint32_t left = 0;
    for (uint32_t i = 0, walked = module->section_ends[SPVD_SECTION_GLOBALS];
         i < trace->dynamic_chains.count; i++) {
        struct spvd_reference *chain = trace->dynamic_chains.items[i];
        if (!spvd_group_of(chain)->problem) {
            left++;
            continue;
        }
        uint32_t at = spvd_inst_offset(module, chain->inst);
        SPVD_EACH_INST (module, inst, walked, at) {
            function = spvd_inst_op(inst) == SpvOpFunction ? inst[2] : function;
            marker = spvd_line_after(module, inst, marker);
        }
        walked = at;
        /* Earlier passes move instructions, but keep their ids. */
        if (!original)
            original =
                module->words == job->request->code
                    ? module
                    : spvd_module_read(job->context, job->request->code, job->request->code_size);
        struct spvd_site row = spvd_sites_row(&job->sites, module, chain->inst);
        row.word_offset = spvd_info(original, chain->id)->def;
        row.function = spvd_sites_quote(&job->sites, spvd_name_of(module, function));
        if (marker)
            spvd_sites_locate(&job->sites, job->analysis, marker, &row);
        decline(&job->sites, row, chain);
    }
    return left;
}

static bool fix_indices(struct spvd_job *job, enum spvd_arrays arrays, uint32_t limit,
                        struct spvd_unroll_budget budget)
{
    if (!spvd_may_index_dynamically(spvd_job_analysis(job)->module, arrays))
        return false;
    struct spvd_trace *trace = spvd_trace_module(job->analysis, arrays, limit);
    if (list_left_whole(job, trace) == 0)
        return false;

    for (uint32_t level = 0;; level++) {
        const struct spvd_module *module = trace->module;
        struct spvd_builder *b = spvd_builder_create(module);
        if (level == MAX_LEVELS)
            budget.words = 0;
        bool goes_on = false;
        for (uint32_t i = 0; i < module->functions.count; i++)
            goes_on |= spvd_loops_fold(b, trace, &module->functions.items[i], &budget);
        if (!goes_on)
            spvd_rewrite_module(b, trace);
        job->code = spvd_builder_finish(b, &job->code_size);
        job->features |= b->features;
        job->analysis = NULL;
        if (!goes_on)
            return true;
        trace = spvd_trace_module(spvd_job_analysis(job), arrays, limit);
    }
}

bool spvd_legalize(struct spvd_job *job)
{
    const struct spvd_request *request = job->request;
    const struct spvd_unroll_budget budget = {
        .copies = request->unroll_budget ? MIN(request->unroll_budget, MAX_COPIES)
                                         : SPVD_DEFAULT_UNROLL_BUDGET,
        .words = MAX_UNROLLED_WORDS,
    };
    return fix_indices(job, SPVD_STORAGE_ARRAYS,
                       request->array_limit ? request->array_limit : SPVD_DEFAULT_ARRAY_LIMIT,
                       budget);
}

bool spvd_switch_uniform_arrays(struct spvd_job *job)
{
    return fix_indices(job, SPVD_UNIFORM_ARRAYS, SPVD_DEFAULT_ARRAY_LIMIT,
                       (struct spvd_unroll_budget){ .copies = 1 });
}
