/* What must hold before a counted loop, so that a copy of it may run with no checks. The checks are
 * asked twice: whether one test can show it, and then to emit that test. */
#ifndef SPVD_PASSES_GUARD_FORECAST_H
#define SPVD_PASSES_GUARD_FORECAST_H

#include "passes/guard/intervals.h"

struct spvd_forecast {
    const struct spvd_counted_loop *loop;
    uint32_t rpo;                     /* of the instruction that is asked about */
    struct spvd_intervals *intervals; /* NULL the first time, when nothing may be emitted */
    bool is_refused;
    spvd_id holds; /* a condition, or 0 for true */
};

/* How far a copy has come. */
struct spvd_copied {
    const struct spvd_counted_loop *loop;
    const spvd_id *copies; /* by instruction: its result in the copy */
    uint32_t index;
    bool is_emitted;
};

static inline void spvd_visit_copy(struct spvd_guard *g, struct spvd_copied at)
{
    for (uint32_t i = 0; i < g->checker_count; i++)
        if (g->checkers[i].hooks->in_copy)
            g->checkers[i].hooks->in_copy(g, &at);
}

/* Whether a value that the block at rpo uses has bounds that can be worked out before the loop. */
static inline bool spvd_is_foreseeable(const struct spvd_counted_loop *loop, spvd_id value,
                                       uint32_t rpo)
{
    /* Before the test, the counter has no limit yet. */
    return spvd_has_bounds(loop, value) &&
           (rpo > loop->test_rpo || spvd_change_of(loop, value) == SPVD_UNCHANGING);
}

/* That bound of a value, as an unsigned word. It is 0 the first time, and for a value without
 * bounds, which refuses the loop. */
static inline spvd_id spvd_foresee_bound(struct spvd_forecast *forecast, spvd_id value,
                                         enum spvd_bound bound)
{
    forecast->is_refused |= !spvd_is_foreseeable(forecast->loop, value, forecast->rpo);
    return forecast->intervals && !forecast->is_refused
               ? spvd_bound_of(forecast->intervals, value, bound)
               : 0;
}

static inline void spvd_forecast_require(struct spvd_forecast *forecast, spvd_id condition)
{
    forecast->holds = spvd_and(forecast->intervals->g->b, forecast->holds, condition);
}

#endif
