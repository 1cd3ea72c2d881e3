/* One execution of one run: its shaders, its resources and what came out. */
#ifndef SPVD_TESTS_SCENE_H
#define SPVD_TESTS_SCENE_H

#include <spvd/shim.h>

#include "tests/device/harness/spec.h"
#include "tests/support/vulkan/gpu.h"

#define MAX_STAGES 8
#define MAX_BINDINGS 32
#define MAX_RESOURCES 256
#define MAX_SETS 8
#define PUSH_SIZE 128
#define COMMAND_ID 77
/* Where block counts start, so that they soon carry into their high word. */
#define FIRST_COUNT 0xfffffffeu
/* Every resource lies between two of these, so that a stray access shows. */
#define GUARD_SIZE 256
#define GUARD_BYTE 0xa5

struct stage {
    VkShaderStageFlagBits kind;
    uint32_t *code;
    size_t code_size;
    uint32_t subgroup_flags;    /* of its request */
    struct spvd_result *result; /* NULL runs the original */
};

struct resource {
    char name[40]; /* "A", "target" or "SET.BINDING.INDEX" */
    json_t *spec;
    size_t size;
    struct gpu_buffer buffer; /* of an image: what it is filled from, and copied back to */
    VkImage image;
    VkImageView view;
    VkFormat format;
    uint32_t width, height, depth, layers, levels, samples, texel_size;
};

struct binding {
    json_t *spec;
    VkDescriptorType type;
    uint32_t count; /* allocated */
};

struct scene {
    struct gpu *gpu;
    json_t *spec;
    uint32_t root_kind; /* enum spvd_root_kind */
    /* Bind buffers longer than the shader is told, or the driver's own checks would hide ours. */
    bool loose;
    bool plain_request; /* leave everything to the defaults, as spvctl instrument does */

    struct stage stages[MAX_STAGES];
    uint32_t stage_count;
    VkShaderStageFlags stage_mask;

    struct spvd_binding layout[MAX_BINDINGS];
    struct binding bindings[MAX_BINDINGS];
    uint32_t binding_count;
    uint32_t set_count; /* the root's own set comes after these */

    struct resource resources[MAX_RESOURCES];
    uint32_t resource_count;
    uint64_t base; /* the address of A */

    VkPipelineLayout pipeline_layout;
    VkDescriptorSet sets[MAX_SETS];
    uint32_t dynamic_count;
    struct spvd_set *states[MAX_SETS];
    struct gpu_buffer root, output;
    size_t output_size;
    const uint64_t *counters[MAX_STAGES]; /* of each stage's blocks */

    json_t *reports; /* as spvd_report_json() gives them, and in "diagnostic" as text */
};

/* stages.c */
void scene_load_stages(struct scene *scene, const char *stem, const char *variant);
/* Returns the features that the results need. */
uint64_t scene_instrument(struct scene *scene, struct spvd_client *client, const char *passes);
void scene_free_stages(struct scene *scene);
uint32_t scene_root_offset(const struct scene *scene);
uint32_t scene_root_binding(const struct scene *scene);

/* resources.c */
struct resource *scene_add_buffer(struct scene *scene, const char *name, json_t *spec);
struct resource *scene_add_image(struct scene *scene, const char *name, json_t *spec,
                                 VkImageUsageFlags usage);
struct resource *scene_find_resource(struct scene *scene, const char *name);
void scene_upload_images(const struct scene *scene, VkCommandBuffer commands);
void scene_download_images(const struct scene *scene, VkCommandBuffer commands);

/* descriptors.c */
void scene_read_layout(struct scene *scene);
void scene_create_sets(struct scene *scene);
void scene_bind(const struct scene *scene, VkCommandBuffer commands, VkPipelineBindPoint point);

/* root.c */
void scene_create_root(struct scene *scene);
void scene_drain(struct scene *scene);

/* execute.c, graphics.c and rays.c */
void scene_execute(struct scene *scene);
void scene_release(struct scene *scene);
uint32_t scene_groups(const struct scene *scene, size_t axis);
void scene_draw(struct scene *scene, const VkPipelineShaderStageCreateInfo *stages,
                VkCommandBuffer commands);
void scene_trace(struct scene *scene, const VkPipelineShaderStageCreateInfo *stages,
                 VkCommandBuffer commands);
VkAccelerationStructureKHR scene_create_geometry(struct scene *scene, json_t *spec);

/* compare.c: these print each difference after the label, and return how many there were. */
unsigned scene_compare_memory(struct scene *scene, const char *label);
unsigned scene_compare_reports(const struct scene *scene, const char *label, bool ignore_uses);

#endif
