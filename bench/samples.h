/* What the service's benchmarks share. */
#ifndef SPVD_BENCH_SAMPLES_H
#define SPVD_BENCH_SAMPLES_H

#include <sys/types.h>

#include "common/buffer.h"

/* Starts as zero. */
struct samples {
    struct spvd_buffer values;
};

void samples_add(struct samples *samples, double value);
/* Also frees them. */
double samples_median(struct samples *samples);

/* Of all of a process's threads, in microseconds. 0 is this process. */
double cpu_us(pid_t pid);
double wall_us(void);

#endif
