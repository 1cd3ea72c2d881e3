/* Follows a variable's mapping to its descriptor, or to the buffer that it has in place of one. */
#ifndef SPVD_PASSES_GUARD_MAPPED_H
#define SPVD_PASSES_GUARD_MAPPED_H

#include "passes/guard/guard.h"
#include "passes/runtime/catalogue.h"

struct spvd_mapped_element {
    struct spvd_catalogued found;
    spvd_id count; /* the elements that there are, for the report of one that is outside them */
};

/* At the cursor. count is the array's own. */
struct spvd_mapped_element spvd_find_mapped(struct spvd_guard *g,
                                            const struct spvd_resource *resource,
                                            struct spvd_operand index, struct spvd_operand count);

/* Takes NULL. */
bool spvd_leads_to_descriptor(const struct spvd_heap_path *path);

/* Whether that reads memory which need not be there unless the shader uses the variable. */
bool spvd_is_found_late(const struct spvd_resource *resource);

/* Why a check that needs the resource behind a descriptor cannot have it, or NULL. */
const char *spvd_why_no_entry(const struct spvd_origin *origin);

#endif
