/* Runs the passes of one request. */
#include "passes/passes.h"

#include <stdio.h>

#include "passes/analysis/calls.h"
#include "passes/analysis/early_tests.h"
#include "passes/analysis/mappings.h"
#include "passes/guard/walk.h"
#include "passes/shadow/engine.h"
#include "passes/summary/summary.h"
#include "passes/transforms/transforms.h"

#define KNOWN_REQUEST_FLAGS                                                                        \
    ((uint32_t)SPVD_REQUEST_REFLECT_LAYOUT | SPVD_REQUEST_NO_HANG_REPORTS |                        \
     SPVD_REQUEST_EARLY_FRAGMENT_TESTS | SPVD_REQUEST_DISASSEMBLE |                                \
     SPVD_REQUEST_EARLY_DESPITE_DISCARD | SPVD_REQUEST_ZERO_OUTPUTS | SPVD_REQUEST_NO_REPORTS |    \
     SPVD_REQUEST_WHOLE_LOOPS | SPVD_REQUEST_OFF_BY_STATES | SPVD_REQUEST_SLOW_COMPILER |          \
     SPVD_REQUEST_SWITCH_UNIFORM_ARRAYS | SPVD_REQUEST_SUBGROUP_BALLOTS |                          \
     SPVD_REQUEST_SUBGROUP_ARITHMETIC | SPVD_REQUEST_BOUND_HEAPS | SPVD_REQUEST_SUMMARY |          \
     SPVD_REQUEST_LEAVE_OUT_PROVABLE)
#define KNOWN_ROBUSTNESS (2u * SPVD_ROBUST_NULL_DESCRIPTORS - 1)
/* With any of Vulkan's own, which a shim passes on as it gets them. */
#define KNOWN_BINDING_FLAGS (0xffffu | SPVD_BINDING_OPAQUE)

#define SPVD_EACH_CHECK(name, enumerator, bit, groups, needs)                                      \
    extern const struct spvd_hooks spvd_##name##_hooks;
#include <spvd/checks.def>

