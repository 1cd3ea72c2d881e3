/* Reads that one block makes one after another, and that could as well be made at the first. */
#ifndef SPVD_PASSES_ANALYSIS_READ_RUNS_H
#define SPVD_PASSES_ANALYSIS_READ_RUNS_H

#include "passes/ir/module.h"

#define SPVD_MAX_RUN_READS 32u
#define SPVD_MAX_RUN_LENGTH 256u

/* The instructions from the first read to the last. */
struct spvd_read_run {
    struct spvd_run_inst {
        const uint32_t *inst, *line;
        enum spvd_run_role {
            SPVD_RUN_STAYS,
            SPVD_RUN_MAY_MOVE,
            SPVD_RUN_MOVES, /* before all reads, since the pointer of one needs it */
            SPVD_RUN_READS,
        } role;
    } insts[SPVD_MAX_RUN_LENGTH];
    uint32_t count, read_count;
    bool *ran_early; /* by id: it went with an earlier run, and so comes before this one */
};

typedef bool spvd_read_filter(void *user, const uint32_t *load);

/* Takes the loads that the filter accepts, from one of those on. That is on the given line. */
void spvd_read_run_find(struct spvd_read_run *run, const struct spvd_module *module,
                        const struct spvd_block *block, const uint32_t *first, const uint32_t *line,
                        spvd_read_filter *accepts, void *user);

#endif
