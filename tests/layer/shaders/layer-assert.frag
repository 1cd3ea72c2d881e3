#version 450
// Every pixel prints, and those from the limit on have a false assertion.
// build: --target-env vulkan1.3 -I../../../include -g
#extension GL_GOOGLE_include_directive : require
#include "spvd/assert.glsl"

layout(push_constant) uniform Push { uint form, limit; };

void main()
{
    debugPrintfEXT("at %v2g", gl_FragCoord.xy);
    SPVD_ASSERT_1(gl_FragCoord.x < limit, "column %g", gl_FragCoord.x);
}
