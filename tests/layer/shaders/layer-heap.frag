// Stores that word in a slot.
// build: --target-env vulkan1.3 -g
#version 450
layout(push_constant) uniform Push { uint slot; };
layout(location = 0) flat in uint carried;
layout(set = 0, binding = 0) writeonly buffer Results { uint results[]; };

void main() {
    results[slot] = carried;
}
