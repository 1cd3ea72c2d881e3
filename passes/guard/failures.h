/* What a site does when it fails: it sets its row's bit, and leaves its values for the report.
 *
 * A value is saved in a register, or spilled. The spill array is indexed at run time, and is too
 * long for a driver to hold in registers, so it can serve many sites until the shader ends. A store
 * to it is dear, and goes only in a branch that nothing but a failure takes. */
#ifndef SPVD_PASSES_GUARD_FAILURES_H
#define SPVD_PASSES_GUARD_FAILURES_H

#include "passes/guard/guard.h"
#include "passes/ir/late.h"
#include "passes/runtime/batch.h"

#define SPVD_MAX_SAVED 24u

/* A column has a word for each row of one batch. */
struct spvd_spill_array {
    spvd_id variable;
    uint32_t columns;
    struct spvd_late length;
};

/* A batch, and how much of its arrays is given out. */
struct spvd_storage {
    struct spvd_batch batch;
    uint32_t capacity, saved_count;
    spvd_id saved_once[SPVD_MAX_SAVED];  /* by index: the value, if it is stored even on success */
    uint32_t columns[SPVD_FAULT_VALUES]; /* by value: its column, from 1 */
};

/* Where a site's failure is emitted. */
enum spvd_failure_place {
    SPVD_FAILS_IN_LINE,   /* at the site, with selects */
    SPVD_FAILS_IN_BRANCH, /* at the site, in a branch that only a failure takes */
    SPVD_FAILS_ELSEWHERE, /* in such a branch of another function, which has ids of its own */
};

struct spvd_failure {
    spvd_id mask; /* 0 for no site */
    uint32_t bit;
    struct spvd_failure_store {
        spvd_id array;
        uint32_t index;
        enum spvd_value field;
        spvd_id value;
    } stores[SPVD_FAULT_VALUES];
    uint32_t store_count;
    bool is_spilled;
};

/* wanted has a bit for each run-time value of a row. */
bool spvd_can_spill(const struct spvd_spill_array *spill, const struct spvd_storage *storage,
                    uint32_t wanted);

/* Finds room for the row's run-time values: in the spill array if there is one, or else saved. */
void spvd_failure_plan(struct spvd_guard *g, struct spvd_storage *storage,
                       struct spvd_spill_array *spill, struct spvd_row *row,
                       enum spvd_failure_place place, struct spvd_failure *out);

/* It takes effect where passes is false. passes is 0 in a branch that only a failure takes. */
void spvd_failure_emit(struct spvd_guard *g, const struct spvd_failure *failure, spvd_id passes);
/* In such a branch: the one whose bit, counted from the first of them, is which. */
void spvd_failure_emit_one_of(struct spvd_guard *g, const struct spvd_failure *const *failures,
                              uint32_t count, spvd_id which,
                              const spvd_id values[SPVD_FAULT_VALUES]);

#endif
