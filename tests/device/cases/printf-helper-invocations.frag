// A target of 3 by 1 pixels leaves most of each quad to helper invocations, which must neither
// print, report nor hang.
// build: --target-env vulkan1.1
#version 450
#extension GL_EXT_debug_printf : require
layout(set = 0, binding = 1) readonly buffer Src { uint v[]; } src;
layout(location = 0) out uint colour;

void main() {
    uvec2 pixel = uvec2(gl_FragCoord.xy);
    colour = src.v[pixel.x + 4u * pixel.y] + uint(dFdx(gl_FragCoord.x));
    debugPrintfEXT("pixel %v2u", pixel);
}
