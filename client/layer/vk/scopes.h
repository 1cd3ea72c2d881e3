/* What the stage and access masks of a dependency take in. All are those of synchronization2. */
#ifndef SPVD_LAYER_VK_SCOPES_H
#define SPVD_LAYER_VK_SCOPES_H

#include "api.h"

#define STAGE(name) VK_PIPELINE_STAGE_2_##name##_BIT
#define ACCESS(name) VK_ACCESS_2_##name##_BIT
/* A layout transition runs in no stage, and so only a mask of all commands has it. */
#define TRANSITION_STAGE (UINT64_C(1) << 63)

/* With the members of each group, such as all transfers. Only these stages' accesses count. */
uint64_t stages_named(uint64_t mask);
/* Those and the logically earlier ones, for a first scope; or the later ones, for a second. */
uint64_t stages_up_to(uint64_t mask);
uint64_t stages_from(uint64_t mask);
uint64_t accesses_named(uint64_t mask);

/* Of the first one in a mask, without its prefix: a name that barriers of both versions have. */
const char *stage_name(uint64_t mask);
const char *access_name(uint64_t mask);

#endif
