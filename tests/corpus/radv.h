/* The compiler of Mesa's driver for AMD hardware, which runs without that hardware. */
#ifndef SPVD_TESTS_RADV_H
#define SPVD_TESTS_RADV_H

#include "tests/corpus/corpus.h"
#include "tests/support/vulkan/gpu.h"

/* A module's first entry point, and a layout that fits it both as it is and instrumented. */
struct radv_shader {
    VkShaderStageFlagBits stage;
    const char *entry_point;
    struct spvd_product product;
    unsigned most_seconds; /* of CPU time, after which a compile counts as refused; 0 is minutes */
};

/* The system's, or the one whose manifest $SPVD_RADV_DRIVER names. Without either the test skips.
 */
void radv_open(struct gpu *gpu);

/* The stage of the module's first entry point if it is compute, vertex or fragment, else 0. */
VkShaderStageFlagBits radv_stage(const struct corpus *corpus, const char **entry_point);

/* The least CPU seconds of that many rounds of making a pipeline, or a negative number if the
 * compiler refuses or crashes. $SPVD_TEST_VERBOSE lets its messages through. */
double radv_compile(struct gpu *gpu, const struct radv_shader *shader, const uint32_t *code,
                    size_t code_size, unsigned rounds);

#endif
