/* An index past an array of fixed length inside a buffer. */
#ifndef SPVD_PASSES_CHECKS_LOCAL_MEMBERS_H
#define SPVD_PASSES_CHECKS_LOCAL_MEMBERS_H

#include "passes/guard/guard.h"

/* The hooks access and fast_read. */
void spvd_check_members(struct spvd_guard *g, struct spvd_probe *probe);
spvd_id spvd_members_fit(struct spvd_guard *g, const struct spvd_access *access);

#endif
