/* The block counters of one device's shaders, and their way into the coverage file. */
#ifndef SPVD_LAYER_CHECKS_COVERAGE_COVERAGE_H
#define SPVD_LAYER_CHECKS_COVERAGE_COVERAGE_H

#include "client/layer/core/heap.h"
#include "common/buffer.h"

#include <spvd/sites.h>
#include <stdatomic.h>

struct coverage {
    struct heap *inputs;
    /* Of the newest struct spvd_counter_table. Recorded commands go on using the older ones. */
    _Atomic uint64_t table_address;
    _Atomic uint64_t next_save_ms;

    pthread_mutex_t lock; /* guards the rest, and is taken before a heap's */
    struct block *table;
    struct spvd_counter_entry *entries; /* the host's copy */
    uint32_t slots, shader_count;
    struct covered *shaders;
};

/* Gives shaders a table, in which they find nothing yet. */
bool coverage_start(struct coverage *coverage, struct heap *inputs);
void coverage_finish(struct coverage *coverage);

/* Gives a shader its counters, unless it has them or needs none. It suits an instrumenter's
 * on_shader. */
void coverage_add(void *coverage, const struct spvd_site_table *table, struct spvd_bytes code);

/* Adds to the file what has been counted since the last time. It calls no Vulkan command. */
void coverage_save(struct coverage *coverage);
/* The same, but rarely enough to cost little, for a program that ends by a signal. Returns false if
 * it has to be called again later. */
bool coverage_save_if_due(struct coverage *coverage);

#endif
