#version 460
// build: --target-env vulkan1.2
// Frustum and Hi-Z culling with LOD choice; survivors append an indirect draw.
layout(local_size_x = 64) in;
struct Instance { vec3 pos; float scale; vec4 rot; uint mesh, material, flags, pad; };
struct Lod { uint first, count; float error; uint pad; };
struct Mesh { vec3 center; float radius; uint vertexOffset, lodCount, pad0, pad1; Lod lods[8]; };
struct Draw { uint indexCount, instanceCount, firstIndex; int vertexOffset; uint firstInstance; };
layout(binding = 0) uniform Cull {
    mat4 view;
    vec4 planes[6];
    float lodTarget, hizSize;
    uint count;
} u;
layout(binding = 1) readonly buffer Instances { Instance instances[]; };
layout(binding = 2) readonly buffer Meshes { Mesh meshes[]; };
layout(binding = 3) writeonly buffer Draws { Draw draws[]; };
layout(binding = 4) buffer Count { uint drawCount; };
layout(binding = 5) writeonly buffer Visible { uint wasVisible[]; };
layout(binding = 6) uniform sampler2D hiz;

void main()
{
    uint i = gl_GlobalInvocationID.x;
    if (i >= u.count)
        return;
    uint m = instances[i].mesh;
    vec4 q = instances[i].rot;
    vec3 c = meshes[m].center;
    c = (c + 2.0 * cross(q.xyz, cross(q.xyz, c) + q.w * c)) * instances[i].scale + instances[i].pos;
    c = (u.view * vec4(c, 1)).xyz;
    float r = meshes[m].radius * instances[i].scale;
    bool visible = true;
    for (int p = 0; p < 6; p++)
        visible = visible && dot(u.planes[p].xyz, c) + u.planes[p].w > -r;
    if (visible && c.z > r)
        visible = textureLod(hiz, c.xy / c.z * 0.5 + 0.5, log2(r / c.z * u.hizSize)).x >
                  (c.z - r) * 0.012;
    if (visible) {
        uint lod = 0;
        float limit = max(length(c) - r, 0.0) * u.lodTarget / instances[i].scale;
        for (uint l = 1; l < meshes[m].lodCount; l++)
            if (meshes[m].lods[l].error < limit)
                lod = l;
        uint at = atomicAdd(drawCount, 1);
        draws[at].indexCount = meshes[m].lods[lod].count;
        draws[at].instanceCount = 1;
        draws[at].firstIndex = meshes[m].lods[lod].first;
        draws[at].vertexOffset = int(meshes[m].vertexOffset);
        draws[at].firstInstance = i;
    }
    wasVisible[i] = uint(visible);
}
