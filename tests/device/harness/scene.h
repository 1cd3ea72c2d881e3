/* One execution of one run: its shaders, its resources and what came out. */
#ifndef SPVD_TESTS_SCENE_H
#define SPVD_TESTS_SCENE_H

#include <spvd/heaps.h>
#include <spvd/shim.h>

#include "tests/device/harness/spec.h"
#include "tests/support/vulkan/gpu.h"

#define MAX_STAGES 8
#define MAX_BINDINGS 32 /* with that of the root */
#define MAX_RESOURCES 256
#define MAX_SETS 8
#define PUSH_SIZE 128
#define ROOT_DATA_OFFSET (PUSH_SIZE + 16) /* of the root's address, in push data */
#define ROOT_AT 256 /* in its buffer: after the heaps, and aligned for any descriptor */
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
    struct spvd_result *lean;   /* without the provable checks, if the scene proves */
};

struct resource {
    char name[40]; /* "A", "target" or "SET.BINDING.INDEX" */
    json_t *spec;
    size_t size;
    struct gpu_buffer buffer; /* of an image: what it is filled from, and copied back to */
    VkImage image;
    VkImageView view;
    VkImageViewType view_type;
    VkFormat format;
    uint32_t width, height, depth, layers, levels, samples, texel_size;
};

struct binding {
    json_t *spec;
    VkDescriptorType type;
    uint32_t count;          /* allocated */
    uint32_t offset, stride; /* of its elements in a heap, or in a set of a descriptor buffer */
};

struct scene {
    struct gpu *gpu;
    json_t *spec;
    const struct binding_model *model;
    uint32_t first_source; /* picks the sources of a heap's mappings */
    uint32_t root_kind;    /* enum spvd_root_kind */
    /* Bind buffers longer than the shader is told, or the driver's own checks would hide ours. */
    bool loose;
    bool proves;
    bool plain_request; /* leave everything to the defaults, as spvctl instrument does */

    struct stage stages[MAX_STAGES];
    uint32_t stage_count;
    VkShaderStageFlags stage_mask;

    struct spvd_binding layout[MAX_BINDINGS];
    struct binding bindings[MAX_BINDINGS];
    uint32_t binding_count, set_count; /* the root's own binding and set come after these */

    struct resource resources[MAX_RESOURCES];
    uint32_t resource_count, sampler_count;
    uint64_t base; /* the address of A */

    VkPipelineLayout pipeline_layout;
    VkDescriptorSetLayout set_layouts[MAX_SETS];
    VkDescriptorSet sets[MAX_SETS];
    struct spvd_set *states[MAX_SETS];

    /* In place of sets: */
    struct spvd_mapping mappings[MAX_BINDINGS];
    uint32_t mapping_count;
    uint32_t descriptor_sizes[SPVD_DESCRIPTOR_CLASSES];
    struct gpu_buffer descriptors; /* the descriptor buffer, or both heaps */
    struct spvd_heap heaps[MAX_SETS];
    struct spvd_catalogue *catalogue;
    uint32_t doomed[MAX_RESOURCES], doomed_count; /* the entries of destroyed descriptors */
    void *stage_chain; /* the pNext of every stage, which is freed with the scene */

    uint64_t state_blocks[MAX_SETS];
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
uint32_t scene_groups(const struct scene *scene, size_t axis);
uint32_t scene_root_offset(const struct scene *scene);
uint32_t scene_root_binding(const struct scene *scene);
bool scene_has_root_set(const struct scene *scene);

/* proofs.c: returns whether any stage has become lean. */
bool scene_leave_out_proved(struct scene *scene, const VkSpecializationInfo *constants);

/* resources.c */
struct resource *scene_add_buffer(struct scene *scene, const char *name, json_t *spec);
struct resource *scene_add_image(struct scene *scene, const char *name, json_t *spec,
                                 VkImageUsageFlags usage);
struct resource *scene_find_resource(struct scene *scene, const char *name);
void scene_upload_images(const struct scene *scene, VkCommandBuffer commands);
void scene_download_images(const struct scene *scene, VkCommandBuffer commands);

/* descriptors.c */
void scene_read_layout(struct scene *scene);
void scene_create_descriptors(struct scene *scene);
void scene_bind(const struct scene *scene, VkCommandBuffer commands, VkPipelineBindPoint point);

/* root.c */
struct gpu_buffer scene_create_block(struct scene *scene, size_t size);
void scene_create_root(struct scene *scene);
void scene_drain(struct scene *scene);

/* execute.c, graphics.c and rays.c */
/* False, with nothing run, for a scene that proves and finds no proof. */
bool scene_execute(struct scene *scene);
void scene_release(struct scene *scene);
void scene_draw(struct scene *scene, const VkPipelineShaderStageCreateInfo *stages,
                VkCommandBuffer commands);
void scene_trace(struct scene *scene, const VkPipelineShaderStageCreateInfo *stages,
                 VkCommandBuffer commands);

/* geometry.c */
VkAccelerationStructureKHR scene_create_geometry(struct scene *scene, json_t *spec);
uint64_t scene_geometry_address(const struct scene *scene, VkAccelerationStructureKHR geometry);

/* compare.c: these print each difference after the label, and return how many there were. */
unsigned scene_compare_memory(struct scene *scene, const char *label);
unsigned scene_compare_reports(const struct scene *scene, const char *label, bool ignore_uses);

#endif
