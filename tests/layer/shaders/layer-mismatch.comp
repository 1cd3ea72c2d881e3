// Each use needs something else of its descriptors. None reads a value that matters.
// build: --target-env vulkan1.2 -g
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) writeonly buffer Results { float results[]; };
layout(set = 1, binding = 0) uniform texture2D picture;
layout(set = 1, binding = 1) uniform sampler given;
layout(set = 1, binding = 2) uniform sampler2D combined;
layout(set = 1, binding = 3, r32ui) uniform uimage2D counts;
layout(set = 1, binding = 4, r32ui) uniform uimageBuffer more_counts;
layout(push_constant) uniform Push { uint use; };

void main() {
    if (use == 0u) results[0] = textureLod(sampler2D(picture, given), vec2(0.5), 0.0).x; // sample
    if (use == 1u) results[0] = textureLod(sampler2DShadow(picture, given), vec3(0.5), 0.0); // compare
    if (use == 2u) results[0] = textureLodOffset(sampler2D(picture, given), vec2(0.5), 0.0, ivec2(1)).x; // offset
    if (use == 3u) results[0] = textureProjLod(combined, vec3(0.5), 0.0).x; // project
    if (use == 4u) results[0] = texelFetch(combined, ivec2(0), 0).x; // fetch
    if (use == 5u) results[0] = float(imageAtomicAdd(counts, ivec2(0), 1u)); // atomic
    if (use == 6u) results[0] = float(imageAtomicAdd(more_counts, 0, 1u)); // buffer-atomic
}
