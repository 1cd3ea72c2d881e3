/* Whether anything orders two accesses. Where the rules leave room, it errs towards order. */
#ifndef SPVD_LAYER_CHECKS_HAZARDS_ORDER_H
#define SPVD_LAYER_CHECKS_HAZARDS_ORDER_H

#include "timeline.h"

/* An access at its position. */
struct placed_access {
    TAILQ_ENTRY(placed_access) link;
    struct placed_access *next; /* in its batch */
    struct access access;
    uint64_t position;
    const struct spvd_access_note *note; /* of a shader's, where it is known */
    struct owner *owner;                 /* whose lists have it, or NULL */
};

enum order { UNORDERED, ORDERED, TOO_FAR_APART };

/* At least one of them writes, and both touch a part of where. Either may have run first. */
enum order order_of(const struct timeline *timeline, const struct placed_access *earlier,
                    const struct placed_access *later, const struct region *where);

#endif
