/* A transform turns one module into another. It adds no check and needs no root. */
#ifndef SPVD_PASSES_TRANSFORM_H
#define SPVD_PASSES_TRANSFORM_H

#include "passes/site_table.h"

struct spvd_job {
    struct spvd_context *context;
    const struct spvd_request *request;
    /* The module so far, in this machine's byte order. A transform that changes it points these at
     * its output, in the arena, and sets module to NULL. */
    const uint32_t *code;
    size_t code_size;
    struct spvd_module *module; /* see spvd_job_module */
    /* What a transform leaves whole goes in the unchecked list, with the reason. */
    struct spvd_sites sites;
    uint64_t features; /* enum spvd_feature */
};

/* The code as read, which no analysis has touched yet. Whoever builds one on it sets job->module to
 * NULL, since analyses keep state in its tables. */
struct spvd_module *spvd_job_module(struct spvd_job *job);

bool spvd_amd_to_khr(struct spvd_job *job);
bool spvd_dead_inputs(struct spvd_job *job);
bool spvd_legalize(struct spvd_job *job);

#endif
