#include "bench/samples.h"

#include <stdlib.h>

#include "common/clock.h"
#include "tests/support/support.h"

void samples_add(struct samples *samples, double value)
{
    if (!spvd_buffer_append(&samples->values, &value, sizeof(value)))
        test_fail("out of memory");
}

static int compare(const void *a, const void *b)
{
    const double left = *(const double *)a, right = *(const double *)b;
    return (left > right) - (left < right);
}

double samples_median(struct samples *samples)
{
    double *values = (void *)samples->values.data;
    const size_t count = samples->values.size / sizeof(*values);
    if (count == 0)
        test_fail("nothing was measured");
    qsort(values, count, sizeof(*values), compare);
    const double median = values[count / 2];
    spvd_buffer_free(&samples->values);
    return median;
}

double cpu_us(pid_t pid)
{
    clockid_t clock;
    if (clock_getcpuclockid(pid, &clock) != 0)
        test_fail("cannot read the CPU time of process %d", pid);
    return (double)spvd_clock_ns(clock) / 1000;
}

double wall_us(void)
{
    return (double)spvd_clock_ns(CLOCK_MONOTONIC) / 1000;
}
