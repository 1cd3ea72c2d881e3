/* The tables beside the states of a set or of the catalogue. Each has an entry for every 8 bytes of
 * those, and exists only under a check that reads it. */
#ifndef SPVD_LAYER_STATE_SIDE_ENTRIES_H
#define SPVD_LAYER_STATE_SIDE_ENTRIES_H

#include "resources.h"

enum side_table { TABLE_OF_PLACES, TABLE_OF_SHADOW_VIEWS, TABLE_OF_LACKED_TRAITS, SIDE_TABLES };

/* What they say of a descriptor. */
struct side_entry {
    const struct resource *resource; /* may be NULL */
    uint64_t place;
    uint32_t state, lacked_traits;
};

/* The state of a live descriptor of that many bytes or texels. One that is too large is counted. */
uint32_t descriptor_state_of(uint64_t size);

size_t side_table_size(enum side_table which, size_t entries);
void side_table_write(enum side_table which, void *table, uint32_t slot,
                      const struct side_entry *entry);

/* Zeroed. One stays NULL if no check reads it, or memory ran out. */
void side_tables_create(struct state *state, struct block *tables[SIDE_TABLES], size_t entries);
void side_tables_write(struct block *const tables[SIDE_TABLES], uint32_t slot,
                       const struct side_entry *entry);

#endif
