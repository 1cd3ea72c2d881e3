// A ray whose numbers are pushed. A bad one must miss.
// build: --target-env vulkan1.2 -g
#version 460
#extension GL_EXT_ray_query : require
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Dst { uint v[]; } dst;
layout(set = 0, binding = 1) uniform accelerationStructureEXT scene;
layout(push_constant) uniform Args { uint flags; float x, nearest, z, furthest; } args;

void main() {
    rayQueryEXT query;
    rayQueryInitializeEXT(query, scene, args.flags, 0xffu, vec3(args.x, 0.0, 0.0), args.nearest,
                          vec3(0.0, 0.0, args.z), args.furthest);
    while (rayQueryProceedEXT(query)) {}
    dst.v[0] = 1u;
    if (rayQueryGetIntersectionTypeEXT(query, true) != gl_RayQueryCommittedIntersectionNoneEXT)
        dst.v[1] = uint(rayQueryGetIntersectionTEXT(query, true) + 0.5);
}
