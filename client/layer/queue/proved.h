/* What becomes of a recording's proofs between its submission and its end. */
#ifndef SPVD_LAYER_QUEUE_PROVED_H
#define SPVD_LAYER_QUEUE_PROVED_H

#include "drain.h"

/* At its submission. Counts as unchecked what has lost its proof, by a change to a set or by an
 * earlier run. */
void proved_review(struct state *state, struct recording *recording);
/* Once it has run. Reports each resource that was destroyed under a proof, and ends the reliances.
 */
void proved_finish(struct reader *reader, const struct execution *execution);

#endif
