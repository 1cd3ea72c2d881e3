/* The built-in inputs that follow from a command's launch. */
#ifndef SPVD_PASSES_SUMMARY_BUILT_INS_H
#define SPVD_PASSES_SUMMARY_BUILT_INS_H

#include "passes/summary/values.h"

/* Any of these may be none. */
struct spvd_built_ins {
    spvd_symbol local[3], group[3], groups[3], global[3], local_index;
    spvd_symbol subgroup_size, lane, subgroups, subgroup;
    spvd_symbol vertex, instance;
};

struct spvd_built_ins spvd_built_ins_of(struct spvd_values *values,
                                        const struct spvd_entry_point *entry);
spvd_symbol spvd_built_in_symbol(const struct spvd_built_ins *all, uint32_t built_in,
                                 uint32_t component);

#endif
