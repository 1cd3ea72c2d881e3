// Each invocation from the limit on has a false assertion.
// build: --target-env vulkan1.1 -I../../../include -g -D -S comp -e main
#include "spvd/assert.hlsl"

struct Push { uint form, limit; };
[[vk::push_constant]] ConstantBuffer<Push> push;
[[vk::binding(0, 0)]] RWStructuredBuffer<uint> results;

[numthreads(8, 1, 1)] void main(uint3 id : SV_DispatchThreadID)
{
    SPVD_ASSERT_2(id.x < push.limit, "light %u of %u", id.x, push.limit);
    InterlockedAdd(results[0], 1);
}
