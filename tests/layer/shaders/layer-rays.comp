#version 460
// build: --target-env vulkan1.2 -g
#extension GL_EXT_ray_query : require

layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Results { uint rays, hits; };
layout(set = 1, binding = 0) uniform accelerationStructureEXT scene;

void main()
{
    rayQueryEXT query;
    rayQueryInitializeEXT(query, scene, 0u, 0xffu, vec3(0.5, 0.5, -1.0), 0.0, vec3(0.0, 0.0, 1.0), 9.0);
    if (rayQueryProceedEXT(query))
        hits++;
    rays++;
}
