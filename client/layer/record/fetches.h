/* The index and vertex buffers that a command buffer has bound, for `hazard` and `draw`. */
#ifndef SPVD_LAYER_RECORD_FETCHES_H
#define SPVD_LAYER_RECORD_FETCHES_H

#include "steps.h"

struct bound_buffer {
    struct buffer_range range;
    bool is_null; /* by the program's choice, so that every fetch is defined */
};

static inline bool bound_buffer_is_known(const struct bound_buffer *bound)
{
    return bound->range.handle || bound->is_null;
}

/* A table that draws share until their vertex buffers or their layout change. */
struct published_inputs {
    const struct vertex_layout *layout; /* NULL after a change */
    uint64_t address;
    const uint64_t *handles;
    uint32_t null_inputs;
};

struct fetches {
    struct bound_buffer indices, vertices[VERTEX_BINDINGS];
    uint32_t index_size;
    struct vertex_layout dynamic;
    struct published_inputs places, limits;
};

/* For a change to them. NULL if no check needs them, or memory ran out. */
struct fetches *fetches_edit(struct command_buffer *commands);

/* Each gives a draw its vertex buffers. They return the address of its struct spvd_vertex_input,
 * and of its struct spvd_command_limits. */
uint64_t fetches_publish(struct command_buffer *commands, const struct bind_point *point,
                         struct action *action);
uint64_t fetches_publish_limits(struct command_buffer *commands, const struct bind_point *point,
                                struct action *action);

#endif
