#include "lean.h"

#include "client/lib/result.h"
#include "client/run/settings.h"

/* A program that would rather have no pipeline than wait for one will not wait in a draw either.
 * Generated commands name the pipeline that must be bound. */
static bool may_compile_later(const struct pipeline_call *call, const struct pipeline_parts *parts)
{
    const struct device_commands *next = &call->gpu->next;
    return !call->instrumenter->compiles_ahead &&
           !(pipeline_flags(parts) & VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT) &&
           !next->CmdExecuteGeneratedCommandsEXT && !next->CmdExecuteGeneratedCommandsNV;
}

/* A library is compiled ahead, so that no draw has to wait. */
static bool is_whole(const struct pipeline_call *call, const struct pipeline_parts *parts)
{
    return call->point != POINT_RAY_TRACING &&
           !(pipeline_flags(parts) & VK_PIPELINE_CREATE_LIBRARY_BIT_KHR) &&
           !(parts->libraries && parts->libraries->libraryCount > 0);
}

/* lean starts as a copy of the stage's source, and ends with its own result. */
static bool leave_out_provable(struct instrumenter *instrumenter, const struct layout *layout,
                               struct shader_source *lean)
{
    struct spvd_result *full = lean->result;
    const struct spvd_site_table *table = spvd_result_sites(full);
    const uint32_t provable = count_provable_sites(table);
    lean->result = NULL;
    if (provable == table->sites.count) {
        lean->outcome.result_flags &= ~(uint32_t)SPVD_RESULT_LATE_TESTS;
        return true;
    }
    if (provable == 0)
        return (lean->result = spvd_result_share(full));
    lean->flags = (lean->flags & ~(uint32_t)SPVD_REQUEST_SUMMARY) | SPVD_REQUEST_LEAVE_OUT_PROVABLE;
    return (lean->result = shader_instrument_lean(instrumenter, layout, lean, full));
}

static bool replace_results(struct instrumenter *instrumenter, const struct layout *layout,
                            struct shader_source *sources, uint32_t count, struct recipe *recipe)
{
    struct shader_source lean[MOST_STAGES] = { { 0 } };
    bool has_all = true;
    for (uint32_t i = 0; has_all && i < count; i++) {
        if (sources[i].result && !(recipe->results[i] = result_hold(sources[i].result))) {
            has_all = false;
        } else {
            lean[i] = sources[i];
            recipe->outcomes[i] = sources[i].outcome;
            has_all = !lean[i].result || leave_out_provable(instrumenter, layout, &lean[i]);
        }
    }
    for (uint32_t i = 0; i < count; i++) {
        spvd_result_free(has_all ? sources[i].result : lean[i].result);
        if (has_all)
            sources[i] = lean[i];
    }
    return has_all;
}

void lean_plan(const struct pipeline_call *call, const void *info,
               const struct pipeline_parts *parts, struct shader_source *sources,
               struct executable *executable)
{
    const bool is_budgeted = settings.budget > 0;
    if (settings.proofs == PROOFS_OFF || !is_whole(call, parts) || is_budgeted != !!call->recipe)
        return;
    struct provers *provers = provers_create(parts, sources);
    if (provers && is_budgeted) {
        executable->provers = provers;
        return;
    }
    /* Two compilations may come of it, which a few checks less do not repay. */
    struct recipe *recipe = provers && provers->cover_most && may_compile_later(call, parts)
                                ? recipe_create(call, info, parts)
                                : NULL;
    const bool is_lean = recipe && settings.proofs == PROOFS_ON &&
                         replace_results(call->instrumenter, executable->layout, sources,
                                         parts->stage_count, recipe);
    if (is_lean || (recipe && settings.proofs == PROOFS_VERIFY))
        executable->provers = provers;
    else
        provers_destroy(provers);
    if (is_lean) {
        recipe->has_results = true;
        executable->recipe = recipe;
        return;
    }
    recipe_unpin(recipe);
    recipe_free(recipe);
}
