/* A command buffer while it is recorded. The program keeps other threads away from it, so nothing
 * here takes a lock. */
#ifndef SPVD_LAYER_COMMANDS_H
#define SPVD_LAYER_COMMANDS_H

#include "programs.h"
#include "recording.h"

enum point { POINT_GRAPHICS, POINT_COMPUTE, POINT_RAY_TRACING, POINT_COUNT };

enum { SHADER_OBJECT_STAGES = 8, FEW_DYNAMIC_OFFSETS = 16, MOST_PUSHES = 8 };

enum binding_way { BOUND_AS_SET, BOUND_BY_PUSH, BOUND_AT_OFFSET, BOUND_AS_SAMPLERS };

struct bound_set {
    struct seen_set seen;
    uint64_t address; /* of its state block */
    /* What binding it again takes; layout is null if that cannot be done. */
    VkPipelineLayout layout;
    enum binding_way way;
    uint32_t offset_count;
    uint32_t *offsets; /* few_offsets, or in the recording */
    uint32_t few_offsets[FEW_DYNAMIC_OFFSETS];
    uint32_t buffer_index;
    VkDeviceSize buffer_offset;
};

/* The constants that the program has pushed for one bind point, and whether they are still there.
 */
struct pushes {
    uint32_t merged_end; /* of those pushed with a layout whose ranges were merged */
    bool merged_lost, own_lost;
    /* Those pushed with a layout that has no room for the root, and so keeps its own ranges. */
    uint32_t own_count;
    VkPipelineLayout own_layout;
    uint64_t own_identity; /* of its push ranges */
    VkPushConstantRange own[MOST_PUSHES];
};

struct bind_point {
    struct program *program; /* of shader objects, one that needs a root if any does */
    bool of_shader_objects;
    struct program *objects[SHADER_OBJECT_STAGES];

    uint32_t bound;                  /* a bit for each of sets that holds something */
    uint32_t disturbed;              /* a bit for each that binding the root has unbound */
    const struct seen_set *snapshot; /* of the first snapshot_count; NULL after a change */
    uint32_t snapshot_count;

    uint32_t pushed_index;
    bool has_pushed, pushed_changed;

    struct pushes pushes;

    /* From here on nothing is cleared when recording begins. */
    struct bound_set sets[SPVD_MAX_SETS];
    struct pushed_set *pushed_sets; /* the one in use first */
    char *push_values;
};

struct command_buffer {
    LIST_ENTRY(command_buffer) link;
    VkCommandBuffer handle;
    struct device *device;
    struct recording *recording; /* NULL until a command needs one */
    struct label *label;
    uint32_t action_count;
    bool out_of_memory; /* vkEndCommandBuffer will say so */
    /* The descriptor buffers that are bound, and whether binding the root has unbound them. */
    const VkDescriptorBufferBindingInfoEXT *buffers;
    uint32_t buffer_count;
    bool buffers_lost;
    struct bind_point points[POINT_COUNT];
};

struct command_buffer *command_buffer_of(VkCommandBuffer handle);
/* NULL if memory ran out. */
struct recording *command_buffer_recording(struct command_buffer *commands);
void command_pool_free(void *pool);

/* NULL for a bind point that the layer does not follow. */
struct bind_point *bind_point_of(struct command_buffer *commands, VkPipelineBindPoint point);
bool stages_reach(VkShaderStageFlags stages, enum point point);
VkPipelineBindPoint vulkan_bind_point(enum point point);

/* Whether a set was bound with a layout that is compatible, up to it, with the bound shaders'. */
bool set_fits_program(struct device *device, const struct bind_point *point, uint32_t index);

/* Each of these runs just before an action. */
void restore_sets(struct command_buffer *commands, enum point which, uint32_t set_count);
void restore_push_constants(struct command_buffer *commands, struct bind_point *point);
void push_to_all_stages(struct command_buffer *commands, uint32_t offset, uint32_t size,
                        const void *values);
void push_descriptors_again(struct command_buffer *commands, enum point which, uint32_t index);
void bind_buffer_set_again(struct command_buffer *commands, enum point which, uint32_t index);
bool publish_pushed_set(struct command_buffer *commands, struct bind_point *point);

/* The descriptor buffers and the offsets into them: unbound by the program, or by the root's set.
 */
void forget_descriptor_buffers(struct command_buffer *commands);
void lose_descriptor_buffers(struct command_buffer *commands);
void restore_descriptor_buffers(struct command_buffer *commands);

void pushed_sets_free(struct bind_point *point);

#endif
