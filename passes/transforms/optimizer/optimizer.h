/* SPIRV-Tools' optimizer, which in Debian 12 has only a C++ interface. */
#ifndef SPVD_PASSES_TRANSFORMS_OPTIMIZER_OPTIMIZER_H
#define SPVD_PASSES_TRANSFORMS_OPTIMIZER_OPTIMIZER_H

#include <spvd/spvd.h>

#ifdef __cplusplus
extern "C" {
#endif

#include "common/arena.h"

enum spvd_optimization { SPVD_OPTIMIZE_AMD_TO_KHR, SPVD_OPTIMIZE_DEAD_INPUTS };

/* On success points code and size at the output, in the arena. SPVD_ERROR_MODULE means that
 * SPIRV-Tools refuses the module, and comes with its words. Otherwise it is out of memory. */
int spvd_optimize(enum spvd_optimization optimization, struct spvd_arena *arena,
                  const uint32_t **code, size_t *size, struct spvd_error *error);

#ifdef __cplusplus
}
#endif

#endif
