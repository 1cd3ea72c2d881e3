/* Spells out what an access touches as its source does, such as args.lists[].tail[]. */
#ifndef SPVD_PASSES_GUARD_DESCRIBE_H
#define SPVD_PASSES_GUARD_DESCRIBE_H

#include "passes/guard/guard.h"

/* Adds the variable, the path and the strides. */
void spvd_site_describe(struct spvd_guard *g, const struct spvd_origin *origin,
                        struct spvd_site *site);
/* The same after a probe's checks, whose record then also gets the path's run-time indices. */
void spvd_probe_describe(struct spvd_guard *g, struct spvd_probe *probe);
/* Of an address of constant size: the indices that its record may get, or 0 for each. */
void spvd_path_indices(struct spvd_guard *g, const struct spvd_origin *origin,
                       spvd_id indices[SPVD_PATH_INDICES]);
/* The value that takes such an index, unless its check needs that. */
static inline enum spvd_value spvd_path_index_value(uint32_t number)
{
    return number == 0 ? SPVD_VALUE_COUNT : SPVD_VALUE_SIZE;
}
/* The pointer from which this one was made by adding to it as an integer, or else itself. */
spvd_id spvd_base_pointer(const struct spvd_module *module, spvd_id pointer);

#endif
