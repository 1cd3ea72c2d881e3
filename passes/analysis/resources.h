/* The module's descriptor variables, matched against the request's layout. */
#ifndef SPVD_PASSES_ANALYSIS_RESOURCES_H
#define SPVD_PASSES_ANALYSIS_RESOURCES_H

#include "passes/analysis/declarations.h"

/* Checks the request's layout, or reads one from the module. */
struct spvd_resources *spvd_resources_of(struct spvd_analysis *analysis);

/* Call it when a chosen entry point uses the resource. Fails if the layout does not fit it. */
void spvd_resource_use(struct spvd_resources *resources, struct spvd_resource *resource,
                       const uint32_t *user);

/* That binding of the layout, or for UINT32_MAX the first of the set; else NULL, as always
 * under heaps, which have no layout. */
const struct spvd_binding *spvd_binding_of(const struct spvd_resources *resources, uint32_t set,
                                           uint32_t binding);
/* Whether the layout or the module has such a one. */
bool spvd_binding_is_taken(const struct spvd_resources *resources, uint32_t set, uint32_t binding);

#endif
