/* Follows an entry point through its branches, loops and calls, each once. */
#ifndef SPVD_PASSES_SUMMARY_WALK_H
#define SPVD_PASSES_SUMMARY_WALK_H

#include "passes/analysis/analysis.h"
#include "passes/summary/graph.h"

/* checks has, by word offset, those of each instruction's sites. False if the module is too
 * tangled: its calls multiply, or a pointer to a variable gets out of sight. */
bool spvd_summary_walk(struct spvd_graph *graph, struct spvd_analysis *analysis,
                       const struct spvd_entry_point *entry, struct spvd_map checks);

#endif
