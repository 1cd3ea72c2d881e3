// Where it is asked to, it spins until the host clears the last of the results. A driver may end
// the loop by itself, so the work has far more invocations than could finish in that way.
layout(set = 0, binding = 0) coherent volatile buffer Results { uint results[]; };
layout(push_constant) uniform Push { uint holds; };

void hold()
{
    while (holds != 0 && results[255] != 0)
        results[254] = 1;
}
