/* The memory that shaders write their records to. A command buffer gets an output when it is
 * submitted, as large as its commands need, and gives it back once it has been read. The caller
 * locks. */
#ifndef SPVD_LAYER_QUEUE_OUTPUTS_H
#define SPVD_LAYER_QUEUE_OUTPUTS_H

#include "client/layer/core/heap.h"

#include <stdbool.h>
#include <sys/queue.h>

struct output_need {
    uint32_t faults; /* that should each find a slot of their own */
    uint32_t sites;
    bool log;
};

struct output {
    TAILQ_ENTRY(output) link; /* while it is free */
    struct output *next_made;
    struct output_class *class;
    struct block *block;
    size_t size;
    const void *owner; /* the last to take it */
    unsigned users;    /* executions that may write to it, and its predecessor; 0 while free */
    /* It took this one's place under running work, which may therefore write to both. */
    struct output *successor;
    bool has_predecessor;
    struct history *history; /* that it names, or NULL */

    /* What has been seen of it while work was running. */
    uint64_t last_look, last_hash, reported_hash;
    uint32_t log_reported; /* records */
};

struct outputs {
    struct heap *heap;
    struct output_class *classes;
    struct output *made;
    size_t size, size_in_use;
    size_t log_size;
    bool rules_name_commands; /* some suppression does */
    uint64_t look;            /* rises each time that the caller looks at running work anew */
    unsigned extra_order;     /* fault tables are larger by this power of two */
    struct block *nowhere;    /* for work that could get no output; nobody reads it */
};

bool outputs_init(struct outputs *outputs, struct heap *heap, size_t log_size);
/* Frees host memory alone. */
void outputs_finish(struct outputs *outputs);

/* An empty output with no users, or NULL if memory ran out. last is the one that the owner had
 * before, or NULL: if it gets that again, its commands need not be told a new address. */
struct output *outputs_take(struct outputs *outputs, struct output_need need, const void *owner,
                            struct output *last);
/* Takes back one that has been drained. */
void outputs_give_back(struct outputs *outputs, struct output *output);
/* Call it when a fault found no slot of its own. */
void outputs_grow(struct outputs *outputs);

bool output_has_records(const struct output *output);

/* For an output that work is still writing to. Returns a copy, for the caller to free, if it holds
 * records that no earlier copy had, and none is half written: nothing but counts has changed since
 * the last look. */
void *output_copy_if_settled(const struct outputs *outputs, struct output *output);

#endif
