// Assertions for GLSL shaders: see assert.inc. Include it before any declaration.
#ifndef SPVD_ASSERT_GLSL
#define SPVD_ASSERT_GLSL

#extension GL_EXT_debug_printf : enable
#define SPVD_PRINTF debugPrintfEXT
#include "assert.inc"

#endif
