/* Gives each chosen entry point a new function: the prologue, the original, and then the reports.
 * However the original returns, it comes back to one point. A lone entry point with one return
 * needs no such wrapper, which spares the driver from inlining the whole shader. */
#ifndef SPVD_PASSES_GUARD_ENTRY_H
#define SPVD_PASSES_GUARD_ENTRY_H

#include "passes/guard/guard.h"

/* Whether the function of the current cfg can take the prologue and the reports itself. */
bool spvd_needs_no_wrapper(const struct spvd_guard *g, const struct spvd_function *function);
/* Has each chosen entry point start with the prologue. It comes last. */
void spvd_entries_complete(struct spvd_guard *g);

#endif
