#include "side_entries.h"

#include "client/layer/report/unchecked.h"
#include "client/run/settings.h"
#include "common/macros.h"
#include "shadowing.h"

#include <string.h>

/* The layer takes on trust even a range that no buffer can have. */
uint32_t descriptor_state_of(uint64_t size)
{
    const uint32_t state = spvd_state_sized(MIN(size, UINT32_MAX));
    if (size > 0 && state == SPVD_STATE_UNLIMITED)
        count_unchecked(UNCHECKED_DETAILS, "a descriptor's range is 4 GiB or more", 1);
    return state;
}

size_t side_table_size(enum side_table which, size_t entries)
{
    static const size_t sizes[SIDE_TABLES] = { sizeof(uint64_t), sizeof(struct spvd_shadow_view),
                                               sizeof(uint32_t) };
    return entries * sizes[which];
}

void side_table_write(enum side_table which, void *table, uint32_t slot,
                      const struct side_entry *entry)
{
    if (which == TABLE_OF_PLACES)
        ((uint64_t *)table)[slot] = entry->place;
    else if (which == TABLE_OF_SHADOW_VIEWS)
        ((struct spvd_shadow_view *)table)[slot] =
            shadow_view_of(entry->resource, entry->place, entry->state);
    else
        ((uint32_t *)table)[slot] = entry->lacked_traits;
}

void side_tables_create(struct state *state, struct block *tables[SIDE_TABLES], size_t entries)
{
    const bool is_read[SIDE_TABLES] = { settings.finds_races || settings.finds_hazards,
                                        state->written.table, settings.finds_mismatches };
    for (enum side_table which = 0; which < SIDE_TABLES; which++)
        if (is_read[which] &&
            (tables[which] = heap_alloc(&state->inputs, side_table_size(which, entries))))
            memset(tables[which]->bytes, 0, side_table_size(which, entries));
}

void side_tables_write(struct block *const tables[SIDE_TABLES], uint32_t slot,
                       const struct side_entry *entry)
{
    for (enum side_table which = 0; which < SIDE_TABLES; which++)
        if (tables[which])
            side_table_write(which, tables[which]->bytes, slot, entry);
}
