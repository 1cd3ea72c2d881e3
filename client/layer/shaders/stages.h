/* Reads a pipeline's stage as the program gives it. */
#ifndef SPVD_LAYER_SHADERS_STAGES_H
#define SPVD_LAYER_SHADERS_STAGES_H

#include "shaders.h"

/* A module's code is kept, since instrumenting needs the pipeline's layout too. */
struct module {
    struct object object;
    size_t size;
    uint32_t code[];
};

/* Fills in the code and the name of a stage, whether it has a module or holds the code itself. */
void read_stage(struct state *state, const VkPipelineShaderStageCreateInfo *stage,
                struct shader_source *source);
/* The device's robustness, as a stage or else its pipeline changes it. */
uint32_t stage_robustness(uint32_t robustness, const void *pipeline_chain, const void *stage_chain);
/* The VkPipelineRobustnessBufferBehavior of its vertex inputs. */
uint32_t stage_vertex_robustness(const void *pipeline_chain, const void *stage_chain);

#endif
