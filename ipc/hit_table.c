#include "ipc/hit_table.h"

#include <sys/mman.h>

#include "common/macros.h"
#include "common/memory_file.h"

#define COUNT_MASK 0xffffffu
/* The daemon leaves a row that the client keeps counting in, and gets it with the next report. */
#define MAX_TRIES 16

_Static_assert(sizeof(struct spvd_hit_row) == 20, "32-bit and 64-bit processes share the table");

struct spvd_hit_table *spvd_hit_table_map(int fd)
{
    const size_t size = sizeof(struct spvd_hit_table);
    if (fd >= 0 && spvd_memory_file_size(fd) < size)
        return NULL;
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE,
                        fd >= 0 ? MAP_SHARED : MAP_PRIVATE | MAP_ANONYMOUS, fd, 0);
    return memory == MAP_FAILED ? NULL : memory;
}

void spvd_hit_table_unmap(struct spvd_hit_table *table)
{
    if (table)
        munmap(table, sizeof(*table));
}

static uint32_t rows_in(const struct spvd_hit_table *table)
{
    const uint32_t count = atomic_load_explicit(&table->row_count, memory_order_acquire);
    return MIN(count, SPVD_HIT_TABLE_ROWS);
}

void spvd_hit_table_add_row(struct spvd_hit_table *table, const struct spvd_hash *key)
{
    const uint32_t index = rows_in(table) % SPVD_HIT_TABLE_ROWS;
    struct spvd_hit_row *row = &table->rows[index];
    row->key = *key;
    const uint32_t state = atomic_load_explicit(&row->state, memory_order_relaxed);
    const uint32_t next_turn = (state | COUNT_MASK) + 1;
    atomic_store_explicit(&row->state, next_turn | 1, memory_order_release);
    atomic_store_explicit(&table->row_count, index + 1, memory_order_release);
}

void spvd_hit_table_count(struct spvd_hit_table *table, uint32_t row, uint32_t hits)
{
    _Atomic uint32_t *state = &table->rows[row].state;
    const uint32_t room = ~atomic_load_explicit(state, memory_order_relaxed) & COUNT_MASK;
    atomic_fetch_add_explicit(state, MIN(hits, room), memory_order_relaxed);
}

/* If the row got another key while this read it, the exchange fails. */
static struct spvd_hit_count take_row(struct spvd_hit_row *row)
{
    uint32_t state = atomic_load(&row->state);
    for (int tries = 0; state & COUNT_MASK && tries < MAX_TRIES; tries++) {
        const struct spvd_hit_count hit = { row->key, state & COUNT_MASK };
        if (atomic_compare_exchange_strong(&row->state, &state, state & ~COUNT_MASK))
            return hit;
    }
    return (struct spvd_hit_count){ .count = 0 };
}

void spvd_hit_table_take(struct spvd_hit_table *table, struct spvd_buffer *out)
{
    for (uint32_t i = 0, count = rows_in(table); i < count; i++) {
        const struct spvd_hit_count hit = take_row(&table->rows[i]);
        if (hit.count > 0)
            spvd_buffer_append(out, &hit, sizeof(hit));
    }
}
