/* A transform turns one module into another. It adds no check and needs no root. */
#ifndef SPVD_PASSES_TRANSFORMS_TRANSFORMS_H
#define SPVD_PASSES_TRANSFORMS_TRANSFORMS_H

#include "passes/runtime/site_table.h"

struct spvd_job {
    struct spvd_context *context;
    const struct spvd_request *request;
    /* The module so far, in this machine's byte order. A pass that changes it points these at its
     * output, in the arena, and sets analysis to NULL. */
    const void *code;
    size_t code_size;
    struct spvd_analysis *analysis;
    /* What a transform leaves whole goes in the unchecked list, with the reason. */
    struct spvd_sites sites;
    uint64_t features; /* enum spvd_feature */
    uint32_t flags;    /* of its product */
};

static inline struct spvd_analysis *spvd_job_analysis(struct spvd_job *job)
{
    if (!job->analysis) {
        job->analysis = SPVD_NEW(job->context, struct spvd_analysis, 1);
        job->analysis->module = spvd_module_read(job->context, job->code, job->code_size);
        job->analysis->request = job->request;
    }
    return job->analysis;
}

bool spvd_amd_to_khr(struct spvd_job *job);
bool spvd_dead_inputs(struct spvd_job *job);
bool spvd_legalize(struct spvd_job *job);
/* What legalize does for storage arrays, for those of uniform blocks, with no loop unrolled. */
bool spvd_switch_uniform_arrays(struct spvd_job *job);

#endif
