/* Tells whether two writes are of one value. */
#ifndef SPVD_PASSES_CHECKS_RACE_VALUES_H
#define SPVD_PASSES_CHECKS_RACE_VALUES_H

#include "passes/guard/guard.h"

/* A hash of the bits that a store or an image write writes, or 0 where they cannot be read. */
spvd_id spvd_hash_of_written(struct spvd_guard *g, const uint32_t *inst);

#endif
