#include "claims.h"

#include "common/macros.h"

#include <search.h>
#include <stdlib.h>

struct claim {
    uint64_t first, end;
    struct shadow_id shadow;
};

/* Those in the tree are disjoint, so any that overlaps will do for an equal. */
static int compare(const void *left_claim, const void *right_claim)
{
    const struct claim *left = left_claim, *right = right_claim;
    return (left->first >= right->end) - (right->first >= left->end);
}

struct shadow_id *claims_add(struct claims *claims, struct written *written, uint64_t first,
                             uint64_t size)
{
    struct claim joined = { first, .end = first + MIN(MAX(size, 1), UINT64_MAX - first) };
    bool is_fresh = true;
    for (struct claim **found; (found = tfind(&joined, &claims->tree, compare)); is_fresh = false) {
        struct claim *earlier = *found;
        written_mark_whole(written, earlier->shadow);
        tdelete(earlier, &claims->tree, compare);
        joined.first = MIN(joined.first, earlier->first);
        joined.end = MAX(joined.end, earlier->end);
        free(earlier);
    }
    struct claim *claim = malloc(sizeof(*claim));
    if (claim)
        *claim = joined;
    if (claim && tsearch(claim, &claims->tree, compare))
        return is_fresh ? &claim->shadow : NULL;
    free(claim);
    written_excuse_all(written, "all is taken for written, as the layer ran out of memory", true);
    return NULL;
}

void claims_finish(struct claims *claims)
{
    tdestroy(claims->tree, free);
}
