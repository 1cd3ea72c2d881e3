// Instructions of all three AMD extensions that have Khronos forms. Lavapipe has none of the three.
// build: --target-env vulkan1.0
#version 450
#extension GL_AMD_gcn_shader : require
#extension GL_AMD_shader_ballot : require
#extension GL_AMD_shader_trinary_minmax : require
layout(local_size_x = 4) in;
layout(set = 0, binding = 0) buffer Dst { int v[]; } dst;
layout(push_constant) uniform Args { int a; int b; int c; } args;

void main() {
    int lane = int(gl_LocalInvocationIndex);
    dst.v[4 + lane] = swizzleInvocationsAMD(10 * lane, uvec4(3, 2, 1, 0));
    dst.v[8 + lane] = addInvocationsInclusiveScanNonUniformAMD(lane);
    if (lane == 0) {
        dst.v[0] = min3(args.a, args.b, args.c);
        dst.v[1] = mid3(args.a, args.b, args.c);
        dst.v[2] = int(max3(float(args.a), float(args.b), float(args.c)));
        dst.v[3] = int(cubeFaceIndexAMD(vec3(args.a, args.b, args.c)));
    }
}
