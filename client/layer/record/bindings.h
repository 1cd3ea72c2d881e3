/* What the program has bound in a command buffer, and what the driver has. The program's own calls
 * go on to the driver and change both alike. They differ only once the layer has bound a root, and
 * bindings_flush() then gives each action back what it needs. */
#ifndef SPVD_LAYER_RECORD_BINDINGS_H
#define SPVD_LAYER_RECORD_BINDINGS_H

#include "client/layer/shaders/executables.h"
#include "heap_bindings.h"
#include "pushed_set.h"

enum { SHADER_OBJECT_STAGES = 8, RECENT_LAYOUTS = 16 };

/* By the rules of layout compatibility, all sets that are not disturbed fit one layout. */
struct set_state {
    const struct layout *layout;
    uint32_t count; /* how many of its sets are settled */
    uint32_t valid; /* a bit for each that is bound and not disturbed */
};

enum set_source { SET_ALLOCATED, SET_PUSHED, SET_IN_BUFFER, SET_OF_SAMPLERS };

struct set_binding {
    struct set_snapshot
        seen;         /* its interface is NULL if shaders cannot be given its descriptors' states */
    uint64_t address; /* of its state block; of a mapped set, in its descriptor buffer */
    uint32_t size;    /* the bytes from there on */
    enum set_source source;
    uint32_t offset_count, buffer_index;
    const uint32_t *offsets;
    VkDeviceSize buffer_offset;
};

struct bind_point {
    /* A pipeline alone, or a place for the shader object of each stage. */
    struct executable *executables[SHADER_OBJECT_STAGES];
    uint32_t executable_count;
    struct executable *given;      /* the pipeline that the program has bound, or NULL */
    struct executable *executable; /* one of them, which needs a root if any does */
    const struct layout_interface *interfaces; /* of all together */
    enum variant variant;                      /* of the pipeline, that the driver has */
    bool is_displaced; /* the driver has a compute pipeline of the layer's instead */

    struct set_state wanted, bound; /* a set is dirty if it is valid in the first alone */
    /* A bit for each of sets that has been filled in. Most drivers go on using a set that the
     * program has disturbed, so its checks go on too. */
    uint32_t filled;
    struct pushed_set *pushed; /* NULL unless one of sets is pushed */
    uint32_t pushed_index;
    const struct set_snapshot *snapshot; /* of the first snapshot_count; NULL after a change */
    uint32_t snapshot_count;

    /* From here on nothing is cleared when recording begins. */
    struct pushed_set *pushed_sets;
    struct layout_interface merged_interfaces;
    struct set_binding sets[SPVD_MAX_SETS];
};

struct bindings {
    struct command_target target;
    struct spvd_arena arena;
    bool out_of_memory; /* vkEndCommandBuffer will say so */
    /* The program may destroy a layout that is still needed to bind something again. */
    struct held_layout *held_layouts;
    const struct layout *recent_layouts[RECENT_LAYOUTS];
    const VkDescriptorBufferBindingInfoEXT *buffers;
    const uint64_t *buffer_sizes; /* from their addresses on; 0 if that is not known */
    uint32_t buffer_count;
    bool buffers_are_dirty;
    struct bind_point points[POINT_COUNT];
    struct push_constants push_constants[POINT_COUNT];
    struct heap_bindings heaps;
};

/* For the start and the end of recording. */
void bindings_reset(struct bindings *bindings);
void bindings_finish(struct bindings *bindings);
/* After secondary command buffers, the program binds and pushes everything anew. */
void bindings_invalidate(struct bindings *bindings);

/* Looks a layout up in the table, and keeps it alive until the reset. NULL if it is not known. */
const struct layout *bindings_hold_layout(struct bindings *bindings, struct table *layouts,
                                          VkPipelineLayout handle);

void bind_point_record_pipeline(struct bind_point *point, struct executable *pipeline);
/* The layer has bound this in its place. */
void bind_point_record_variant(struct bind_point *point, struct executable *pipeline);
void bind_point_record_shader(struct bind_point *point, VkShaderStageFlagBits stage,
                              struct executable *shader);
/* The pipeline, or the fragment stage's shader object. It may be NULL. */
static inline const struct executable *bind_point_fragment_owner(const struct bind_point *point)
{
    enum { FRAGMENT_PLACE = 4 };
    _Static_assert(VK_SHADER_STAGE_FRAGMENT_BIT == 1 << FRAGMENT_PLACE, "by the bit of its stage");
    return point->executables[point->executable_count == SHADER_OBJECT_STAGES ? FRAGMENT_PLACE : 0];
}
/* Whether the set that is bound there fits the shaders, and the layer knows its descriptors. */
static inline bool bind_point_knows_set(const struct bind_point *point, uint32_t index)
{
    const struct set_interface *interface = point->interfaces->at[index];
    return interface && !interface->opaque && point->filled >> index & 1 &&
           point->sets[index].seen.interface == interface && point->sets[index].address;
}
/* Of all that is bound there. */
struct stage_interface bind_point_stages(const struct bind_point *point);
/* Shader objects share a root, so their checks are off only if --skip names them all. */
bool bind_point_is_skipped(const struct bind_point *point);

/* Records one set at each of a mask of points. set is NULL for a null handle. */
void bindings_record_set(struct bindings *bindings, unsigned points, const struct layout *layout,
                         uint32_t index, const struct set_binding *set);
/* Returns what the push is to be written to, or NULL. */
struct pushed_set *bindings_record_push(struct bindings *bindings, enum point which,
                                        const struct layout *layout, uint32_t index);
void bindings_record_buffers(struct bindings *bindings, struct state *state, uint32_t count,
                             const VkDescriptorBufferBindingInfoEXT *buffers);

/* For each command of the program's about heaps, and for each other about descriptors. */
void bindings_enter_heaps(struct bindings *bindings);
static inline void bindings_leave_heaps(struct bindings *bindings)
{
    if (bindings->heaps.are_wanted)
        heap_bindings_end(&bindings->heaps);
}

/* For a dispatch of the layer's own, which uses heaps if the program does, and has an address in
 * its push constants. */
void bindings_displace(struct bindings *bindings, VkPipeline pipeline, uint32_t offset,
                       uint64_t address);
/* Gives the driver the program's compute shader back, if it has to. */
void bindings_restore(struct bindings *bindings);

/* Binds and pushes again what an action needs. Its point has an executable with a layout. */
void bindings_flush(struct bindings *bindings, enum point which, bool gets_root);
/* Follows a flush, since it may disturb what later actions need. */
void bindings_bind_root(struct bindings *bindings, enum point which, struct span root);

#endif
