/* Other forms of a pipeline with an alpha test. The store that writes a record, even if it never
 * runs, makes a driver shade every hidden fragment, and a discard rules out early tests. Unless
 * the pipeline writes no depth or stencil, the cure is to draw twice. */
#ifndef SPVD_LAYER_SHADERS_VARIANTS_H
#define SPVD_LAYER_SHADERS_VARIANTS_H

#include "client/layer/core/gpu.h"

enum variant {
    VARIANT_OWN,   /* the one that the program has, with late tests: right for any draw */
    VARIANT_EARLY, /* with early tests, where they write nothing */
    VARIANT_PROBE, /* has early tests and reports the fragments' faults, but writes no attachment */
    VARIANT_QUIET, /* follows the probe, with a fragment shader that guards and does not report */
    VARIANT_COUNT,
};

/* The states that decide how to draw, or that binding a probe undoes. */
enum test_state {
    DEPTH_TEST_ENABLE,
    DEPTH_WRITE_ENABLE,
    DEPTH_COMPARE_OP,
    STENCIL_TEST_ENABLE,
    TEST_STATE_COUNT,
};

/* A pipeline has none, the early one, or the other two. */
struct variants {
    VkPipeline pipelines[VARIANT_COUNT]; /* VARIANT_OWN stays null */
    bool is_dynamic[TEST_STATE_COUNT];
};

/* With this test, what a draw writes can let in a fragment that its probe left out. */
static inline bool defeats_probe(VkCompareOp depth_test)
{
    return depth_test == VK_COMPARE_OP_NOT_EQUAL;
}

static inline void variants_destroy(struct variants *variants, const struct gpu *gpu)
{
    for (size_t i = 0; i < VARIANT_COUNT; i++)
        if (variants->pipelines[i])
            gpu->next.DestroyPipeline(gpu->handle, variants->pipelines[i], NULL);
    *variants = (struct variants){ 0 };
}

#endif
