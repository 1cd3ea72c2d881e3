/* A shader that has the results and two pushed words, run over a grid of workgroups or pixels. */
#ifndef SPVD_TESTS_LAYER_GRID_H
#define SPVD_TESTS_LAYER_GRID_H

#include "app.h"

struct grid {
    struct app *app;
    VkPipelineBindPoint point;
    VkPipelineLayout layout;
    VkPipeline pipeline;
};

/* A shader whose name has ".frag" is drawn, with no attachment. The pipeline has its name. */
struct grid grid_make(struct app *app, const char *shader);
void grid_bind(const struct grid *grid, uint32_t first, uint32_t second);
void grid_begin_rendering(struct app *app, VkRenderingFlags flags);

#endif
