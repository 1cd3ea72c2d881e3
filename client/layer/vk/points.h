/* The bind points whose shaders the layer checks. */
#ifndef SPVD_LAYER_VK_POINTS_H
#define SPVD_LAYER_VK_POINTS_H

#include "api.h"

enum point { POINT_GRAPHICS, POINT_COMPUTE, POINT_RAY_TRACING, POINT_COUNT };

/* Masks of points have a bit for each. A bind point that the layer does not follow has none. */
static inline unsigned points_of_stages(VkShaderStageFlags stages)
{
    const VkShaderStageFlags graphics =
        VK_SHADER_STAGE_ALL_GRAPHICS | VK_SHADER_STAGE_TASK_BIT_EXT | VK_SHADER_STAGE_MESH_BIT_EXT |
        VK_SHADER_STAGE_CLUSTER_CULLING_BIT_HUAWEI;
    const VkShaderStageFlags rays =
        VK_SHADER_STAGE_RAYGEN_BIT_KHR | VK_SHADER_STAGE_ANY_HIT_BIT_KHR |
        VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR | VK_SHADER_STAGE_MISS_BIT_KHR |
        VK_SHADER_STAGE_INTERSECTION_BIT_KHR | VK_SHADER_STAGE_CALLABLE_BIT_KHR;
    return (stages & graphics ? 1U << POINT_GRAPHICS : 0) |
           (stages & VK_SHADER_STAGE_COMPUTE_BIT ? 1U << POINT_COMPUTE : 0) |
           (stages & rays ? 1U << POINT_RAY_TRACING : 0);
}

static inline unsigned points_of(VkPipelineBindPoint point)
{
    if (point == VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR)
        return 1U << POINT_RAY_TRACING;
    return point <= VK_PIPELINE_BIND_POINT_COMPUTE ? 1U << point : 0;
}

static inline VkPipelineBindPoint vulkan_bind_point(enum point point)
{
    return point == POINT_RAY_TRACING ? VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR
                                      : (VkPipelineBindPoint)point;
}

/* Removes the lowest bit of a mask, and returns its number. */
static inline unsigned take_bit(unsigned *mask)
{
    unsigned bit = (unsigned)__builtin_ctz(*mask);
    *mask &= *mask - 1;
    return bit;
}

static inline enum point first_point(unsigned points)
{
    return points ? take_bit(&points) : POINT_GRAPHICS;
}

#endif
