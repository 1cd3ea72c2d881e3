// Places a vertex. SKIN blends four bones from a storage buffer, and PULL fetches by address.
#include "frame.glsl"
#ifdef PULL
struct Vertex { vec4 pos, normal, weights; uvec4 joints; };
layout(buffer_reference, buffer_reference_align = 16) readonly buffer Vertices { Vertex v[]; };
layout(buffer_reference, buffer_reference_align = 16) readonly buffer Object { mat4 model; };
layout(push_constant) uniform P { Vertices vertices; Object object; };
#else
layout(set = 0, binding = 1) uniform Object { mat4 model; uint firstBone; } object;
layout(location = 0) in vec4 pos;
layout(location = 1) in vec4 normal;
#endif
#ifdef SKIN
layout(location = 2) in vec4 weights;
layout(location = 3) in uvec4 joints;
layout(set = 0, binding = 2) readonly buffer Bones { mat4 bones[]; };
#endif
layout(location = 0) out vec3 world;
layout(location = 1) out vec3 n;
layout(location = 2) out vec2 uv;

void main()
{
    mat4 m = object.model;
#ifdef PULL
    vec4 pos = vertices.v[gl_VertexIndex].pos, normal = vertices.v[gl_VertexIndex].normal;
#endif
#ifdef SKIN
    uvec4 j = joints + object.firstBone;
    m *= bones[j.x] * weights.x + bones[j.y] * weights.y + bones[j.z] * weights.z +
         bones[j.w] * weights.w;
#endif
    world = (m * vec4(pos.xyz, 1)).xyz;
    n = mat3(m) * normal.xyz;
    uv = vec2(pos.w, normal.w);
    gl_Position = frame.viewProj * vec4(world, 1);
}
