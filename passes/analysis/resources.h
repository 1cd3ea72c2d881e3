/* The module's descriptor variables, matched against the request's layout. */
#ifndef SPVD_PASSES_ANALYSIS_RESOURCES_H
#define SPVD_PASSES_ANALYSIS_RESOURCES_H

#include <spvd/sites.h>

#include "passes/analysis/analysis.h"

/* A set's number and a slot in its state block fit in one word. */
#define SPVD_SLOT_BITS 27

struct spvd_resource {
    struct spvd_variable row; /* its name is left to the site table */
    uint32_t number;          /* its index among the resources */
    spvd_id element_type;
    spvd_id length;      /* of its own array: a constant, a specialization constant, or 0 */
    const char *problem; /* why nothing can be checked through it, or NULL */

    /* Known once it is used: */
    const struct spvd_binding *binding;
    uint32_t header_slot, first_slot; /* 8-byte units of its set's state block */
    bool length_is_specialized;
};

struct spvd_resources {
    const struct spvd_module *module;
    struct spvd_resource *items;
    uint32_t count;
    /* Sorted by set and binding. The three arrays run in step. */
    struct spvd_binding *bindings;
    uint32_t *first_slots;
    uint32_t *marks_taken;
    uint32_t binding_count;
};

/* Checks the request's layout, or reads one from the module. */
struct spvd_resources *spvd_resources_of(struct spvd_analysis *analysis);

/* Call it when a chosen entry point uses the resource. Fails if the layout does not fit it. */
void spvd_resource_use(struct spvd_resources *resources, struct spvd_resource *resource,
                       const uint32_t *user);

/* That binding of the layout, or for UINT32_MAX the first of the set; else NULL. */
const struct spvd_binding *spvd_binding_of(const struct spvd_resources *resources, uint32_t set,
                                           uint32_t binding);
/* Whether the layout or the module has such a one. */
bool spvd_binding_is_taken(const struct spvd_resources *resources, uint32_t set, uint32_t binding);

enum spvd_image_word {
    SPVD_IMAGE_SAMPLED_TYPE = 2,
    SPVD_IMAGE_DIM,
    SPVD_IMAGE_ARRAYED = 5,
    SPVD_IMAGE_MULTISAMPLED,
    SPVD_IMAGE_SAMPLED,
};

/* The OpTypeImage behind an image or sampled-image type, or NULL. */
const uint32_t *spvd_image_type(const struct spvd_module *module, spvd_id type);

#endif
