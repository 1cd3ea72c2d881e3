/* The push constants that the program wants at each bind point. Every layout has the merged range,
 * so any push reaches every stage, and can overwrite what another bind point needs. */
#ifndef SPVD_LAYER_RECORD_PUSH_CONSTANTS_H
#define SPVD_LAYER_RECORD_PUSH_CONSTANTS_H

#include "client/layer/state/layouts.h"

/* The command buffer that the layer adds its own commands to. */
struct command_target {
    VkCommandBuffer handle;
    const struct gpu *gpu;
};

/* The masks are as push_words() makes them. */
struct push_constants {
    uint64_t written;
    uint64_t dirty; /* the driver may hold another value */
    char *values;   /* the merged range, from the first push on */
};

/* Records a push of the program's. False if memory ran out. */
bool push_constants_record(struct push_constants all[POINT_COUNT],
                           const struct command_target *target, VkPushConstantRange range,
                           const void *values);
/* A push of the layer's own. */
void push_constants_emit(struct push_constants all[POINT_COUNT],
                         const struct command_target *target, uint32_t offset, uint32_t size,
                         const void *values);
/* Pushes those of the needed words that are dirty. */
void push_constants_flush(struct push_constants all[POINT_COUNT],
                          const struct command_target *target, enum point point, uint64_t needed);

#endif
