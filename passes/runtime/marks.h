/* Leaves the marks and the notes of <spvd/hazard.h> for one access. */
#ifndef SPVD_PASSES_RUNTIME_MARKS_H
#define SPVD_PASSES_RUNTIME_MARKS_H

#include <spvd/hazard.h>

#include "passes/runtime/memory.h"

/* An access as a site describes it. By the form in its item, the other three are:
 *
 *   buffer         its slot             offset             size
 *   address        the low word         the high word      size
 *   texel buffer   its slot             texel
 *   vertex input   its location
 *   texel          its slot             the texel's number detail
 *   level          its slot                                detail */
struct spvd_queued_access {
    spvd_id slot, offset, detail, item;
};

/* forms has a bit for each enum spvd_note_form that the access may have. The command's state must
 * have a struct spvd_hazard. */
void spvd_mark_access(struct spvd_runtime *rt, struct spvd_queued_access access, uint32_t forms);

#endif
