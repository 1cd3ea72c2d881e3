/* What a site does when it fails: it sets its row's bit, and leaves its values for the report.
 *
 * A value is kept in a register, or shelved. The shelf is an array that the report indexes at run
 * time, and too long for a driver to hold in registers, so it can serve many sites to the shader's
 * end. A store to it is dear, and goes only where nothing but a failure leads. */
#ifndef SPVD_PASSES_GUARD_NOTES_H
#define SPVD_PASSES_GUARD_NOTES_H

#include "passes/guard/guard.h"
#include "passes/runtime/ledger.h"

#define SPVD_MAX_KEPT 24u

/* A column has a word for each row of one ledger. */
struct spvd_shelf {
    spvd_id variable;
    uint32_t columns, most_columns;
    uint32_t length_at; /* in the builder's globals */
};

/* A ledger, and where its rows have their values. */
struct spvd_notebook {
    struct spvd_ledger ledger;
    uint32_t capacity, kept_count;
    spvd_id kept_once[SPVD_MAX_KEPT];    /* by place: the value, if it is stored whatever happens */
    uint32_t columns[SPVD_FAULT_VALUES]; /* by value: its column, from 1 */
};

struct spvd_note {
    spvd_id mask; /* 0 for no site */
    uint32_t bit;
    struct spvd_note_store {
        spvd_id array;
        uint32_t place;
        spvd_id value;
    } stores[SPVD_FAULT_VALUES];
    uint32_t store_count;
};

/* wanted has a bit for each run-time value of a row. */
bool spvd_shelf_has_room(const struct spvd_shelf *shelf, const struct spvd_notebook *book,
                         uint32_t wanted);

/* Gives the row's run-time values their places: on the shelf, or without one among the kept. */
void spvd_note_plan(struct spvd_guard *g, struct spvd_notebook *book, struct spvd_shelf *shelf,
                    struct spvd_row *row, struct spvd_note *out);

/* It takes effect where passes is false. passes is 0 in a branch that only a failure takes. */
void spvd_note_emit(struct spvd_guard *g, const struct spvd_note *note, spvd_id passes);

#endif
