/* The device addresses of the program's buffers: live ones for shaders, freed ones for reports.
 * All but ranges_init and ranges_finish need the device's state_lock. */
#ifndef SPVD_LAYER_STATE_RANGES_H
#define SPVD_LAYER_STATE_RANGES_H

#include "range_tree.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <sys/queue.h>

struct resource;

struct ranges {
    struct range_tree live;
    size_t missing;            /* live buffers for which the tree had no memory */
    struct named_range *freed; /* a ring of the latest */
    size_t freed_count;
    struct block *head;
    struct block *everything; /* a table that passes any address, for when memory has run out */
    atomic_bool stale;        /* the head lacks a change */
};

bool ranges_init(struct device *device);
void ranges_finish(struct ranges *ranges);

uint64_t buffer_address(struct device *device, VkBuffer buffer);
void ranges_add(struct device *device, struct resource *buffer);
void ranges_remove(struct device *device, struct resource *buffer);

/* Shows shaders the changes. Returns the tables that this replaces, which running work may still
 * read. */
struct block *ranges_publish(struct ranges *ranges);

/* The live buffer that an access to a bad address has most likely overrun, or NULL. */
struct resource *ranges_overrun_buffer(const struct ranges *ranges, uint64_t address);
/* Says where an address lies from the nearest buffer. False if there never was one. */
bool ranges_describe(struct device *device, uint64_t address, char *text, size_t size);

#endif
