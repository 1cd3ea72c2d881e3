/* Who is to blame for a NaN or an infinity. While a search runs, a scalar's shadow is its class
 * with the number of its maker, which is zero for one that came from elsewhere. */
#ifndef SPVD_PASSES_SHADOW_BLAME_H
#define SPVD_PASSES_SHADOW_BLAME_H

#include "passes/shadow/tracer.h"

#define SPVD_SHADOW_MAKER (SPVD_SHADOW_IS_PLACE | SPVD_SHADOW_NUMBER)
#define SPVD_MAX_OPERANDS 3u

/* What one step of a computation came to. */
struct spvd_step_result {
    spvd_id magnitude;
    spvd_id inherited;                   /* the greatest of its operands' shadows, or 0 */
    uint32_t number;                     /* of its site, or 0 if it makes nothing */
    bool keeps_class;                    /* it never gives a lesser class than an operand's */
    spvd_id operands[SPVD_MAX_OPERANDS]; /* as 32-bit floats, or 0 */
};

/* Returns its shadow. If it made the value, the invocation remembers its operands. */
spvd_id spvd_blame(struct spvd_tracer *t, const struct spvd_step_result *step);
/* That of a value of that magnitude from a place in shared memory. */
spvd_id spvd_blame_place(struct spvd_builder *b, spvd_id magnitude, spvd_id place);
/* The shadow as it is kept outside a search: zero unless it has a maker. */
spvd_id spvd_only_if_made(struct spvd_builder *b, spvd_id shadow);
/* Such a shadow, if a value of that magnitude is of its class. */
spvd_id spvd_confirm(struct spvd_tracer *t, spvd_id shadow, spvd_id magnitude);

/* At a sink: saves the remembered operands from later makers, if they are this shadow's. */
void spvd_save_operands(struct spvd_tracer *t, spvd_id shadow);
void spvd_describe_operands(struct spvd_tracer *t, spvd_id shadow,
                            spvd_id values[SPVD_FAULT_VALUES]);

#endif
