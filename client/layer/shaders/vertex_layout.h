/* Where the attributes of a vertex lie in their buffers, as a pipeline or dynamic state has it. */
#ifndef SPVD_LAYER_SHADERS_VERTEX_LAYOUT_H
#define SPVD_LAYER_SHADERS_VERTEX_LAYOUT_H

#include "client/layer/vk/api.h"

#include <spvd/hazard.h>
#include <stdbool.h>

enum { VERTEX_BINDINGS = 32 };

struct vertex_layout {
    struct vertex_attribute {
        uint32_t offset;
        uint8_t binding, size; /* which is 0 for one that is not followed */
    } attributes[SPVD_VERTEX_LOCATIONS];
    uint32_t strides[VERTEX_BINDINGS], divisors[VERTEX_BINDINGS];
    uint8_t rates[VERTEX_BINDINGS]; /* enum spvd_vertex_rate */
    bool is_dynamic, has_dynamic_strides;
};

/* For a pipeline that has that part itself. NULL if memory ran out; the caller frees it. */
struct vertex_layout *vertex_layout_of_pipeline(const VkGraphicsPipelineCreateInfo *info);
/* Takes NULL. */
struct vertex_layout *vertex_layout_copy(const struct vertex_layout *layout);

void vertex_layout_set_binding(struct vertex_layout *layout, uint32_t binding, uint32_t stride,
                               VkVertexInputRate rate, uint32_t divisor);
void vertex_layout_set_attribute(struct vertex_layout *layout, uint32_t location, uint32_t binding,
                                 VkFormat format, uint32_t offset);

#endif
