/* Works out which bytes an access touches, from the four words that its site has queued. */
#ifndef SPVD_PASSES_RUNTIME_QUEUED_ACCESS_H
#define SPVD_PASSES_RUNTIME_QUEUED_ACCESS_H

#include <spvd/hazard.h>

#include "passes/runtime/memory.h"

#define SPVD_FORM_BIT(name) (1u << SPVD_FORM_##name)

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

struct spvd_resolved_access {
    struct spvd_queued_access queued;
    uint32_t forms; /* an SPVD_FORM_BIT for each that it may have */
    spvd_id form;

    /* A texel counts as four bytes here. */
    struct spvd_address first;
    spvd_id size, is_inside;
    struct spvd_address view; /* the descriptor's own place */
    spvd_id is_unknown;
};

struct spvd_resolved_access spvd_resolve_access(struct spvd_runtime *rt,
                                                struct spvd_queued_access queued, uint32_t forms);
/* Whether its form is among those bits. */
spvd_id spvd_has_form(struct spvd_builder *b, const struct spvd_resolved_access *access,
                      uint32_t forms);

#endif
