// glslang wraps a structured buffer in a member that it calls @data. The author's own data stays.
// build: --target-env vulkan1.1 -D -e main
struct Item { uint data[2]; };
[[vk::binding(0)]] RWStructuredBuffer<Item> items;
[[vk::push_constant]] cbuffer Args { uint i; };

[numthreads(1, 1, 1)]
void main() { items[i].data[1] = 7; }
