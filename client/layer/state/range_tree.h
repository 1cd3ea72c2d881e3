/* Address ranges in a B-tree, of which shaders search a copy. Ranges may overlap.
 *
 * A table that shaders can reach never changes. Publishing writes a new table for each node that
 * has changed, so it costs the logarithm of the number of ranges, plus the ranges that a changed
 * one covers. The caller locks. */
#ifndef SPVD_LAYER_STATE_RANGE_TREE_H
#define SPVD_LAYER_STATE_RANGE_TREE_H

#include "client/layer/core/heap.h"

#include <spvd/shim.h>
#include <stdatomic.h>
#include <stdbool.h>

struct range_tree {
    struct heap *heap;
    struct range_node *root;
    /* For ranges that never overlap: what shaders find in place of a reach. It takes NULL. */
    uint64_t (*payload_of)(const void *owner);
    struct block *replaced; /* tables that running work may still read; the caller frees them */
};

bool range_tree_init(struct range_tree *tree, struct heap *heap);
/* Frees host memory alone. */
void range_tree_finish(struct range_tree *tree);

/* owner tells equal ranges apart, and is not NULL. False if memory ran out. */
bool range_tree_insert(struct range_tree *tree, struct spvd_range range, void *owner);
void range_tree_remove(struct range_tree *tree, uint64_t address, void *owner);

/* The owner of a range that holds the address, or else of the closest. NULL if there is none, or
 * before range_tree_init(). */
void *range_tree_nearest(const struct range_tree *tree, uint64_t address);

/* The address of a top table that holds every change, or 0 if memory ran out. */
uint64_t range_tree_publish(struct range_tree *tree);
/* Writes the address of a table to the word in which shaders find it, and then says whether that
 * still lacks a change. Returns the tables that have been replaced, which the caller now owns. */
struct block *range_tree_show(struct range_tree *tree, void *head, uint64_t table,
                              atomic_bool *is_stale, bool stays_stale);

#endif
