#version 450
// For the passes that look at a shader's own code. Tests find lines by the marks at their ends.
// build: --target-env vulkan1.0 -g
// build nonsemantic: --target-env vulkan1.3 -gVS
// build stripped: --target-env vulkan1.0 -g0
layout(local_size_x = 3) in;
layout(set = 0, binding = 0) writeonly buffer Results { uint results[]; };
layout(set = 1, binding = 0) uniform usampler2D picture;
layout(push_constant) uniform Push { uint slot, choice, word; };

uint sum_of_odd_numbers(uint end)
{
    uint sum = 0; // once a call
    for (uint i = 0; i != end; i++) { // the loop
        if (i % 2 == 1) // each round
            sum += i; // odd rounds
    }
    return sum;
}

void main()
{
    uint table[4] = uint[](10, 11, 12, 13);
    uint value = 0; // always
    if (choice == 0)
        value = table[word]; // local
    else if (choice == 1)
        value = texelFetch(picture, ivec2(word, 0), 0).x; // image
    else if (choice == 2)
        value = min(100 / word, 0); // arith
    else
        value = sum_of_odd_numbers(word);
    if (gl_LocalInvocationIndex == 0)
        results[slot] = value; // first invocation
}
