// Assertions for HLSL shaders: see assert.inc.
#ifndef SPVD_ASSERT_HLSL
#define SPVD_ASSERT_HLSL

#define SPVD_PRINTF printf
#include "assert.inc"

#endif
