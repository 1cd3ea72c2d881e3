/* One call of vkCreate*Pipelines, in one form for every kind of pipeline. */
#ifndef SPVD_LAYER_SHADERS_PIPELINE_CALL_H
#define SPVD_LAYER_SHADERS_PIPELINE_CALL_H

#include "client/layer/vk/chain.h"
#include "shaders.h"

struct pipeline_call {
    struct instrumenter *instrumenter;
    const struct gpu *gpu;
    VkPipelineCache cache;
    uint32_t count;
    const void *infos;
    size_t info_size;
    size_t base_index_offset; /* of basePipelineIndex in an info */
    const VkAllocationCallbacks *allocator;
    VkPipeline *out;
    /* Reads the parts that all kinds share out of a writable copy of one create info. */
    struct pipeline_parts (*open)(struct spvd_arena *arena, void *info);
    VkResult (*create)(const struct pipeline_call *call, const void *infos);
    enum point point;
    /* Set if the call is the layer's own, and makes the checked variant of a pipeline. */
    const struct recipe *recipe;
};

/* How the create info of every kind of pipeline starts. */
struct any_info {
    VkStructureType sType;
    const void *pNext;
    VkPipelineCreateFlags flags;
};

struct pipeline_parts {
    const void *chain;
    VkPipelineCreateFlags flags;
    VkPipelineLayout layout;
    const VkPipelineLibraryCreateInfoKHR *libraries;
    VkPipelineShaderStageCreateInfo *stages; /* writable; NULL if memory ran out */
    uint32_t stage_count;
    VkGraphicsPipelineLibraryFlagsEXT own_parts; /* those that no library gives it */
    const char *unchecked_reason; /* why its stages have to run as written, or NULL */
};

static inline uint64_t pipeline_flags(const struct pipeline_parts *parts)
{
    const VkPipelineCreateFlags2CreateInfo *wide =
        chain_find(parts->chain, VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO);
    return wide ? wide->flags : parts->flags;
}

#endif
