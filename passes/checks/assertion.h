/* The assertions of <spvd/assert.inc>: a DebugPrintf, and directly after it one that marks it. A
 * false one is a fault, so that repeats take no room and no other message can crowd it out. */
#ifndef SPVD_PASSES_CHECKS_ASSERTION_H
#define SPVD_PASSES_CHECKS_ASSERTION_H

#include "passes/guard/guard.h"

/* Both take a DebugPrintf. */
bool spvd_is_assertion_mark(const struct spvd_module *module, const uint32_t *print);
bool spvd_is_assertion(const struct spvd_module *module, const uint32_t *print);

/* At the cursor. Words that do not all fit in a record are all left out. */
void spvd_report_assertion(struct spvd_guard *g, spvd_id site, const struct spvd_words *words);

#endif
