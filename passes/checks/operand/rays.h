/* A ray's origin, direction, range, flags and time. */
#ifndef SPVD_PASSES_CHECKS_OPERAND_RAYS_H
#define SPVD_PASSES_CHECKS_OPERAND_RAYS_H

#include "passes/guard/guard.h"

bool spvd_starts_ray(const uint32_t *inst);
void spvd_check_ray(struct spvd_guard *g, const uint32_t *inst);

#endif
