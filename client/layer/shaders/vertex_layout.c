#include "vertex_layout.h"

#include "client/layer/vk/chain.h"
#include "client/layer/vk/formats.h"
#include "draw_traits.h"

#include <stdlib.h>

void vertex_layout_set_binding(struct vertex_layout *layout, uint32_t binding, uint32_t stride,
                               VkVertexInputRate rate, uint32_t divisor)
{
    if (binding >= VERTEX_BINDINGS)
        return;
    layout->strides[binding] = stride;
    layout->divisors[binding] = rate == VK_VERTEX_INPUT_RATE_VERTEX ? 1 : divisor;
    layout->rates[binding] =
        rate == VK_VERTEX_INPUT_RATE_VERTEX ? SPVD_RATE_VERTEX : SPVD_RATE_INSTANCE;
}

void vertex_layout_set_attribute(struct vertex_layout *layout, uint32_t location, uint32_t binding,
                                 VkFormat format, uint32_t offset)
{
    if (location < SPVD_VERTEX_LOCATIONS && binding < VERTEX_BINDINGS)
        layout->attributes[location] =
            (struct vertex_attribute){ offset, (uint8_t)binding,
                                       (uint8_t)format_texel_size(format) };
}

static void read_state(struct vertex_layout *layout,
                       const VkPipelineVertexInputStateCreateInfo *state)
{
    const VkPipelineVertexInputDivisorStateCreateInfoEXT *divisors = chain_find(
        state->pNext, VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_DIVISOR_STATE_CREATE_INFO_EXT);
    for (uint32_t i = 0; i < state->vertexBindingDescriptionCount; i++) {
        const VkVertexInputBindingDescription *each = &state->pVertexBindingDescriptions[i];
        uint32_t divisor = 1;
        for (uint32_t k = 0; divisors && k < divisors->vertexBindingDivisorCount; k++)
            if (divisors->pVertexBindingDivisors[k].binding == each->binding)
                divisor = divisors->pVertexBindingDivisors[k].divisor;
        vertex_layout_set_binding(layout, each->binding, each->stride, each->inputRate, divisor);
    }
    for (uint32_t i = 0; i < state->vertexAttributeDescriptionCount; i++) {
        const VkVertexInputAttributeDescription *each = &state->pVertexAttributeDescriptions[i];
        vertex_layout_set_attribute(layout, each->location, each->binding, each->format,
                                    each->offset);
    }
}

struct vertex_layout *vertex_layout_of_pipeline(const VkGraphicsPipelineCreateInfo *info)
{
    struct vertex_layout *layout = calloc(1, sizeof(*layout));
    if (!layout)
        return NULL;
    layout->is_dynamic = is_dynamic(info, VK_DYNAMIC_STATE_VERTEX_INPUT_EXT);
    layout->has_dynamic_strides = is_dynamic(info, VK_DYNAMIC_STATE_VERTEX_INPUT_BINDING_STRIDE);
    if (!layout->is_dynamic && info->pVertexInputState)
        read_state(layout, info->pVertexInputState);
    return layout;
}

struct vertex_layout *vertex_layout_copy(const struct vertex_layout *layout)
{
    struct vertex_layout *copy = layout ? malloc(sizeof(*copy)) : NULL;
    if (copy)
        *copy = *layout;
    return copy;
}
