/* A compiler may split a load or store of a whole struct or array into one for each member. */
#ifndef SPVD_PASSES_ANALYSIS_SPLIT_H
#define SPVD_PASSES_ANALYSIS_SPLIT_H

#include "passes/analysis/access.h"

/* Whether two accesses of one block, with no other between them, are for neighbouring members of
 * one whole. share_line says that one marker gives both their line. */
bool spvd_continues_split(const struct spvd_module *module, const struct spvd_access *before,
                          const struct spvd_access *next, bool share_line);

#endif
