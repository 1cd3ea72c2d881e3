/* Creates pipelines of every kind with instrumented stages in place of the program's. */
#ifndef SPVD_LAYER_SHADERS_PIPELINES_H
#define SPVD_LAYER_SHADERS_PIPELINES_H

#include "executables.h"
#include "stages.h"

#define IS_GRAPH_NODE "it is a node of an execution graph"

/* One call of vkCreate*Pipelines. */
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

VkResult pipelines_create(const struct pipeline_call *call);

uint64_t pipeline_flags(const struct pipeline_parts *parts);

/* For the kinds of pipeline whose shaders are only counted. */
void pipeline_count_stages(struct instrumenter *instrumenter, uint32_t count,
                           const VkPipelineShaderStageCreateInfo *stages, const char *reason);

#endif
