/* The groups that faults.c puts sites in, for hangs.c to report early. */
#ifndef SPVD_PASSES_GUARD_GROUPS_H
#define SPVD_PASSES_GUARD_GROUPS_H

#include "passes/guard/notes.h"

/* A place in the walk of one function. It counts the pauses of hangs.c too, which tells two
 * moments in one block apart. */
struct spvd_moment {
    uint32_t place, pauses;
};

struct spvd_group {
    struct spvd_notebook book;
    uint32_t first_row;
    bool is_resident;
    bool escapes; /* the shader may end while it owes a report */
    const struct spvd_function *function;
    struct spvd_moment started, flushed; /* the second is all ones until then */
    uint32_t reach;                      /* the last place that a branch since its start goes to */
};

/* Returns how many there are so far, and gives the count of their rows. */
uint32_t spvd_groups_of(const struct spvd_guard *g, const struct spvd_group **groups,
                        uint32_t *row_count);
/* Reports at most SPVD_MAX_LEDGERS of them at the cursor. No row from row_limit on has failed. */
void spvd_groups_report(struct spvd_guard *g, const struct spvd_group *const *groups,
                        uint32_t count, uint32_t row_limit, spvd_payment *write);

/* hangs.c */
struct spvd_moment spvd_moment_now(const struct spvd_guard *g);

#endif
