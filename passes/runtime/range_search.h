/* The code that searches the tree of range tables. */
#ifndef SPVD_PASSES_RUNTIME_RANGE_SEARCH_H
#define SPVD_PASSES_RUNTIME_RANGE_SEARCH_H

#include "passes/runtime/memory.h"

/* Whose entry a search is after. An entry's reach is the furthest end of all ranges that start at
 * or before it, so the lower of two addresses tells whether one range holds both. */
enum spvd_goal { SPVD_GOAL_BASE, SPVD_GOAL_ADDRESS_BEFORE_BASE, SPVD_GOAL_ADDRESS_ALONE };

/* Of a higher table's entry, reach is the address of a lower table. */
struct spvd_found_entry {
    struct spvd_address start, reach;
    spvd_id goal; /* that it was found for */
};

/* The load is volatile, since the host swaps the table while work waits or runs. */
spvd_id spvd_load_top_table(struct spvd_runtime *rt);

/* At the cursor, goes down from the top table for the base. With an address, it may go down again
 * for that, in the same loop, since a driver would compile a second search at every access. */
struct spvd_found_entry spvd_search_tables(struct spvd_runtime *rt, struct spvd_address top,
                                           struct spvd_address base,
                                           const struct spvd_address *address);
/* The same by a call, for one address. */
struct spvd_found_entry spvd_find_entry(struct spvd_runtime *rt, spvd_id top,
                                        struct spvd_address address);

#endif
