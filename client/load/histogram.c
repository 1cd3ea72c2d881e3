#include "client/load/histogram.h"

#include <math.h>

#include "common/macros.h"

void histogram_add(struct histogram *histogram, uint64_t ns)
{
    histogram->count++;
    histogram->max_ns = MAX(histogram->max_ns, ns);
    ns = MIN(MAX(ns, 1), (1ull << HISTOGRAM_DOUBLINGS) - 1);
    const unsigned doubling = 63 - (unsigned)__builtin_clzll(ns);
    histogram->buckets[doubling][(ns * HISTOGRAM_STEPS >> doubling) - HISTOGRAM_STEPS]++;
}

void histogram_merge(struct histogram *sum, const struct histogram *part)
{
    sum->count += part->count;
    sum->max_ns = MAX(sum->max_ns, part->max_ns);
    for (unsigned doubling = 0; doubling < HISTOGRAM_DOUBLINGS; doubling++)
        for (unsigned step = 0; step < HISTOGRAM_STEPS; step++)
            sum->buckets[doubling][step] += part->buckets[doubling][step];
}

double histogram_percentile_us(const struct histogram *histogram, double share)
{
    const uint64_t rank = MAX((uint64_t)ceil(share * (double)histogram->count), 1);
    uint64_t seen = 0;
    for (int doubling = 0; doubling < HISTOGRAM_DOUBLINGS; doubling++) {
        for (int step = 0; step < HISTOGRAM_STEPS; step++) {
            seen += histogram->buckets[doubling][step];
            if (seen < rank)
                continue;
            const double middle_ns = ldexp(1 + (step + 0.5) / HISTOGRAM_STEPS, doubling);
            return fmin(middle_ns, (double)histogram->max_ns) / 1000;
        }
    }
    return 0;
}

uint64_t histogram_count_in(const struct histogram *histogram, unsigned doubling)
{
    uint64_t count = 0;
    for (unsigned step = 0; step < HISTOGRAM_STEPS; step++)
        count += histogram->buckets[doubling][step];
    return count;
}
