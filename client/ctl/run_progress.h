/* Tells a person at a terminal why a first start takes long. */
#ifndef SPVD_CLIENT_CTL_RUN_PROGRESS_H
#define SPVD_CLIENT_CTL_RUN_PROGRESS_H

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

/* Of all the processes of a run. */
struct compile_counts {
    uint64_t done, uncached, awaited;
};

/* It starts as zero. */
struct run_progress {
    struct compile_counts counts; /* at the last look */
    uint64_t looked_ms, busy_ms;  /* when that was, and when shaders were last being compiled */
    uint64_t due_ms;              /* for the next line */
};

/* Call it whenever a wait ends, with the folder of tallies. Returns how long the next may last, or
 * NULL for any time. */
const struct timespec *run_progress_look(struct run_progress *progress, const char *folder);

#endif
