/* Follows a variable's mapping to its descriptor, or to the buffer that it has in place of one. */
#ifndef SPVD_PASSES_GUARD_MAPPED_H
#define SPVD_PASSES_GUARD_MAPPED_H

#include "passes/guard/guard.h"
#include "passes/runtime/catalogue.h"

struct spvd_mapped_element {
    struct spvd_catalogued found;
    spvd_id reported; /* see SPVD_VALUE_COUNT in <spvd/heaps.h> */
};

/* At the cursor. count is the array's own. */
struct spvd_mapped_element spvd_find_mapped(struct spvd_guard *g,
                                            const struct spvd_resource *resource,
                                            struct spvd_operand index, struct spvd_operand count);

/* Whether heaps without an address are enough to make its state unlimited. */
bool spvd_heaps_alone_decide(const struct spvd_module *module,
                             const struct spvd_resource *resource);

/* Whether that takes values, or reads memory, which need not be there until the shader uses it. */
bool spvd_is_found_late(const struct spvd_resource *resource);

/* Why a check that needs the resource behind a descriptor cannot have it, or NULL. */
const char *spvd_why_no_entry(const struct spvd_origin *origin);

#endif
