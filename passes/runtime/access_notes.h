/* Leaves a note of <spvd/hazard.h>, unless its command has left one like it. */
#ifndef SPVD_PASSES_RUNTIME_ACCESS_NOTES_H
#define SPVD_PASSES_RUNTIME_ACCESS_NOTES_H

#include <spvd/hazard.h>

#include "passes/runtime/memory.h"

/* The fields of struct spvd_hazard. */
struct spvd_hazard_words {
    spvd_id marks, edges, notes; /* addresses */
    spvd_id marks_order, horizon, edge_count, salt, note_capacity;
    spvd_id position;
};
struct spvd_hazard_words spvd_load_hazard(struct spvd_runtime *rt);

/* The fields of struct spvd_access_note. */
struct spvd_note_words {
    spvd_id item, slot, detail, mark, other_mark, kind;
    struct spvd_address place;
    spvd_id likeness; /* a hash of what tells it from the command's other notes of its kind */
};
void spvd_leave_note(struct spvd_runtime *rt, const struct spvd_hazard_words *hazard,
                     const struct spvd_note_words *note);

/* How many edges lie at or before a place. */
spvd_id spvd_stretch_of(struct spvd_runtime *rt, const struct spvd_hazard_words *hazard,
                        struct spvd_address place);

#endif
