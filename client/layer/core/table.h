/* A map from handles or hashes to pointers. Any thread may use it, and a lookup writes to no
 * shared memory, so threads that record commands do not slow each other. */
#ifndef SPVD_LAYER_CORE_TABLE_H
#define SPVD_LAYER_CORE_TABLE_H

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* Handles that are not dispatchable are pointers on some targets and integers on others. */
#define KEY(handle) ((uint64_t)(handle))

/* Handles are often aligned pointers, whose low bits would all name one slot. */
static inline uint32_t table_spread(uint64_t key)
{
    return (uint32_t)((key ^ key >> 32) * 0x9e3779b97f4a7c15U >> 32);
}

struct table {
    pthread_mutex_t lock;
    atomic_uint version; /* odd while entries move */
    _Atomic(struct slots *) slots;
    size_t count;
};
#define TABLE_INIT                                                                                 \
    {                                                                                              \
        .lock = PTHREAD_MUTEX_INITIALIZER                                                          \
    }

void table_init(struct table *table);
/* Passes each value to destroy, unless that is NULL. */
void table_finish(struct table *table, void (*destroy)(void *value));

/* The key 0 is never found. */
void *table_find(struct table *table, uint64_t key);

/* Returns what the key maps to afterwards, or NULL if memory ran out. That is an earlier value if
 * there was one: drivers may give equal objects one handle, and each add needs its own take. */
void *table_add(struct table *table, uint64_t key, void *value);
/* Returns the value if this was the key's last use. */
void *table_take(struct table *table, uint64_t key);

/* visit must not change this table. */
void table_each(struct table *table, void (*visit)(void *value));
/* Those of this moment and then a 0, on the heap. NULL if memory ran out. */
uint64_t *table_copy_keys(struct table *table);

#endif
