/* Copies of pipelines' create infos that outlast the call, with all that they point to. A pointer
 * that Vulkan says to ignore may be wild, and becomes null. */
#ifndef SPVD_LAYER_SHADERS_INFO_COPIES_H
#define SPVD_LAYER_SHADERS_INFO_COPIES_H

#include "client/layer/state/attachments.h"
#include "common/arena.h"

/* Each returns NULL if memory ran out, or there is a part that it does not know. A copy has no base
 * pipeline, asks for no feedback, and waits for its compilation. */
VkComputePipelineCreateInfo *copy_compute_info(struct spvd_arena *arena,
                                               const VkComputePipelineCreateInfo *given);
/* subpass is NULL under dynamic rendering. */
VkGraphicsPipelineCreateInfo *copy_graphics_info(struct spvd_arena *arena,
                                                 const VkGraphicsPipelineCreateInfo *given,
                                                 VkGraphicsPipelineLibraryFlagsEXT own_parts,
                                                 const struct attachments *subpass);

#endif
