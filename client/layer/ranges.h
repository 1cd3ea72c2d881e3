/* The device addresses of the program's buffers: live ones for shaders, freed ones for reports.
 * All but ranges_init and ranges_finish need the device's state_lock. */
#ifndef SPVD_LAYER_RANGES_H
#define SPVD_LAYER_RANGES_H

#include "heap.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <sys/queue.h>

struct resource;

struct ranges {
    LIST_HEAD(, resource) live;
    size_t live_count;
    struct freed_buffer *freed; /* a ring of the latest */
    size_t freed_count;
    struct block *head, *table;
    atomic_bool stale; /* the table lacks a change */
};

bool ranges_init(struct device *device);
void ranges_finish(struct ranges *ranges);

uint64_t buffer_address(struct device *device, VkBuffer buffer);
void ranges_add(struct device *device, struct resource *buffer);
void ranges_remove(struct device *device, struct resource *buffer);

/* Gives shaders a new table. Returns the old one, which running work may still read, or NULL. */
struct block *ranges_publish(struct device *device);

/* Says where an address lies from the nearest buffer. False if there never was one. */
bool ranges_describe(struct device *device, uint64_t address, char *text, size_t size);

#endif
