/* Where the latest transfers and barriers start and end, for struct spvd_hazard. Those of earlier
 * batches stay, since their like may come again after the commands that they conflict with. */
#ifndef SPVD_LAYER_CHECKS_HAZARDS_EDGES_H
#define SPVD_LAYER_CHECKS_HAZARDS_EDGES_H

#include "client/layer/record/recording.h"

enum { MOST_EDGES = 4096 };

struct edges {
    uint64_t known[MOST_EDGES]; /* in ascending order */
    uint64_t fresh[MOST_EDGES]; /* since the last merge, in any order */
    uint32_t known_count, fresh_count;
    bool has_news; /* some fresh one is not known */
};

void edges_add_step(struct edges *edges, const struct step *step);
/* Makes the fresh ones known. */
void edges_merge(struct edges *edges);

#endif
