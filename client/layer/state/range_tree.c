#include "range_tree.h"

#include "common/macros.h"

#include <stdlib.h>
#include <string.h>

enum { TABLE_SIZE = 1024, FANOUT = TABLE_SIZE / sizeof(struct spvd_range_entry) - 1 };
_Static_assert(TABLE_SIZE % SPVD_RANGE_TABLE_ALIGNMENT == 0 &&
                   LARGEST_ALIGNMENT % SPVD_RANGE_TABLE_ALIGNMENT == 0,
               "no two tables share a cache line");

/* A range; or a child, with the start and owner of its first range and the greatest end of all. */
struct entry {
    uint64_t start, end;
    void *owner;
    struct range_node *child;
};

struct range_node {
    uint32_t count, height;
    bool changed;
    uint64_t reach_before; /* of the ranges that reach into it, as its table has it */
    struct block *table;
    struct entry entries[FANOUT]; /* by start, then by owner */
};

static bool is_after(const struct entry *entry, uint64_t start, uintptr_t owner)
{
    return entry->start != start ? entry->start > start : (uintptr_t)entry->owner > owner;
}

/* The last entry that is not after the key. The empty range at 0 makes sure that there is one. */
static uint32_t position(const struct range_node *node, uint64_t start, uintptr_t owner)
{
    uint32_t at = 0;
    for (uint32_t left = node->count; left > 1; left -= left / 2)
        if (!is_after(&node->entries[at + left / 2], start, owner))
            at += left / 2;
    return at;
}

static struct entry entry_for(struct range_node *node)
{
    struct entry entry = { node->entries[0].start, 0, node->entries[0].owner, node };
    for (uint32_t i = 0; i < node->count; i++)
        entry.end = MAX(entry.end, node->entries[i].end);
    return entry;
}

static void add_entry(struct range_node *node, uint32_t at, struct entry entry)
{
    memmove(&node->entries[at + 1], &node->entries[at], (node->count++ - at) * sizeof(entry));
    node->entries[at] = entry;
    node->changed = true;
}

static bool split_child(struct range_node *node, uint32_t at)
{
    struct range_node *left = node->entries[at].child, *right = calloc(1, sizeof(*right));
    if (!right)
        return false;
    right->height = left->height;
    right->count = left->count / 2;
    left->count -= right->count;
    memcpy(right->entries, &left->entries[left->count], right->count * sizeof(struct entry));
    left->changed = right->changed = true;
    node->entries[at] = entry_for(left);
    add_entry(node, at + 1, entry_for(right));
    return true;
}

/* Full nodes are split on the way down, so that a failure leaves the tree whole. */
static bool insert(struct range_node *node, struct entry range)
{
    uint32_t at = position(node, range.start, (uintptr_t)range.owner);
    if (node->height == 0) {
        add_entry(node, at + 1, range);
        return true;
    }
    if (node->entries[at].child->count == FANOUT) {
        if (!split_child(node, at))
            return false;
        at = position(node, range.start, (uintptr_t)range.owner);
    }
    node->changed = true;
    bool inserted = insert(node->entries[at].child, range);
    node->entries[at].end = MAX(node->entries[at].end, inserted ? range.end : 0);
    return inserted;
}

static bool add_root(struct range_tree *tree, struct entry first)
{
    struct range_node *root = calloc(1, sizeof(*root));
    if (!root)
        return false;
    root->height = first.child ? first.child->height + 1 : 0;
    add_entry(root, 0, first);
    tree->root = root;
    return true;
}

bool range_tree_insert(struct range_tree *tree, struct spvd_range range, void *owner)
{
    uint64_t end = range.address + MIN(range.size, UINT64_MAX - range.address);
    return (tree->root->count < FANOUT || add_root(tree, entry_for(tree->root))) &&
           insert(tree->root, (struct entry){ range.address, end, owner, NULL });
}

static void replace_table(struct range_tree *tree, struct range_node *node, struct block *table)
{
    if (node->table) {
        node->table->next = tree->replaced;
        tree->replaced = node->table;
    }
    node->table = table;
}

static void free_node(struct range_tree *tree, struct range_node *node)
{
    replace_table(tree, node, NULL);
    free(node);
}

