/* The descriptors that a module declares, whatever the layout: its variables, and what its chains
 * take straight from a heap. */
#ifndef SPVD_PASSES_ANALYSIS_DECLARATIONS_H
#define SPVD_PASSES_ANALYSIS_DECLARATIONS_H

#include "passes/analysis/resource.h"

/* Fills in the items, with the variables first. */
void spvd_list_resources(const struct spvd_analysis *analysis, struct spvd_resources *resources);

#define SPVD_VIEW_TYPE_2D_ARRAY 5u

enum spvd_image_word {
    SPVD_IMAGE_SAMPLED_TYPE = 2,
    SPVD_IMAGE_DIM,
    SPVD_IMAGE_ARRAYED = 5,
    SPVD_IMAGE_MULTISAMPLED,
    SPVD_IMAGE_SAMPLED,
    SPVD_IMAGE_FORMAT,
};

/* The OpTypeImage behind an image or sampled-image type, or NULL. */
const uint32_t *spvd_image_type(const struct spvd_module *module, spvd_id type);

/* The VkImageViewType that an OpTypeImage asks for, or SPVD_NO_VIEW_TYPE. */
uint32_t spvd_view_type_of(const uint32_t *image);

#endif
