/* What a pipeline's provers say of a command, before any descriptor is looked at. A command buffer
 * remembers that, so that threads which record with the same pipeline seldom meet at its lock. */
#ifndef SPVD_LAYER_RECORD_VERDICTS_H
#define SPVD_LAYER_RECORD_VERDICTS_H

#include "client/layer/shaders/executables.h"
#include "client/layer/shaders/provers.h"
#include "client/layer/state/reliances.h"
#include "common/arena.h"

struct verdict {
    uint64_t provers_serial; /* or 0 */
    bool is_proof;
    bool goes_beyond; /* see provers_widen() */
    uint32_t set_count;
    const struct set_needs *const *sets;
    struct fact_range range; /* of the commands that it is for */
};

enum { REMEMBERED_VERDICTS = 8 };

/* It starts as zeros. */
struct verdicts {
    struct verdict latest[REMEMBERED_VERDICTS];
};

struct question {
    struct spvd_arena *arena; /* for the verdict's needs */
    const struct executable *pipeline;
    struct provers *provers;
    struct fact_range command;
};

/* Each is valid until the next call. The first may be for a wide range of commands. */
const struct verdict *verdict_on(struct verdicts *verdicts, const struct question *question);
/* For a command that a verdict for a wide range has failed. */
const struct verdict *verdict_on_it_alone(struct verdicts *verdicts,
                                          const struct question *question);

#endif