/* Nodes are not merged: one goes when it is empty. */
static void remove_below(struct range_tree *tree, struct range_node *node, uint64_t start,
                         void *owner)
{
    uint32_t at = position(node, start, (uintptr_t)owner);
    struct entry *entry = &node->entries[at];
    node->changed = true;
    if (entry->child) {
        remove_below(tree, entry->child, start, owner);
        if (entry->child->count > 0) {
            *entry = entry_for(entry->child);
            return;
        }
        free_node(tree, entry->child);
    } else if (entry->owner != owner) {
        return;
    }
    memmove(entry, entry + 1, (--node->count - at) * sizeof(*entry));
}

void range_tree_remove(struct range_tree *tree, uint64_t address, void *owner)
{
    remove_below(tree, tree->root, address, owner);
    while (tree->root->height > 0 && tree->root->count == 1) {
        struct range_node *old = tree->root;
        tree->root = old->entries[0].child;
        free_node(tree, old);
    }
}

/* Of the ranges that start at or before the address, the one that ends last. */
static const struct entry *furthest_reaching(const struct range_node *node, uint64_t address)
{
    uint32_t last = position(node, address, UINTPTR_MAX);
    const struct entry *best = &node->entries[last], *earlier = NULL;
    if (best->child)
        best = furthest_reaching(best->child, address);
    for (uint32_t i = 0; i < last; i++)
        if (node->entries[i].end > (earlier ? earlier : best)->end)
            earlier = &node->entries[i];
    if (!earlier)
        return best;
    return earlier->child ? furthest_reaching(earlier->child, address) : earlier;
}

void *range_tree_nearest(const struct range_tree *tree, uint64_t address)
{
    if (!tree->root)
        return NULL;
    const struct entry *below = furthest_reaching(tree->root, address), *above = NULL;
    for (const struct range_node *node = tree->root; node;) {
        uint32_t at = position(node, address, UINTPTR_MAX);
        if (at + 1 < node->count)
            above = &node->entries[at + 1];
        node = node->entries[at].child;
    }
    bool is_above = above && address >= below->end &&
                    (!below->owner || above->start - address <= address - below->end);
    return (is_above ? above : below)->owner;
}

static bool publish(struct range_tree *tree, struct range_node *node, uint64_t reach)
{
    if (reach <= node->entries[0].start)
        reach = 0;
    if (!node->changed && node->reach_before == reach)
        return true;
    node->changed = true;
    node->reach_before = reach;

    /* Mapped memory may be write-combined, so the table is put together here. */
    struct {
        struct spvd_range_table header;
        struct spvd_range_entry entries[FANOUT];
    } copy;
    copy.header = (struct spvd_range_table){ .count = node->count, .height = node->height };
    for (uint32_t i = 0; i < node->count; i++) {
        const struct entry *entry = &node->entries[i];
        if (entry->child && !publish(tree, entry->child, reach))
            return false;
        reach = MAX(reach, entry->end);
        copy.entries[i].start = entry->start;
        copy.entries[i].reach = entry->child       ? entry->child->table->address
                                : tree->payload_of ? tree->payload_of(entry->owner)
                                                   : reach;
    }
    struct block *table = heap_alloc(tree->heap, TABLE_SIZE);
    if (!table)
        return false;
    memcpy(table->bytes, &copy, sizeof(copy.header) + node->count * sizeof(*copy.entries));
    replace_table(tree, node, table);
    node->changed = false;
    return true;
}

uint64_t range_tree_publish(struct range_tree *tree)
{
    return publish(tree, tree->root, 0) ? tree->root->table->address : 0;
}

/* Each exchange drains write-combining buffers. The tables have to arrive before the head, and the
 * head before another thread learns that it need not publish. */
struct block *range_tree_show(struct range_tree *tree, void *head, uint64_t table,
                              atomic_bool *is_stale, bool stays_stale)
{
    atomic_exchange(is_stale, true);
    atomic_store_explicit((_Atomic uint64_t *)head, table, memory_order_release);
    atomic_exchange(is_stale, stays_stale);
    struct block *replaced = tree->replaced;
    tree->replaced = NULL;
    return replaced;
}

bool range_tree_init(struct range_tree *tree, struct heap *heap)
{
    *tree = (struct range_tree){ .heap = heap };
    return add_root(tree, (struct entry){ 0 });
}

static void free_nodes(struct range_node *node)
{
    for (uint32_t i = 0; node && node->height > 0 && i < node->count; i++)
        free_nodes(node->entries[i].child);
    free(node);
}

void range_tree_finish(struct range_tree *tree)
{
    free_nodes(tree->root);
}
