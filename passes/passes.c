/* Runs the passes of one request. */
#include "passes/passes.h"

#include "passes/guard/guard.h"

#define KNOWN_REQUEST_FLAGS                                                                        \
    ((uint32_t)SPVD_REQUEST_REFLECT_LAYOUT | SPVD_REQUEST_EARLY_FRAGMENT_TESTS |                   \
     SPVD_REQUEST_DISASSEMBLE)
#define KNOWN_ROBUSTNESS (2u * SPVD_ROBUST_COOPERATIVE_MATRICES - 1)
/* With any of Vulkan's own, which a shim passes on as it gets them. */
#define KNOWN_BINDING_FLAGS (0xffffu | SPVD_BINDING_OPAQUE)

static bool transform(struct spvd_job *job, const struct spvd_selection *selection,
                      enum spvd_phase phase)
{
    bool changed = false;
    for (uint32_t i = 0; i < selection->count; i++)
        if (selection->passes[i]->phase == phase)
            changed |= selection->passes[i]->transform(job);
    return changed;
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
    if (request->root_kind > SPVD_ROOT_PUSH_CONSTANT)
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
    struct spvd_selection selection = spvd_passes_select(job->context, request->passes);
    if (request->flags & SPVD_REQUEST_REFLECT_LAYOUT && request->binding_count)
        spvd_fail(job->context, SPVD_ERROR_ARGUMENT,
                  "the request has a layout, and also asks to read one from the module");
    const struct spvd_module *module = spvd_job_analysis(job)->module;
    job->code = module->words;

    /* A graph of tensor operations has no entry point of a shader, and comes back as it is. */
    bool changed = false;
    if (module->entry_points.count) {
        changed = transform(job, &selection, SPVD_BEFORE_CHECKS);
        changed |= spvd_guard_run(job, &selection);
        changed |= transform(job, &selection, SPVD_AFTER_CHECKS);
    }
    const struct spvd_site_table *sites = spvd_sites_finish(&job->sites);
    *out = (struct spvd_product){
        .code = job->code,
        .code_size = job->code_size,
        .sites = sites,
        .features = job->features,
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
