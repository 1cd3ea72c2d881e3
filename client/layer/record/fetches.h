/* The index and vertex buffers that a command buffer has bound, for `hazard`. */
#ifndef SPVD_LAYER_RECORD_FETCHES_H
#define SPVD_LAYER_RECORD_FETCHES_H

#include "steps.h"

struct bound_buffer {
    VkBuffer handle; /* null if it is not known */
    uint64_t offset, size;
};

struct fetches {
    struct bound_buffer indices, vertices[VERTEX_BINDINGS];
    uint32_t index_size;
    struct vertex_layout dynamic;

    /* What draws share until any of that changes. */
    const struct vertex_layout *published_for;
    uint64_t published;
    const uint64_t *published_handles;
};

/* For a change to them. NULL if hazards are not looked for, or memory ran out. */
struct fetches *fetches_edit(struct command_buffer *commands);

/* Gives a draw its vertex buffers, and returns the address of its struct spvd_vertex_input. */
uint64_t fetches_publish(struct command_buffer *commands, const struct bind_point *point,
                         struct action *action);
/* Adds to the last step. A count of UINT32_MAX stands for indices that only the device knows. */
void fetches_read_indices(struct command_buffer *commands, uint32_t first, uint32_t count);

#endif
