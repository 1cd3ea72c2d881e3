/* Debug labels, as lists from the innermost outwards. A label that one command buffer leaves open
 * stays open on the queue, around the later ones. */
#ifndef SPVD_LAYER_RECORD_LABELS_H
#define SPVD_LAYER_RECORD_LABELS_H

#include "common/arena.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

struct label {
    struct label *outer;
    /* If not 0 this is no label, but says how many of its queue's a command buffer has ended. */
    uint32_t ended_count;
    atomic_uint references; /* to one that is open on a queue */
    bool inserted;          /* it ends where the next label begins or ends */
    char text[];
};

/* In a command buffer. They change *innermost, unless memory ran out. */
void label_begin(struct spvd_arena *arena, struct label **innermost, const char *text,
                 bool inserted);
void label_end(struct spvd_arena *arena, struct label **innermost);

/* Changes a queue's labels as a command buffer does whose innermost label at its end is last. */
void queue_labels_advance(struct label **open, const struct label *last);
/* Both take NULL. */
struct label *queue_labels_retain(struct label *open);
void queue_labels_release(struct label *open);

/* The texts around a command, innermost first: its own, those of the primary command buffer that
 * executes it, if any, and those that were open on the queue. Returns how many there are. */
uint32_t labels_list(const struct label *own, const struct label *primary, const struct label *open,
                     const char **texts, uint32_t most);

#endif
