// A compiler loads a whole vector for two of its components.
// build: --target-env vulkan1.1 -g
#version 450
layout(local_size_x = 2) in;
layout(set = 0, binding = 0) buffer Data { uvec4 body; uvec2 seen; };
layout(push_constant) uniform Args { uint written; } args;

void main() {
    if (gl_LocalInvocationIndex == 0u) body[args.written] = 7u;
    else seen = body.zx;
}
