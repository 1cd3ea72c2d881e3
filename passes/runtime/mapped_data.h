/* Push data and the shader record, through the uniform buffers of SPVD_ROOT_PUSH_DATA. */
#ifndef SPVD_PASSES_RUNTIME_MAPPED_DATA_H
#define SPVD_PASSES_RUNTIME_MAPPED_DATA_H

#include "passes/runtime/memory.h"

enum spvd_mapped_data { SPVD_IN_PUSH_DATA, SPVD_IN_SHADER_RECORD };

/* At the cursor. The offsets are those of the request. */
spvd_id spvd_load_data_word(struct spvd_runtime *rt, enum spvd_mapped_data data, uint32_t offset);
struct spvd_address spvd_load_data_address(struct spvd_runtime *rt, enum spvd_mapped_data data,
                                           uint32_t offset);

#endif
