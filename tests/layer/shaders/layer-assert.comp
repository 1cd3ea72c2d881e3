#version 450
// Each invocation from the limit on has a false assertion, of the chosen form.
// build: --target-env vulkan1.3 -I../../../include -g
// build debug-info: --target-env vulkan1.3 -I../../../include -gVS
// build optimised: --target-env vulkan1.3 -I../../../include -Os
// build off: --target-env vulkan1.3 -I../../../include -g -DSPVD_NO_ASSERTS
// build bad-format: --target-env vulkan1.3 -I../../../include -g -DBAD_FORMAT
#extension GL_GOOGLE_include_directive : require
#include "spvd/assert.glsl"

layout(local_size_x = 8) in;
layout(set = 0, binding = 0) buffer Results { uint results[]; };
layout(push_constant) uniform Push { uint form, limit; };

void main()
{
    uint x = gl_GlobalInvocationID.x;
    vec3 v = vec3(x, 0.5, -2);
    if (form == 0)
        SPVD_ASSERT_2(x < limit, "light %u of %u", x, limit);
    else if (form == 1)
        SPVD_ASSERT(x < limit);
    else if (form == 2)
        SPVD_ASSERT_4(x < limit, "%v3g %d %u %x", v, -int(x), x, 255u);
    else if (form == 3)
        SPVD_ASSERT_3(x < limit, "%v3g %v3g %u", v, v, x);
    else {
        debugPrintfEXT("at %v3u", gl_GlobalInvocationID);
#ifdef BAD_FORMAT
        SPVD_ASSERT_1(x < limit, "%u and %u", x);
#else
        SPVD_ASSERT_0(x < limit, "too far");
#endif
    }
    atomicAdd(results[0], 1);
}
