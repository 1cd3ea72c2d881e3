// A query of a bad acceleration structure must find nothing, and the instructions after it must
// still be safe to run.
// build: --target-env vulkan1.2
#version 460
#extension GL_EXT_ray_query : require
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Dst { uint v[]; } dst;
layout(set = 0, binding = 1) uniform accelerationStructureEXT scenes[2];
layout(push_constant) uniform Args { uint i; } args;

void main() {
    rayQueryEXT query;
    rayQueryInitializeEXT(query, scenes[args.i], gl_RayFlagsOpaqueEXT, 0xffu, vec3(0.0), 0.0,
                          vec3(0.0, 0.0, 1.0), 100.0);
    while (rayQueryProceedEXT(query)) {}
    dst.v[0] = 1u;
    if (rayQueryGetIntersectionTypeEXT(query, true) != gl_RayQueryCommittedIntersectionNoneEXT)
        dst.v[1] = uint(rayQueryGetIntersectionTEXT(query, true) + 0.5);
}
