/* What a pipeline's provers say of a command, before any descriptor is looked at. A command buffer
 * remembers that, so that threads which record with the same pipeline seldom meet at its lock. */
#ifndef SPVD_LAYER_RECORD_VERDICTS_H
#define SPVD_LAYER_RECORD_VERDICTS_H

#include "client/layer/shaders/executables.h"
#include "client/layer/shaders/provers.h"
#include "client/layer/state/reliances.h"
#include "common/arena.h"

struct verdict {
    uint64_t provers; /* their serial, or 0 */
    struct spvd_command_facts facts;
    bool is_proof;
    uint32_t set_count;
    const struct set_needs *const *sets;
    uint32_t push[64]; /* only the words that the provers read */
};

enum { REMEMBERED_VERDICTS = 8 };

/* It starts as zeros. */
struct verdicts {
    struct verdict latest[REMEMBERED_VERDICTS];
};

/* It is valid until the next call, and its needs as long as the arena. */
const struct verdict *verdict_on(struct verdicts *verdicts, struct spvd_arena *arena,
                                 const struct executable *pipeline, struct provers *provers,
                                 const struct spvd_command_facts *facts);

#endif
