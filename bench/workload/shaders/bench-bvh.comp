#version 460
// build: --target-env vulkan1.2
#extension GL_EXT_buffer_reference : require
// Software ray tracing: instances point to their nodes, indices and vertices by device address.
layout(local_size_x = 8, local_size_y = 8) in;
struct Node { vec3 lo; uint first; vec3 hi; uint count; };
layout(buffer_reference, buffer_reference_align = 16) readonly buffer Nodes { Node n[]; };
layout(buffer_reference, buffer_reference_align = 4) readonly buffer Indices { uint i[]; };
layout(buffer_reference, buffer_reference_align = 16) readonly buffer Vertices { vec4 v[]; };
struct Instance { vec4 place; Nodes nodes; Indices indices; Vertices vertices; uint pad0, pad1; };
layout(buffer_reference, buffer_reference_align = 16) readonly buffer Instances { Instance i[]; };
layout(push_constant) uniform P { Instances instances; uint count, width, height; };
layout(binding = 0, rgba8) writeonly uniform image2D result;

float slab(vec3 lo, vec3 hi, vec3 o, vec3 inv, float far)
{
    vec3 a = (lo - o) * inv, b = (hi - o) * inv, n = min(a, b), f = max(a, b);
    float t0 = max(max(n.x, n.y), max(n.z, 0.0)), t1 = min(min(f.x, f.y), min(f.z, far));
    return t0 <= t1 ? t0 : 1e30;
}

void main()
{
    uvec2 px = gl_GlobalInvocationID.xy;
    if (px.x >= width || px.y >= height)
        return;
    vec3 d = normalize(vec3((vec2(px) + 0.37) / vec2(width, height) * 2.0 - 1.0, 1.5)),
         inv = 1.0 / d, normal = vec3(0, 0, 1);
    float best = 1e20;
    uint stack[32];
    for (uint k = 0; k < count; k++) {
        Instance it = instances.i[k];
        vec3 o = -it.place.xyz;
        if (slab(vec3(-it.place.w), vec3(it.place.w), o, inv, best) == 1e30)
            continue;
        uint top = 0, at = 0;
        for (;;) {
            uint first = it.nodes.n[at].first, tris = it.nodes.n[at].count;
            if (tris == 0) {
                float a = slab(it.nodes.n[first].lo, it.nodes.n[first].hi, o, inv, best);
                float b = slab(it.nodes.n[first + 1].lo, it.nodes.n[first + 1].hi, o, inv, best);
                if (min(a, b) < 1e30) {
                    at = first + uint(b < a);
                    if (max(a, b) < 1e30)
                        stack[top++] = first + uint(b >= a);
                    continue;
                }
            }
            for (uint t = first; t < first + tris; t++) {
                vec3 v0 = it.vertices.v[it.indices.i[3 * t]].xyz;
                vec3 e1 = it.vertices.v[it.indices.i[3 * t + 1]].xyz - v0,
                     e2 = it.vertices.v[it.indices.i[3 * t + 2]].xyz - v0;
                vec3 p = cross(d, e2), s = o - v0, q = cross(s, e1);
                float f = 1.0 / dot(e1, p), u = dot(s, p) * f, v = dot(d, q) * f,
                      h = dot(e2, q) * f;
                if (u >= 0.0 && v >= 0.0 && u + v <= 1.0 && h > 0.0 && h < best) {
                    best = h;
                    normal = cross(e1, e2);
                }
            }
            if (top == 0)
                break;
            at = stack[--top];
        }
    }
    imageStore(result, ivec2(px), vec4(normalize(normal) * 0.5 + 0.5, 1));
}
