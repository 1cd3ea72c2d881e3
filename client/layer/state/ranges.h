/* The device addresses of the program's buffers: live ones for shaders, freed ones for reports.
 * The caller locks. */
#ifndef SPVD_LAYER_STATE_RANGES_H
#define SPVD_LAYER_STATE_RANGES_H

#include "client/layer/core/object.h"
#include "range_tree.h"

/* A buffer's entry. */
struct live_range {
    const struct object *buffer; /* NULL unless it is live */
    struct spvd_range range;
    bool is_missing; /* the tree had no memory for it */
};

struct ranges {
    struct range_tree live;
    size_t missing;            /* live buffers for which the tree had no memory */
    struct named_range *freed; /* a ring of the latest */
    size_t freed_count;
    struct block *head;
    struct block *everything; /* a table that passes any address, for when memory has run out */
    atomic_bool stale;        /* the head lacks a change */
    atomic_bool are_read;     /* a shader checks addresses */
};

bool ranges_init(struct ranges *ranges, struct heap *inputs);
void ranges_finish(struct ranges *ranges);

/* Does nothing before ranges_init(). */
void ranges_add(struct ranges *ranges, struct live_range *live, const struct object *buffer,
                struct spvd_range range);
void ranges_remove(struct ranges *ranges, struct live_range *live);

/* Shows shaders the changes. Returns the tables that this replaces, which running work may still
 * read. */
struct block *ranges_publish(struct ranges *ranges);

/* The live buffer that an access to a bad address has most likely overrun, or NULL. */
const struct object *ranges_overrun_buffer(const struct ranges *ranges, uint64_t address);
/* Says where an address lies from the nearest buffer, and gives the lifetime of the last that it
 * names. False if there never was one. */
bool ranges_describe(const struct ranges *ranges, uint64_t address, char *text, size_t size,
                     struct lifetime *lifetime);

#endif
