/* Emits, before a counted loop, the least and the most that its values can be. */
#ifndef SPVD_PASSES_GUARD_INTERVALS_H
#define SPVD_PASSES_GUARD_INTERVALS_H

#include "passes/analysis/counted.h"
#include "passes/guard/guard.h"

enum spvd_bound { SPVD_LEAST, SPVD_MOST };

/* A value is start plus at most width. That sum may wrap, so it can stand for signed numbers too.
 */
struct spvd_interval {
    spvd_id start;
    spvd_id width; /* or 0 for an unchanging value */
};

struct spvd_intervals {
    struct spvd_guard *g;
    const struct spvd_counted_loop *loop;
    spvd_id early[SPVD_MAX_LOOP_INSTRUCTIONS];
    struct spvd_interval known[SPVD_MAX_LOOP_INSTRUCTIONS];
    spvd_id later_rounds;
    spvd_id overflow; /* a word; the bounds hold only if it is zero. May be 0. */
};

/* An unchanging value, at the cursor. */
spvd_id spvd_early_value(struct spvd_intervals *intervals, spvd_id id);
/* Of a value that spvd_has_bounds, as an unsigned word, over the rounds that pass the test. */
spvd_id spvd_bound_of(struct spvd_intervals *intervals, spvd_id id, enum spvd_bound bound);
/* How many rounds follow the first. Where the loop has none at all, it may be anything. */
spvd_id spvd_later_rounds(struct spvd_intervals *intervals);
/* As spvd_wide_math, whose high word counts as an overflow. */
spvd_id spvd_exact(struct spvd_intervals *intervals, uint32_t op, spvd_id left, spvd_id right);
void spvd_add_overflow(struct spvd_intervals *intervals, spvd_id word);

#endif
