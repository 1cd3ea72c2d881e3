/* Sites fail in groups, each of which is one batch. This emits the code that writes their records,
 * and faults.h decides where that goes. */
#ifndef SPVD_PASSES_GUARD_GROUPS_H
#define SPVD_PASSES_GUARD_GROUPS_H

#include "passes/guard/failures.h"

/* How far the walk of one function has come: to a block, and past so many checkpoints of hangs.c.
 */
struct spvd_progress {
    uint32_t rpo, checkpoints;
};

struct spvd_group {
    struct spvd_storage storage;
    uint32_t first_row;
    bool is_resident; /* its values may hold their registers until the shader ends */
    bool escapes;     /* the shader may end while a report is pending */
    const struct spvd_function *function;
    struct spvd_progress started, flushed; /* flushed is all ones until it has been reported */
    uint32_t reach; /* the greatest rpo that a branch since its start goes to */
};

/* Only faults.c adds to these. */
struct spvd_groups {
    SPVD_LIST(struct spvd_group) all;
    SPVD_LIST(struct spvd_row) rows; /* of one group after another */
};

/* These return how many there are so far. */
uint32_t spvd_groups_of(const struct spvd_guard *g, const struct spvd_group **groups);
uint32_t spvd_row_count(const struct spvd_guard *g);

/* Reports at most SPVD_MAX_BATCHES groups at the cursor. No row from row_limit on has failed. */
void spvd_groups_report(struct spvd_guard *g, const struct spvd_group *const *groups,
                        uint32_t count, uint32_t row_limit, spvd_row_handler *write);
/* Calls a function that reports the group of that number, and frees its registers. */
void spvd_group_flush(struct spvd_guard *g, uint32_t number);
/* Reports some rows of one function, which are in order. It leaves out those whose groups are
 * always reported before the rpo end. */
void spvd_rows_report(struct spvd_guard *g, const uint32_t *rows, uint32_t count, uint32_t end);

/* Writes every record that is still pending. Emit it before each way out of the shader: as a call,
 * or in full once every site is listed. */
void spvd_call_finish(struct spvd_guard *g);
void spvd_emit_finish(struct spvd_guard *g);
spvd_id spvd_finish_function(struct spvd_guard *g);

#endif
