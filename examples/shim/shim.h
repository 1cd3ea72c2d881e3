/* The shim: all that an engine adds to have one shader, with one descriptor set, checked. */
#ifndef SHIM_H
#define SHIM_H

#include <spvd/shim.h>

#include "gpu.h"

/* Where in the push constants the shader finds its root. Every device has 128 bytes, and the last
 * 8 of them are out of the way of most shaders. */
enum { ROOT_OFFSET = 120, ROOT_BYTES = 8 };

/* A part of the shim's buffer, as the host and as shaders see it. */
struct block {
    void *bytes;
    VkDeviceAddress address;
};

struct shim {
    struct spvd_client *client;
    const struct spvd_binding *bindings;
    size_t binding_count;
    struct spvd_result *shader;
    struct spvd_set *set;

    struct buffer memory;
    VkDeviceSize used;
    struct block output, scratch, range_head, set_state;
    unsigned error_count;
};

/* The bindings are those of set 0, and must outlive the shim. */
struct shim shim_create(const struct gpu *gpu, const struct spvd_binding *bindings,
                        size_t binding_count);
void shim_destroy(const struct gpu *gpu, struct shim *shim);

/* Returns what to create the shader module from, in place of the original. */
VkShaderModuleCreateInfo shim_instrument(struct shim *shim, const void *code, size_t code_size);
/* Call it for each descriptor that is written. */
void shim_write_descriptor(struct shim *shim, uint32_t binding, VkDeviceSize buffer_size,
                           const VkDescriptorBufferInfo *info);
/* Call it with every buffer that a pointer may reach, whenever they change. It sorts them. */
void shim_set_ranges(struct shim *shim, struct spvd_range *ranges, size_t range_count);
/* Call it before each dispatch. Reports give the number back. */
void shim_push_root(struct shim *shim, VkCommandBuffer commands, VkPipelineLayout layout,
                    uint32_t number);
/* Call it after the last dispatch of a command buffer. */
void shim_end_commands(VkCommandBuffer commands);
/* Call it once the work has finished. It prints the reports, and counts the errors among them. */
void shim_report(struct shim *shim);

#endif
