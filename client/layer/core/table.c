#include "table.h"

#include <stdlib.h>

enum { FIRST_CAPACITY = 64 };

struct slot {
    _Atomic uint64_t key;
    _Atomic(void *) value;
    size_t uses;
};

struct slots {
    struct slots *outgrown; /* kept, since a reader may still be in it */
    size_t mask;
    struct slot at[];
};

static size_t home(const struct slots *slots, uint64_t key)
{
    return table_spread(key) & slots->mask;
}

/* The key's slot, or the free one where it belongs. */
static struct slot *probe(struct slots *slots, uint64_t key)
{
    for (size_t i = home(slots, key);; i = (i + 1) & slots->mask) {
        uint64_t found = slots->at[i].key;
        if (found == key || found == 0)
            return &slots->at[i];
    }
}

static void fill_slot(struct slot *slot, uint64_t key, void *value, size_t uses)
{
    slot->uses = uses;
    atomic_store_explicit(&slot->value, value, memory_order_release);
    atomic_store_explicit(&slot->key, key, memory_order_release);
}

static void *lookup(struct table *table, uint64_t key)
{
    struct slots *slots = table->slots;
    struct slot *slot = slots && key ? probe(slots, key) : NULL;
    return slot && slot->key == key ? slot->value : NULL;
}

void *table_find(struct table *table, uint64_t key)
{
    unsigned version = table->version;
    void *value = lookup(table, key);
    if (version % 2 == 0 && version == table->version)
        return value;
    pthread_mutex_lock(&table->lock);
    value = lookup(table, key);
    pthread_mutex_unlock(&table->lock);
    return value;
}

static bool make_room(struct table *table)
{
    struct slots *old = table->slots;
    if (old && table->count < old->mask / 2)
        return true;
    size_t capacity = old ? 2 * (old->mask + 1) : FIRST_CAPACITY;
    struct slots *slots = calloc(1, sizeof(*slots) + capacity * sizeof(struct slot));
    if (!slots)
        return false;
    slots->outgrown = old;
    slots->mask = capacity - 1;
    for (size_t i = 0; old && i <= old->mask; i++) {
        const struct slot *slot = &old->at[i];
        if (slot->key)
            fill_slot(probe(slots, slot->key), slot->key, slot->value, slot->uses);
    }
    table->slots = slots;
    return true;
}

void *table_add(struct table *table, uint64_t key, void *value)
{
    void *kept = NULL;
    pthread_mutex_lock(&table->lock);
    if (key && make_room(table)) {
        struct slot *slot = probe(table->slots, key);
        if (slot->key) {
            slot->uses++;
        } else {
            fill_slot(slot, key, value, 1);
            table->count++;
        }
        kept = slot->value;
    }
    pthread_mutex_unlock(&table->lock);
    return kept;
}

/* Moves later entries back over the hole, so that no tombstones pile up. */
static void close_hole(struct slots *slots, size_t hole)
{
    for (size_t i = (hole + 1) & slots->mask; slots->at[i].key; i = (i + 1) & slots->mask) {
        const struct slot *slot = &slots->at[i];
        if (((i - home(slots, slot->key)) & slots->mask) >= ((i - hole) & slots->mask)) {
            fill_slot(&slots->at[hole], slot->key, slot->value, slot->uses);
            hole = i;
        }
    }
    fill_slot(&slots->at[hole], 0, NULL, 0);
}

void *table_take(struct table *table, uint64_t key)
{
    void *value = NULL;
    pthread_mutex_lock(&table->lock);
    struct slots *slots = table->slots;
    struct slot *slot = slots && key ? probe(slots, key) : NULL;
    if (slot && slot->key && --slot->uses == 0) {
        value = slot->value;
        table->version++;
        close_hole(slots, (size_t)(slot - slots->at));
        table->version++;
        table->count--;
    }
    pthread_mutex_unlock(&table->lock);
    return value;
}

void table_each(struct table *table, void (*visit)(void *value))
{
    pthread_mutex_lock(&table->lock);
    struct slots *slots = table->slots;
    for (size_t i = 0; slots && i <= slots->mask; i++)
        if (slots->at[i].key)
            visit(slots->at[i].value);
    pthread_mutex_unlock(&table->lock);
}

uint64_t *table_copy_keys(struct table *table)
{
    pthread_mutex_lock(&table->lock);
    const struct slots *slots = table->slots;
    uint64_t *keys = calloc(table->count + 1, sizeof(*keys));
    for (size_t i = 0, count = 0; keys && slots && i <= slots->mask; i++)
        if (slots->at[i].key)
            keys[count++] = slots->at[i].key;
    pthread_mutex_unlock(&table->lock);
    return keys;
}

void table_init(struct table *table)
{
    *table = (struct table)TABLE_INIT;
}

void table_finish(struct table *table, void (*destroy)(void *value))
{
    if (destroy)
        table_each(table, destroy);
    for (struct slots *slots = table->slots, *next; slots; slots = next) {
        next = slots->outgrown;
        free(slots);
    }
    pthread_mutex_destroy(&table->lock);
}
