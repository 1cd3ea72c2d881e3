/* The layer's own compute pipeline, which runs inspect.comp. */
#ifndef SPVD_LAYER_META_INSPECTOR_H
#define SPVD_LAYER_META_INSPECTOR_H

#include "client/layer/core/gpu.h"
#include "job.h"

struct inspector {
    VkPipeline pipeline;      /* null unless draws are checked */
    VkPipeline heap_pipeline; /* for while the program uses descriptor heaps */
};

bool inspector_create(struct inspector *inspector, const struct gpu *gpu);
void inspector_destroy(const struct inspector *inspector, const struct gpu *gpu);

/* Its pipeline and its push constants are the caller's to bind. list is where its job_list lies. */
void inspector_dispatch(const struct gpu *gpu, VkCommandBuffer commands, VkBuffer buffer,
                        VkDeviceSize list);

#endif
