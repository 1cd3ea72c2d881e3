/* Each stage's own kind of invocation id, as struct spvd_record_source lists them. */
#ifndef SPVD_PASSES_RUNTIME_INVOCATION_H
#define SPVD_PASSES_RUNTIME_INVOCATION_H

#include "passes/runtime/runtime.h"

/* The stage and the invocation id, as a uvec4. Appends the inputs that it adds. */
spvd_id spvd_load_invocation(struct spvd_runtime *rt, const struct spvd_entry_point *entry,
                             struct spvd_words *inputs);

/* Its value at the cursor, in any function of a stage that has it. */
spvd_id spvd_built_in(struct spvd_runtime *rt, enum spvd_built_in which);
/* These need spvd_workgroup_sides. */
spvd_id spvd_workgroup_side(struct spvd_runtime *rt, uint32_t axis);
spvd_id spvd_workgroup_invocations(struct spvd_runtime *rt);

#endif
