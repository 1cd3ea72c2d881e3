/* A driver copies a tensor's decode function for each element, and every guard in it. But the load
 * has checked whole blocks, and runs only if they fit, so a read that stays in its block needs no
 * guard of its own. It is still a site: one that its load answers for. */
#ifndef SPVD_PASSES_GUARD_BLOCK_READS_H
#define SPVD_PASSES_GUARD_BLOCK_READS_H

#include "passes/guard/guard.h"

/* On entering a decode function: whether some access to its block has a guard of its own. */
bool spvd_block_needs_guards(struct spvd_guard *g, spvd_id block);
/* Lists an instruction as a site if it reads within the block, and says whether it does. */
bool spvd_list_covered_read(struct spvd_guard *g, const uint32_t *inst);
/* Whether an instruction is a tensor load on whose guard such reads rely. */
bool spvd_covers_reads(const struct spvd_guard *g, const uint32_t *inst);

/* For blocks whose size is specialized. These come after the hooks of every check. */
extern const struct spvd_hooks spvd_block_read_hooks;

#endif
