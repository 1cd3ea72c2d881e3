/* Numbers that are the same in every run, so that results can be compared. */
#include "bench/workload/workload.h"

uint32_t random_below(uint32_t *state, uint32_t limit)
{
    *state = *state * 1664525 + 1013904223;
    return (uint32_t)((uint64_t)*state * limit >> 32);
}

float random_between(uint32_t *state, float low, float high)
{
    return low + (high - low) * (float)random_below(state, 1024) / 1024;
}
