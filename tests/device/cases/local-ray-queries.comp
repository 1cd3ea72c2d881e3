// Every instruction on a query in an array is checked, and does nothing beyond the array.
// build: --target-env vulkan1.2
#version 460
#extension GL_EXT_ray_query : require
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Dst { uint v[]; } dst;
layout(set = 0, binding = 1) uniform accelerationStructureEXT scene;
layout(push_constant) uniform Args { uint begun; uint read; } args;

void main() {
    rayQueryEXT queries[2];
    rayQueryInitializeEXT(queries[1], scene, gl_RayFlagsOpaqueEXT, 0xffu, vec3(0.0), 1.0,
                          vec3(0.0, 0.0, 1.0), 100.0);
    rayQueryInitializeEXT(queries[args.begun], scene, gl_RayFlagsOpaqueEXT, 0xffu, vec3(0.0), 2.0,
                          vec3(0.0, 0.0, 1.0), 100.0);
    dst.v[0] = uint(rayQueryGetRayTMinEXT(queries[args.read]));
}
