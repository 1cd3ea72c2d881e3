/* The bits of VkShaderStageFlags that spvd knows. */
#ifndef SPVD_COMMON_STAGES_H
#define SPVD_COMMON_STAGES_H

#include <stdint.h>

#define SPVD_STAGE_BITS 14

/* The SPIR-V execution model of a bit below SPVD_STAGE_BITS. */
static inline uint32_t spvd_stage_model(unsigned bit)
{
    static const uint32_t models[SPVD_STAGE_BITS] = { 0,    1,    2,    3,    4,    5,    5364,
                                                      5365, 5313, 5315, 5316, 5317, 5314, 5318 };
    return models[bit];
}

#endif
