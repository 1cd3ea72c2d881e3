/* Leaves the marks and the notes of <spvd/hazard.h> for one access. */
#ifndef SPVD_PASSES_RUNTIME_MARKS_H
#define SPVD_PASSES_RUNTIME_MARKS_H

#include "passes/runtime/queued_access.h"

/* forms has a bit for each enum spvd_note_form that the access may have. The command's state must
 * have a struct spvd_hazard. */
void spvd_mark_access(struct spvd_runtime *rt, struct spvd_queued_access access, uint32_t forms);

#endif
