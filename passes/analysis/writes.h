/* Where a function writes to the shader's own variables. */
#ifndef SPVD_PASSES_ANALYSIS_WRITES_H
#define SPVD_PASSES_ANALYSIS_WRITES_H

#include "passes/analysis/cfg.h"

/* A write through a parameter or a copied pointer is also listed under this. */
#define SPVD_ANY_VARIABLE UINT32_MAX

struct spvd_write {
    spvd_id variable; /* or parameter. Each call is also listed under 0. */
    uint32_t rpo;
    const uint32_t *inst; /* a store, a copy, or a call that is given the variable */
};

/* In the order of variables, and then of blocks. */
struct spvd_writes {
    const struct spvd_write *items;
    uint32_t count;
};

struct spvd_writes spvd_writes_of(struct spvd_analysis *analysis, const struct spvd_cfg *cfg);
/* Those to one variable, in the blocks whose rpo is from first up to end. */
struct spvd_writes spvd_writes_to(struct spvd_writes all, spvd_id variable, uint32_t first,
                                  uint32_t end);

/* Of two bases of pointers to the shader's own memory. */
bool spvd_may_alias(const struct spvd_module *module, spvd_id a, spvd_id b);

#endif
