/* Where one test before a counted loop shows that none of its accesses can fail, a bare copy of the
 * loop does the work. The guarded loop then starts from where the copy ended, and so leaves at its
 * first test: what follows uses its values, and needs no repair. */
#ifndef SPVD_PASSES_GUARD_FAST_LOOPS_H
#define SPVD_PASSES_GUARD_FAST_LOOPS_H

#include "passes/guard/guard.h"

/* At the end of a block. If a counted loop follows, may run a bare copy of it, and says so. */
bool spvd_add_fast_loop(struct spvd_guard *g);
/* After a block, whose code starts at that word: has such a loop go on from its copy. */
void spvd_resume_fast_loop(struct spvd_guard *g, uint32_t first_word);

#endif