/* In the order that they run in, whatever the request's. The checks all run at once. */
static const struct pass {
    const char *name;
    uint32_t groups;
    bool follows_checks;
    struct spvd_checker checker;
    bool (*transform)(struct spvd_job *job); /* returns whether it changed the module */
} passes[] = {
    { "amd-to-khr", .transform = spvd_amd_to_khr },
    { "dead-inputs", .transform = spvd_dead_inputs },
#define SPVD_EACH_CHECK(name, enumerator, bit, groups, needs)                                      \
    { #name, groups, .checker = { bit, needs, &spvd_##name##_hooks } },
#include <spvd/checks.def>
    { "legalize", .follows_checks = true, .transform = spvd_legalize },
};
_Static_assert(ARRAY_LEN(passes) <= 32, "a bit for each pass");

static bool is_named(const char *name, const char *start, size_t length)
{
    return *name == *start && strncmp(name, start, length) == 0 && name[length] == 0;
}

static _Noreturn void refuse(struct spvd_context *context, const char *start, size_t length)
{
    char names[256] = "all";
    for (size_t i = 0; i < ARRAY_LEN(passes); i++) {
        size_t used = strlen(names);
        snprintf(names + used, sizeof(names) - used, ", %s", passes[i].name);
    }
    spvd_fail(context, SPVD_ERROR_ARGUMENT, "unknown pass '%.*s'; the passes are %s",
              (int)MIN(length, 64), start, names);
}

/* A bit for each pass that a request's list names. */
static uint32_t select_passes(struct spvd_context *context, const char *list)
{
    uint32_t chosen = 0;
    for (const char *at = list ? list : SPVD_DEFAULT_PASSES; *at;) {
        size_t length = strcspn(at, ", ");
        bool is_all = is_named("all", at, length);
        uint32_t named = 0;
        for (size_t i = 0; i < ARRAY_LEN(passes); i++)
            if (is_all ? passes[i].groups & SPVD_GROUP_ALL : is_named(passes[i].name, at, length))
                named |= 1u << i;
        if (length && !named)
            refuse(context, at, length);
        chosen |= named;
        at += MAX(length, 1);
    }
    return chosen;
}

static bool run_transforms(struct spvd_job *job, uint32_t chosen, bool after_checks)
{
    bool changed = false;
    for (size_t i = 0; i < ARRAY_LEN(passes); i++)
        if (chosen >> i & 1 && passes[i].transform && passes[i].follows_checks == after_checks)
            changed |= passes[i].transform(job);
    return changed;
}

/* The result's flags that tell how its entry points may be drawn. */
static uint32_t describe_entries(struct spvd_analysis *analysis, bool is_instrumented)
{
    const struct spvd_module *module = analysis->module;
    uint32_t flags = SPVD_RESULT_REPEATABLE;
    for (uint32_t i = 0; i < module->entry_points.count; i++) {
        const struct spvd_entry_point *entry = &module->entry_points.items[i];
        if (!spvd_calls_of(analysis)->chosen[i])
            continue;
        if (spvd_discards(module, entry))
            flags |= SPVD_RESULT_DISCARDS;
        if (!spvd_is_repeatable(module, entry))
            flags &= ~(uint32_t)SPVD_RESULT_REPEATABLE;
        else if (is_instrumented && spvd_tests_of(analysis, entry) == SPVD_TESTS_MADE_LATE)
            flags |= SPVD_RESULT_LATE_TESTS;
    }
    return flags;
}

/* Also lists the variables, which a request without a check may be after. */
static bool run_checks(struct spvd_job *job, uint32_t chosen)
{
    struct spvd_analysis *analysis = spvd_job_analysis(job);
    /* The engine of shadows comes first, so that it sees each instruction before any is dropped. */
    struct spvd_checker all[1 + ARRAY_LEN(passes)] = { { .hooks = &spvd_shadow_hooks } };
    struct spvd_checker *checkers = all + 1;
    uint32_t count = 0;
    bool reports = !(job->request->flags & SPVD_REQUEST_NO_REPORTS);
    for (size_t i = 0; i < ARRAY_LEN(passes); i++)
        if (chosen >> i & 1 && !passes[i].transform &&
            (reports || passes[i].checker.needs & SPVD_NEEDS_FAULTS))
            checkers[count++] = passes[i].checker;
    bool traces = false;
    for (uint32_t i = 0; i < count; i++)
        traces |= reports && checkers[i].hooks->tracing;
    checkers -= traces;
    count += traces;
    spvd_calls_of(analysis); /* for its errors */
    spvd_sites_list_resources(&job->sites, spvd_resources_of(analysis),
                              job->request->flags & SPVD_REQUEST_REFLECT_LAYOUT);
    const bool lacks_root = spvd_uses_heaps(job->request) &&
                            spvd_reads_root_bytes(analysis, spvd_resources_of(analysis));
    struct spvd_builder *b =
        count && !lacks_root ? spvd_guard_run(analysis, &job->sites, checkers, count) : NULL;
    job->flags = describe_entries(analysis, b) | (lacks_root ? SPVD_RESULT_READS_ROOT_BYTES : 0);
    if (!b)
        return false;
    job->code = spvd_builder_finish(b, &job->code_size);
    job->analysis = NULL;
    job->features |= b->features;
    if (job->request->flags & SPVD_REQUEST_SWITCH_UNIFORM_ARRAYS)
        spvd_switch_uniform_arrays(job);
    return true;
}

/* The checks run first, to say which sites there are. They change the module's tables as they go,
 * so the summary reads it anew. */
static bool run_checks_with_summary(struct spvd_job *job, uint32_t chosen)
{
    struct spvd_job again = *job;
    const bool has_sites = run_checks(job, chosen);
    const uint32_t flags = job->request->flags;
    if (!has_sites || !(flags & (SPVD_REQUEST_SUMMARY | SPVD_REQUEST_LEAVE_OUT_PROVABLE)) ||
        !spvd_may_have_summary(job->request, &job->sites))
        return has_sites;
    again.analysis = NULL;
    const struct spvd_map provable = spvd_summarize(spvd_job_analysis(&again), &job->sites);
    if (!(flags & SPVD_REQUEST_LEAVE_OUT_PROVABLE) || provable.count == 0)
        return true;
    *job = again;
    spvd_sites_forget_strings(&job->sites);
    job->analysis->left_out = provable;
    return run_checks(job, chosen);
}

static void refuse_unknown(struct spvd_job *job, const char *field, uint32_t unknown)
{
    if (unknown)
        spvd_fail(job->context, SPVD_ERROR_UNSUPPORTED,
                  "%s holds 0x%x, which this spvd does not know", field, unknown);
}

/* To ignore a newer client's option would give it code that it does not expect. */
static void check_options(struct spvd_job *job)
{
    const struct spvd_request *request = job->request;
    refuse_unknown(job, "the request's flags", request->flags & ~KNOWN_REQUEST_FLAGS);
    refuse_unknown(job, "the request's robustness", request->robustness & ~KNOWN_ROBUSTNESS);
    if (request->root_kind > SPVD_ROOT_PUSH_DATA)
        refuse_unknown(job, "the request's root_kind", request->root_kind);
    for (size_t i = 0; i < request->binding_count; i++) {
        const struct spvd_binding *binding = &request->bindings[i];
        refuse_unknown(job, "a binding's flags", binding->flags & ~KNOWN_BINDING_FLAGS);
        for (size_t k = 0; k < ARRAY_LEN(binding->reserved); k++)
            refuse_unknown(job, "a binding's reserved word", binding->reserved[k]);
    }
}

static void run(struct spvd_job *job, struct spvd_product *out)
{
    const struct spvd_request *request = job->request;
    check_options(job);
    uint32_t chosen = select_passes(job->context, request->passes);
    if (request->flags & SPVD_REQUEST_REFLECT_LAYOUT && request->binding_count)
        spvd_fail(job->context, SPVD_ERROR_ARGUMENT,
                  "the request has a layout, and also asks to read one from the module");
    const struct spvd_module *module = spvd_job_analysis(job)->module;
    job->code = module->words;

    /* A graph of tensor operations has no entry point of a shader, and comes back as it is. */
    bool changed = false;
    if (module->entry_points.count) {
        changed = run_transforms(job, chosen, false);
        changed |= run_checks_with_summary(job, chosen);
        changed |= run_transforms(job, chosen, true);
    }
    const struct spvd_site_table *sites = spvd_sites_finish(&job->sites);
    *out = (struct spvd_product){
        .code = job->code,
        .code_size = job->code_size,
        .sites = sites,
        .features = job->features,
        .flags = job->flags,
        .unchanged = !changed,
    };
}

/* Apart from its caller, so that nothing that the jump may clobber is read after it. */
static __attribute__((noinline)) void run_or_escape(struct spvd_job *job, struct spvd_product *out)
{
    if (setjmp(job->context->escape) == 0)
        run(job, out);
}

int spvd_passes_run(const struct spvd_request *request, uint64_t shader_id,
                    struct spvd_arena *arena, struct spvd_product *out, struct spvd_error *error)
{
    struct spvd_context context = { .arena = arena, .error = error };
    struct spvd_job job = {
        .context = &context,
        .request = request,
        .code = request->code,
        .code_size = request->code_size,
        .sites = { .context = &context, .header.shader_id = shader_id },
    };
    run_or_escape(&job, out);
    return context.status;
}
