/* Latencies in buckets that are about 3% wide. It holds no pointer, so processes can share one. */
#ifndef SPVD_CLIENT_LOAD_HISTOGRAM_H
#define SPVD_CLIENT_LOAD_HISTOGRAM_H

#include <stdint.h>

#define HISTOGRAM_STEPS 32 /* in each doubling */
#define HISTOGRAM_DOUBLINGS 40

struct histogram {
    uint64_t count;
    uint64_t max_ns;
    uint64_t buckets[HISTOGRAM_DOUBLINGS][HISTOGRAM_STEPS];
};

void histogram_add(struct histogram *histogram, uint64_t ns);
void histogram_merge(struct histogram *sum, const struct histogram *part);
/* share is from 0 to 1. 0 if the histogram is empty. */
double histogram_percentile_us(const struct histogram *histogram, double share);
/* How many took at least 2^doubling ns, and less than twice that. */
uint64_t histogram_count_in(const struct histogram *histogram, unsigned doubling);

#endif
