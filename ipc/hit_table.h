/* The hot hits that a client has yet to report, in memory that it shares with the daemon. Either
 * side may take a row's count, so no hit is lost with a client that is killed, nor counted twice.
 */
#ifndef SPVD_IPC_HIT_TABLE_H
#define SPVD_IPC_HIT_TABLE_H

#include <stdatomic.h>

#include "ipc/message.h"

#define SPVD_HIT_TABLE_ROWS 2048

struct spvd_hit_row {
    struct spvd_hash key;
    /* The count in 24 bits. The 8 above them change with the key. */
    _Atomic uint32_t state;
};

struct spvd_hit_table {
    _Atomic uint32_t row_count;
    struct spvd_hit_row rows[SPVD_HIT_TABLE_ROWS];
};

/* NULL unless the file holds one. With an fd of -1 it makes one that nobody shares. */
struct spvd_hit_table *spvd_hit_table_map(int fd);
/* Takes NULL. */
void spvd_hit_table_unmap(struct spvd_hit_table *table);

/* For the client, one thread at a time. The first needs a free row, and counts one hit in it. */
void spvd_hit_table_add_row(struct spvd_hit_table *table, const struct spvd_hash *key);
void spvd_hit_table_count(struct spvd_hit_table *table, uint32_t row, uint32_t hits);

/* Moves every count to out, as a struct spvd_hit_count. The rows keep their keys. */
void spvd_hit_table_take(struct spvd_hit_table *table, struct spvd_buffer *out);

#endif
