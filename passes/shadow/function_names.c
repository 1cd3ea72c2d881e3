#include "passes/shadow/function_names.h"

#include <spirv/unified1/GLSL.std.450.h>

static const char *const names[GLSLstd450Count] = {
    [GLSLstd450Acos] = "acos",
    [GLSLstd450Acosh] = "acosh",
    [GLSLstd450Asin] = "asin",
    [GLSLstd450Asinh] = "asinh",
    [GLSLstd450Atan2] = "atan",
    [GLSLstd450Atanh] = "atanh",
    [GLSLstd450Cos] = "cos",
    [GLSLstd450Cosh] = "cosh",
    [GLSLstd450Cross] = "cross",
    [GLSLstd450Degrees] = "degrees",
    [GLSLstd450Determinant] = "determinant",
    [GLSLstd450Distance] = "distance",
    [GLSLstd450Exp] = "exp",
    [GLSLstd450Exp2] = "exp2",
    [GLSLstd450Fma] = "fma",
    [GLSLstd450FMix] = "mix",
    [GLSLstd450Fract] = "fract",
    [GLSLstd450InverseSqrt] = "inversesqrt",
    [GLSLstd450Ldexp] = "ldexp",
    [GLSLstd450Length] = "length",
    [GLSLstd450Log] = "log",
    [GLSLstd450Log2] = "log2",
    [GLSLstd450MatrixInverse] = "inverse",
    [GLSLstd450Normalize] = "normalize",
    [GLSLstd450Pow] = "pow",
    [GLSLstd450Reflect] = "reflect",
    [GLSLstd450Refract] = "refract",
    [GLSLstd450Sin] = "sin",
    [GLSLstd450Sinh] = "sinh",
    [GLSLstd450SmoothStep] = "smoothstep",
    [GLSLstd450Sqrt] = "sqrt",
    [GLSLstd450Tan] = "tan",
    [GLSLstd450Tanh] = "tanh",
};

const char *spvd_glsl_function_name(uint32_t function)
{
    return function < GLSLstd450Count && names[function] ? names[function] : "";
}
