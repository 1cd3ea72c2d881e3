/* Makes the variants of a pipeline. If anything fails it has none, which costs only device time. */
#ifndef SPVD_LAYER_SHADERS_VARIANT_PIPELINES_H
#define SPVD_LAYER_SHADERS_VARIANT_PIPELINES_H

#include "variants.h"

struct variant_call {
    struct state *state;
    struct spvd_arena *arena;
    VkPipelineCache cache;
    const VkGraphicsPipelineCreateInfo *info; /* that the pipeline itself was made from */
    VkGraphicsPipelineLibraryFlagsEXT own_parts;
    struct variant_shaders *shaders; /* NULL unless a fragment shader of its own has them */
};

/* variants has the pipeline's traits, and gets the handles. */
void variant_pipelines_create(const struct variant_call *call, struct variants *variants);

/* The create info of VARIANT_PLAIN, from the program's own of any kind. NULL if memory ran out. */
void *variant_describe_plain(struct state *state, struct spvd_arena *arena, const void *given,
                             size_t size);

#endif
