#ifndef SPVD_COMMON_CLOCK_H
#define SPVD_COMMON_CLOCK_H

#include <stdint.h>
#include <time.h>

static inline uint64_t spvd_clock_ns(clockid_t clock)
{
    struct timespec now = { 0 };
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static inline uint64_t spvd_now_ms(void)
{
    return spvd_clock_ns(CLOCK_MONOTONIC) / 1000000;
}

static inline void spvd_sleep_ms(uint32_t ms)
{
    struct timespec span = { .tv_sec = (time_t)(ms / 1000),
                             .tv_nsec = (long)(ms % 1000) * 1000000 };
    nanosleep(&span, NULL);
}

#endif
