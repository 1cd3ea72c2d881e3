// If this read PrimitiveId, lavapipe would give the fragment shader 0 for every patch.
// build: --target-env vulkan1.1
#version 450
layout(set = 0, binding = 1) readonly buffer Src { float v[]; } src;
layout(triangles) in;
layout(push_constant) uniform Args { uint i; } args;

void main() {
    gl_Position = vec4(4.0 * gl_TessCoord.xy - 1.0, src.v[gl_TessCoord.x == 1.0 ? args.i : 0u], 1.0);
}
