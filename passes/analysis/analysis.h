/* The answers about one module that are kept. Each belongs to the file of its name, which works it
 * out on the first request, and holds until the module changes. The other files of this folder keep
 * nothing: they answer anew for each instruction, loop or entry point that they are asked about. */
#ifndef SPVD_PASSES_ANALYSIS_ANALYSIS_H
#define SPVD_PASSES_ANALYSIS_ANALYSIS_H

#include "passes/ir/module.h"

struct spvd_analysis {
    struct spvd_module *module;
    const struct spvd_request *request;
    struct spvd_map left_out; /* by word offset: the instructions whose checks the host proves */
    struct spvd_calls *calls;
    struct spvd_decoders *decoders;
    struct spvd_demand *demands[2]; /* by kind */
    struct spvd_locals *locals;
    struct spvd_resources *resources;
    struct spvd_sources *sources;
    struct spvd_subgroups *subgroups;
    struct spvd_sync *sync;
    struct spvd_uniformity *uniformity;
    struct spvd_workgroup *workgroup;
    struct spvd_map *halves;                /* by id */
    struct spvd_struct_layout **layouts;    /* by type */
    uint32_t *scalar_counts;                /* by type */
    struct spvd_origin **origins;           /* by id */
    SPVD_LIST(spvd_id) unresolved;          /* ids whose origins wait for those of their operands */
    bool *barriers_ahead;                   /* by block, in exits.c */
    struct spvd_cfg *cfgs;                  /* by function */
    struct spvd_branches *branches;         /* by function */
    struct spvd_terms *terms;               /* by function */
    struct spvd_value_ranges *value_ranges; /* by function */
    struct spvd_map *choices;               /* by word offset */
    struct spvd_writes *writes;             /* by function */
};

static inline bool spvd_is_left_out(const struct spvd_analysis *analysis, const uint32_t *inst)
{
    return analysis->left_out.count &&
           spvd_map_get(&analysis->left_out, spvd_inst_offset(analysis->module, inst));
}

#endif
