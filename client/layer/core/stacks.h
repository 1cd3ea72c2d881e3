/* The host's call stacks, for --stacks. Equal ones are kept once, for as long as the process lives,
 * so holding one costs a pointer. Any thread may capture one, under any lock. */
#ifndef SPVD_LAYER_CORE_STACKS_H
#define SPVD_LAYER_CORE_STACKS_H

#include "client/run/settings.h"

#include <stdint.h>

struct frame {
    const char *object; /* the path of the executable or library; empty for code in none */
    uintptr_t address;  /* inside the call instruction, and as that file numbers it */
};

struct stack {
    uint32_t frame_count;
    struct frame frames[]; /* from the layer's caller outwards */
};

/* Where a resource was made and destroyed. Either may be NULL. */
struct lifetime {
    const struct stack *created, *destroyed;
};

/* What is known of a descriptor. It outlasts the resource, which a report of its use needs. */
struct descriptor_stacks {
    const struct stack *written;
    struct lifetime resource;
};

/* Call it once, before the first capture. */
void stacks_start(void);

/* NULL if memory ran out, or there are too many. */
const struct stack *stack_unwind(void);

/* NULL without --stacks, too. */
static inline const struct stack *stack_capture(void)
{
    return settings.shows_stacks ? stack_unwind() : NULL;
}

#endif
