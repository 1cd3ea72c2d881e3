#version 450
// Leaves out the components of its second colour that a pushed mask names, and with 16 its depth.
// build: --target-env vulkan1.0 -g
layout(push_constant) uniform Push { uint skipped; float value; };
layout(location = 0) out vec4 first;
layout(location = 1) out vec4 second;

void main()
{
    first = vec4(0.5);
    if ((skipped & 1) == 0)
        second.r = 0.5;
    if ((skipped & 2) == 0)
        second.g = value; // green
    if ((skipped & 4) == 0)
        second.ba = vec2(0.5);
    if ((skipped & 16) == 0)
        gl_FragDepth = 0.5;
}
