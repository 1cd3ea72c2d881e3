/* A shader's summary: when each site is safe, in terms of what the host knows of a command. */
#ifndef SPVD_PASSES_SUMMARY_SUMMARY_H
#define SPVD_PASSES_SUMMARY_SUMMARY_H

#include "passes/runtime/site_table.h"

bool spvd_may_have_summary(const struct spvd_request *request, const struct spvd_sites *sites);

/* Adds it to the sites that the checks have listed for the same module, and marks those that it
 * covers. An instruction's sites are provable all or none. Returns those instructions, by their
 * word offsets. */
struct spvd_map spvd_summarize(struct spvd_analysis *analysis, struct spvd_sites *sites);

#endif
