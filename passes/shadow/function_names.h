#ifndef SPVD_PASSES_SHADOW_FUNCTION_NAMES_H
#define SPVD_PASSES_SHADOW_FUNCTION_NAMES_H

#include <stdint.h>

/* GLSL's name for a function of GLSL.std.450 that can make a NaN or an infinity, or else "". */
const char *spvd_glsl_function_name(uint32_t function);

#endif
