/* An executable is a pipeline or a shader object, as a command needs to know it. */
#ifndef SPVD_LAYER_SHADERS_EXECUTABLES_H
#define SPVD_LAYER_SHADERS_EXECUTABLES_H

#include "colour_state.h"
#include "provers.h"
#include "variants.h"
#include "vertex_layout.h"

/* What struct spvd_command_state needs to know of some stages. */
struct stage_interface {
    VkShaderStageFlags stages;
    bool reads_command_state;
    /* A stage runs unchecked. So it marks no shadow, and under heaps may read the root's bytes. */
    bool has_unchecked;
    struct spvd_fragment_inputs inputs;
    uint32_t vertex_robustness; /* VkPipelineRobustnessBufferBehavior */
    uint32_t forbidden_ray_flags;
};

static inline void stage_interface_merge(struct stage_interface *all,
                                         const struct stage_interface *more)
{
    all->stages |= more->stages;
    all->reads_command_state |= more->reads_command_state;
    all->has_unchecked |= more->has_unchecked;
    all->vertex_robustness |= more->vertex_robustness;
    all->forbidden_ray_flags |= more->forbidden_ray_flags;
    if (more->stages & VK_SHADER_STAGE_FRAGMENT_BIT)
        all->inputs = more->inputs;
}

struct executable {
    struct object object;
    struct layout *layout;              /* NULL only if it needs no root */
    struct layout_interface interfaces; /* of its layout, and of its libraries' */
    bool needs_root;
    bool has_nothing_to_check; /* of a shader object */
    uint32_t checks;           /* enum spvd_check: those that it has sites of */
    uint32_t site_count;
    uint64_t shader_bits; /* shader_bit() of each instrumented shader that it may run */
    atomic_bool was_used;
    atomic_bool skipped;         /* its name says so, which comes too late to leave it unchanged */
    const struct shader *shader; /* of an instrumented shader object */
    struct variants variants;
    struct recipe
        *recipe; /* NULL unless a checked variant is made for the commands that need one */
    struct provers *provers; /* NULL if none of its commands can be proved */
    uint64_t program_handle; /* of such a variant, which is the layer's to destroy; else 0 */
    struct stage_interface stages;
    struct colour_state colours;
    struct vertex_layout *vertex_layout;     /* of a pipeline under `hazard` or `draw`, or NULL */
    atomic_uint sites_by_set[SPVD_MAX_SETS]; /* until they are counted as unchecked */
};

static inline uint64_t shader_bit(uint64_t shader_id)
{
    return UINT64_C(1) << shader_id % 64;
}

/* That by which the program knows it. */
static inline uint64_t executable_handle(const struct executable *executable)
{
    return executable->program_handle ? executable->program_handle : executable->object.handle;
}

/* layout may be NULL. */
struct executable *executable_new(enum object_kind kind, struct layout *layout);

/* For each of its shaders that is instrumented. */
void executable_add_sites(struct executable *executable, const struct spvd_site_table *table);
/* For each of its stages, after shader_instrument(). */
void executable_add_stage(struct executable *executable, const struct shader_source *source);
/* A command has it run without a set whose descriptors the layer knows. */
void executable_count_unknown_set(struct executable *executable, uint32_t set);

/* Of a pipeline or a shader object: that of its plain variant, or else its own. */
uint64_t plain_handle(struct state *state, enum object_kind kind, uint64_t handle);

void executable_count_first_use(struct executable *executable, bool is_skipped);
/* Switches its checks off if --skip lists the name. */
void executable_named(struct executable *executable, const char *name);

#endif
