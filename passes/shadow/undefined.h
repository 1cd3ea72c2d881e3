/* The rules for undefined values whose reports name their use. */
#ifndef SPVD_PASSES_SHADOW_UNDEFINED_H
#define SPVD_PASSES_SHADOW_UNDEFINED_H

#include "passes/shadow/bits.h"

extern const struct spvd_rules spvd_undefined_rules;

#endif
