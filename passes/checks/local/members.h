/* An index past an array of fixed length inside a buffer. */
#ifndef SPVD_PASSES_CHECKS_LOCAL_MEMBERS_H
#define SPVD_PASSES_CHECKS_LOCAL_MEMBERS_H

#include "passes/guard/guard.h"

/* Of a step inside a buffer: enum spvd_member_place, or 0 if it has no length to check. */
uint32_t spvd_place_in_buffer(const struct spvd_module *module, const struct spvd_step *step);

/* The hooks access and fast_read. */
void spvd_check_members(struct spvd_guard *g, struct spvd_probe *probe);
spvd_id spvd_members_fit(struct spvd_guard *g, const struct spvd_access *access);

#endif
