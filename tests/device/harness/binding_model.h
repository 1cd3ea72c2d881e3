/* The three ways in which a scene's descriptors can reach its shaders. */
#ifndef SPVD_TESTS_BINDING_MODEL_H
#define SPVD_TESTS_BINDING_MODEL_H

#include "tests/device/harness/scene.h"

#define MAX_MODEL_FEATURES 2
#define ANY_RESOURCE 0x7fffffff /* as the resource_mask of a mapping */

/* What one element of a binding is made from. A null descriptor has only its state. */
struct descriptor {
    bool is_null;
    const struct resource *resource;
    VkDescriptorBufferInfo buffer;
    uint64_t address;            /* of that part of the buffer, or of the geometry */
    VkSamplerCreateInfo sampler; /* with no sType if it has none */
    VkAccelerationStructureKHR geometry;
    uint32_t state;
};

/* Its functions are called in this order. */
struct binding_model {
    const char *name;
    const char *features[MAX_MODEL_FEATURES];
    bool has_push_data; /* in place of a pipeline layout and its push constants */
    VkPipelineCreateFlags pipeline_flags;
    const void *pipeline_chain;
    /* Makes the layouts, and the request's mappings. Returns why it cannot, or else NULL. It is
     * called again if the device is replaced. */
    const char *(*lay_out)(struct scene *scene);
    /* Makes room for the descriptors and for their states. */
    void (*allocate)(struct scene *scene);
    void (*write)(struct scene *scene, uint32_t binding_at, uint32_t index,
                  const struct descriptor *descriptor);
    /* push holds PUSH_SIZE bytes. */
    void (*bind)(const struct scene *scene, VkCommandBuffer commands, VkPipelineBindPoint point,
                 const uint8_t *push);
};

extern const struct binding_model set_model, buffer_model, heap_model;

static inline uint64_t round_up(uint64_t value, uint64_t alignment)
{
    return (value + alignment - 1) / alignment * alignment;
}

bool is_texel_buffer(VkDescriptorType type);
VkDescriptorType without_dynamic_offset(VkDescriptorType type);
VkDescriptorImageInfo descriptor_image(struct scene *scene, const struct descriptor *descriptor);

/* layouts.c */
/* Writes the set's bindings, and returns how many they are. flags may be NULL. */
uint32_t scene_list_bindings(const struct scene *scene, uint32_t set,
                             VkDescriptorSetLayoutBinding *bindings,
                             VkDescriptorBindingFlags *flags);
void scene_create_layouts(struct scene *scene, VkDescriptorSetLayoutCreateFlags flags);

/* catalogue.c */
/* It becomes the state block of the first set_count sets. */
void scene_create_catalogue(struct scene *scene, uint32_t set_count);
/* Where the host sees the start of one of the scene's heaps. */
uint8_t *scene_heap_bytes(const struct scene *scene, uint32_t heap);
/* Takes the bytes that the driver has just written for a descriptor of that type. */
void scene_catalogue(struct scene *scene, const void *bytes, VkDescriptorType type,
                     const struct descriptor *descriptor);
/* It comes after every write, since a later descriptor may take the entry of a retired one. */
void scene_retire_doomed(struct scene *scene);

#endif
